import type { Block } from '../module/block.ts';
import type { Instruction } from '../module/instruction.ts';
import type { FunctionAnalysis } from './analysis.ts';
import type { ControlFlowGraph } from './control-flow-graph.ts';

/** The function's values that some later instruction may use. A phi uses its source at the end of the predecessor. */
export class Liveness {
  private readonly liveIn: Set<Instruction>[];
  private readonly liveOut: Set<Instruction>[];

  /** Computes the sets. Passes request the analysis `liveness`. */
  constructor(private readonly graph: ControlFlowGraph) {
    this.liveIn = graph.blocks.map(() => new Set());
    this.liveOut = graph.blocks.map(() => new Set());
    for (const block of graph.blocks) block.forEach((user) => this.addUses(user, block));
  }

  /** Returns the values that are live at the start of `block`. Its own phis are not among them. */
  getLiveIn(block: Block): ReadonlySet<Instruction> {
    return this.liveIn[this.graph.getIndex(block)]!;
  }

  /** Returns the values that are live at the end of `block`. */
  getLiveOut(block: Block): ReadonlySet<Instruction> {
    return this.liveOut[this.graph.getIndex(block)]!;
  }

  private addUses(user: Instruction, block: Block): void {
    user.operands.forEach((value, index) => {
      if (typeof value !== 'object' || value.function !== block.function) return;
      if (value.opcode === 'Label' || value.opcode === 'Function') return;
      const usingBlock = user.opcode === 'Phi' ? user.getBlock(index + 1) : block;
      if (user.opcode === 'Phi') this.liveOut[this.graph.getIndex(usingBlock)]!.add(value);
      this.propagateUpward(value, usingBlock);
    });
  }

  private propagateUpward(value: Instruction, start: Block): void {
    const worklist = [start];
    for (let block = worklist.pop(); block; block = worklist.pop()) {
      const liveIn = this.liveIn[this.graph.getIndex(block)]!;
      if (value.block === block || liveIn.has(value)) continue;
      liveIn.add(value);
      for (const predecessor of this.graph.getPredecessors(block)) {
        this.liveOut[this.graph.getIndex(predecessor)]!.add(value);
        worklist.push(predecessor);
      }
    }
  }
}

/** Computes {@link Liveness}. */
export const livenessAnalysis: FunctionAnalysis<Liveness> = {
  name: 'liveness',
  scope: 'function',
  compute: (target, analyses) => new Liveness(analyses.get('control-flow-graph', target)),
};
