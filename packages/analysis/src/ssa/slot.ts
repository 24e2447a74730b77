import type { Block, Instruction } from '@fenceline/ir';

/** A phi that a slot may need. It becomes an instruction when something reads it. */
export class PendingPhi {
  instruction: Instruction | undefined = undefined;

  constructor(
    readonly slot: Slot,
    readonly block: Block,
  ) {}
}

/** What a slot holds: `undefined` stands for its initial value. */
export type SlotValue = Instruction | PendingPhi | undefined;

/** A value that holds in the blocks whose dominator-tree preorder number is below `endNumber`. */
interface Definition {
  readonly value: SlotValue;
  readonly endNumber: number;
  readonly outer: Definition | undefined;
}

/** A mutable value that SSA construction replaces. Blocks must be visited in dominator-tree preorder. */
export class Slot {
  /** The blocks that write the slot. */
  readonly writingBlocks: Block[] = [];
  /** Whether anything reads the slot. */
  isRead = false;
  /** Whether some block reads the slot before writing it. Only then can it need phis. */
  isLiveIn = false;
  private lastWritingBlock: Block | undefined = undefined;
  private definition: Definition | undefined = undefined;
  /** From the block `historyNumbers[index]` on, the slot ends each block with `historyValues[index]`. */
  private readonly historyNumbers: number[] = [];
  private readonly historyValues: SlotValue[] = [];

  constructor(
    readonly type: Instruction,
    /** Returns the value before any write. Without it the value is undefined. */
    readonly getInitialValue?: () => Instruction,
  ) {}

  /** Records a read. The accesses of a block are recorded together and in order. */
  recordRead(block: Block): void {
    this.isRead = true;
    if (this.lastWritingBlock !== block) this.isLiveIn = true;
  }

  /** Records a write. */
  recordWrite(block: Block): void {
    if (this.lastWritingBlock !== block) this.writingBlocks.push((this.lastWritingBlock = block));
  }

  /** Sets the value for the rest of block `blockNumber`, and for the blocks that it dominates, up to `endNumber`. */
  setValue(value: SlotValue, blockNumber: number, endNumber: number): void {
    if (this.isLiveIn) {
      this.getValue(blockNumber);
      this.appendHistory(blockNumber, value);
    }
    this.definition = { value, endNumber, outer: this.isLiveIn ? this.definition : undefined };
  }

  /** Returns the current value in the block `blockNumber`, which is the one being visited. */
  getValue(blockNumber: number): SlotValue {
    while (this.definition !== undefined && this.definition.endNumber <= blockNumber) {
      const { endNumber, outer } = this.definition;
      this.definition = outer;
      this.appendHistory(endNumber, outer?.value);
    }
    return this.definition?.value;
  }

  /** Returns the value at the end of the block `blockNumber`, once all blocks have been visited. */
  getFinalValue(blockNumber: number): SlotValue {
    this.getValue(Number.MAX_SAFE_INTEGER);
    let low = 0;
    for (let high = this.historyNumbers.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.historyNumbers[middle]! <= blockNumber) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? undefined : this.historyValues[low - 1];
  }

  private appendHistory(blockNumber: number, value: SlotValue): void {
    this.historyNumbers.push(blockNumber);
    this.historyValues.push(value);
  }
}
