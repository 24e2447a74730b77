import type { ShaderFunction } from '../module/function.ts';
import type { ShaderModule } from '../module/module.ts';
import type { CallEffects } from './call-effects.ts';
import type { CallGraph } from './call-graph.ts';
import type { ControlFlowGraph } from './control-flow-graph.ts';
import type { DominatorTree } from './dominance.ts';
import type { InstructionIndices } from './instruction-indices.ts';
import type { Liveness } from './liveness.ts';
import type { StructureTree } from './structure.ts';

/** What the user promises about how the shader runs. */
export interface Assumptions {
  /** Buffers and images on different bindings never alias. */
  readonly distinctBindings: boolean;
}

/** The results of the function analyses, by name. A plugin adds its own by augmenting this interface. */
export interface FunctionAnalysisResults {
  /** Block indices, edges and reverse postorder. */
  'control-flow-graph': ControlFlowGraph;
  /** The dominator tree. */
  dominance: DominatorTree;
  /** The post-dominator tree. */
  'post-dominance': DominatorTree;
  /** The tree of ifs, loops and switches. */
  structure: StructureTree;
  /** The position of each instruction. */
  'instruction-indices': InstructionIndices;
  /** The values that are live at each block's boundaries. */
  liveness: Liveness;
}

/** The results of the module analyses, by name. A plugin adds its own by augmenting this interface. */
export interface ModuleAnalysisResults {
  /** Callers and callees. */
  'call-graph': CallGraph;
  /** The effects of instructions, through calls. */
  'call-effects': CallEffects;
}

/** What function and module analyses have in common. */
export interface AnalysisBase<Target, Result> {
  /** The key under which the result is cached and preserved. */
  readonly name: string;
  /** The groups that include it. A pass that preserves `control-flow` preserves each analysis of that group. */
  readonly groups?: readonly string[];
  /** Computes the result. It may request other analyses, and must not change the module. */
  compute(target: Target, analyses: AnalysisProvider): Result;
  /** Compares a preserved result with a new one in verifying mode. The default compares their structure. */
  isEqual?(cached: Result, recomputed: Result): boolean;
}

/** An analysis that is computed and cached per function. */
export interface FunctionAnalysis<Result = unknown> extends AnalysisBase<ShaderFunction, Result> {
  /** Marks a function analysis. */
  readonly scope: 'function';
}

/** An analysis of the whole module. */
export interface ModuleAnalysis<Result = unknown> extends AnalysisBase<ShaderModule, Result> {
  /** Marks a module analysis. */
  readonly scope: 'module';
}

/** Any analysis. */
export type Analysis = FunctionAnalysis | ModuleAnalysis;

/** Gives analyses on request. A result is recomputed after a change, unless the running pass preserves it. */
export interface AnalysisProvider {
  /** What the user promises about how the shader runs. */
  readonly assumptions: Assumptions;
  /** Returns a registered function analysis. */
  get<Name extends keyof FunctionAnalysisResults>(name: Name, target: ShaderFunction): FunctionAnalysisResults[Name];
  /** Returns a registered module analysis. */
  get<Name extends keyof ModuleAnalysisResults>(name: Name): ModuleAnalysisResults[Name];
  /** Returns a function analysis, which need not be registered. */
  get<Result>(analysis: FunctionAnalysis<Result>, target: ShaderFunction): Result;
  /** Returns a module analysis, which need not be registered. */
  get<Result>(analysis: ModuleAnalysis<Result>): Result;
}
