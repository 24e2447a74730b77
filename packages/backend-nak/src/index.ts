/**
 * The NVIDIA backend: convergence barriers, workgroup barriers and fences from SM 50 to SM 90.
 * @module @fenceline/backend-nak
 */
import { type Backend, type BackendOptions, type PipelineStep, type Plugin, withOptions } from '@fenceline/ir';
import { checkBarriers } from '@fenceline/pass-check-barriers';
import { combineBarriers, nakPolicy } from '@fenceline/pass-combine-barriers';
import { gatherInfo } from '@fenceline/pass-gather-info';
import { inline } from '@fenceline/pass-inline';
import { loadStoreVectorize } from '@fenceline/pass-load-store-vectorize';
import { lowerAtomicSemantics } from '@fenceline/pass-lower-atomic-semantics';
import { lowerExplicitIo } from '@fenceline/pass-lower-explicit-io';
import { nakAddBarriers } from '@fenceline/pass-nak-add-barriers';
import { narrowBarriers } from '@fenceline/pass-narrow-barriers';
import { removeBarriers } from '@fenceline/pass-remove-barriers';
import { removeUnusedModes } from '@fenceline/pass-remove-unused-modes';
import { thinAtomicFences } from '@fenceline/pass-thin-atomic-fences';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';
import { selectInstructions } from './selection.ts';
import { NAK_TARGETS, type NakTarget } from './targets.ts';

export type { NakTarget } from './targets.ts';

function getPipeline({ target, optimize }: BackendOptions<NakTarget>): PipelineStep {
  const ifOptimizing = (...steps: PipelineStep[]): PipelineStep => (optimize ? steps : []);
  return [
    { point: 'nak-start' },
    checkBarriers,
    // These move no barrier, and make the divergence analysis precise.
    withOptions(inline, { force: true }),
    varsToSsa,
    // Coherent loads and stores stay marked until the barrier optimisations have seen them.
    ifOptimizing(
      withOptions(lowerAtomicSemantics, { includeAccesses: false }),
      removeUnusedModes,
      narrowBarriers,
      removeBarriers,
      // Thinning needs each atomic next to its fences, and address arithmetic would separate them.
      thinAtomicFences,
      lowerExplicitIo,
      loadStoreVectorize,
    ),
    lowerAtomicSemantics,
    ifOptimizing(withOptions(combineBarriers, { policy: nakPolicy })),
    { point: 'nak-before-lowering' },
    withOptions(nakAddBarriers, { sm: target.sm }),
    { point: 'nak-before-selection' },
    gatherInfo,
  ];
}

/** The backend for the targets `nak-sm50` to `nak-sm90`. */
export const nakBackend: Backend<NakTarget> = { name: 'nak', targets: NAK_TARGETS, getPipeline, selectInstructions };

/** Registers {@link nakBackend}. */
export const nakPlugin: Plugin = { name: 'backend-nak', apiVersion: 1, backends: [nakBackend] };

export default nakPlugin;
