import { InputError } from '../errors.ts';
import type { Instruction, Operand } from '../module/instruction.ts';
import { findOpcodeByName, type OpcodeDefinition } from './opcodes.ts';
import { getOperandKind, type OperandKind } from './operand-kinds.ts';

const ID = getOperandKind('id');
const LITERAL = getOperandKind('literal');
const GLSL_OPCODE = getOperandKind('GlslOpcode');
const DEBUG_OPCODE = getOperandKind('DebugOpcode');
const SETS_WITH_ONLY_ID_OPERANDS = /^(NonSemantic\.|SPV_AMD_)/;

/** Whether `setName` is a version of the non-semantic debug information set. Later versions only add to version 100. */
export function isDebugInfoSet(setName: string): boolean {
  return setName.startsWith('NonSemantic.Shader.DebugInfo.');
}

/**
 * Gives the kind of each operand in turn. A kind can depend on the operands before it, so the readers append to the
 * operand array between calls to {@link getNextKind}.
 */
export class OperandCursor {
  /** Whether some operand was a raw word, which may hide an id. */
  hasReadRawWords = false;
  /** Whether some operand had a value that the grammar lacks. All later operands are then raw words. */
  private isOpaque = false;
  private layout: readonly OperandKind[] = [];
  private layoutIndex = 0;
  /** Kinds that precede the rest of the layout, in reverse order. */
  private readonly pending: OperandKind[] = [];
  private operands: readonly Operand[] = [];
  private operandIndex = 0;
  private previousKind: OperandKind | undefined = undefined;

  /** Starts at the first operand of an instruction. */
  reset(definition: OpcodeDefinition, operands: readonly Operand[]): void {
    this.layout = definition.layout;
    this.layoutIndex = this.operandIndex = 0;
    if (this.pending.length > 0) this.pending.length = 0;
    this.operands = operands;
    this.previousKind = undefined;
    this.isOpaque = this.hasReadRawWords = false;
  }

  /** Returns the kind of the next operand, or `undefined` when the instruction takes no more. */
  getNextKind(): OperandKind | undefined {
    if (this.previousKind !== undefined) this.acceptPreviousOperand(this.previousKind);
    this.operandIndex++;
    this.hasReadRawWords = this.isOpaque;
    if (this.isOpaque) return LITERAL;
    const kind = this.pending.length > 0 ? this.pending.pop() : this.getNextLayoutKind();
    if (kind !== ID && kind !== LITERAL) this.previousKind = kind;
    return kind;
  }

  /** Whether the instruction may end after the operands seen so far. */
  isComplete(): boolean {
    if (this.previousKind !== undefined) this.acceptPreviousOperand(this.previousKind);
    if (this.isOpaque) return true;
    return (
      this.pending.length === 0 && (this.layoutIndex >= this.layout.length || this.layout[this.layoutIndex]!.isOptional)
    );
  }

  private getNextLayoutKind(): OperandKind | undefined {
    if (this.layoutIndex >= this.layout.length) return undefined;
    const kind = this.layout[this.layoutIndex]!;
    if (!kind.isRepeated) this.layoutIndex++;
    if (kind.category !== 'dependent') return kind;

    const firstOperand = this.operands[0] as Instruction;
    if (kind.name === 'PairIdRefLiteralInteger') {
      this.pending.push(LITERAL);
      return ID;
    }
    if (kind.name === 'PairLiteralIntegerIdRef') {
      this.pending.push(ID);
      if (firstOperand.type?.operands[0] === 64) this.pending.push(LITERAL);
      return LITERAL;
    }
    const setName = String(firstOperand.operands[0]);
    const setKind = setName === 'GLSL.std.450' ? GLSL_OPCODE : isDebugInfoSet(setName) ? DEBUG_OPCODE : undefined;
    this.isOpaque = !setKind && !SETS_WITH_ONLY_ID_OPERANDS.test(setName);
    return setKind ?? LITERAL;
  }

  private acceptPreviousOperand(kind: OperandKind): void {
    this.previousKind = undefined;
    const operand = this.operands[this.operandIndex - 1] as number | string;
    if (kind.category === 'enum') {
      this.acceptEnumerant(kind, operand);
    } else if (kind.category === 'mask') {
      // Parameters follow in order of increasing bit, and `pending` is a stack.
      for (let bits = operand as number; bits !== 0;) {
        const highestBit = (1 << (31 - Math.clz32(bits))) >>> 0;
        this.acceptEnumerant(kind, highestBit);
        bits ^= highestBit;
      }
    } else if (kind.category === 'opcode') {
      const definition = findOpcodeByName(String(operand));
      if (definition?.layout.some(({ category }) => category === 'dependent' || category === 'opcode')) {
        throw new InputError(`${definition.name} is not an operation on specialisation constants`);
      }
      this.isOpaque = definition === undefined;
      this.layout = definition?.layout ?? [];
      this.layoutIndex = 0;
    }
  }

  private acceptEnumerant(kind: OperandKind, key: number | string): void {
    const parameters = kind.findEnumerant(key)?.parameters;
    if (!parameters) {
      // In an enumeration without parameters, a new member cannot shift the operands that the layout lists after it.
      const hasParameters = [...kind.enumerants.values()].some((enumerant) => enumerant.parameters.length > 0);
      this.isOpaque ||= hasParameters || this.layoutIndex >= this.layout.length;
    } else if (parameters.length > 0 && parameters[0]!.isRepeated) {
      this.layout = parameters;
      this.layoutIndex = 0;
    } else {
      for (let index = parameters.length - 1; index >= 0; index--) this.pending.push(parameters[index]!);
    }
  }
}
