import type { Block } from './block.ts';
import { transferDebugRecords } from './debug-records.ts';
import type { ShaderFunction } from './function.ts';
import type { Instruction } from './instruction.ts';
import type { ShaderModule } from './module.ts';
import { addUses } from './uses.ts';

/** A sequence of instructions: a block, a function's parameters, or a section of the module. */
export class InstructionList implements Iterable<Instruction> {
  /** The module that owns the list. */
  readonly module: ShaderModule;
  /** The function that owns the list, unless it is a section of the module. */
  readonly function: ShaderFunction | undefined;
  /** The list itself, if it is a block. */
  readonly block: Block | undefined;
  /** The first instruction. */
  first: Instruction | undefined;
  /** The last instruction. */
  last: Instruction | undefined;

  /** Creates an empty list. */
  constructor(module: ShaderModule, owner?: ShaderFunction) {
    this.module = module;
    this.function = owner;
    this.block = undefined;
    this.first = undefined;
    this.last = undefined;
  }

  /** Inserts `instruction` before `next`, or at the end. An instruction that is in a list moves. */
  insert(instruction: Instruction, next?: Instruction): void {
    if (instruction === next) return;
    if (instruction.parent !== undefined) instruction.parent.unlink(instruction);
    const previous = next === undefined ? this.last : next.previous;
    instruction.previous = previous;
    instruction.next = next;
    if (previous === undefined) this.first = instruction;
    else previous.next = instruction;
    if (next === undefined) this.last = instruction;
    else next.previous = instruction;
    this.adopt(instruction);
  }

  /** Calls `visit` on each instruction. It may remove any of them, or split the block; the walk continues with the original successor. */
  forEach(visit: (instruction: Instruction) => void): void {
    for (let instruction = this.first; instruction !== undefined;) {
      let next = instruction.next;
      visit(instruction);
      // A removed instruction keeps its `next`, which leads back into the list.
      while (next !== undefined && next.parent === undefined) next = next.next;
      instruction = next;
    }
  }

  /** Returns a snapshot of the instructions. */
  toArray(): Instruction[] {
    const instructions: Instruction[] = [];
    for (let instruction = this.first; instruction; instruction = instruction.next) instructions.push(instruction);
    return instructions;
  }

  /** Iterates over a snapshot of the instructions. */
  [Symbol.iterator](): Iterator<Instruction> {
    return this.toArray()[Symbol.iterator]();
  }

  /** @internal Makes this list the parent of `instruction` without linking it. */
  adopt(instruction: Instruction): void {
    instruction.parent = this;
    this.registerUses(instruction);
    this.recordChange();
  }

  /** @internal */
  unlink(instruction: Instruction): void {
    const { previous, next } = instruction;
    if (instruction.debugRecords) transferDebugRecords(instruction, this.getRecordHolder(next));
    if (previous !== undefined) previous.next = next;
    else if (this.first === instruction) this.first = next;
    if (next !== undefined) next.previous = previous;
    else if (this.last === instruction) this.last = previous;
    instruction.parent = undefined;
    this.recordChange();
  }

  /** @internal */
  registerUses(instruction: Instruction): void {
    if (this.module.hasUseLists) addUses(instruction);
  }

  /** @internal */
  recordChange(): void {
    this.module.mutationCount++;
    if (this.function !== undefined) this.function.mutationCount++;
  }

  /** Nothing may come between a merge instruction and its terminator, so the former holds the records of both. */
  private getRecordHolder(instruction: Instruction | undefined): Instruction | undefined {
    return (instruction?.definition.isTerminator && this.block?.merge) || instruction;
  }
}
