import { type AnalysisProvider, createAnalysisProvider, type ModuleAnalysis } from '@fenceline/ir';
import { createInlinedCopy, type InlinedCopy } from '../inlining/inlined-copy.ts';
import { SyncGraph } from './sync-graph.ts';

/** The conflicts of a module, as found in an inlined SSA copy of it. */
export interface ModuleConflicts {
  readonly copy: InlinedCopy;
  /** The analyses of the copy. */
  readonly analyses: AnalysisProvider;
  /** One graph for each entry point, in order. */
  readonly graphs: readonly SyncGraph[];
}

/** Computes {@link ModuleConflicts}. */
export const conflictsAnalysis: ModuleAnalysis<ModuleConflicts> = {
  name: 'conflicts',
  scope: 'module',
  compute(module, { assumptions }) {
    const copy = createInlinedCopy(module);
    const analyses = createAnalysisProvider(copy.module, assumptions);
    return { copy, analyses, graphs: copy.module.entryPoints.map((entryPoint) => new SyncGraph(entryPoint, analyses)) };
  },
  // No pass can preserve it, so a cached result is always that of the unchanged module.
  isEqual: () => true,
};
