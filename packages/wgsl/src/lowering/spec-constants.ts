/** Lowers overrides, and the override-expressions that size arrays and workgroups, to specialisation constants. */
import type { Instruction, ShaderModule, SpirvOpcode } from '@fenceline/ir';
import { getOrCreate } from '../get-or-create.ts';
import type { Program } from '../semantics/check-module.ts';
import { encodeScalar, type Scalar } from '../semantics/constants.ts';
import { BOOL, U32, type ScalarType, type Type } from '../semantics/types.ts';
import {
  flattenBinaryChain,
  Phase,
  type BinaryOperator,
  type Call,
  type Expression,
  type Identifier,
  type Variable,
} from '../syntax/ast.ts';
import { BINARY_OPCODES, getUnaryOpcode, selectVariant } from './opcodes.ts';
import type { TypeEmitter } from './type-emitter.ts';

/** Above every valid `@id`. */
const FIRST_SYNTHETIC_ID = 0x10000;

function isIntegerOrBool({ type }: { type: Type }): boolean {
  return type.kind === 'scalar' && !type.isFloat;
}

/** Returns the identifiers that are operands of the operations and calls in `root`. */
function findIdentifiers(root: Expression): Identifier[] {
  const expressions = new Set([root]);
  for (const expression of expressions) {
    if (expression.kind === 'binary') expressions.add(expression.left).add(expression.right);
    else if (expression.kind === 'unary') expressions.add(expression.operand);
    else if (expression.kind === 'call') for (const operand of expression.operands) expressions.add(operand);
  }
  return [...expressions].filter((expression) => expression.kind === 'identifier');
}

/** Whether the initial value of an override or variable depends on overrides. */
export function hasOverrideInitializer({ initializer }: Variable): boolean {
  return initializer?.phase === Phase.Override;
}

export class SpecConstantEmitter {
  private readonly module: ShaderModule;
  private readonly types: TypeEmitter;
  private readonly overrides = new Map<Variable, { constant: Instruction; order: number; probe?: Instruction }>();
  /** The values of the derived overrides that size an array or a workgroup. */
  private readonly derivedValues = new Map<Variable, Instruction>();
  private nextSyntheticId = FIRST_SYNTHETIC_ID;

  constructor(module: ShaderModule, types: TypeEmitter, program: Program) {
    this.module = module;
    this.types = types;
    for (const [variable, id] of program.overrideIds) {
      const type = variable.type as ScalarType;
      const constant = this.createSpecConstant(variable.value as Scalar, type, id);
      const probe = hasOverrideInitializer(variable)
        ? this.createSpecConstant(Number(!variable.value), type, id)
        : undefined;
      constant.location = program.unit.file.getLocation(variable.nameSpan);
      module.setName(constant, variable.name.text);
      this.overrides.set(variable, { constant, probe, order: this.overrides.size });
    }
  }

  getOverride(variable: Variable): Instruction {
    return this.derivedValues.get(variable) ?? this.overrides.get(variable)!.constant;
  }

  /**
   * A derived override follows its initializer unless the pipeline sets it. It therefore has two constants with one id
   * and different defaults, which are equal exactly when it is set.
   */
  getProbePair(variable: Variable): [value: Instruction, probe: Instruction] {
    const { constant, probe } = this.overrides.get(variable)!;
    return [constant, probe!];
  }

  /** Returns the derived overrides on which `users` depend, each after those on which it depends. */
  getDerivedOverrides(users: { references: Identifier[] }[]): Variable[] {
    const found = new Set(users);
    for (const { references } of found) {
      for (const { declaration } of references) {
        if (declaration?.kind === 'override' && hasOverrideInitializer(declaration)) found.add(declaration);
      }
    }
    const getOrder = (variable: Variable): number => this.overrides.get(variable)!.order;
    const overrides = [...found].filter((user): user is Variable => this.overrides.has(user as Variable));
    return overrides.sort((first, second) => getOrder(first) - getOrder(second));
  }

