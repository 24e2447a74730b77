import type { Instruction } from './instruction.ts';
import { getElementType, getPointeeType } from './types.ts';

/** One index of an access chain, with the composite in which it selects an element. */
export interface AccessChainStep {
  /** The access chain. */
  readonly chain: Instruction;
  /** The position of `index` among the operands of `chain`. */
  readonly operandIndex: number;
  /** The index value. */
  readonly index: Instruction;
  /** The struct, array, vector or matrix type that is indexed. */
  readonly compositeType: Instruction;
}

/** Returns the steps of a typed access chain. The `Element` operand of a `PtrAccessChain` indexes no composite. */
export function getAccessChainSteps(chain: Instruction): AccessChainStep[] {
  const { opcode } = chain;
  const hasElement = opcode === 'PtrAccessChain' || opcode === 'InBoundsPtrAccessChain';
  if (!hasElement && opcode !== 'AccessChain' && opcode !== 'InBoundsAccessChain') return [];
  const steps: AccessChainStep[] = [];
  let compositeType = getPointeeType(chain.getOperand(0));
  for (let operandIndex = hasElement ? 2 : 1; compositeType && operandIndex < chain.operands.length; operandIndex++) {
    const index = chain.getOperand(operandIndex);
    steps.push({ chain, operandIndex, index, compositeType });
    compositeType = getElementType(compositeType, index.asInteger());
  }
  return steps;
}

/** Returns the step that selects the composite of `step`, which may belong to the chain's base. */
export function getParentStep({ chain, operandIndex }: AccessChainStep): AccessChainStep | undefined {
  let parent = getAccessChainSteps(chain).find((step) => step.operandIndex === operandIndex - 1);
  let pointer = chain;
  while (!parent && ['AccessChain', 'InBoundsAccessChain', 'CopyObject'].includes(pointer.opcode)) {
    pointer = pointer.getOperand(0);
    parent = getAccessChainSteps(pointer).at(-1);
  }
  return parent;
}
