import type { Block } from '../module/block.ts';
import type { FunctionAnalysis } from './analysis.ts';
import type { ControlFlowGraph } from './control-flow-graph.ts';
import { computeImmediateDominators, type IndexGraph } from './immediate-dominators.ts';

/** The dominator or post-dominator tree of a function. A block that its root does not reach is outside the tree. */
export class DominatorTree {
  private readonly dominators: readonly number[];
  private readonly children: Block[][];
  /** A block dominates those whose number is at least its own and below its own plus its subtree's size. */
  private readonly numbers: number[];
  private readonly subtreeSizes: number[];
  #frontiers: Block[][] | undefined;

  /** @internal */
  constructor(
    private readonly graph: ControlFlowGraph,
    private readonly edges: IndexGraph,
  ) {
    const { preorder, dominators } = computeImmediateDominators(edges);
    this.dominators = dominators;
    this.children = dominators.map(() => []);
    this.subtreeSizes = dominators.map(() => 0);
    for (let position = preorder.length - 1; position >= 0; position--) {
      const node = preorder[position]!;
      this.subtreeSizes[node]!++;
      if (position > 0) this.subtreeSizes[dominators[node]!]! += this.subtreeSizes[node]!;
    }
    this.numbers = dominators.map(() => -1);
    const nextNumbers = dominators.map(() => 0);
    for (const node of preorder) {
      const parent = dominators[node]!;
      const number = (this.numbers[node] = parent < 0 ? 0 : nextNumbers[parent]!);
      nextNumbers[node] = number + 1;
      if (parent < 0) continue;
      nextNumbers[parent] = number + this.subtreeSizes[node]!;
      this.children[parent]!.push(graph.blocks[node]!);
    }
  }

  /** Whether `dominator` dominates `block`. A block in the tree dominates itself. */
  dominates(dominator: Block, block: Block): boolean {
    const index = this.graph.getIndex(dominator);
    const distance = this.numbers[this.graph.getIndex(block)]! - this.numbers[index]!;
    return distance >= 0 && distance < this.subtreeSizes[index]!;
  }

  /** Returns the parent of `block` in the tree. */
  getImmediateDominator(block: Block): Block | undefined {
    const index = this.dominators[this.graph.getIndex(block)]!;
    return index < 0 ? undefined : this.graph.blocks[index];
  }

  /** Returns the blocks that `block` immediately dominates. */
  getChildren(block: Block): readonly Block[] {
    return this.children[this.graph.getIndex(block)]!;
  }

  /** Returns the blocks at which the dominance of `block` ends. For post-dominance: the branches that control it. */
  getFrontier(block: Block): readonly Block[] {
    return (this.#frontiers ??= this.computeFrontiers())[this.graph.getIndex(block)]!;
  }

  private computeFrontiers(): Block[][] {
    const frontiers = this.dominators.map((): Block[] => []);
    this.graph.blocks.forEach((block, index) => {
      for (let node of this.edges.predecessors[index]!) {
        if (this.numbers[node] === -1) continue;
        for (; node !== this.dominators[index] && frontiers[node]!.at(-1) !== block; node = this.dominators[node]!) {
          frontiers[node]!.push(block);
        }
      }
    });
    return frontiers;
  }
}

function getEdges(graph: ControlFlowGraph): { successors: number[][]; predecessors: number[][] } {
  const getIndex = (block: Block): number => graph.getIndex(block);
  return {
    successors: graph.blocks.map((block) => graph.getSuccessors(block).map(getIndex)),
    predecessors: graph.blocks.map((block) => graph.getPredecessors(block).map(getIndex)),
  };
}

/** Computes the dominator tree. */
export const dominanceAnalysis: FunctionAnalysis<DominatorTree> = {
  name: 'dominance',
  scope: 'function',
  groups: ['control-flow'],
  compute(target, analyses) {
    const graph = analyses.get('control-flow-graph', target);
    const edges = target.entryBlock ? getEdges(graph) : { successors: [[]], predecessors: [[]] };
    return new DominatorTree(graph, { root: 0, ...edges });
  },
};

/** Computes the post-dominator tree, rooted at a virtual exit that follows every block without successors. */
export const postDominanceAnalysis: FunctionAnalysis<DominatorTree> = {
  name: 'post-dominance',
  scope: 'function',
  groups: ['control-flow'],
  compute(target, analyses) {
    const graph = analyses.get('control-flow-graph', target);
    const { successors, predecessors } = getEdges(graph);
    const root = graph.blocks.length;
    const exits = successors.flatMap((targets, index) => (targets.length === 0 ? [index] : []));
    for (const exit of exits) successors[exit] = [root];
    return new DominatorTree(graph, { root, successors: [...predecessors, exits], predecessors: [...successors, []] });
  },
};
