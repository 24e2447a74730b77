import type { Instruction, Operand } from '../module/instruction.ts';
import { findOpcodeByName, type OpcodeDefinition } from './opcodes.ts';
import { getOperandKind, type OperandKind } from './operand-kinds.ts';

const EXTENDED_SET_KINDS = new Map([
  ['GLSL.std.450', 'GlslOpcode'],
  ['NonSemantic.Shader.DebugInfo.100', 'DebugOpcode'],
]);
const SETS_WITH_ONLY_ID_OPERANDS = /^(GLSL\.std\.450|NonSemantic\.|SPV_AMD_)/;

/**
 * Gives the kind of each operand in turn. A kind can depend on the operands before it, so the readers append to the
 * operand array between calls to {@link getNextKind}.
 */
export class OperandCursor {
  /** Whether some operand was a raw word, which may hide an id. */
  hasReadRawWords = false;
  /** Whether some operand had a value that the grammar lacks. All later operands are then raw words. */
  private isOpaque = false;
  private layout: readonly string[] = [];
  private layoutIndex = 0;
  /** Kinds that precede the rest of the layout, in reverse order. */
  private readonly pending: string[] = [];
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
    this.acceptPreviousOperand();
    this.operandIndex++;
    this.hasReadRawWords = this.isOpaque;
    if (this.isOpaque) return getOperandKind('literal');
    const entry = this.pending.pop() ?? this.getNextLayoutEntry();
    return (this.previousKind = entry === undefined ? undefined : getOperandKind(entry));
  }

  /** Whether the instruction may end after the operands seen so far. */
  isComplete(): boolean {
    this.acceptPreviousOperand();
    const entry = this.pending.at(-1) ?? this.layout[this.layoutIndex];
    return this.isOpaque || entry === undefined || entry.endsWith('?') || entry.endsWith('*');
  }

  private getNextLayoutEntry(): string | undefined {
    const entry = this.layout[this.layoutIndex];
    if (!entry?.endsWith('*')) this.layoutIndex++;
    switch (entry) {
      case 'PairIdRefLiteralInteger*':
        this.pending.push('literal');
        return 'id';
      case 'PairLiteralIntegerIdRef*':
        this.pending.push('id');
        if ((this.operands[0] as Instruction).type?.operands[0] === 64) this.pending.push('literal');
        return 'literal';
      case 'LiteralExtInstInteger': {
        const setName = String((this.operands[0] as Instruction).operands[0]);
        this.isOpaque = !SETS_WITH_ONLY_ID_OPERANDS.test(setName);
        return EXTENDED_SET_KINDS.get(setName) ?? 'literal';
      }
      default:
        return entry;
    }
  }

  private acceptPreviousOperand(): void {
    const kind = this.previousKind;
    if (kind === undefined || kind.category === 'id') return;
    this.previousKind = undefined;
    const operand = this.operands[this.operandIndex - 1] as number | string;
    if (kind.category === 'enum') {
      this.acceptEnumerant(kind, operand);
    } else if (kind.category === 'mask') {
      // Parameters follow in order of increasing bit, and `pending` is a stack.
      for (let bits = operand as number; bits !== 0;) {
        const highestBit = 2 ** (31 - Math.clz32(bits));
        this.acceptEnumerant(kind, highestBit);
        bits ^= highestBit;
      }
    } else if (kind.category === 'opcode') {
      const definition = findOpcodeByName(String(operand));
      this.isOpaque = definition === undefined;
      this.layout = definition?.layout ?? [];
      this.layoutIndex = 0;
    }
  }

  private acceptEnumerant(kind: OperandKind, key: number | string): void {
    const parameters = kind.enumerants.get(key)?.parameters;
    if (!parameters) {
      this.isOpaque ||= kind.name !== 'DebugOpcode';
    } else if (parameters[0]?.endsWith('*')) {
      this.layout = parameters;
      this.layoutIndex = 0;
    } else {
      for (let index = parameters.length - 1; index >= 0; index--) this.pending.push(parameters[index]!);
    }
  }
}
