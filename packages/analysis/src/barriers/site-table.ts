import type { AnalysisProvider, Block, Construct, Instruction, ShaderFunction, ShaderModule } from '@fenceline/ir';
import type { ModuleConflicts } from '../conflicts/module-conflicts.ts';
import { findPreheader, type SyncGraph, type SyncNode, type SyncPoint } from '../conflicts/sync-graph.ts';
import type { InstructionOrigin } from '../inlining/inlined-copy.ts';
import type { BarrierPlanOptions } from './decisions.ts';
import { Site } from './site.ts';

/** Maps the sync points of the inlined copy to decisions about the original, and fixes those that may not change. */
export class SiteTable {
  readonly sites: Site[] = [];
  private readonly sitesByNode = new Map<SyncNode, Site>();
  private readonly sitesByContext = new Map<InstructionOrigin | undefined, Map<Instruction, Site[]>>();
  /** The functions that also run in a context that no graph describes. Each decision for them needs a clone. */
  private readonly unanalyzedFunctions: ReadonlySet<ShaderFunction>;

  constructor(
    module: ShaderModule,
    private readonly analyses: AnalysisProvider,
    private readonly conflicts: ModuleConflicts,
    private readonly options: BarrierPlanOptions,
  ) {
    const roots = conflicts.copy.remainingCalls.flatMap(
      (call) => conflicts.copy.getOrigin(call)?.instruction.getCallees() ?? [],
    );
    const callees = roots.length > 0 ? analyses.get('call-graph').getReachableFunctions(...new Set(roots)) : [];
    this.unanalyzedFunctions = new Set(callees);
    const isLibrary = module.hasCapability('Linkage');
    for (const graph of conflicts.graphs) {
      const obstacle = isLibrary ? 'other modules may call it' : findObstacle(graph);
      for (const node of graph.nodes) if (node.point) this.addOccurrence(graph, node, obstacle);
    }
  }

  /** Returns the site of the sync point `node`. */
  getSite(node: SyncNode): Site {
    return this.sitesByNode.get(node)!;
  }

  private addOccurrence(graph: SyncGraph, node: SyncNode, obstacle: string | undefined): void {
    const point = node.point!;
    const origin = this.conflicts.copy.getOrigin(point.anchor);
    const site = this.findOrAddSite(point, origin);
    site.occurrences.push({ graph, node });
    site.loopDepth = Math.max(site.loopDepth, point.loopDepth);
    this.sitesByNode.set(node, site);
    const reason = obstacle ?? (origin ? this.findSiteObstacle(site) : 'it is not in the original');
    if (reason) site.forbidChanges(reason);
  }

  private findOrAddSite({ position, anchor }: SyncPoint, origin: InstructionOrigin | undefined): Site {
    const caller = this.options.clonesFunctions === false ? undefined : origin?.caller;
    const instruction = origin?.instruction ?? anchor;
    const sitesByAnchor = this.sitesByContext.get(caller) ?? new Map<Instruction, Site[]>();
    const sites = sitesByAnchor.get(instruction) ?? [];
    this.sitesByContext.set(caller, sitesByAnchor.set(instruction, sites));
    let site = sites.find((candidate) => candidate.position === position);
    if (!site) {
      site = new Site(position, instruction, caller ? origin!.callPath : []);
      sites.push(site);
      this.sites.push(site);
    }
    return site;
  }

  private findSiteObstacle({ position, anchor, fields, callPath }: Site): string | undefined {
    // A decision is applied from the outermost function of its call path, which cannot itself be cloned.
    const outermost = (callPath[0] ?? anchor).function!;
    if (this.unanalyzedFunctions.has(outermost)) return 'its function also has callers that are too large to inline';
    if (this.options.isEditable?.(anchor, position) === false) return 'it is not written as a plain call';
    if (position !== 'existing')
      return this.isLoopPositionExact(anchor.block!, position) ? undefined : 'the loop has other exits';
    if (anchor.opcode !== 'barrier') return 'it is already lowered';
    if (fields.isPinned) return 'it is part of workgroupUniformLoad';
    const isTooWide = fields.executionScope === 'device' || fields.executionScope === 'queue-family';
    return isTooWide || fields.memoryScope === 'shader-call'
      ? 'its scope is not that of a workgroup or a subgroup'
      : undefined;
  }

  /** Inlining routes an early return through the loop's merge block, which the original does not. */
  private isLoopPositionExact(header: Block, position: string): boolean {
    if (position === 'before-loop') return findPreheader(header, this.analyses) !== undefined;
    const constructs: Construct[] = [this.analyses.get('structure', header.function).getConstructOfHeader(header)!];
    for (const { blocks, children } of constructs) {
      if (blocks.some((block) => block.getSuccessors().length === 0 && block.terminator?.opcode !== 'Unreachable'))
        return false;
      for (const child of children) constructs.push(child);
    }
    return true;
  }
}

function findObstacle({ entryPoint, obstacle }: SyncGraph): string | undefined {
  const hasWorkgroups = entryPoint.stage === 'compute' || entryPoint.hasSharedOutputs;
  return hasWorkgroups ? obstacle : `a ${entryPoint.stage} shader has no workgroup whose accesses could be analysed`;
}
