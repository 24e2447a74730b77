import type { Instruction, Scalar, SpecializationValues } from '@fenceline/ir';
import { Arithmetic } from './arithmetic.ts';
import { findFloatCodec, isOrdinaryFloat } from './float-formats.ts';
import { type EvaluationContext, evaluateOperation } from './operation.ts';
import { getScalarFormat, type ScalarDomain, type ScalarOperation } from './scalar.ts';

/** A scalar, signed if its type is, or the elements of a composite. A cooperative matrix has one element. */
export type ConstantValue = Scalar | readonly ConstantValue[];

/**
 * The outcome of evaluating an instruction on constants. Only an `exact` value may replace the instruction: an
 * `inexact` one is one of several that implementations may give, and an `undefined` one is arbitrary.
 */
export type FoldResult =
  | {
      /** How far the specification fixes `value`. */
      readonly status: 'exact' | 'inexact' | 'undefined';
      /** The result. */
      readonly value: ConstantValue;
    }
  | {
      /** Why there is no value. */
      readonly status: 'not-constant' | 'unsupported';
      /** Absent. */
      readonly value?: undefined;
    };

/** How a {@link ConstantEvaluator} treats specialisation constants. */
export interface ConstantEvaluatorOptions {
  /** Values by `SpecId` or by name. */
  readonly specialization?: SpecializationValues;
  /** Whether a specialisation constant without a value has its default, and `Undef` is zero, as in one execution. */
  readonly useDefaults?: boolean;
}

/** Composites with more scalars than this are not evaluated. */
const MAX_SCALAR_COUNT = 1 << 20;
const MOVE_PATTERN = /^(Composite|Copy|Vector(Shuffle|\w+Dynamic)|Select|Bitcast|Transpose)/;

/** Computes scalars, and records whether every step was defined and exact. */
class FoldingDomain implements ScalarDomain<Scalar> {
  status: 'exact' | 'inexact' | 'undefined' = 'exact';

  getLiteral(value: Scalar): Scalar {
    return value;
  }

  apply(operation: ScalarOperation, ...operands: Scalar[]): Scalar {
    const values = operands as never[];
    if (operation.isDefined?.(...values) === false) this.status = 'undefined';
    else if (this.status === 'exact' && operation.isExact?.(...values) === false) this.status = 'inexact';
    return operation.compute(...values);
  }
}

/** Returns the canonical form of `value` in the scalar type `type`. Integers wrap and floats round. */
export function toCanonicalScalar(type: Instruction, value: Scalar): Scalar {
  const format = getScalarFormat(type);
  if (format.kind === 'bool') return Boolean(value);
  if (format.kind !== 'int') return findFloatCodec(format)?.round(Number(value)) ?? Number(value);
  if (format.width === 64)
    return BigInt.asIntN(64, typeof value === 'number' ? BigInt(Math.trunc(value)) : BigInt(value));
  const shift = 32 - format.width;
  return ((typeof value === 'bigint' ? Number(BigInt.asIntN(32, value)) : Number(value)) << shift) >> shift;
}

function fromCanonicalScalar(type: Instruction, value: Scalar): Scalar {
  const description = type.asType();
  if (description.kind !== 'int' || description.isSigned) return value;
  const shift = 32 - description.width;
  return typeof value === 'bigint' ? BigInt.asUintN(64, value) : ((value as number) << shift) >>> shift;
}

function decodeLiteral(constant: Instruction): Scalar | undefined {
  const format = getScalarFormat(constant.type!);
  const [low = 0, high = 0] = constant.operands as number[];
  const bits = format.width === 64 ? (BigInt(high | 0) << 32n) | BigInt(low >>> 0) : low | 0;
  return format.kind === 'int'
    ? toCanonicalScalar(constant.type!, bits)
    : findFloatCodec(format)?.decode(bits as never);
}

/** Evaluates the constants of one module and caches the results. Make a new one after changing a constant. */
export class ConstantEvaluator {
  private readonly scalars = new Map<Instruction, readonly Scalar[] | undefined>();
  private readonly scalarCounts = new Map<Instruction, number>();

  /** Creates an evaluator. By default specialisation constants are unknown. */
  constructor(private readonly options: ConstantEvaluatorOptions = {}) {}

