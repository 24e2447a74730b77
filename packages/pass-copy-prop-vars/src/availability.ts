import type { MemoryEvent, MemoryTrace } from '@fenceline/analysis';
import type { AnalysisProvider, Block, ControlFlowGraph, DominatorTree, ShaderFunction } from '@fenceline/ir';

/** The most blocks that one search visits before it assumes that a path exists. */
const MAX_VISITED_BLOCKS = 64;

/** The blocks from the target of a backward branch to its source, by layout index. Ranges nest. */
interface LoopRange {
  readonly start: number;
  end: number;
  readonly parent: LoopRange | undefined;
}

/** Returns the innermost range around each block. */
function computeLoopRanges(graph: ControlFlowGraph): (LoopRange | undefined)[] {
  let current: LoopRange | undefined;
  const closeRangesBefore = (index: number): void => {
    for (; current && current.end < index; current = current.parent) {
      if (current.parent) current.parent.end = Math.max(current.parent.end, current.end);
    }
  };
  const ranges = graph.blocks.map((block, index) => {
    closeRangesBefore(index);
    const end = graph.getPredecessors(block).reduce((last, source) => Math.max(last, graph.getIndex(source)), -1);
    if (end >= index) current = { start: index, end, parent: current };
    return current;
  });
  closeRangesBefore(Infinity);
  return ranges;
}

/** Decides whether memory still holds at one event what it held at an earlier one. */
export class Availability {
  private cachedGraph: ControlFlowGraph | undefined;
  private dominance: DominatorTree | undefined;
  private loopRanges: (LoopRange | undefined)[] | undefined;

  constructor(
    private readonly trace: MemoryTrace,
    private readonly target: ShaderFunction,
    private readonly analyses: AnalysisProvider,
  ) {}

  private get graph(): ControlFlowGraph {
    return (this.cachedGraph ??= this.analyses.get('control-flow-graph', this.target));
  }

  /** Whether `dominator` is `block` or dominates it. */
  dominates(dominator: Block, block: Block): boolean {
    if (dominator === block) return true;
    return (this.dominance ??= this.analyses.get('dominance', this.target)).dominates(dominator, block);
  }

  /** Whether the memory of `event` is unchanged on each path from the position `start` in the dominating `startBlock`. */
  isUnchanged(
    event: MemoryEvent,
    start: number,
    startBlock: Block,
    isExempt?: (other: MemoryEvent) => boolean,
  ): boolean {
    const block = event.instruction.block!;
    if (block === startBlock) return !this.trace.mayChange(event, start, event.position, isExempt);
    let between: Set<Block> | 'too-many' | undefined;
    const isOffPath = ({ position }: MemoryEvent): boolean => {
      const otherBlock = this.findBlock(position);
      if (otherBlock === startBlock || (otherBlock === block && position < event.position)) return false;
      between ??= this.collectBlocksBetween(startBlock, block);
      return between !== 'too-many' && !between.has(otherBlock);
    };
    return !this.trace.mayChange(
      event,
      start,
      this.findEndPosition(event, startBlock),
      (other) => isExempt?.(other) || isOffPath(other),
    );
  }

  /** Returns the end of the outermost loop that holds `event` but not `startBlock`: later events may run before `event`. */
  private findEndPosition(event: MemoryEvent, startBlock: Block): number {
    this.loopRanges ??= computeLoopRanges(this.graph);
    const startIndex = this.graph.getIndex(startBlock);
    let end = event.position;
    let range = this.loopRanges[this.graph.getIndex(event.instruction.block!)];
    for (; range && range.start > startIndex; range = range.parent) end = this.trace.blockStarts[range.end + 1]!;
    return end;
  }

  /** Returns the block of the event at `position`, whose instruction may have been deleted. */
  private findBlock(position: number): Block {
    const { blockStarts } = this.trace;
    let low = 0;
    for (let high = blockStarts.length - 1; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (blockStarts[middle]! <= position) low = middle;
      else high = middle;
    }
    return this.graph.blocks[low]!;
  }

  /** Returns the blocks that reach `block` without passing `startBlock`. */
  private collectBlocksBetween(startBlock: Block, block: Block): Set<Block> | 'too-many' {
    const blocks = new Set<Block>();
    const worklist = [block];
    for (const current of worklist) {
      for (const predecessor of this.graph.getPredecessors(current)) {
        if (predecessor === startBlock || blocks.has(predecessor)) continue;
        if (blocks.add(predecessor).size > MAX_VISITED_BLOCKS) return 'too-many';
        worklist.push(predecessor);
      }
    }
    return blocks;
  }
}