  /** Lowers an integer override-expression as a `u32`. */
  lowerCount(expression: Expression): Instruction {
    if (expression.phase === Phase.Constant) return this.types.getUint(Number(expression.value));
    for (const override of this.getDerivedOverrides([{ references: findIdentifiers(expression) }])) {
      if (isIntegerOrBool(override))
        getOrCreate(this.derivedValues, override, () => this.lowerDerivedOverride(override));
    }
    return this.convertInteger(this.lowerExpression(expression), U32);
  }

  private lowerDerivedOverride(variable: Variable): Instruction {
    const [value, probe] = this.getProbePair(variable);
    const isSet = this.createBinary('==', variable.type as ScalarType, BOOL, value, probe);
    return this.createOperation('Select', variable.type, isSet, value, this.lowerExpression(variable.initializer!));
  }

  private createSpecConstant(value: Scalar, type: ScalarType, id: number): Instruction {
    const opcode = type === BOOL ? (value ? 'SpecConstantTrue' : 'SpecConstantFalse') : 'SpecConstant';
    const constant = this.module.addGlobal(
      opcode,
      this.types.getType(type),
      type === BOOL ? [] : [encodeScalar(value, type)],
    );
    this.module.addDecoration(constant, 'SpecId', id);
    return constant;
  }

  private createOperation(opcode: SpirvOpcode, type: Type, ...operands: Instruction[]): Instruction {
    return this.module.addGlobal('SpecConstantOp', this.types.getType(type), [opcode, ...operands]);
  }

  private createBinary(
    operator: BinaryOperator,
    scalar: ScalarType,
    type: Type,
    left: Instruction,
    right: Instruction,
  ): Instruction {
    return this.createOperation(selectVariant(BINARY_OPCODES[operator], scalar), type, left, right);
  }

  private convertInteger(value: Instruction, type: Type): Instruction {
    // A shader may not use `Bitcast` in a specialisation constant, but `IAdd` accepts either signedness.
    return value.type === this.types.getType(type)
      ? value
      : this.createOperation('IAdd', type, value, this.types.getSplat(0, type));
  }

  private lowerExpression(expression: Expression): Instruction {
    const { type } = expression;
    if (expression.phase === Phase.Constant) return this.types.getConstant(expression.value as Scalar, type);
    if (expression.kind === 'identifier') return this.getOverride(expression.declaration as Variable);
    if (expression.kind === 'unary') {
      return this.createOperation(
        getUnaryOpcode(expression.operator, type.scalar!),
        type,
        this.lowerExpression(expression.operand),
      );
    }
    const chain = expression.kind === 'binary' ? flattenBinaryChain(expression) : [];
    const start = chain.findLastIndex(({ left, phase }) => phase === Phase.Constant || !isIntegerOrBool(left)) + 1;
    if (start < chain.length) {
      let value = this.lowerExpression(chain[start]!.left);
      for (const link of chain.slice(start)) {
        value = this.createBinary(
          link.operator,
          link.left.type.scalar!,
          link.type,
          value,
          this.lowerExpression(link.right),
        );
      }
      return value;
    }
    const result =
      expression.kind === 'call' && expression.operands.every(isIntegerOrBool) ? this.lowerCall(expression) : undefined;
    // SPIR-V cannot express the rest, so it becomes a constant of its own, which analyses treat as unknown.
    return result ?? this.createSpecConstant(expression.value as Scalar, type as ScalarType, this.nextSyntheticId++);
  }

  private lowerCall({ target, type, operands }: Call): Instruction | undefined {
    const name = target?.name ?? 'conversion';
    const isSupported =
      name === 'conversion'
        ? type !== BOOL && operands[0]!.type !== BOOL
        : ['min', 'max', 'clamp', 'select'].includes(name as string);
    if (!isSupported) return undefined;
    const [first, second, third] = operands.map((operand) => this.lowerExpression(operand)) as [
      Instruction,
      Instruction,
      Instruction,
    ];
    const selectBy = (operator: '<' | '>', left: Instruction, right: Instruction): Instruction =>
      this.createOperation('Select', type, this.createBinary(operator, type.scalar!, BOOL, left, right), left, right);
    if (name === 'conversion') return this.convertInteger(first, type);
    if (name === 'select') return this.createOperation('Select', type, third, second, first);
    return name === 'clamp'
      ? selectBy('<', selectBy('>', first, second), third)
      : selectBy(name === 'min' ? '<' : '>', first, second);
  }
}
