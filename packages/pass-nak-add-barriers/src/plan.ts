import type { Divergence } from '@fenceline/analysis';
import type { Block, Construct, ControlFlowGraph, Instruction, ShaderFunction, StructureTree } from '@fenceline/ir';
import { BAR_SYNC_NV } from './intrinsics.ts';

/** The blocks in which one convergence barrier is live: an interval of the structured order. */
export interface Region {
  /** An if or a switch, a whole loop, or the part of one iteration before the continue target. */
  readonly kind: 'selection' | 'loop' | 'iteration';
  /** The barrier is set before this block if it is the header of the whole loop, and otherwise at its end. */
  readonly firstBlock: Block;
  /** The block after the interval. It starts with the sync. */
  readonly syncBlock: Block;
}

/** An edge, or a return if `target` is `undefined`, that bypasses the syncs of `regions`, innermost first. */
export interface Jump {
  readonly source: Block;
  readonly target: Block | undefined;
  readonly regions: readonly Region[];
}

/** What the callers of a function need to know. */
export interface FunctionSummary {
  /** Lanes that enter together may return apart, so the caller reconverges them. */
  readonly mayReturnDiverged: boolean;
  /** The most barriers that are live at once, with those of callees. */
  readonly peakLiveCount: number;
}

/** Decides the convergence barriers of one function. It changes nothing, so no decision sees another's instructions. */
export class BarrierPlan implements FunctionSummary {
  /** Each region precedes those that it contains. */
  readonly regions: Region[] = [];
  readonly jumps: Jump[] = [];
  /** The calls that get a barrier of their own. */
  readonly calls: Instruction[] = [];
  readonly mayReturnDiverged: boolean;
  peakLiveCount = 0;
  private readonly blocks: readonly Block[];
  private readonly indices: Map<Block, number>;
  private readonly syncBlocks = new Set<Block>();
  /** The constructs in which paths meet before the merge block, as a switch does that falls through. */
  private readonly constructsWithJoins = new Set<Construct>();

  constructor(
    private readonly structure: StructureTree,
    private readonly graph: ControlFlowGraph,
    private readonly divergence: Divergence,
    private readonly summaries: ReadonlyMap<ShaderFunction, FunctionSummary>,
    /** A return from an entry point exits the lane, and exited lanes leave every barrier. */
    private readonly isEntryPoint: boolean,
  ) {
    this.blocks = structure.blocks.filter((block) => graph.isReachable(block));
    this.indices = new Map(this.blocks.map((block, index) => [block, index]));
    this.findInnerJoins();
    this.mayReturnDiverged = !isEntryPoint && this.hasDivergentReturn();
    for (const construct of structure.constructs) this.addConstruct(construct);
    this.addJumpsAndCalls();
  }

  private findInnerJoins(): void {
    const declaredJoins = new Set<Block | undefined>();
    for (const { header, mergeBlock, continueTarget } of this.structure.constructs) {
      declaredJoins.add(mergeBlock);
      if (continueTarget !== header) declaredJoins.add(continueTarget);
    }
    for (const block of this.blocks) {
      if (declaredJoins.has(block) || this.countForwardEdges(block) < 2) continue;
      let construct: Construct | undefined = this.structure.getConstruct(block);
      for (; construct && !this.constructsWithJoins.has(construct); construct = construct.parent) {
        this.constructsWithJoins.add(construct);
      }
    }
  }

  private hasDivergentReturn(): boolean {
    const { structure } = this;
    const returns = this.blocks.filter(isReturnBlock);
    const hasEarlyReturn = returns.length > 1 || returns.some((block) => structure.getConstruct(block).parent);
    const hasInnerJoin = this.constructsWithJoins.size > 0 && this.divergence.hasDivergentPaths(structure.root.header);
    return (hasEarlyReturn || hasInnerJoin) && this.blocks.some((block) => this.divergence.isBranchDivergent(block));
  }

  private addConstruct(construct: Construct): void {
    const { header, continueTarget } = construct;
    const mergeBlock = construct.mergeBlock!;
    const hasDivergentPaths = this.divergence.hasDivergentPaths(header);
    if (!continueTarget) {
      if (hasDivergentPaths && this.isJoin(mergeBlock, construct)) this.addRegion('selection', header, mergeBlock);
      return;
    }
    if (this.divergence.hasDivergentExit(header)) this.addRegion('loop', header, mergeBlock);
    if (hasDivergentPaths && continueTarget !== header && this.isJoin(continueTarget, construct)) {
      this.addRegion('iteration', this.skipExitTests(construct), continueTarget);
    }
  }