  /** Returns the value of a constant, a constant composite or a `SpecConstantOp`, if it is known. */
  getValue(constant: Instruction): ConstantValue | undefined {
    const scalars = this.getScalars(constant);
    return scalars && this.nestScalars(constant.type!, scalars);
  }

  /** Returns the canonical scalars of a constant in order, if it is known. */
  getScalars(constant: Instruction): readonly Scalar[] | undefined {
    if (!isConstantLike(constant)) return undefined;
    const pending = [constant];
    while (!this.scalars.has(constant)) {
      const current = pending.at(-1)!;
      const missing = current
        .getIdOperands()
        .filter((operand) => isConstantLike(operand) && !this.scalars.has(operand));
      if (missing.length === 0)
        this.scalars.set(pending.pop()!, this.scalars.get(current) ?? this.computeScalars(current));
      // An operand that is defined by a cycle has no value.
      else if (pending.length > current.parent!.module.idBound * 64) return undefined;
      else for (const operand of missing) pending.push(operand);
    }
    return this.scalars.get(constant);
  }

  /** Returns the number of scalars in `type`, or `NaN` if the length of an array is unknown. */
  getScalarCount(type: Instruction): number {
    let count = this.scalarCounts.get(type);
    if (count === undefined) {
      const description = type.asType();
      if (description.kind === 'struct')
        count = description.members.reduce((sum, member) => sum + this.getScalarCount(member), 0);
      else count = 'length' in description ? this.getLength(type) * this.getScalarCount(description.element) : 1;
      this.scalarCounts.set(type, count);
    }
    return count;
  }

  /** Returns the number of elements of a vector, matrix or array type, or `NaN` if it is unknown. */
  getLength(type: Instruction): number {
    const description = type.asType();
    if (!('length' in description)) return 1;
    const { length } = description;
    return typeof length === 'number' ? length : Number((length && this.getValue(length)) ?? NaN);
  }

  /** Returns the type of each scalar in `type`, in order. */
  getScalarTypes(type: Instruction): Instruction[] {
    const description = type.asType();
    if (description.kind === 'struct') return description.members.flatMap((member) => this.getScalarTypes(member));
    if (!('element' in description)) return [type];
    return new Array<Instruction[]>(this.getLength(type)).fill(this.getScalarTypes(description.element)).flat();
  }

  /** Groups the canonical `scalars` into a value of `type`. */
  nestScalars(type: Instruction, scalars: readonly Scalar[]): ConstantValue {
    let position = 0;
    const nest = (current: Instruction): ConstantValue => {
      const description = current.asType();
      if (description.kind === 'struct') return description.members.map(nest);
      if (!('element' in description)) return fromCanonicalScalar(current, scalars[position++]!);
      return Array.from({ length: this.getLength(current) }, () => nest(description.element));
    };
    return nest(type);
  }

  /** Returns the canonical scalars of `value`, which has `type`. */
  flattenValue(type: Instruction, value: ConstantValue): Scalar[] {
    const scalars = ([value] as unknown[]).flat(Infinity) as Scalar[];
    return this.getScalarTypes(type).map((scalarType, index) => toCanonicalScalar(scalarType, scalars[index] ?? 0));
  }

  /** Evaluates the pure operation or intrinsic `instruction`, if all of its operands are known constants. */
  foldInstruction(instruction: Instruction): FoldResult {
    const { type } = instruction;
    if (!type || !instruction.getEffects().isPure || !(this.getScalarCount(type) <= MAX_SCALAR_COUNT)) {
      return { status: 'unsupported' };
    }
    const operands = instruction.getIdOperands(instruction.opcode === 'ExtInst' ? 2 : 0);
    if (!operands.every((operand) => this.getScalars(operand))) return { status: 'not-constant' };
    const evaluate = instruction.definition.intrinsic?.evaluate;
    if (evaluate) {
      const value = evaluate(...(operands.map((operand) => this.getValue(operand)) as never[])) as
        ConstantValue | undefined;
      if (value === undefined) return { status: 'unsupported' };
      return { status: 'exact', value: this.nestScalars(type, this.flattenValue(type, value)) };
    }
    const domain = new FoldingDomain();
    const scalars = evaluateOperation(instruction, this.createContext(domain));
    if (!scalars) return { status: 'unsupported' };
    const isOrdinary = MOVE_PATTERN.test(instruction.opcode) || operands.every((operand) => this.isOrdinary(operand));
    const isExact = isOrdinary && !instruction.hasDecoration('FPRoundingMode');
    return {
      status: domain.status === 'exact' && !isExact ? 'inexact' : domain.status,
      value: this.nestScalars(type, scalars),
    };
  }

