import { InputError, type SourceLocation } from '../errors.ts';
import type { Decoration, GlslOpcode } from '../grammar/grammar.generated.ts';
import { getOpcodeDefinition, type Opcode, type OpcodeDefinition, type Operation } from '../grammar/opcodes.ts';
import { Barrier } from '../memory/barrier.ts';
import { type Effects, UNKNOWN_EFFECTS } from '../memory/effects.ts';
import { getOwnEffects } from '../memory/instruction-effects.ts';
import { getMemoryAccesses, type MemoryAccess } from '../memory/memory-access.ts';
import type { BarrierFields } from '../memory/model.ts';
import { type AccessChainStep, getAccessChainSteps } from './access-chain.ts';
import { findDecoration, removeAnnotations } from './annotations.ts';
import type { Block } from './block.ts';
import { decodeConstant, type Scalar } from './constants.ts';
import { isDebugInstruction } from './debug-records.ts';
import type { ShaderFunction } from './function.ts';
import type { InstructionList } from './instruction-list.ts';
import { describeType, type TypeDescription } from './types.ts';
import { addUse, collectUsers, hasUsers, replaceUses } from './uses.ts';

/** An id (the instruction that defines it), a literal word or bit mask, or a string or enumerant name. */
export type Operand = Instruction | number | string;

const NO_FUNCTIONS: readonly ShaderFunction[] = [];

/**
 * One operation and, in SSA form, the value that it defines. Types, constants, variables, labels and functions are
 * instructions too. Change one only through its methods, which maintain use lists and the mutation counter.
 */
export class Instruction {
  /** What the grammar says about the operation. */
  definition: OpcodeDefinition;
  /** The result id, or 0 without a result. */
  id: number;
  /** The result type. */
  type: Instruction | undefined;
  /** The operands after the result id, in SPIR-V's order. */
  operands: readonly Operand[];
  /** The block, function header or module section that holds the instruction. */
  parent: InstructionList | undefined;
  /** The instruction before this one in its list. */
  previous: Instruction | undefined;
  /** The instruction after this one in its list. */
  next: Instruction | undefined;
  /** The source position that the instruction came from. */
  location: SourceLocation | undefined;
  /** The debug instructions that precede this one. They are in no list, so no walk meets them. */
  debugRecords: Instruction[] | undefined;
  /** The names and decorations that target this instruction. */
  annotations: Instruction[] | undefined;
  /** @internal May hold stale entries; see `uses.ts`. */
  users: Instruction[] | undefined;
  /** @internal */
  visitStamp: number;
  /** @internal The fields of a `barrier`, or the cached description of a type. */
  attributes: BarrierFields | TypeDescription | undefined;

  /** Creates a detached instruction. Passes use the builder instead. */
  constructor(definition: OpcodeDefinition, id: number, type: Instruction | undefined, operands: readonly Operand[]) {
    this.definition = definition;
    this.id = id;
    this.type = type;
    this.operands = operands;
    this.parent = undefined;
    this.previous = undefined;
    this.next = undefined;
    this.location = undefined;
    this.debugRecords = undefined;
    this.annotations = undefined;
    this.users = undefined;
    this.visitStamp = 0;
    this.attributes = undefined;
  }

  /** The operation's name. */
  get opcode(): Opcode {
    return this.definition.name;
  }

  /** For an `ExtInst` of GLSL.std.450, its name. Its arguments start at operand 2. */
  get glslOpcode(): GlslOpcode | undefined {
    const isGlsl = this.opcode === 'ExtInst' && this.getOperand(0).operands[0] === 'GLSL.std.450';
    return isGlsl && typeof this.operands[1] === 'string' ? (this.operands[1] as GlslOpcode) : undefined;
  }

  /** The block that holds the instruction, or that a label starts. */
  get block(): Block | undefined {
    return this.parent?.block;
  }

  /** The function that holds the instruction, or that a `Function` instruction defines. */
  get function(): ShaderFunction | undefined {
    return this.parent?.function;
  }

  /** Whether the instruction is outside any module. */
  get isRemoved(): boolean {
    return this.parent === undefined;
  }

  /** Whether the instruction only carries debug information. */
  get isDebug(): boolean {
    return isDebugInstruction(this);
  }

  /** The debug name. */
  get name(): string | undefined {
    return this.annotations?.find((annotation) => annotation.opcode === 'Name')?.getString(1);
  }

  /** Returns the id operand at `index`. */
  getOperand(index: number): Instruction {
    const operand = this.operands[index];
    if (typeof operand !== 'object') throw this.createOperandError(index, 'an id');
    return operand;
  }

  /** Returns the literal or bit mask operand at `index`. */
  getLiteral(index: number): number {
    const operand = this.operands[index];
    if (typeof operand !== 'number') throw this.createOperandError(index, 'a literal');
    return operand;
  }

  /** Returns the string or enumerant operand at `index`. An enumerant that the grammar lacks is its number. */
  getString(index: number): string {
    const operand = this.operands[index];
    if (operand === undefined || typeof operand === 'object') throw this.createOperandError(index, 'a string');
    return String(operand);
  }

