import type { SourceLocation } from './errors.ts';
import type { GlslOpcode } from './grammar/grammar.generated.ts';
import type { Operation } from './grammar/opcodes.ts';
import type { Barrier } from './memory/barrier.ts';
import { BARRIER } from './memory/intrinsics.ts';
import { type BarrierDescription, createBarrierFields } from './memory/model.ts';
import { type AccessChainStep, getParentStep } from './module/access-chain.ts';
import type { Block } from './module/block.ts';
import type { ConstantPool } from './module/constants.ts';
import type { ShaderFunction } from './module/function.ts';
import type { Instruction, Operand } from './module/instruction.ts';
import type { ShaderModule } from './module/module.ts';
import { getElementType, getPointeeType, getStorageClass, type TypePool } from './module/types.ts';

interface OpenIf {
  readonly kind: 'if';
  readonly branch: Instruction;
  readonly merge: Block;
  /** The last block of the then arm, once the else arm is open. */
  thenExit?: Block;
}

interface OpenLoop {
  readonly kind: 'loop';
  readonly continueTarget: Block;
  readonly merge: Block;
}

/** Creates instructions at a cursor. They inherit the source location of the instruction that the cursor was set to. */
export class Builder {
  /** The location that new instructions get. */
  location: SourceLocation | undefined = undefined;
  private cursorBlock: Block | undefined = undefined;
  /** New instructions go before this one, or at the end of the block. */
  private cursorNext: Instruction | undefined = undefined;
  private readonly constructs: (OpenIf | OpenLoop)[] = [];

  /** Creates a builder with no cursor. */
  constructor(
    /** The module that receives the instructions. */
    readonly module: ShaderModule,
  ) {}

  /** The module's types. */
  get types(): TypePool {
    return this.module.types;
  }

  /** The module's constants. */
  get constants(): ConstantPool {
    return this.module.constants;
  }

  /** The block that holds the cursor. */
  get block(): Block {
    // The cursor stays valid when the instruction after it is removed, or moves to another block in a split.
    while (this.cursorNext?.isRemoved) this.cursorNext = this.cursorNext.next;
    this.cursorBlock = this.cursorNext?.block ?? this.cursorBlock;
    if (!this.cursorBlock) throw new Error('the builder has no cursor: call setCursorBefore or a similar method first');
    return this.cursorBlock;
  }

  /** Sets the cursor before `instruction`. */
  setCursorBefore(instruction: Instruction): this {
    return this.setCursor(instruction.block, instruction, instruction);
  }

  /** Sets the cursor after `instruction`, and after any phis and variables that follow it. */
  setCursorAfter(instruction: Instruction): this {
    const isLeading = instruction.opcode === 'Phi' || instruction.opcode === 'Variable';
    return this.setCursor(
      instruction.block,
      isLeading ? instruction.block?.firstStatement : instruction.next,
      instruction,
    );
  }

  /** Sets the cursor at the start of `block`, after its phis and variables. */
  setCursorAtStart(block: Block): this {
    const next = block.firstStatement;
    return this.setCursor(block, next, next);
  }

  /** Sets the cursor at the end of `block`, before its terminator if it has one. */
  setCursorAtEnd(block: Block): this {
    return this.setCursor(block, block.terminator, block.last);
  }

  /** Inserts `instruction` at the cursor. One that is already in a block moves. */
  insert(instruction: Instruction): Instruction {
    instruction.location ??= this.location;
    const { block } = this;
    if (instruction.opcode === 'SelectionMerge' || instruction.opcode === 'LoopMerge') block.setMerge(instruction);
    else block.insert(instruction, this.cursorNext);
    return instruction;
  }

  /** Creates any operation or intrinsic. `type` is `undefined` for one without a result. */
  create(operation: Operation, type: Instruction | undefined, operands: readonly Operand[] = []): Instruction {
    // `operands` may be the array of another instruction, which `setOperand` changes in place.
    return this.insert(this.module.createInstruction(operation, type, operands.slice()));
  }

  /** Creates an instruction of GLSL.std.450, such as `UMin`. */
  createGlsl(opcode: GlslOpcode, type: Instruction, operands: readonly Instruction[]): Instruction {
    return this.create('ExtInst', type, [this.module.getImport('GLSL.std.450'), opcode, ...operands]);
  }

  /** Creates a scoped barrier. */
  createBarrier(description: BarrierDescription): Barrier {
    const instruction = this.module.createInstruction(BARRIER, undefined, []);
    instruction.attributes = createBarrierFields(description);
    return this.insert(instruction).asBarrier()!;
  }

  /** Creates a load of all that `pointer` points to. */
  createLoad(pointer: Instruction): Instruction {
    return this.create('Load', getPointeeType(pointer), [pointer]);
  }

