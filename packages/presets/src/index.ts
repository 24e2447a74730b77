/**
 * The standard passes and pipelines as one plugin.
 * @module @fenceline/presets
 */
import type { Pipeline, Plugin } from '@fenceline/ir';
import { checkBarriers } from '@fenceline/pass-check-barriers';
import { combineBarriers } from '@fenceline/pass-combine-barriers';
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
import { lowerLegacyBarriers } from '@fenceline/pass-lower-legacy-barriers';
import { lowerScopedBarriers } from '@fenceline/pass-lower-scoped-barriers';
import { nakAddBarriers } from '@fenceline/pass-nak-add-barriers';
import { narrowBarriers } from '@fenceline/pass-narrow-barriers';
import { regsToSsa } from '@fenceline/pass-regs-to-ssa';
import { removeBarriers } from '@fenceline/pass-remove-barriers';
import { removeUnusedModes } from '@fenceline/pass-remove-unused-modes';
import { simplifyControlFlow } from '@fenceline/pass-simplify-control-flow';
import { thinAtomicFences } from '@fenceline/pass-thin-atomic-fences';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';

export * from './explanations.ts';

/** Reads and writes a module without changing it. */
export const nonePipeline: Pipeline = { name: 'none', description: 'Changes nothing.', steps: [] };

/** The default pipeline. It changes only barriers. */
export const barriersPipeline: Pipeline = {
  name: 'barriers',
  description: 'Removes, narrows and merges barriers, and changes nothing else.',
  steps: [{ point: 'before-barriers' }, narrowBarriers, removeBarriers, combineBarriers, { point: 'after-barriers' }],
};

/** SSA construction, folding and dead-code elimination. */
export const cleanupPipeline: Pipeline = {
  name: 'cleanup',
  description: 'Promotes variables to SSA values, folds constants and removes dead code.',
  steps: [varsToSsa, foldConstants, eliminateDeadCode],
};

/** Every optimisation, and no lowering, to a fixed point. */
export const allPipeline: Pipeline = {
  name: 'all',
  description: 'Runs every optimisation to a fixed point.',
  steps: [
    inline,
    {
      repeat: [
        // The barrier analyses cost the most, so the cheaper passes reach their fixed point first.
        {
          repeat: [
            varsToSsa,
            foldConstants,
            simplifyControlFlow,
            // These two create access chains and copies, which the next two clean up in the same iteration.
            combineStores,
            loadStoreVectorize,
            eliminateCommonSubexpressions,
            copyPropVars,
            { pass: deadWriteVars, options: { unreadVariables: true } },
            { point: 'optimization-loop' },
            eliminateDeadCode,
          ],
        },
        inferAccess,
        barriersPipeline,
      ],
    },
  ],
};

/** Registers every standard pass and pipeline by name. */
export const standardPlugin: Plugin = {
  name: 'fenceline',
  apiVersion: 1,
  passes: [
    narrowBarriers,
    removeBarriers,
    combineBarriers,
    gatherInfo,
    thinAtomicFences,
    removeUnusedModes,
    lowerScopedBarriers,
    lowerLegacyBarriers,
    lowerAtomicSemantics,
    checkBarriers,
    nakAddBarriers,
    inline,
    varsToSsa,
    regsToSsa,
    copyPropVars,
    deadWriteVars,
    combineStores,
    loadStoreVectorize,
    inferAccess,
    lowerExplicitIo,
    foldConstants,
    eliminateDeadCode,
    eliminateCommonSubexpressions,
    simplifyControlFlow,
  ],
  pipelines: [nonePipeline, barriersPipeline, cleanupPipeline, allPipeline],
};
