import type {
  AnalysisProvider,
  Block,
  ControlFlowGraph,
  DominatorTree,
  Instruction,
  ShaderFunction,
} from '@fenceline/ir';
import { PendingPhi, type Slot, type SlotValue } from './slot.ts';
import { removeTrivialPhis, type ValueReplacements } from './value-replacements.ts';

/**
 * Replaces the slots of one function with SSA values. Phis belong on iterated dominance frontiers, but only those that
 * a read reaches are created, so the result is pruned without a liveness analysis.
 */
export class SsaConstruction {
  private readonly graph: ControlFlowGraph;
  private readonly dominance: DominatorTree;
  /** The dominator tree in preorder, then the unreachable blocks. A block's number is its index here. */
  private readonly preorder: Block[] = [];
  /** By block index: its number, and the first number after the blocks that it dominates. */
  private readonly numbers: number[];
  private readonly endNumbers: number[];
  private readonly createdPhis: PendingPhi[] = [];
  private blockIndex = 0;

  constructor(
    private readonly target: ShaderFunction,
    analyses: AnalysisProvider,
    private readonly replacements: ValueReplacements,
  ) {
    this.graph = analyses.get('control-flow-graph', target);
    this.dominance = analyses.get('dominance', target);
    this.numbers = this.graph.blocks.map(() => -1);
    this.endNumbers = this.numbers.slice();
    this.numberBlocks();
  }

  /**
   * Calls `rewrite` on each of `accesses`, which are in layout order and which `slots` have recorded. It replaces the
   * access through {@link read} and {@link write}.
   */
  run(slots: readonly Slot[], accesses: readonly Instruction[], rewrite: (access: Instruction) => void): void {
    const pendingPhis = this.placePhis(slots);
    const accessesByBlock = new Map<Block, Instruction[]>();
    for (let index = 0, end = 0; index < accesses.length; index = end) {
      const { parent, block } = accesses[index]!;
      while (accesses[end]?.parent === parent) end++;
      accessesByBlock.set(block!, accesses.slice(index, end));
    }
    for (const block of this.preorder) {
      this.blockIndex = this.graph.getIndex(block);
      for (const phi of pendingPhis[this.blockIndex] ?? []) this.write(phi.slot, phi);
      accessesByBlock.get(block)?.forEach((access) => rewrite(access));
    }
    this.completePhis();
  }

  /** Returns the value of `slot` at the access that is being rewritten. */
  read(slot: Slot): Instruction {
    return this.materialize(slot, slot.getValue(this.numbers[this.blockIndex]!));
  }

  /** Sets the value of `slot` at the access that is being rewritten. */
  write(slot: Slot, value: Instruction | PendingPhi): void {
    slot.setValue(value, this.numbers[this.blockIndex]!, this.endNumbers[this.blockIndex]!);
  }

  private numberBlocks(): void {
    const { graph, preorder, numbers, endNumbers } = this;
    const stack = graph.blocks.filter((block) => !graph.isReachable(block));
    stack.push(this.target.entryBlock!);
    for (let block = stack.at(-1); block; block = stack.at(-1)) {
      const index = graph.getIndex(block);
      if (numbers[index] === -1) {
        numbers[index] = preorder.push(block) - 1;
        for (const child of this.dominance.getChildren(block)) stack.push(child);
      } else {
        endNumbers[index] = preorder.length;
        stack.pop();
      }
    }
  }

  /** Returns the phis that each block may need, by block index. */
  private placePhis(slots: readonly Slot[]): (PendingPhi[] | undefined)[] {
    const phisByBlock = new Array<PendingPhi[] | undefined>(this.graph.blocks.length);
    for (const slot of slots) {
      if (!slot.isLiveIn) continue;
      const worklist = slot.writingBlocks;
      for (let block = worklist.pop(); block; block = worklist.pop()) {
        for (const join of this.dominance.getFrontier(block)) {
          const phis = (phisByBlock[this.graph.getIndex(join)] ??= []);
          if (phis.at(-1)?.slot === slot) continue;
          phis.push(new PendingPhi(slot, join));
          worklist.push(join);
        }
      }
    }
    return phisByBlock;
  }

  private materialize(slot: Slot, value: SlotValue): Instruction {
    const { module } = this.target;
    if (value === undefined) return slot.getInitialValue?.() ?? module.constants.getUndefined(slot.type);
    if (!(value instanceof PendingPhi)) return value;
    if (!value.instruction) {
      value.instruction = module.createInstruction('Phi', slot.type, []);
      value.block.insert(value.instruction, value.block.first);
      this.createdPhis.push(value);
    }
    return value.instruction;
  }

  private completePhis(): void {
    const { graph, numbers, createdPhis } = this;
    // Reading a source may create another phi, which the loop then visits too.
    for (const { slot, block, instruction } of createdPhis) {
      const operands: Instruction[] = [];
      for (const predecessor of graph.getPredecessors(block)) {
        const isReachable = graph.isReachable(predecessor);
        const value = isReachable ? slot.getFinalValue(numbers[graph.getIndex(predecessor)]!) : undefined;
        operands.push(this.materialize(slot, value), predecessor.label);
      }
      instruction!.setOperands(operands);
    }
    createdPhis.sort((left, right) => graph.getIndex(left.block) - graph.getIndex(right.block));
    const phis = createdPhis.map(({ instruction }) => instruction!);
    removeTrivialPhis(phis, this.replacements);
    this.replacements.apply(this.target);
  }
}
