/**
 * The Intel backend: the fences, stalls and barrier messages of each generation from Ivy Bridge to Lunar Lake.
 * @module @fenceline/backend-intel
 */
import { type Backend, type BackendOptions, type PipelineStep, type Plugin, withOptions } from '@fenceline/ir';
import { checkBarriers } from '@fenceline/pass-check-barriers';
import { combineBarriers, equalFencesPolicy, intelPolicy } from '@fenceline/pass-combine-barriers';
import { combineStores } from '@fenceline/pass-combine-stores';
import { copyPropVars } from '@fenceline/pass-copy-prop-vars';
import { deadWriteVars } from '@fenceline/pass-dead-write-vars';
import { eliminateCommonSubexpressions } from '@fenceline/pass-eliminate-common-subexpressions';
import { eliminateDeadCode } from '@fenceline/pass-eliminate-dead-code';
import { foldConstants } from '@fenceline/pass-fold-constants';
import { gatherInfo } from '@fenceline/pass-gather-info';
import { inferAccess } from '@fenceline/pass-infer-access';
import { inline } from '@fenceline/pass-inline';
import { loadStoreVectorize } from '@fenceline/pass-load-store-vectorize';
import { lowerAtomicSemantics } from '@fenceline/pass-lower-atomic-semantics';
import { lowerExplicitIo } from '@fenceline/pass-lower-explicit-io';
import { lowerScopedBarriers } from '@fenceline/pass-lower-scoped-barriers';
import { narrowBarriers } from '@fenceline/pass-narrow-barriers';
import { removeBarriers } from '@fenceline/pass-remove-barriers';
import { removeUnusedModes } from '@fenceline/pass-remove-unused-modes';
import { simplifyControlFlow } from '@fenceline/pass-simplify-control-flow';
import { thinAtomicFences } from '@fenceline/pass-thin-atomic-fences';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';
import { selectInstructions } from './selection.ts';
import { INTEL_TARGETS, type IntelTarget } from './targets.ts';

export type { FenceMessage, IntelTarget, MemoryUnit } from './targets.ts';

/** The accesses that these passes remove no longer need their barriers. */
const OPTIMIZE_ACCESSES: PipelineStep = [
  withOptions(inline, { force: true }),
  {
    repeat: [
      varsToSsa,
      foldConstants,
      eliminateCommonSubexpressions,
      inferAccess,
      copyPropVars,
      deadWriteVars,
      combineStores,
      { point: 'intel-optimization-loop' },
      eliminateDeadCode,
      simplifyControlFlow,
    ],
  },
];

const OPTIMIZE_BARRIERS: PipelineStep = [
  removeUnusedModes,
  narrowBarriers,
  removeBarriers,
  thinAtomicFences,
  withOptions(combineBarriers, { policy: equalFencesPolicy }),
];

const VECTORIZE_ACCESSES: PipelineStep = [lowerExplicitIo, loadStoreVectorize, eliminateDeadCode];

function getPipeline({ target, optimize }: BackendOptions<IntelTarget>): PipelineStep {
  const ifOptimizing = (...steps: PipelineStep[]): PipelineStep => (optimize ? steps : []);
  return [
    { point: 'intel-start' },
    // Coherent loads and stores stay marked until the barrier optimisations have seen them.
    withOptions(lowerAtomicSemantics, { includeAccesses: false }),
    ifOptimizing(checkBarriers, OPTIMIZE_ACCESSES, OPTIMIZE_BARRIERS, VECTORIZE_ACCESSES),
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
