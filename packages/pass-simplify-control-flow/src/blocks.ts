import { removeTrivialPhis, type ValueReplacements } from '@fenceline/analysis';
import type { Block, ControlFlowGraph, Instruction, ShaderFunction } from '@fenceline/ir';

/** Whether an instruction before the terminator of `block` has side effects. */
function hasSideEffects(block: Block): boolean {
  for (let instruction = block.last!.previous; instruction; instruction = instruction.previous) {
    if (instruction.getEffects().hasSideEffects) return true;
  }
  return false;
}

/** Joins straight-line blocks, and turns an if whose arms are empty into selects. */
export class BlockMerger {
  private readonly predecessorCounts = new Map<Block, number>();
  private readonly mergeBlocks = new Set<Block | undefined>();
  private readonly continueTargets = new Set<Block | undefined>();

  constructor(
    private readonly target: ShaderFunction,
    graph: ControlFlowGraph,
    private readonly replacements: ValueReplacements,
  ) {
    for (const block of target.blocks) {
      this.predecessorCounts.set(block, graph.getPredecessors(block).length);
      this.mergeBlocks.add(block.mergeBlock);
      this.continueTargets.add(block.continueTarget);
    }
  }

  run(): void {
    const { blocks } = this.target;
    for (const block of blocks.toReversed()) this.flattenEmptyIf(block);
    for (const block of blocks) while (!block.label.isRemoved && this.absorbSuccessor(block));
    this.replacements.apply(this.target);
  }

  /** Returns the block from which the arm of `header` that starts at `first` enters the merge block, if it is empty. */
  private findEmptyArmExit(header: Block, first: Block): Block | undefined {
    let exit = header;
    for (let block = first; block !== header.mergeBlock; block = block.last!.getBlock(0)) {
      if (block.last!.opcode !== 'Branch' || block.merge || !this.isAbsorbable(block)) return undefined;
      // Only a phi can use the values of an arm. Without one, nested ifs that compute nothing go in one run.
      if (block.first !== block.last && (header.mergeBlock!.first!.opcode === 'Phi' || hasSideEffects(block)))
        return undefined;
      exit = block;
    }
    return exit;
  }

  private flattenEmptyIf(header: Block): void {
    const branch = header.last;
    if (header.merge?.opcode !== 'SelectionMerge' || branch?.opcode !== 'BranchConditional') return;
    const mergeBlock = header.mergeBlock!;
    const trueExit = this.findEmptyArmExit(header, branch.getBlock(1));
    const falseExit = this.findEmptyArmExit(header, branch.getBlock(2));
    if (!trueExit || !falseExit || trueExit === falseExit || this.predecessorCounts.get(mergeBlock) !== 2) return;
    const phis = mergeBlock.getPhis();
    // Before SPIR-V 1.4, a scalar condition selects only between scalars.
    if (!phis.every(({ type }) => ['bool', 'int', 'float'].includes(type!.asType().kind))) return;

    const getSource = (phi: Instruction, exit: Block): Instruction =>
      phi.getOperand(phi.operands.indexOf(exit.label) - 1);
    for (const phi of phis)
      phi.rewrite('Select', [branch.getOperand(0), getSource(phi, trueExit), getSource(phi, falseExit)]);
    for (let block of header.getSuccessors()) {
      while (block !== mergeBlock) {
        const next = block.last!.getBlock(0);
        block.remove();
        block = next;
      }
    }
    header.setMerge(undefined);
    branch.rewrite('Branch', [mergeBlock.label]);
    this.predecessorCounts.set(mergeBlock, 1);
    this.mergeBlocks.delete(mergeBlock);
  }

  private isAbsorbable(block: Block): boolean {
    return this.predecessorCounts.get(block) === 1 && !this.mergeBlocks.has(block) && !this.continueTargets.has(block);
  }

  /** Appends the only successor of `block` to it, if possible. Returns whether it did. */
  private absorbSuccessor(block: Block): boolean {
    const branch = block.last!;
    if (branch.opcode !== 'Branch' || block.merge) return false;
    const successor = branch.getBlock(0);
    if (successor === block || !this.isAbsorbable(successor)) return false;
    for (const phi of removeTrivialPhis(successor.getPhis(), this.replacements))
      phi.rewrite('CopyObject', [phi.getOperand(0)]);
    for (const next of successor.getSuccessors()) next.replacePredecessor(successor, block);
    const { merge } = successor;
    successor.setMerge(undefined);
    successor.forEach((instruction) => {
      // An instruction that moves would leave its debug records behind.
      const { debugRecords } = instruction;
      instruction.debugRecords = undefined;
      block.insert(instruction);
      instruction.debugRecords = debugRecords;
    });
    branch.remove();
    block.setMerge(merge);
    successor.remove();
    return true;
  }
}
