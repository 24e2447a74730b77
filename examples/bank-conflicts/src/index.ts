import { createInlinedCopy } from '@fenceline/analysis';
import { createAnalysisProvider, getPointerRoot, type Instruction, type Pass, type Plugin } from '@fenceline/ir';
import { type LaneStrides, laneStrideAnalysis } from './lane-strides.ts';

export { type LaneStrides, laneStrideAnalysis };

const BANK_COUNT = 32;

/** Returns the size in 32-bit words of a scalar or an array of them, and `NaN` for any other type. */
function getWordCount(type: Instruction): number {
  const description = type.asType();
  if ('width' in description) return description.width === 32 ? 1 : NaN;
  if (description.kind !== 'array') return NaN;
  return (description.length?.asInteger() ?? NaN) * getWordCount(description.element);
}

/** Returns the distance in words between the addresses that neighbouring invocations access, or `NaN`. */
function getAddressStride(pointer: Instruction, strides: LaneStrides): number {
  let addressStride = 0;
  for (let chain = pointer; chain.opcode.endsWith('AccessChain'); chain = chain.getOperand(0)) {
    for (const { index, compositeType } of chain.getAccessChainSteps()) {
      const type = compositeType.asType();
      const indexStride = index.block ? (strides.get(index) ?? NaN) : 0;
      if (indexStride !== 0) addressStride += type.kind === 'array' ? indexStride * getWordCount(type.element) : NaN;
    }
  }
  return addressStride;
}

/** Warns about accesses to workgroup memory in which many invocations of a subgroup use the same bank. */
export const bankConflicts: Pass<{ minimumDegree: number }> = {
  name: 'bank-conflicts',
  apiVersion: 1,
  description: 'Warns about bank conflicts in workgroup memory.',
  options: { minimumDegree: { description: 'The fewest invocations on one bank to report.', default: 4 } },
  preserves: ['all'],
  run({ module, options, report }) {
    // The analysis needs SSA form, and a lint must not change the module.
    const copy = createInlinedCopy(module).module;
    const analyses = createAnalysisProvider(copy);
    copy.forEachInstruction((instruction) => {
      const access = instruction.asMemoryAccess();
      if (access?.mode !== 'shared' || access.isCollective) return;
      const stride = getAddressStride(access.pointer, analyses.get(laneStrideAnalysis, instruction.function!));
      // The lowest set bit is the greatest common divisor with a power of two. One address for all is a broadcast.
      const degree = Math.min(stride & -stride, BANK_COUNT);
      if (degree === 0 || degree < options.minimumDegree) return;
      const name = getPointerRoot(access.pointer).name ?? 'workgroup memory';
      const message = `${degree}-way bank conflict on ${name}: neighbouring invocations are ${Math.abs(stride)} words apart`;
      report({ severity: 'warning', rule: 'strided-access', message, location: instruction.location });
    });
  },
};

export default {
  name: 'bank-conflicts',
  apiVersion: 1,
  analyses: [laneStrideAnalysis],
  insertions: { 'before-barriers': bankConflicts },
} satisfies Plugin;