  private isOrdinary(constant: Instruction): boolean {
    const format = getScalarFormat(constant.type!);
    const codec = format.kind === 'float' ? findFloatCodec(format) : undefined;
    return !codec || this.getScalars(constant)!.every((value) => isOrdinaryFloat(value as number, codec));
  }

  private createContext(domain: FoldingDomain): EvaluationContext<Scalar> {
    return {
      arithmetic: new Arithmetic(domain),
      getScalars: (value) => this.getScalars(value)!,
      getScalarCount: (type) => this.getScalarCount(type),
    };
  }

  private computeScalars(constant: Instruction): readonly Scalar[] | undefined {
    const { opcode } = constant;
    const type = constant.type!;
    const { useDefaults } = this.options;
    if (!(this.getScalarCount(type) <= MAX_SCALAR_COUNT)) return undefined;
    if (opcode === 'ConstantNull' || (opcode === 'Undef' && useDefaults)) {
      const isOpaque = this.getScalarTypes(type).some((scalarType) => getScalarFormat(scalarType).kind === 'opaque');
      return isOpaque && !useDefaults ? undefined : this.flattenValue(type, 0);
    }
    if (/^(Spec)?Constant(True|False)?$/.test(opcode)) {
      const specified = this.findSpecifiedValue(constant);
      if (specified !== undefined) return [toCanonicalScalar(type, specified)];
      if (constant.hasDecoration('SpecId') && !useDefaults) return undefined;
      const value = opcode.endsWith('Constant') ? decodeLiteral(constant) : opcode.endsWith('True');
      return value === undefined ? undefined : [value];
    }
    const operands = constant.getIdOperands().map((operand) => this.scalars.get(operand));
    if (operands.includes(undefined)) return undefined;
    if (opcode.endsWith('ConstantComposite')) return operands.flat() as Scalar[];
    if (opcode.endsWith('CompositeReplicateEXT')) return new Array(this.getLength(type)).fill(operands[0]).flat();
    const domain = new FoldingDomain();
    const scalars = evaluateOperation(constant, this.createContext(domain));
    return domain.status === 'exact' || useDefaults ? scalars : undefined;
  }

  private findSpecifiedValue(constant: Instruction): Scalar | undefined {
    const { specialization = {} } = this.options;
    const id = constant.getDecoration('SpecId')?.[0]?.toString();
    const key =
      id &&
      [id, constant.name].find((candidate) => candidate !== undefined && Object.hasOwn(specialization, candidate));
    return key ? specialization[key] : undefined;
  }
}

function isConstantLike({ definition }: Instruction): boolean {
  return definition.category === 'Constant-Creation' || definition.name === 'Undef';
}

/** Returns the value of a constant, a composite or a `SpecConstantOp`. It is unknown if it needs an unspecified constant. */
export function evaluateConstant(
  constant: Instruction,
  specialization?: SpecializationValues,
): ConstantValue | undefined {
  return new ConstantEvaluator({ specialization }).getValue(constant);
}

/** Evaluates one instruction whose operands are constants. To fold many, share a {@link ConstantEvaluator}. */
export function foldInstruction(instruction: Instruction): FoldResult {
  return new ConstantEvaluator().foldInstruction(instruction);
}

/** Finds or declares the constant of `type` with `value`. */
export function declareConstant(type: Instruction, value: ConstantValue): Instruction {
  const { constants } = type.parent!.module;
  const description = type.asType();
  if (typeof value === 'object') {
    const getType = (index: number): Instruction =>
      description.kind === 'struct' ? description.members[index]! : type.getOperand(0);
    return constants.getComposite(
      type,
      value.map((element, index) => declareConstant(getType(index), element)),
    );
  }
  if (description.kind !== 'float' || !description.encoding) return constants.getScalar(type, value);
  const bits = findFloatCodec(description)!.encode(Number(value)) as number;
  return constants.getFromWords(type, [bits & (2 ** description.width - 1)]);
}
