/**
 * Removes unused instructions, declarations and functions.
 * @module @fenceline/pass-eliminate-dead-code
 */
import { removeStaleReferences } from '@fenceline/analysis';
import type { InstructionList, Pass } from '@fenceline/ir';
import { LivenessMarker } from './liveness.ts';

function removeDeadValues(list: InstructionList, marker: LivenessMarker): void {
  // A removed instruction keeps its `next`.
  for (let instruction = list.first; instruction !== undefined; instruction = instruction.next) {
    const value = instruction.opcode === 'TypeForwardPointer' ? instruction.getOperand(0) : instruction;
    if (value.id !== 0 && !marker.isLive(value)) instruction.remove();
  }
}

/**
 * Removes what no side effect depends on: values, cycles of phis, variables that are only written, functions, types,
 * constants and resources. Inputs, outputs and control flow stay, so a loop that only waits does too.
 */
export const eliminateDeadCode: Pass = {
  name: 'eliminate-dead-code',
  apiVersion: 1,
  description: 'Removes unused instructions, declarations and functions.',
  preserves: ['control-flow'],
  run({ module }) {
    const marker = new LivenessMarker(module);
    for (const store of marker.getDeadStores()) store.remove();
    for (const target of module.functions) {
      if (marker.isLive(target.declaration)) for (const block of target.blocks) removeDeadValues(block, marker);
      else target.remove();
    }
    const initialCount = module.mutationCount;
    removeDeadValues(module.sections.globals, marker);
    if (module.mutationCount !== initialCount) removeStaleReferences(module);
  },
};

export default eliminateDeadCode;
