import type { Builder, Instruction } from '@fenceline/ir';
import { getMatchingType } from './shapes.ts';

const MIN_INT = -(2 ** 31);

function canBeMinusOne(divisor: Instruction): boolean {
  const components = divisor.opcode === 'ConstantComposite' ? divisor.getIdOperands() : [divisor];
  return components.some((component) => (component.asInteger() ?? -1) === -1);
}

/** Replaces the divisor with 1 where the quotient would overflow, which gives WGSL's result. */
function createSafeDivisor(
  builder: Builder,
  type: Instruction,
  dividend: Instruction,
  divisor: Instruction,
): Instruction {
  if (!canBeMinusOne(divisor)) return divisor;
  const bool = getMatchingType(builder, type, builder.types.getBool());
  const isMinimum = builder.create('IEqual', bool, [dividend, builder.constants.getSplat(type, MIN_INT)]);
  const isMinusOne = builder.create('IEqual', bool, [divisor, builder.constants.getSplat(type, -1)]);
  const overflows = builder.create('LogicalAnd', bool, [isMinimum, isMinusOne]);
  return builder.create('Select', type, [overflows, builder.constants.getSplat(type, 1), divisor]);
}

/** Defines `SDiv` on overflow, and expands `SRem`, which Vulkan leaves undefined for negative operands. */
export function defineSignedDivision(builder: Builder, instruction: Instruction): void {
  const type = instruction.type!;
  const dividend = instruction.getOperand(0);
  const divisor = createSafeDivisor(builder, type, dividend, instruction.getOperand(1));
  if (instruction.opcode === 'SDiv') return instruction.setOperand(1, divisor);
  const quotient = builder.create('SDiv', type, [dividend, divisor]);
  instruction.rewrite('ISub', [dividend, builder.create('IMul', type, [quotient, divisor])]);
}
