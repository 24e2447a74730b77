import type { Block, Instruction } from '@fenceline/ir';

/** Returns the target that the conditional branch or switch `terminator` always takes. */
export function findTakenTarget(terminator: Instruction): Block | undefined {
  const { opcode, operands } = terminator;
  if (opcode !== 'BranchConditional' && opcode !== 'Switch') return undefined;
  const selector = terminator.getOperand(0);
  if (opcode === 'BranchConditional') {
    const condition = operands[1] === operands[2] || selector.asConstant();
    return condition === undefined ? undefined : terminator.getBlock(condition ? 1 : 2);
  }
  if (operands.length === 2) return terminator.getBlock(1);
  if (selector.asConstant() === undefined) return undefined;
  const wordCount = selector.type!.getLiteral(0) > 32 ? 2 : 1;
  for (let index = 2; index < operands.length; index += wordCount + 1) {
    const words = operands.slice(index, index + wordCount);
    if (words.every((word, position) => word === (selector.operands[position] ?? 0)))
      return terminator.getBlock(index + wordCount);
  }
  return terminator.getBlock(1);
}
