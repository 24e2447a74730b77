import { compareScopes, type EntryPoint, getFencedModes, type ShaderModule } from '@fenceline/ir';

const WARP_SIZE = 32;

/** Whether the workgroup is one warp for every specialisation. A tessellation patch always is. */
function isSingleWarp(entryPoint: EntryPoint): boolean {
  if (entryPoint.stage === 'tessellation-control') return true;
  const sizes = entryPoint.getWorkgroupSize()?.map((size) => (typeof size === 'number' ? size : Infinity));
  return sizes !== undefined && sizes.reduce((product, size) => product * size) <= WARP_SIZE;
}

/** Clears each execution scope that covers only one warp, which is converged anyway, and deletes empty barriers. */
export function lowerExecutionScopes(module: ShaderModule): void {
  const { entryPoints } = module;
  const hasOneWarp = entryPoints.length > 0 && entryPoints.every(isSingleWarp);
  module.forEachInstruction((instruction) => {
    const fields = instruction.definition.intrinsic && instruction.getEffects().barrier;
    if (!fields) return;
    const { executionScope } = fields;
    if (executionScope === 'workgroup' ? !hasOneWarp : compareScopes(executionScope, 'subgroup') > 0) return;
    const isEmpty = getFencedModes(fields).isEmpty;
    if (isEmpty && (instruction.opcode === 'barrier' || instruction.opcode === 'control_barrier')) instruction.remove();
    else instruction.asBarrier()?.update({ executionScope: 'none' });
  });
}
