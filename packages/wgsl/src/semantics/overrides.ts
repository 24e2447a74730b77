import { findAttribute, type Variable } from '../syntax/ast.ts';
import { convertScalar, EvaluationError, type Scalar } from './constants.ts';
import type { CheckContext } from './context.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, type ScalarType } from './types.ts';

/** Values of overrides, keyed by name or by `@id`. */
export type OverrideValues = Readonly<Record<string, number | bigint | boolean>>;

const MAX_OVERRIDE_ID = 65535;

/** Gives each override its default value and its specialisation constant id. */
export class OverrideTable {
  private readonly context: CheckContext;
  private readonly values: Map<string, Scalar>;
  private readonly explicitIds = new Map<number, Variable>();
  private readonly overrides: Variable[] = [];
  private readonly implicitOverrides: Variable[] = [];

  constructor(context: CheckContext, values: OverrideValues) {
    this.context = context;
    this.values = new Map(Object.entries(values));
  }

  addOverride(variable: Variable): void {
    const { context } = this;
    const attribute = findAttribute(variable.attributes, 'id');
    const id = context.checkIntegerAttribute(attribute);
    this.overrides.push(variable);
    if (id === undefined) this.implicitOverrides.push(variable);
    else if (id > MAX_OVERRIDE_ID)
      throw context.createError(attribute!, `'@id' must be at most ${MAX_OVERRIDE_ID}, found ${id}`);
    else if (this.explicitIds.has(id)) throw context.createError(attribute!, `duplicate '@id(${id})'`);
    else this.explicitIds.set(id, variable);
    const type = variable.type as ScalarType;
    const value = this.values.get(variable.name.text) ?? this.values.get(String(id));
    if (value !== undefined)
      context.validateConstants(variable.nameSpan, () => (variable.value = convertOverride(value, type)));
    // SPIR-V requires a default, and 1 is valid as an array length and as a workgroup size.
    variable.value ??= type === BOOL ? false : convertScalar(1n, ABSTRACT_INT, type);
  }

  /** Overrides without `@id` take the lowest unused ids in source order. */
  assignIds(): Map<Variable, number> {
    const ids = new Map([...this.explicitIds].map(([id, variable]) => [variable, id]));
    let nextId = 0;
    for (const variable of this.implicitOverrides.sort((first, second) => first.start - second.start)) {
      while (this.explicitIds.has(nextId)) nextId++;
      ids.set(variable, nextId++);
    }
    return new Map(this.overrides.map((variable) => [variable, ids.get(variable)!]));
  }
}

function convertOverride(value: Scalar, type: ScalarType): Scalar {
  if (!type.isInteger) return convertScalar(value, ABSTRACT_FLOAT, type);
  if (!Number.isInteger(Number(value)))
    throw new EvaluationError(`value ${value} cannot be represented as '${type.name}'`);
  return convertScalar(BigInt(value), ABSTRACT_INT, type);
}
