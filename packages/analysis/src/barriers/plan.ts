import type { AnalysisProvider, Instruction, ModuleAnalysis, ShaderModule } from '@fenceline/ir';
import { conflictsAnalysis } from '../conflicts/module-conflicts.ts';
import { PathSearch } from '../conflicts/path-search.ts';
import type { BarrierDecision, BarrierPlanOptions } from './decisions.ts';
import { findDivergentSites } from './divergent-sites.ts';
import { Planner } from './planner.ts';
import { Retention } from './retention.ts';
import type { Site } from './site.ts';
import { SiteTable } from './site-table.ts';

function createDecision(site: Site, narrows: boolean): BarrierDecision {
  const { position, anchor, callPath } = site;
  return {
    position,
    anchor,
    callPath,
    original: position === 'existing' ? site.fields : undefined,
    planned: site.getPlannedFields(narrows),
    getReasons: () => [...new Set([...site.reasons.values()].map((getReason) => getReason()))],
  };
}

function keepBarrier(anchor: Instruction, reason: string): BarrierDecision {
  const fields = anchor.asBarrier()!.fields;
  return { position: 'existing', anchor, callPath: [], original: fields, planned: fields, getReasons: () => [reason] };
}

/**
 * Decides, for all barriers of `module` together, which can go and how narrow the others can be. The plan holds for
 * every input, dispatch size, subgroup size and unspecified constant. It changes nothing: see {@link applyBarrierPlan}.
 */
export function planBarriers(
  module: ShaderModule,
  analyses: AnalysisProvider,
  options: BarrierPlanOptions = {},
): BarrierDecision[] {
  const barriers: Instruction[] = [];
  module.forEachBarrier(({ instruction }) => barriers.push(instruction));
  if (barriers.length === 0) return [];
  if (module.hasUnknownInstructions)
    return barriers.map((barrier) => keepBarrier(barrier, 'the module has unknown instructions'));

  const conflicts = analyses.get(conflictsAnalysis);
  const table = new SiteTable(module, analyses, conflicts, options);
  const searches = new Map(conflicts.graphs.map((graph) => [graph, new PathSearch(graph)]));
  for (const [graph, search] of searches) new Retention(graph, search, table).markSites();

  for (;;) {
    new Planner(table, searches, { ...options, isVulkanModel: module.usesVulkanMemoryModel }).planSites();
    const divergentSites = findDivergentSites(conflicts.graphs, table, conflicts.analyses);
    if (divergentSites.size === 0) break;
    for (const site of table.sites) if (!site.isFixed && !site.keepsControl) site.reasons.clear();
    for (const [site, reason] of divergentSites) site.forbidChanges(reason);
  }
  if ([...searches.values()].some(({ isExhausted }) => isExhausted)) {
    return barriers.map((barrier) => keepBarrier(barrier, 'the analysis exceeded its budget'));
  }

  const decisions = table.sites.map((site) => createDecision(site, options.narrows !== false));
  const decided = new Set(decisions.map(({ anchor }) => anchor));
  const others = barriers.filter((barrier) => !decided.has(barrier));
  return [
    ...decisions.filter(({ original, planned }) => original ?? planned),
    ...others.map((barrier) => keepBarrier(barrier, 'no analysed entry point reaches it')),
  ];
}

/** Computes {@link planBarriers} without restrictions. */
export const barrierPlanAnalysis: ModuleAnalysis<readonly BarrierDecision[]> = {
  name: 'barrier-plan',
  scope: 'module',
  compute: (module, analyses) => planBarriers(module, analyses),
  // No pass can preserve it, so a cached result is always that of the unchanged module.
  isEqual: () => true,
};