  /** Creates a store. */
  createStore(pointer: Instruction, value: Instruction): Instruction {
    return this.create('Store', undefined, [pointer, value]);
  }

  /** Creates a pointer to an element of what `base` points to. A number is a constant index. */
  createAccessChain(base: Instruction, indices: readonly (Instruction | number)[]): Instruction {
    const values = indices.map((index) => (typeof index === 'number' ? this.constants.getUint(index) : index));
    const pointee = selectElementType(
      getPointeeType(base),
      values.map((value) => value.asInteger()),
    );
    return this.create('AccessChain', this.types.getPointer(getStorageClass(base)!, pointee), [base, ...values]);
  }

  /**
   * Returns the element count of the array, vector or matrix that `step` indexes, as an unsigned 32-bit value. A struct
   * has none, nor has a runtime array of descriptors or behind a physical pointer.
   */
  createElementCount(step: AccessChainStep): Instruction | undefined {
    const type = step.compositeType.asType();
    if (!('length' in type)) return undefined;
    if (typeof type.length === 'number') return this.constants.getUint(type.length);
    const knownLength = type.length?.asInteger();
    if (knownLength !== undefined) return this.constants.getUint(knownLength);
    if (type.length) return this.createUintCast(type.length);
    const member = getParentStep(step);
    if (member?.compositeType.opcode !== 'TypeStruct') return undefined;
    const { chain, operandIndex, index, compositeType } = member;
    const storageClass = getStorageClass(chain)!;
    if (storageClass === 'PhysicalStorageBuffer') return undefined;
    const prefix = chain.operands.slice(0, operandIndex);
    const struct =
      operandIndex === 1
        ? chain.getOperand(0)
        : this.create(chain.definition, this.types.getPointer(storageClass, compositeType), prefix);
    if (operandIndex > 1 && chain.hasDecoration('NonUniform')) this.module.addDecoration(struct, 'NonUniform');
    return this.create('ArrayLength', this.types.getUint(), [struct, index.asInteger()!]);
  }

  /** Returns the scalar integer `value` as an unsigned one of `width` bits. It is truncated or zero-extended. */
  createUintCast(value: Instruction, width = 32): Instruction {
    const type = value.type?.asType();
    if (type?.kind !== 'int') throw new TypeError(`value must be a scalar integer, not ${value.describe()}`);
    if (type.width === width && !type.isSigned) return value;
    return this.create(type.width === width ? 'Bitcast' : 'UConvert', this.types.getUint(width), [value]);
  }

  /** Creates the element of `composite` at the path `indices`. */
  createExtract(composite: Instruction, indices: readonly number[]): Instruction {
    return this.create('CompositeExtract', selectElementType(composite.type, indices), [composite, ...indices]);
  }

  /** Creates a call. */
  createCall(callee: ShaderFunction, values: readonly Instruction[] = []): Instruction {
    return this.create('FunctionCall', callee.declaration.type, [callee.declaration, ...values]);
  }

  /** Creates a local variable in the entry block of the cursor's function. */
  createVariable(type: Instruction, name?: string): Instruction {
    const variable = this.module.createInstruction('Variable', this.types.getPointer('Function', type), ['Function']);
    const entryBlock = this.block.function.entryBlock!;
    entryBlock.insert(variable, entryBlock.first);
    if (name !== undefined) this.module.setName(variable, name);
    return variable;
  }

  /** Creates a phi at the start of the cursor's block. */
  createPhi(type: Instruction, sources: readonly (readonly [value: Instruction, predecessor: Block])[]): Instruction {
    const operands = sources.flatMap(([value, predecessor]) => [value, predecessor.label]);
    const phi = this.module.createInstruction('Phi', type, operands);
    phi.location = this.location;
    this.block.insert(phi, this.block.first);
    return phi;
  }

  /** Creates an unconditional branch. */
  createBranch(target: Block): Instruction {
    return this.create('Branch', undefined, [target.label]);
  }

  /** Opens an if at the cursor, and moves the cursor into its then arm. */
  pushIf(condition: Instruction): void {
    const merge = this.splitAtCursor();
    const thenBlock = this.createBlockBranchingTo(merge, this.block);
    this.create('SelectionMerge', undefined, [merge.label, 0]);
    const branch = this.create('BranchConditional', undefined, [condition, thenBlock.label, merge.label]);
    this.constructs.push({ kind: 'if', branch, merge });
    this.setCursor(thenBlock, thenBlock.terminator);
  }

