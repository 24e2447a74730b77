import { findTakenTarget, isNonUniform, type ValueReplacements } from '@fenceline/analysis';
import type { AnalysisProvider, Block, Instruction, ShaderFunction } from '@fenceline/ir';
import { isFixedConstant } from './constants.ts';

/**
 * Tracks the edges that constant conditions never take, during a walk in layout order. A chain of ifs in which each
 * result decides the next condition then folds in one walk. An edge from a block not yet visited may be taken.
 */
export class DeadEdges {
  /** The only successor that a block can go to, or `undefined` for a block that never runs. */
  private readonly takenTargets = new Map<Block, Block | undefined>();

  constructor(
    private readonly target: ShaderFunction,
    private readonly analyses: AnalysisProvider,
  ) {}

  /** Records the edges of `block`, whose instructions are folded. */
  visitBlock(block: Block): void {
    if (this.takenTargets.size > 0 && this.isDeadBlock(block)) return void this.takenTargets.set(block, undefined);
    // A switch with only a default case is common, and has no edge to lose.
    const taken = block.last!.operands.length > 2 ? findTakenTarget(block.last!) : undefined;
    if (taken) this.takenTargets.set(block, taken);
  }

  /** Returns the constant that `phi` receives along all edges that are taken. Another value might not dominate it. */
  findConstantSource(phi: Instruction, replacements: ValueReplacements): Instruction | undefined {
    if (this.takenTargets.size === 0 || isNonUniform(phi)) return undefined;
    let source: Instruction | undefined;
    for (let index = 0; index < phi.operands.length; index += 2) {
      if (this.isDeadEdge(phi.getBlock(index + 1), phi.block!)) continue;
      const value = replacements.resolve(phi.getOperand(index));
      if (!isFixedConstant(value) || (source && source !== value)) return undefined;
      source = value;
    }
    return source;
  }

  private isDeadEdge(predecessor: Block, block: Block): boolean {
    return this.takenTargets.has(predecessor) && this.takenTargets.get(predecessor) !== block;
  }

  private isDeadBlock(block: Block): boolean {
    const graph = this.analyses.get('control-flow-graph', this.target);
    const isBackEdge = (predecessor: Block): boolean =>
      block.continueTarget !== undefined && this.analyses.get('dominance', this.target).dominates(block, predecessor);
    return graph
      .getPredecessors(block)
      .every((predecessor) => this.isDeadEdge(predecessor, block) || isBackEdge(predecessor));
  }
}