  /** Returns the block whose label is the operand at `index`. */
  getBlock(index: number): Block {
    const label = this.getOperand(index);
    if (label.opcode !== 'Label' || !label.block) throw this.createOperandError(index, 'a label');
    return label.block;
  }

  /** Returns the id operands from `startIndex` on. */
  getIdOperands(startIndex = 0): Instruction[] {
    return this.operands.filter(
      (operand, index) => index >= startIndex && typeof operand === 'object',
    ) as Instruction[];
  }

  /** Returns the functions that the instruction may call: a call's target, or a function passed as an operand. */
  getCallees(): readonly ShaderFunction[] {
    let callees = NO_FUNCTIONS;
    for (let index = 0; index < this.operands.length; index++) {
      const operand = this.operands[index];
      if (typeof operand === 'object' && operand.opcode === 'Function') callees = [...callees, operand.function!];
    }
    return callees;
  }

  /** Returns the operands of `decoration` on this instruction or on its member `memberIndex`, if present. */
  getDecoration(decoration: Decoration, memberIndex?: number): readonly Operand[] | undefined {
    return this.annotations && findDecoration(this, decoration, memberIndex);
  }

  /** Whether this instruction, or its member `memberIndex`, has `decoration`. */
  hasDecoration(decoration: Decoration, memberIndex?: number): boolean {
    return this.getDecoration(decoration, memberIndex) !== undefined;
  }

  /** Returns what executing the instruction may do. A call may do anything: the `call-effects` analysis knows more. */
  getEffects(): Effects {
    const effects = getOwnEffects(this);
    return effects.isPure || this.getCallees().length === 0 ? effects : UNKNOWN_EFFECTS;
  }

  /** Returns the memory accesses that the instruction makes through its operands. A copy has two, the read first. */
  getMemoryAccesses(): readonly MemoryAccess[] {
    return getMemoryAccesses(this);
  }

  /** Returns the indices of an access chain, each with the type that it indexes. Other instructions have none. */
  getAccessChainSteps(): AccessChainStep[] {
    return getAccessChainSteps(this);
  }

  /** Returns the typed view of a scoped barrier. */
  asBarrier(): Barrier | undefined {
    return this.opcode === 'barrier' ? new Barrier(this) : undefined;
  }

  /** Returns the typed view of a load, store, atomic, image or cooperative-matrix access. */
  asMemoryAccess(): MemoryAccess | undefined {
    const accesses = getMemoryAccesses(this);
    return accesses.length === 1 ? accesses[0] : undefined;
  }

  /** Returns the structure of a type. */
  asType(): TypeDescription {
    if (this.definition.category !== 'Type-Declaration') return { kind: 'other' };
    return (this.attributes ??= describeType(this)) as TypeDescription;
  }

  /** Returns the value of a scalar constant. A specialisation constant has none. */
  asConstant(): Scalar | undefined {
    return decodeConstant(this);
  }

  /** Returns the value of an integer constant as a number, signed if its type is. */
  asInteger(): number | undefined {
    const value = this.type?.opcode === 'TypeInt' ? decodeConstant(this) : undefined;
    return value === undefined ? undefined : Number(value);
  }

  /** Returns the instructions with this one as an operand. Result types, annotations and debug uses do not count. */
  getUsers(): Instruction[] {
    return collectUsers(this);
  }

  /** Whether {@link getUsers} would return any. */
  hasUsers(): boolean {
    return hasUsers(this);
  }

  /** Makes every user of this instruction use `replacement`. Names and decorations stay. */
  replaceAllUsesWith(replacement: Instruction): void {
    replaceUses(this, replacement);
  }

  /** Replaces every use with `replacement`, then removes this instruction. */
  replaceWith(replacement: Instruction): void {
    replaceUses(this, replacement);
    this.remove();
  }

  /** Sets the operand at `index`. */
  setOperand(index: number, operand: Operand): void {
    if (this.operands[index] === operand) return;
    (this.operands as Operand[])[index] = operand;
    if (this.parent?.module.hasUseLists && typeof operand === 'object') addUse(operand, this);
    this.recordChange();
  }

  /** Replaces all operands. The instruction takes ownership of the array. */
  setOperands(operands: readonly Operand[]): void {
    this.operands = operands;
    this.parent?.registerUses(this);
    this.recordChange();
  }

  /** Turns this into another operation with the same result id, so that its users need no update. */
  rewrite(operation: Operation, operands: readonly Operand[], type = this.type): void {
    this.definition = getOpcodeDefinition(operation);
    this.type = type;
    this.setOperands(operands);
  }

  /** Deletes the instruction with its names and decorations. To move one, insert it at its new position instead. */
  remove(): void {
    if (!this.parent) return;
    removeAnnotations(this);
    this.parent.unlink(this);
  }

  /** Returns the opcode with the id and the source line, for messages. */
  describe(): string {
    const position = this.location ? ` at ${this.location.file}:${this.location.line}` : '';
    return `${this.opcode}${this.id ? ` %${this.id}` : ''}${position}`;
  }

  private recordChange(): void {
    if (this.opcode !== 'barrier') this.attributes = undefined;
    this.parent?.recordChange();
  }

  private createOperandError(index: number, expected: string): InputError {
    return new InputError(`operand ${index} of ${this.describe()} is not ${expected}`);
  }
}
