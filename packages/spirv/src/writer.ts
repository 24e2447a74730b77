import {
  getOpcodeDefinition,
  InputError,
  type Instruction,
  isLineRecord,
  type Operand,
  OperandCursor,
  type ShaderModule,
  type SourceLocation,
  type SpirvOpcode,
} from '@fenceline/ir';
import { BarrierEncoder } from './barrier-encoding.ts';
import { encodeString } from './strings.ts';
import { HEADER_WORD_COUNT, MAGIC_NUMBER, swapBytes } from './words.ts';

const MAX_WORD_COUNT = 0xffff;

/** Reused between calls, so that writing a module allocates only its result. */
let sharedWords = new Uint32Array(1 << 16);

class SpirvWriter {
  private words = sharedWords;
  private length = HEADER_WORD_COUNT;
  private readonly cursor = new OperandCursor();
  private barrierEncoder: BarrierEncoder | undefined = undefined;
  /** The position that the line records written so far give to the next instruction. */
  private location: SourceLocation | undefined = undefined;
  private fileIds: Map<string, Instruction> | undefined = undefined;

  constructor(private readonly module: ShaderModule) {}

  writeModule(): Uint8Array {
    const { module } = this;
    const initialBound = module.idBound;
    module.forEachInLayoutOrder((instruction) => this.writeInstruction(instruction));
    // A changed barrier may have declared constants after their section was written.
    if (module.idBound !== initialBound) return new SpirvWriter(module).writeModule();
    const { words } = this;
    words.set([MAGIC_NUMBER, module.version, module.generator, module.idBound, module.schema]);
    const result = words.slice(0, this.length);
    return new Uint8Array((module.isBigEndian ? result.map(swapBytes) : result).buffer);
  }

  private writeInstruction(instruction: Instruction): void {
    const { definition, operands } = instruction;
    if (instruction.location !== this.location) this.updateLocation(instruction);
    if (definition.isTerminator) this.location = undefined;
    if (definition.code < 0) return this.writeWithoutOpcode(instruction);

    const start = this.length;
    this.reserveWords(operands.length + 3);
    const { words } = this;
    let index = start + 1;
    if (instruction.type !== undefined) words[index++] = instruction.type.id;
    if (definition.hasResult) words[index++] = instruction.id;
    for (let operandIndex = 0; operandIndex < operands.length; operandIndex++) {
      const operand = operands[operandIndex]!;
      if (typeof operand === 'string') {
        this.length = index - operandIndex;
        this.writeOperandsByKind(instruction);
        index = this.length;
        break;
      }
      words[index++] = typeof operand === 'number' ? operand : operand.id;
    }
    if (index - start > MAX_WORD_COUNT)
      throw new InputError(`${instruction.describe()} exceeds SPIR-V's limit of ${MAX_WORD_COUNT} words`);
    this.words[start] = ((index - start) << 16) | definition.code;
    this.length = index;
  }

  /** Strings and enumerant names both are JavaScript strings, which only their operand kinds tell apart. */
  private writeOperandsByKind(instruction: Instruction): void {
    const { definition, operands } = instruction;
    this.cursor.reset(definition, operands);
    for (const operand of operands) {
      const kind = this.cursor.getNextKind();
      this.reserveWords(1);
      if (typeof operand !== 'string') {
        this.words[this.length++] = typeof operand === 'number' ? operand : operand.id;
      } else if (kind?.category === 'string') {
        this.writeString(operand);
      } else {
        const value =
          kind?.category === 'opcode'
            ? getOpcodeDefinition(operand as SpirvOpcode).code
            : kind?.findEnumerant(operand)?.value;
        if (value === undefined)
          throw new InputError(`"${operand}" is not a valid operand of ${instruction.describe()}`);
        this.words[this.length++] = value;
      }
    }
  }

  private writeString(text: string): void {
    this.reserveWords(text.length + 1);
    this.length += encodeString(text, this.words, this.length);
  }

  private writeWithoutOpcode(instruction: Instruction): void {
    if (instruction.opcode === 'Unknown')
      return this.writeWords(instruction.getLiteral(0), instruction.operands.slice(1));
    this.barrierEncoder ??= new BarrierEncoder(this.module);
    for (const operands of this.barrierEncoder.encodeIntrinsic(instruction)) {
      this.writeWords(getOpcodeDefinition(operands.length === 3 ? 'ControlBarrier' : 'MemoryBarrier').code, operands);
    }
  }

  /** Writes a `Line` for an instruction that was created or moved away from the line record that covered it. */
  private updateLocation(instruction: Instruction): void {
    const { location, block, opcode, definition } = instruction;
    if (instruction.isDebug) {
      if (isLineRecord(instruction)) this.location = location;
      return;
    }
    if (!location || !block || opcode === 'Label' || (definition.isTerminator && block.merge)) return;
    if (location.line === this.location?.line && location.file === this.location.file) return;
    const strings = (): Instruction[] =>
      this.module.sections.sources.toArray().filter((source) => source.opcode === 'String');
    this.fileIds ??= new Map(strings().map((string) => [string.getString(0), string]));
    const file = this.fileIds.get(location.file);
    if (file) this.writeWords(getOpcodeDefinition('Line').code, [file, location.line, location.column]);
    this.location = location;
  }

  private writeWords(code: number, operands: readonly Operand[]): void {
    this.reserveWords(operands.length + 1);
    this.words[this.length++] = ((operands.length + 1) << 16) | code;
    for (const operand of operands)
      this.words[this.length++] = typeof operand === 'object' ? operand.id : Number(operand);
  }

  private reserveWords(count: number): void {
    if (this.length + count <= this.words.length) return;
    const grown = new Uint32Array(2 * (this.length + count));
    grown.set(this.words);
    this.words = sharedWords = grown;
  }
}

/**
 * Writes `module` as a SPIR-V binary. A module that no pass changed comes back byte for byte. The constants that new or
 * changed barriers need are added to `module`.
 * @throws An `InputError` if the module holds an intrinsic other than a barrier.
 */
export function writeSpirv(module: ShaderModule): Uint8Array {
  return new SpirvWriter(module).writeModule();
}
