import { createKernel, PassTester } from '@fenceline/testing';
import { removeBarriers } from '../src/index.ts';

export const BARRIER = 'barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared';
export const SUBGROUP_BARRIER = 'barrier execution=subgroup memory=subgroup semantics=acquire|release modes=shared';
const INDEX = '%t: u32 = Load %localIndex';

let nameCount = 0;
function formatAccess(variable, index, format) {
  const pointer = `%pointer${nameCount++}`;
  const chain =
    variable === 'tile'
      ? `ptr<Workgroup,u32> = AccessChain %tile`
      : `ptr<StorageBuffer,u32> = AccessChain %${variable} u32(0)`;
  return `${pointer}: ${chain} ${index}\n${format(pointer)}`;
}
export const formatStore = (index, variable = 'tile') =>
  formatAccess(variable, index, (pointer) => `Store ${pointer} u32(1)`);
export const formatLoad = (index, variable = 'tile') =>
  formatAccess(variable, index, (pointer) => `${pointer}Value: u32 = Load ${pointer}`);
export const formatAtomic = (index, variable = 'tile') =>
  formatAccess(variable, index, (pointer) => `${pointer}Value: u32 = AtomicIAdd ${pointer} u32(2) u32(0) u32(1)`);

/** A loop over `%i` from 0 below `end`. It must follow the entry block. */
export const formatLoop = (end, body, phis = '') => `
  Branch %header
  %header:
  %i: u32 = Phi u32(0) %entry %next %latch
  ${phis}
  %continues: bool = ULessThan %i ${end}
  LoopMerge %exit %latch None
  BranchConditional %continues %body %exit
  %body:
  ${body.join('\n')}
  Branch %latch
  %latch:
  %next: u32 = IAdd %i u32(1)
  Branch %header
  %exit:`;

export const formatIf = (name, condition, thenArm, elseArm = []) => `
  SelectionMerge %${name}End None
  BranchConditional ${condition} %${name}Then %${name}Else
  %${name}Then:\n${thenArm.join('\n')}\nBranch %${name}End
  %${name}Else:\n${elseArm.join('\n')}\nBranch %${name}End
  %${name}End:`;

export const DECLARATIONS = `
  Decorate %count SpecId 0
  Decorate %other DescriptorSet 0
  Decorate %other Binding 1
  %count: u32 = SpecConstant 1
  %other: ptr<StorageBuffer,%Buffer> = Variable StorageBuffer`;

export const createText = (lines, parts = {}) =>
  createKernel([INDEX, ...lines].join('\n'), { declarations: DECLARATIONS, ...parts });

export function listBarrierBlocks(input, options = {}) {
  const names = [];
  const { module } = new PassTester(removeBarriers, options).run(input);
  module.forEachBarrier(({ instruction }) => names.push(instruction.block.label.name));
  return names;
}

export const countBarriers = (lines, parts, options) => listBarrierBlocks(createText(lines, parts), options).length;
