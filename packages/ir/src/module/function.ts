import { removeAnnotations } from './annotations.ts';
import { Block } from './block.ts';
import type { Instruction } from './instruction.ts';
import { InstructionList } from './instruction-list.ts';
import type { ShaderModule } from './module.ts';

/** A function: its parameters and its control-flow graph. In layout order each block follows its dominators. */
export class ShaderFunction {
  /** The `FunctionParameter` instructions. */
  readonly parameters: InstructionList;
  /** The `FunctionEnd` instruction, which holds the debug records after the last block. */
  end: Instruction;
  /** The first block. An imported function has none. */
  entryBlock: Block | undefined = undefined;
  /** The last block in layout order. */
  lastBlock: Block | undefined = undefined;
  /** Increases with each change to the function. */
  mutationCount = 0;
  private cachedBlocks: Block[] | undefined = undefined;

  /** Creates a function outside the module's list. Passes use {@link ShaderModule.createFunction}. */
  constructor(
    /** The module that holds the function. */
    readonly module: ShaderModule,
    /** The `Function` instruction, which stands for the function as an operand. Its type is the return type. */
    readonly declaration: Instruction,
  ) {
    this.parameters = new InstructionList(module, this);
    this.parameters.adopt(declaration);
    this.end = module.createInstruction('FunctionEnd', undefined, []);
  }

  /** The debug name, or the id. */
  get name(): string {
    return this.declaration.name ?? `%${this.declaration.id}`;
  }

  /** A snapshot of the blocks in layout order. */
  get blocks(): readonly Block[] {
    if (!this.cachedBlocks) {
      this.cachedBlocks = [];
      for (let block = this.entryBlock; block; block = block.nextBlock) this.cachedBlocks.push(block);
    }
    return this.cachedBlocks;
  }

  /** Creates an empty block after `previous`, or at the end. */
  createBlock(previous = this.lastBlock, label = this.module.createInstruction('Label', undefined, [])): Block {
    const block = new Block(this, label);
    this.linkBlock(block, previous);
    return block;
  }

  /** Moves `block` after `previous` in layout order. */
  moveBlock(block: Block, previous: Block): void {
    if (block === previous || block.previousBlock === previous) return;
    this.unlinkBlock(block);
    this.linkBlock(block, previous);
  }

  /** Calls `visit` on each instruction of each block. It may remove instructions and split the current block. */
  forEachInstruction(visit: (instruction: Instruction) => void): void {
    for (const block of this.blocks) block.forEach(visit);
  }

  /** Deletes the function. The caller removes the calls to it. */
  remove(): void {
    for (const block of this.blocks) block.remove();
    this.parameters.forEach((parameter) => parameter.remove());
    removeAnnotations(this.declaration);
    this.parameters.unlink(this.declaration);
    this.module.unlinkFunction();
  }

  /** @internal */
  unlinkBlock(block: Block): void {
    if (block.previousBlock) block.previousBlock.nextBlock = block.nextBlock;
    else this.entryBlock = block.nextBlock;
    if (block.nextBlock) block.nextBlock.previousBlock = block.previousBlock;
    else this.lastBlock = block.previousBlock;
    this.cachedBlocks = undefined;
    block.recordChange();
  }

  private linkBlock(block: Block, previous: Block | undefined): void {
    block.previousBlock = previous;
    block.nextBlock = previous?.nextBlock;
    if (previous) previous.nextBlock = block;
    else this.entryBlock = block;
    if (block.nextBlock) block.nextBlock.previousBlock = block;
    else this.lastBlock = block;
    this.cachedBlocks = undefined;
    block.recordChange();
  }
}
