import type { ShaderFunction } from '../module/function.ts';
import type { ShaderModule } from '../module/module.ts';
import type { Analysis, AnalysisBase, AnalysisProvider, Assumptions } from './analysis.ts';
import { callEffectsAnalysis } from './call-effects.ts';
import { callGraphAnalysis } from './call-graph.ts';
import { controlFlowGraphAnalysis } from './control-flow-graph.ts';
import { dominanceAnalysis, postDominanceAnalysis } from './dominance.ts';
import { instructionIndicesAnalysis } from './instruction-indices.ts';
import { livenessAnalysis } from './liveness.ts';
import { areStructurallyEqual } from './structural-equality.ts';
import { structureAnalysis } from './structure.ts';

/** The analyses that every pass manager has. */
export const BUILT_IN_ANALYSES: ReadonlyMap<string, Analysis> = new Map(
  [
    controlFlowGraphAnalysis,
    dominanceAnalysis,
    postDominanceAnalysis,
    structureAnalysis,
    instructionIndicesAnalysis,
    livenessAnalysis,
    callGraphAnalysis,
    callEffectsAnalysis,
  ].map((analysis) => [analysis.name, analysis]),
);

type Target = ShaderFunction | ShaderModule;

interface CacheEntry {
  readonly analysis: Analysis;
  readonly target: Target;
  readonly result: unknown;
  /** The module's mutation count when the result was last known to hold. */
  moduleCount: number;
  /** The mutation count of the target at that time. */
  targetCount: number;
}

/** Computes the analyses of one module on request, and keeps each until a change that does not preserve it. */
export class AnalysisCache implements AnalysisProvider {
  private readonly entries = new Map<Target, Map<string, CacheEntry>>();
  private preserved: readonly string[] = [];

  constructor(
    private readonly module: ShaderModule,
    readonly assumptions: Assumptions,
    private readonly registered: ReadonlyMap<string, Analysis>,
  ) {}

  get<Result>(key: string | Analysis, shaderFunction?: ShaderFunction): Result {
    const analysis = typeof key === 'string' ? this.registered.get(key) : key;
    if (!analysis) throw new RangeError(`no analysis is called "${key}": list it in the pass's or plugin's analyses`);
    const target = analysis.scope === 'module' ? this.module : shaderFunction;
    if (!target) throw new TypeError(`analysis "${analysis.name}" takes a function as the second argument`);

    let entries = this.entries.get(target);
    if (!entries) this.entries.set(target, (entries = new Map()));
    let entry = entries.get(analysis.name);
    if (!entry || !(this.isUnchanged(entry) || this.isPreserved(analysis))) {
      const result = (analysis as AnalysisBase<Target, unknown>).compute(target, this);
      entry = { analysis, target, result, moduleCount: this.module.mutationCount, targetCount: target.mutationCount };
      entries.set(analysis.name, entry);
    }
    return entry.result as Result;
  }

  /** Starts a pass that keeps the analyses and groups `preserved` valid. */
  beginPass(preserved: readonly string[]): void {
    this.preserved = preserved;
  }

  /** Adds to what the running pass keeps valid. A result that is already outdated stays so. */
  addPreserved(names: readonly string[]): void {
    const { preserved } = this;
    this.endPass();
    this.preserved = [...preserved, ...names];
  }

  /** Ends the pass: drops what it changed and did not preserve. */
  endPass(): void {
    for (const [target, entries] of this.entries) {
      for (const [name, entry] of entries) {
        const isRemoved = 'declaration' in target && target.declaration.isRemoved;
        if (isRemoved || !(this.isUnchanged(entry) || this.isPreserved(entry.analysis))) entries.delete(name);
        entry.moduleCount = this.module.mutationCount;
        entry.targetCount = target.mutationCount;
      }
    }
    this.preserved = [];
  }

  /** Computes the registered analyses that the running pass claims to preserve, so that the claim can be checked. */
  computePreserved(): void {
    for (const analysis of this.registered.values()) {
      if (!this.isPreserved(analysis)) continue;
      if (analysis.scope === 'module') this.get(analysis);
      else for (const shaderFunction of this.module.functions) this.get(analysis, shaderFunction);
    }
  }

  /** Returns the name of a cached analysis whose result differs from a new computation. */
  findStaleAnalysis(): string | undefined {
    const fresh = new AnalysisCache(this.module, this.assumptions, this.registered);
    for (const [target, entries] of this.entries) {
      for (const { analysis, result } of entries.values()) {
        const recomputed = fresh.get(analysis, target as ShaderFunction);
        const isEqual = analysis.isEqual?.(result, recomputed) ?? areStructurallyEqual(result, recomputed);
        if (!isEqual) return analysis.name;
      }
    }
    return undefined;
  }

  /** A plugin's function analysis may look at callees and declarations, so any change to the module outdates it. */
  private isUnchanged({ analysis, target, moduleCount, targetCount }: CacheEntry): boolean {
    const isLocal = analysis.scope === 'function' && BUILT_IN_ANALYSES.has(analysis.name);
    return isLocal ? targetCount === target.mutationCount : moduleCount === this.module.mutationCount;
  }

  private isPreserved({ name, groups }: Analysis): boolean {
    return this.preserved.some((claim) => claim === name || claim === 'all' || groups?.includes(claim));
  }
}

/** Gives analyses of `module` outside a pass manager. Any change drops the results that it may affect. */
export function createAnalysisProvider(module: ShaderModule, assumptions: Partial<Assumptions> = {}): AnalysisProvider {
  return new AnalysisCache(module, { distinctBindings: assumptions.distinctBindings ?? false }, BUILT_IN_ANALYSES);
}
