import type { AnalysisProvider, Block, Construct, DominatorTree } from '@fenceline/ir';
import type { SyncGraph } from '../conflicts/sync-graph.ts';
import { workgroupDivergenceAnalysis } from '../divergence/index.ts';
import type { Site } from './site.ts';
import type { SiteTable } from './site-table.ts';

/** The arms of an if or a switch that hold a workgroup barrier. */
class OccupiedArms {
  /** The first block of each such arm. */
  readonly starts = new Set<Block>();
  private readonly startsByBlock: Map<Block, Block>;

  constructor(
    private readonly header: Block,
    private readonly dominance: DominatorTree,
  ) {
    this.startsByBlock = new Map([header, ...header.getSuccessors()].map((start) => [start, start]));
  }

  /** Adds the arm that holds `block`. */
  addBlock(block: Block): void {
    const path: Block[] = [];
    let current: Block | undefined = block;
    for (; current && !this.startsByBlock.has(current); current = this.dominance.getImmediateDominator(current))
      path.push(current);
    const start = current ? this.startsByBlock.get(current)! : this.header;
    for (const visited of path) this.startsByBlock.set(visited, start);
    this.starts.add(start);
  }
}

/** Returns the workgroup barriers inside a branch of `graph` that may be divergent and has barriers in several arms. */
function findSitesInDivergentArms(graph: SyncGraph, table: SiteTable, analyses: AnalysisProvider): Site[] {
  const target = graph.entryPoint.function;
  const structure = analyses.get('structure', target);
  const nodes = graph.nodes.filter(
    (node) => node.point?.position === 'existing' && table.getSite(node).isWorkgroupBarrier,
  );
  const armsByConstruct = new Map<Construct, OccupiedArms>();
  for (const node of nodes) {
    let { block } = node.point!;
    for (let construct = structure.getConstruct(block); construct.parent; construct = construct.parent) {
      if (construct.kind === 'loop') continue;
      const visitedArms = armsByConstruct.get(construct);
      const arms = visitedArms ?? new OccupiedArms(construct.header, analyses.get('dominance', target));
      arms.addBlock(block);
      // The first barrier of a construct has marked all the arms around it.
      if (visitedArms) break;
      armsByConstruct.set(construct, arms);
      block = construct.header;
    }
  }
  const affected = new Set<Construct | undefined>();
  for (const construct of structure.constructs) {
    const hasSeveralArms = (armsByConstruct.get(construct)?.starts.size ?? 0) > 1;
    if (
      affected.has(construct.parent) ||
      (hasSeveralArms && analyses.get(workgroupDivergenceAnalysis).isBranchDivergent(construct.header))
    )
      affected.add(construct);
  }
  return nodes
    .filter(({ point }) => affected.has(structure.getConstruct(point!.block)))
    .map((node) => table.getSite(node));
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
  for (const site of graphs.flatMap((graph) => findSitesInDivergentArms(graph, table, analyses))) {
    if (!site.isFixed) found.set(site, 'it is in one arm of a branch that may be divergent');
  }
  return [...found.keys()].some(({ isChanged }) => isChanged) ? found : new Map();
}
