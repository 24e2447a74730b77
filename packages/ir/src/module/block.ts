import { removeAnnotations } from './annotations.ts';
import { transferDebugRecords } from './debug-records.ts';
import type { ShaderFunction } from './function.ts';
import type { Instruction } from './instruction.ts';
import { InstructionList } from './instruction-list.ts';

/** A basic block: phis, then other instructions, then a terminator. The label and the merge are not in the list. */
export class Block extends InstructionList {
  /** The function that holds the block. */
  declare readonly function: ShaderFunction;
  /** The block itself. */
  declare readonly block: Block;
  /** The instruction that stands for the block as an operand. */
  readonly label: Instruction;
  /** The `SelectionMerge` or `LoopMerge` of a header block. */
  merge: Instruction | undefined;
  /** The block before this one in layout order. */
  previousBlock: Block | undefined;
  /** The block after this one in layout order. */
  nextBlock: Block | undefined;
  /** @internal The block's index in the latest control-flow graph, which saves that graph a lookup. */
  indexHint: number;

  /** Creates a block outside the layout order. Passes use {@link ShaderFunction.createBlock}. */
  constructor(owner: ShaderFunction, label: Instruction) {
    super(owner.module, owner);
    this.block = this;
    this.label = label;
    this.merge = undefined;
    this.previousBlock = undefined;
    this.nextBlock = undefined;
    this.indexHint = 0;
    label.parent = this;
  }

  /** The instruction that ends the block, once it has one. */
  get terminator(): Instruction | undefined {
    return this.last?.definition.isTerminator ? this.last : undefined;
  }

  /** The block at which the construct that this block heads ends. */
  get mergeBlock(): Block | undefined {
    return this.merge?.getBlock(0);
  }

  /** The continue target, if this is a loop header. */
  get continueTarget(): Block | undefined {
    return this.merge?.opcode === 'LoopMerge' ? this.merge.getBlock(1) : undefined;
  }

  /** The first instruction that is neither a phi nor a variable. */
  get firstStatement(): Instruction | undefined {
    let instruction = this.first;
    while (instruction?.opcode === 'Phi' || instruction?.opcode === 'Variable') instruction = instruction.next;
    return instruction;
  }

  /** Returns the distinct targets of the terminator, in operand order. */
  getSuccessors(): Block[] {
    const terminator = this.last;
    switch (terminator?.opcode) {
      case 'Branch':
        return [terminator.getBlock(0)];
      case 'BranchConditional': {
        const trueTarget = terminator.getBlock(1);
        const falseTarget = terminator.getBlock(2);
        return trueTarget === falseTarget ? [trueTarget] : [trueTarget, falseTarget];
      }
      case 'Switch':
        return [...new Set(terminator.getIdOperands(1).map((label) => label.block!))];
      default:
        return [];
    }
  }

  /** Returns the phis. Their operands alternate between a value and the label of a predecessor. */
  getPhis(): Instruction[] {
    const phis: Instruction[] = [];
    for (let instruction = this.first; instruction?.opcode === 'Phi'; instruction = instruction.next) {
      phis.push(instruction);
    }
    return phis;
  }

  /** Sets or clears the merge instruction. One that belongs to another block moves. */
  setMerge(merge: Instruction | undefined): void {
    if (merge === this.merge) return;
    if (this.merge) this.unlink(this.merge);
    if (!merge) return;
    merge.parent?.unlink(merge);
    merge.previous = merge.next = undefined;
    if (this.terminator) transferDebugRecords(this.terminator, merge);
    this.merge = merge;
    this.adopt(merge);
  }

  /** Makes the phis receive from `replacement` what they received from `predecessor`. */
  replacePredecessor(predecessor: Block, replacement: Block): void {
    for (const phi of this.getPhis()) {
      const index = phi.operands.indexOf(predecessor.label);
      if (index >= 0) phi.setOperand(index, replacement.label);
    }
  }

  /** Drops what the phis receive from `predecessor`. */
  removePredecessor(predecessor: Block): void {
    for (const phi of this.getPhis()) {
      const index = phi.operands.indexOf(predecessor.label);
      if (index >= 0) phi.setOperands(phi.operands.toSpliced(index - 1, 2));
    }
  }

  /**
   * Moves `first` and all after it to a new block that follows this one, and returns that block. This block is left
   * without a terminator. A `SelectionMerge` moves with the terminator; a `LoopMerge` stays with the back edge's target.
   */
  splitBefore(first: Instruction | undefined): Block {
    const tail = this.function.createBlock(this);
    if (!first) return tail;
    tail.first = first;
    tail.last = this.last;
    this.last = first.previous;
    if (this.last) this.last.next = undefined;
    else this.first = undefined;
    first.previous = undefined;
    for (let moved: Instruction | undefined = first; moved; moved = moved.next) moved.parent = tail;
    if (this.merge?.opcode === 'SelectionMerge') tail.setMerge(this.merge);
    for (const successor of tail.getSuccessors()) successor.replacePredecessor(this, tail);
    return tail;
  }

  /** Deletes the block with its instructions. The caller updates the branches and phis that name it. */
  remove(): void {
    this.forEach((instruction) => {
      instruction.debugRecords = undefined;
      instruction.remove();
    });
    this.setMerge(undefined);
    removeAnnotations(this.label);
    this.label.parent = undefined;
    this.function.unlinkBlock(this);
  }

  /** @internal */
  override unlink(instruction: Instruction): void {
    if (instruction === this.merge) {
      this.merge = undefined;
      transferDebugRecords(instruction, this.terminator);
    }
    super.unlink(instruction);
  }
}
