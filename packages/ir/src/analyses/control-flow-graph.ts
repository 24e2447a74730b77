import type { Block } from '../module/block.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { FunctionAnalysis } from './analysis.ts';
import { getPostorder } from './depth-first.ts';

/** The blocks of a function with dense indices, and the edges between them. */
export class ControlFlowGraph {
  /** All blocks in layout order. A block's index is its position here. */
  readonly blocks: readonly Block[];
  /** The reachable blocks, each before its successors except along back edges. */
  readonly reversePostorder: readonly Block[];
  private readonly successors: Block[][];
  private readonly predecessors: Block[][];
  private readonly reachable: Uint8Array;
  #indices: Map<Block, number> | undefined;

  /** Computes the graph. Passes request the analysis `control-flow-graph`. */
  constructor({ blocks }: ShaderFunction) {
    this.blocks = blocks;
    blocks.forEach((block, index) => (block.indexHint = index));
    this.successors = blocks.map((block) => block.getSuccessors());
    this.predecessors = blocks.map(() => []);
    blocks.forEach((block, index) => {
      for (const successor of this.successors[index]!) this.predecessors[this.getIndex(successor)]!.push(block);
    });
    this.reachable = new Uint8Array(blocks.length);
    const markReachable = (block: Block): boolean => {
      if (this.isReachable(block)) return false;
      this.reachable[block.indexHint] = 1;
      return true;
    };
    this.reversePostorder = getPostorder(
      blocks.slice(0, 1),
      (block) => this.getSuccessors(block),
      markReachable,
    ).reverse();
  }

  /** Returns the position of `block` in {@link blocks}. */
  getIndex(block: Block): number {
    if (this.blocks[block.indexHint] === block) return block.indexHint;
    // A newer graph of the function has renumbered the blocks.
    this.#indices ??= new Map(this.blocks.map((member, index) => [member, index]));
    const index = this.#indices.get(block);
    if (index === undefined) throw new RangeError(`block %${block.label.id} is not in this control-flow graph`);
    return index;
  }

  /** Returns the distinct targets of the terminator of `block`. */
  getSuccessors(block: Block): readonly Block[] {
    return this.successors[this.getIndex(block)]!;
  }

  /** Returns the distinct blocks that branch to `block`, unreachable ones included. */
  getPredecessors(block: Block): readonly Block[] {
    return this.predecessors[this.getIndex(block)]!;
  }

  /** Whether a path leads from the entry block to `block`. */
  isReachable(block: Block): boolean {
    return this.reachable[this.getIndex(block)] === 1;
  }
}

/** Computes {@link ControlFlowGraph}. */
export const controlFlowGraphAnalysis: FunctionAnalysis<ControlFlowGraph> = {
  name: 'control-flow-graph',
  scope: 'function',
  groups: ['control-flow'],
  compute: (target) => new ControlFlowGraph(target),
};