  private addRegion(kind: Region['kind'], firstBlock: Block, syncBlock: Block): void {
    if (!this.graph.isReachable(syncBlock) || this.isSyncNext(syncBlock)) return;
    this.regions.push({ kind, firstBlock, syncBlock });
    this.syncBlocks.add(syncBlock);
  }

  /** Whether separate groups of lanes can arrive at `block` from `construct`. */
  private isJoin(block: Block, construct: Construct): boolean {
    return this.constructsWithJoins.has(construct) || this.countForwardEdges(block) > 1;
  }

  private countForwardEdges(block: Block): number {
    const index = this.indices.get(block) ?? -1;
    return this.graph.getPredecessors(block).filter((source) => (this.indices.get(source) ?? Infinity) < index).length;
  }

  /** Whether lanes at the start of `start` pass only phis before they reach a sync or exit. */
  private isSyncNext(start: Block): boolean {
    for (let block = start; !this.syncBlocks.has(block); block = block.terminator!.getBlock(0)) {
      const statement = block.firstStatement!;
      if (statement.opcode === BAR_SYNC_NV.name) return true;
      if (block.continueTarget || !statement.definition.isTerminator) return false;
      if (isReturnBlock(block)) return this.isEntryPoint || this.mayReturnDiverged;
      if (statement.opcode !== 'Branch')
        return ['Kill', 'TerminateInvocation', 'Unreachable'].includes(statement.opcode);
      if (this.indices.get(statement.getBlock(0))! <= this.indices.get(block)!) return false;
    }
    return true;
  }

  /** Returns the block that starts the body of `loop`. A barrier that is set there needs no break in the exit tests. */
  private skipExitTests({ header, mergeBlock, continueTarget }: Construct): Block {
    for (let block = header; ;) {
      const [next, ...others] = this.graph.getSuccessors(block).filter((successor) => successor !== mergeBlock);
      const isStraight = next && others.length === 0 && (block === header || !block.merge);
      if (!isStraight || next === continueTarget || next.continueTarget || this.countForwardEdges(next) > 1)
        return block;
      block = next;
    }
  }

  private addJumpsAndCalls(): void {
    const regionsByBlock = new Map<Block, Region[]>();
    for (const region of this.regions) {
      regionsByBlock.set(region.firstBlock, [...(regionsByBlock.get(region.firstBlock) ?? []), region]);
    }
    const liveRegions: Region[] = [];
    for (const block of this.blocks) {
      if (this.syncBlocks.has(block)) liveRegions.pop();
      const opened = regionsByBlock.get(block) ?? [];
      const liveCount = liveRegions.length + (opened[0]?.kind === 'loop' ? 1 : 0);
      if (this.summaries.size > 0) block.forEach((instruction) => this.addCall(instruction, liveCount));
      this.peakLiveCount = Math.max(this.peakLiveCount, liveRegions.push(...opened));
      if (liveRegions.length === 0) continue;
      for (const target of this.graph.getSuccessors(block)) this.addJump(block, target, liveRegions);
      if (!this.isEntryPoint && isReturnBlock(block)) this.addJump(block, undefined, liveRegions);
    }
  }

  private addJump(source: Block, target: Block | undefined, liveRegions: readonly Region[]): void {
    const targetIndex = target ? this.indices.get(target)! : Infinity;
    const keptIndex = liveRegions.findLastIndex(({ syncBlock }) => this.indices.get(syncBlock)! >= targetIndex);
    const regions = liveRegions.slice(keptIndex + 1).reverse();
    if (regions.length > 0) this.jumps.push({ source, target, regions });
  }

  private addCall(instruction: Instruction, liveCount: number): void {
    const summaries = instruction.getCallees().flatMap((callee) => this.summaries.get(callee) ?? []);
    const needsBarrier =
      summaries.some(({ mayReturnDiverged }) => mayReturnDiverged) && instruction.next?.opcode !== BAR_SYNC_NV.name;
    if (needsBarrier) this.calls.push(instruction);
    for (const { peakLiveCount } of summaries) {
      this.peakLiveCount = Math.max(this.peakLiveCount, liveCount + Number(needsBarrier) + peakLiveCount);
    }
  }
}

function isReturnBlock({ terminator }: Block): boolean {
  return terminator?.opcode === 'Return' || terminator?.opcode === 'ReturnValue';
}
