import {
  type AnalysisProvider,
  createAnalysisProvider,
  getPointeeType,
  type Instruction,
  type ModuleAnalysis,
  type ShaderModule,
} from '@fenceline/ir';
import { getScalarFormat } from '../evaluation/scalar.ts';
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

/** Whether promoting `variable` to SSA values could tell more about an index or a condition. */
function mayHoldIndex(variable: Instruction): boolean {
  const type = variable.opcode === 'Variable' ? getPointeeType(variable) : undefined;
  const isLocal = variable.operands[0] === 'Function' || variable.operands[0] === 'Private';
  return type !== undefined && isLocal && getScalarFormat(type).kind !== 'float';
}

/** Returns `module` as its own inlined copy, if a real one would tell no more. Optimised modules mostly qualify. */
function viewAsCopy(module: ShaderModule): InlinedCopy | undefined {
  const { functions, variables } = module;
  const locals = functions.length === 1 ? (functions[0]!.entryBlock?.toArray() ?? []) : undefined;
  if (!locals || locals.some(mayHoldIndex) || variables.some(mayHoldIndex)) return undefined;
  return { module, remainingCalls: [], getOrigin: (instruction) => ({ instruction, caller: undefined, callPath: [] }) };
}

/** Computes {@link ModuleConflicts}. */
export const conflictsAnalysis: ModuleAnalysis<ModuleConflicts> = {
  name: 'conflicts',
  scope: 'module',
  compute(module, moduleAnalyses) {
    const copy = viewAsCopy(module) ?? createInlinedCopy(module);
    const analyses =
      copy.module === module ? moduleAnalyses : createAnalysisProvider(copy.module, moduleAnalyses.assumptions);
    return { copy, analyses, graphs: copy.module.entryPoints.map((entryPoint) => new SyncGraph(entryPoint, analyses)) };
  },
  isEqual: (cached, recomputed) =>
    cached.graphs.every(({ nodes }, index) => nodes.length === recomputed.graphs[index]?.nodes.length),
};
