import type { AnalysisProvider, Block, Construct } from '@fenceline/ir';
import type { SyncGraph } from '../conflicts/sync-graph.ts';
import { workgroupDivergenceAnalysis } from '../divergence/index.ts';
import type { Site } from './site.ts';
import type { SiteTable } from './site-table.ts';

/** Returns the workgroup barriers of `graph` in each if and switch, by the first block of the arm that holds them. */
function groupByArm(
  graph: SyncGraph,
  table: SiteTable,
  analyses: AnalysisProvider,
): Map<Construct, Map<Block, Site[]>> {
  const target = graph.entryPoint.function;
  const sitesByArm = new Map<Construct, Map<Block, Site[]>>();
  for (const node of graph.nodes) {
    const site = node.point?.position === 'existing' ? table.getSite(node) : undefined;
    if (!site?.isWorkgroupBarrier) continue;
    const { block } = node.point!;
    for (
      let construct = analyses.get('structure', target).getConstruct(block);
      construct.parent;
      construct = construct.parent
    ) {
      if (construct.kind === 'loop') continue;
      const { header } = construct;
      const arm =
        header.getSuccessors().find((start) => analyses.get('dominance', target).dominates(start, block)) ?? header;
      const arms = sitesByArm.get(construct) ?? new Map<Block, Site[]>();
      const sites = arms.get(arm) ?? [];
      sites.push(site);
      sitesByArm.set(construct, arms.set(arm, sites));
    }
  }
  return sitesByArm;
}

/**
 * Returns the sites that divergence forbids to change, with the reason, if the present plan changes one of them. Few
 * plans do, so the divergence analysis mostly need not run.
 */
export function findDivergentSites(
  graphs: readonly SyncGraph[],
  table: SiteTable,
  analyses: AnalysisProvider,
): Map<Site, string> {
  const found = new Map<Site, string>();
  if (!table.sites.some(({ isChanged }) => isChanged)) return found;
  const positions = table.sites.filter(({ position, isFixed }) => position !== 'existing' && !isFixed);
  for (const site of positions.some(({ isChanged }) => isChanged) ? positions : []) {
    const divergence = analyses.get(workgroupDivergenceAnalysis);
    const isUniform = site.occurrences.every(({ node }) => divergence.isUniformControlFlow(node.point!.block));
    if (!isUniform) found.set(site, 'the control flow around the loop may be divergent');
  }
  // On real GPUs a barrier in one arm of a divergent branch meets one in the other arm, although no path joins them.
  for (const [{ header }, arms] of graphs.flatMap((graph) => [...groupByArm(graph, table, analyses)])) {
    const sites = [...arms.values()].flat().filter(({ isFixed }) => !isFixed);
    if (arms.size < 2 || sites.length === 0 || !analyses.get(workgroupDivergenceAnalysis).isBranchDivergent(header))
      continue;
    for (const site of sites) found.set(site, 'it is in one arm of a branch that may be divergent');
  }
  return [...found.keys()].some(({ isChanged }) => isChanged) ? found : new Map();
}
