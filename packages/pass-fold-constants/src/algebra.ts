// Identities of integers and booleans. Floating-point ones are absent: `x * 1.0` may flush a denormal, and `x + 0.0`
// changes a negative zero.
import type { Instruction, Opcode, Scalar } from '@fenceline/ir';
import { type ConstantFolder, isFixedConstant } from './constants.ts';

interface BinaryIdentities {
  /** With this right operand, the result is the left one. */
  readonly neutral?: Scalar;
  /** With this right operand, the result is that operand. */
  readonly absorbing?: Scalar;
  /** The result for two equal operands. */
  readonly reflexive?: Scalar | 'operand';
  readonly isCommutative?: boolean;
  readonly isAssociative?: boolean;
}

const MONOID = { isCommutative: true, isAssociative: true };

const IDENTITIES = new Map<Opcode, BinaryIdentities>([
  ['IAdd', { ...MONOID, neutral: 0 }],
  ['ISub', { neutral: 0, reflexive: 0 }],
  ['IMul', { ...MONOID, neutral: 1, absorbing: 0 }],
  ['UDiv', { neutral: 1 }],
  ['SDiv', { neutral: 1 }],
  ['ShiftLeftLogical', { neutral: 0 }],
  ['ShiftRightLogical', { neutral: 0 }],
  ['ShiftRightArithmetic', { neutral: 0 }],
  ['BitwiseAnd', { ...MONOID, neutral: -1, absorbing: 0, reflexive: 'operand' }],
  ['BitwiseOr', { ...MONOID, neutral: 0, absorbing: -1, reflexive: 'operand' }],
  ['BitwiseXor', { ...MONOID, neutral: 0, reflexive: 0 }],
  ['LogicalAnd', { ...MONOID, neutral: true, absorbing: false, reflexive: 'operand' }],
  ['LogicalOr', { ...MONOID, neutral: false, absorbing: true, reflexive: 'operand' }],
  ['LogicalEqual', { isCommutative: true, neutral: true, reflexive: true }],
  ['LogicalNotEqual', { isCommutative: true, neutral: false, reflexive: false }],
  ...(['IEqual', 'ULessThanEqual', 'SLessThanEqual', 'UGreaterThanEqual', 'SGreaterThanEqual'] as const).map(
    (opcode) => [opcode, { reflexive: true }] as const,
  ),
  ...(['INotEqual', 'ULessThan', 'SLessThan', 'UGreaterThan', 'SGreaterThan'] as const).map(
    (opcode) => [opcode, { reflexive: false }] as const,
  ),
]);

/** Returns `value` as the result of `instruction`, whose type may differ from it in signedness. */
function convertResult(instruction: Instruction, value: Instruction): Instruction {
  if (value.type === instruction.type) return value;
  for (const annotation of instruction.annotations ?? []) {
    if (annotation.operands[1] === 'NoSignedWrap' || annotation.operands[1] === 'NoUnsignedWrap') annotation.remove();
  }
  instruction.rewrite('Bitcast', [value]);
  return instruction;
}

/** Turns `(x op a) op b` into `x op (a op b)` for constants `a` and `b`. */
function reassociate(
  outer: Instruction,
  inner: Instruction,
  constant: Instruction,
  constantFolder: ConstantFolder,
): Instruction | undefined {
  // The new form may overflow where the old one promised not to.
  if (
    inner.definition !== outer.definition ||
    outer.hasDecoration('NoSignedWrap') ||
    outer.hasDecoration('NoUnsignedWrap')
  )
    return undefined;
  const constantIndex = inner.operands.findIndex(isFixedConstant);
  if (constantIndex < 0) return undefined;
  const operation = outer.parent!.module.createInstruction(outer.definition, outer.type, [
    inner.getOperand(constantIndex),
    constant,
  ]);
  const combined = constantFolder.fold(operation);
  if (combined) outer.setOperands([inner.getOperand(1 - constantIndex), combined]);
  return combined && outer;
}

function simplifyBinary(
  instruction: Instruction,
  identities: BinaryIdentities,
  constantFolder: ConstantFolder,
): Instruction | undefined {
  const isSwapped = identities.isCommutative === true && isFixedConstant(instruction.operands[0]);
  const left = instruction.getOperand(isSwapped ? 1 : 0);
  const right = instruction.getOperand(isSwapped ? 0 : 1);
  if ((left !== right && !isFixedConstant(right)) || instruction.type!.asType().kind === 'cooperative')
    return undefined;
  const { neutral, absorbing, reflexive, isAssociative } = identities;
  if (left === right) {
    if (reflexive === undefined) return undefined;
    return reflexive === 'operand'
      ? convertResult(instruction, left)
      : instruction.parent!.module.constants.getSplat(instruction.type!, reflexive);
  }
  const splat = constantFolder.getSplat(right);
  if (splat !== undefined && splat === neutral) return convertResult(instruction, left);
  if (splat !== undefined && splat === absorbing) return convertResult(instruction, right);
  return isAssociative ? reassociate(instruction, left, right, constantFolder) : undefined;
}

function simplifySelect(select: Instruction, constantFolder: ConstantFolder): Instruction | undefined {
  const [condition, trueValue, falseValue] = select.operands as [Instruction, Instruction, Instruction];
  if (trueValue === falseValue) return trueValue;
  const splat = constantFolder.getSplat(condition);
  if (splat !== undefined) return splat ? trueValue : falseValue;
  return trueValue.opcode === 'ConstantTrue' && falseValue.opcode === 'ConstantFalse' ? condition : undefined;
}

function simplifyBitcast(bitcast: Instruction): Instruction | undefined {
  const source = bitcast.getOperand(0);
  if (source.type === bitcast.type) return source;
  return source.opcode === 'Bitcast' && source.getOperand(0).type === bitcast.type ? source.getOperand(0) : undefined;
}

/** Returns a value that equals `instruction`: another one, or itself after a rewrite. */
export function simplifyAlgebra(instruction: Instruction, constantFolder: ConstantFolder): Instruction | undefined {
  switch (instruction.opcode) {
    case 'Select':
      return simplifySelect(instruction, constantFolder);
    case 'Bitcast':
      return simplifyBitcast(instruction);
    case 'LogicalNot':
    case 'Not':
    case 'SNegate': {
      const source = instruction.getOperand(0);
      return source.definition === instruction.definition
        ? convertResult(instruction, source.getOperand(0))
        : undefined;
    }
    default: {
      const left = instruction.operands[0];
      const right = instruction.operands[1];
      if (left !== right && !isFixedConstant(left) && !isFixedConstant(right)) return undefined;
      const identities = IDENTITIES.get(instruction.opcode);
      return identities && simplifyBinary(instruction, identities, constantFolder);
    }
  }
}