  /** Moves the cursor into the else arm of the innermost open if. */
  pushElse(): void {
    const construct = this.getOpenConstruct('if');
    construct.thenExit = this.block;
    const elseBlock = this.createBlockBranchingTo(construct.merge, construct.merge.previousBlock!);
    construct.branch.setOperand(2, elseBlock.label);
    this.setCursor(elseBlock, elseBlock.terminator);
  }

  /** Closes the innermost open if, and moves the cursor after it. */
  popIf(): void {
    const { merge } = this.getOpenConstruct('if');
    this.constructs.pop();
    this.setCursor(merge, merge.first);
  }

  /** Closes the innermost open if, and returns a phi that is `thenValue` if its condition held and else `elseValue`. */
  popIfWithValue(thenValue: Instruction, elseValue: Instruction): Instruction {
    const { thenExit, branch } = this.getOpenConstruct('if');
    const [thenBlock, elseBlock] = thenExit ? [thenExit, this.block] : [this.block, branch.block!];
    this.popIf();
    return this.createPhi(thenValue.type!, [
      [thenValue, thenBlock],
      [elseValue, elseBlock],
    ]);
  }

  /** Opens an endless loop at the cursor, and moves the cursor into its body. {@link createBreakIf} leaves it. */
  pushLoop(): void {
    const merge = this.splitAtCursor();
    const header = this.block.function.createBlock(this.block);
    this.createBranch(header);
    const continueTarget = this.createBlockBranchingTo(header, header);
    const body = this.createBlockBranchingTo(continueTarget, header);
    this.setCursor(header, undefined);
    this.create('LoopMerge', undefined, [merge.label, continueTarget.label, 0]);
    this.createBranch(body);
    this.constructs.push({ kind: 'loop', continueTarget, merge });
    this.setCursor(body, body.terminator);
  }

  /** Leaves the innermost open loop if `condition` holds. */
  createBreakIf(condition: Instruction): void {
    this.createJumpIf(condition, this.getEnclosingLoop().merge);
  }

  /** Starts the next iteration of the innermost open loop if `condition` holds. */
  createContinueIf(condition: Instruction): void {
    this.createJumpIf(condition, this.getEnclosingLoop().continueTarget);
  }

  /** Closes the innermost open loop, and moves the cursor after it. */
  popLoop(): void {
    const { merge } = this.getOpenConstruct('loop');
    this.constructs.pop();
    this.setCursor(merge, merge.first);
  }

  private setCursor(block: Block | undefined, next: Instruction | undefined, locationSource?: Instruction): this {
    if (!block) throw new Error(`cannot set the cursor at ${locationSource?.describe()}, which is in no block`);
    this.cursorBlock = block;
    this.cursorNext = next;
    if (locationSource) this.location = locationSource.location;
    return this;
  }

  /** Returns a new block with all that follows the cursor, and leaves the cursor in an open block with no merge. */
  private splitAtCursor(): Block {
    const { block } = this;
    const tail = block.splitBefore(this.cursorNext);
    this.setCursor(block, undefined);
    if (block.merge) {
      const body = block.function.createBlock(block);
      this.createBranch(body);
      if (block.continueTarget === block) block.merge.setOperand(1, tail.label);
      this.setCursor(body, undefined);
    }
    return tail;
  }

  private createBlockBranchingTo(target: Block, previous: Block): Block {
    const block = target.function.createBlock(previous);
    const branch = this.module.createInstruction('Branch', undefined, [target.label]);
    branch.location = this.location;
    block.insert(branch);
    return block;
  }

  private createJumpIf(condition: Instruction, target: Block): void {
    const tail = this.splitAtCursor();
    this.create('BranchConditional', undefined, [condition, target.label, tail.label]);
    this.setCursor(tail, tail.first);
  }

  private getOpenConstruct<Kind extends 'if' | 'loop'>(kind: Kind): Extract<OpenIf | OpenLoop, { kind: Kind }> {
    const construct = this.constructs.at(-1);
    if (construct?.kind !== kind)
      throw new Error(`the innermost open construct is ${construct?.kind ?? 'none'}, not ${kind}`);
    return construct as Extract<OpenIf | OpenLoop, { kind: Kind }>;
  }

  private getEnclosingLoop(): OpenLoop {
    const loop = this.constructs.findLast((construct) => construct.kind === 'loop');
    if (!loop) throw new Error('no loop is open: call pushLoop first');
    return loop;
  }
}

function selectElementType(compositeType: Instruction | undefined, path: readonly (number | undefined)[]): Instruction {
  const type = path.reduce<Instruction | undefined>(
    (outer, index) => outer && getElementType(outer, index),
    compositeType,
  );
  if (!type) throw new RangeError(`indices [${path.join(', ')}] select no element of ${compositeType?.describe()}`);
  return type;
}
