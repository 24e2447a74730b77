/**
 * The Intel backend: the fences, stalls and barrier messages of each generation from Ivy Bridge to Lunar Lake.
 * @module @fenceline/backend-intel
 */
import { type Backend, type BackendOptions, type PipelineStep, type Plugin, withOptions } from '@fenceline/ir';
import { checkBarriers } from '@fenceline/pass-check-barriers';
import { combineBarriers, intelPolicy } from '@fenceline/pass-combine-barriers';
import { gatherInfo } from '@fenceline/pass-gather-info';
import { inline } from '@fenceline/pass-inline';
import { lowerAtomicSemantics } from '@fenceline/pass-lower-atomic-semantics';
import { lowerScopedBarriers } from '@fenceline/pass-lower-scoped-barriers';
import { thinAtomicFences } from '@fenceline/pass-thin-atomic-fences';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';
import { selectInstructions } from './selection.ts';
import { INTEL_TARGETS, type IntelTarget } from './targets.ts';

export type { FenceMessage, IntelTarget, MemoryUnit } from './targets.ts';

function getPipeline({ target, optimize }: BackendOptions<IntelTarget>): PipelineStep {
  const ifOptimizing = (...steps: PipelineStep[]): PipelineStep => (optimize ? steps : []);
  return [
    { point: 'intel-start' },
    withOptions(lowerAtomicSemantics, { includeAccesses: false }),
    ifOptimizing(checkBarriers, withOptions(inline, { force: true }), varsToSsa, thinAtomicFences),
    { point: 'intel-before-lowering' },
    target.hasCoherentAccesses ? [] : lowerAtomicSemantics,
    withOptions(lowerScopedBarriers, { dropSubgroupBarriers: true }),
    ifOptimizing(withOptions(combineBarriers, { policy: intelPolicy })),
    { point: 'intel-before-selection' },
    gatherInfo,
  ];
}

/** The backend for the targets `intel-ivb` to `intel-lnl`. */
export const intelBackend: Backend<IntelTarget> = {
  name: 'intel',
  targets: INTEL_TARGETS,
  getPipeline,
  selectInstructions,
};

/** Registers {@link intelBackend}. */
export const intelPlugin: Plugin = {
  name: 'backend-intel',
  apiVersion: 1,
  backends: [intelBackend],
};

export default intelPlugin;
