import {
  findOpcodeByCode,
  InputError,
  type Instruction,
  isInputError,
  MAX_ID_BOUND,
  ModuleAssembler,
  type OpcodeDefinition,
  type Operand,
  OperandCursor,
  ShaderModule,
  UNKNOWN_DEFINITION,
} from '@fenceline/ir';
import { liftBarriers } from './barrier-decoding.ts';
import { decodeString, findStringEnd } from './strings.ts';
import { HEADER_WORD_COUNT, MAGIC_NUMBER, swapBytes } from './words.ts';

function createLocatedError(wordIndex: number, message: string): InputError {
  return new InputError(`byte ${wordIndex * 4}: ${message}`);
}

/** Returns the words of `bytes` in the host's byte order, and a module with the fields of their header. */
function readHeader(bytes: Uint8Array): { words: Uint32Array; module: ShaderModule } {
  if (bytes.length === 0) throw createLocatedError(0, 'the file is empty');
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  let words = new Uint32Array(aligned.buffer, aligned.byteOffset, aligned.length >>> 2);
  const module = new ShaderModule();
  module.isBigEndian = words[0] === swapBytes(MAGIC_NUMBER);
  if (module.isBigEndian) words = words.map(swapBytes);
  if (words[0] !== MAGIC_NUMBER) throw createLocatedError(0, 'the file does not start with the SPIR-V magic number');
  if (words.length < HEADER_WORD_COUNT)
    throw createLocatedError(words.length, 'the file ends inside the SPIR-V header');
  if (bytes.length % 4 !== 0) throw createLocatedError(words.length, 'the file ends inside a word');

  module.version = words[1]!;
  module.generator = words[2]!;
  module.idBound = words[3]!;
  module.schema = words[4]!;
  if ((module.version & 0xffff00ff) !== 0x10000 || module.version > 0x10600) {
    throw createLocatedError(1, `version 0x${module.version.toString(16)} is not SPIR-V 1.0 to 1.6`);
  }
  if (module.idBound > MAX_ID_BOUND) {
    throw createLocatedError(3, `the id bound ${module.idBound} exceeds the limit of ${MAX_ID_BOUND}`);
  }
  return { words, module };
}

class SpirvReader {
  readonly assembler: ModuleAssembler;
  private readonly cursor = new OperandCursor();
  /** The operands of the current instruction. */
  private readonly decoded: Operand[] = [''];
  private readonly barriers: Instruction[] = [];

  constructor(
    private readonly words: Uint32Array,
    private readonly module: ShaderModule,
  ) {
    this.assembler = new ModuleAssembler(module);
  }

  readModule(): ShaderModule {
    const { words, assembler } = this;
    for (let start = HEADER_WORD_COUNT; start < words.length;) {
      assembler.position = start;
      const wordCount = words[start]! >>> 16;
      if (wordCount === 0) throw new InputError('an instruction has a word count of 0');
      if (start + wordCount > words.length)
        throw new InputError(`the file ends inside an instruction of ${wordCount} words`);
      this.readInstruction(start, start + wordCount);
      start += wordCount;
    }
    assembler.position = words.length;
    liftBarriers(assembler.finish(), this.barriers);
    return this.module;
  }

  private readInstruction(start: number, end: number): void {
    const { words, assembler } = this;
    const code = words[start]! & 0xffff;
    const definition = findOpcodeByCode(code);
    if (definition === undefined) {
      assembler.append(UNKNOWN_DEFINITION, 0, undefined, [code, ...words.subarray(start + 1, end)]);
      return;
    }
    let index = start + 1;
    const operandCount = end - index - (definition.hasType ? 1 : 0) - (definition.hasResult ? 1 : 0);
    if (operandCount < definition.requiredCount) throw new InputError(`${definition.name} has too few operands`);
    const type = definition.hasType ? assembler.getValue(words[index++]!) : undefined;
    const id = definition.hasResult ? words[index++]! : 0;

    const { decoded } = this;
    const { leadingIdCount } = definition;
    let count = operandCount;
    if (count <= leadingIdCount || definition.hasLiteralTail) {
      for (let offset = 0; offset < count; offset++) {
        decoded[offset] = offset < leadingIdCount ? assembler.getValue(words[index + offset]!) : words[index + offset]!;
      }
    } else {
      count = this.decodeOperandsByKind(definition, index, end);
    }
    const instruction = assembler.append(definition, id, type, copyOperands(decoded, count));
    if (definition.category === 'Barrier') this.barriers.push(instruction);
  }

  /** Decodes the operands in the words from `start` to `end`, and returns their number. */
  private decodeOperandsByKind(definition: OpcodeDefinition, start: number, end: number): number {
    const { words, cursor, decoded } = this;
    let count = 0;
    cursor.reset(definition, decoded);
    for (let index = start; index < end; index++) {
      const kind = cursor.getNextKind();
      if (kind === undefined) throw new InputError(`${definition.name} has too many operands`);
      const word = words[index]!;
      if (kind.category === 'id') {
        decoded[count++] = this.assembler.getValue(word);
      } else if (kind.category === 'enum') {
        decoded[count++] = kind.findEnumerant(word)?.name ?? word;
      } else if (kind.category === 'opcode') {
        decoded[count++] = findOpcodeByCode(word)?.name ?? word;
      } else if (kind.category === 'string') {
        const lastIndex = findStringEnd(words, index, end);
        decoded[count++] = decodeString(words, index, lastIndex);
        index = lastIndex;
      } else {
        decoded[count++] = word;
      }
    }
    if (!cursor.isComplete()) throw new InputError(`${definition.name} has too few operands`);
    if (cursor.hasReadRawWords) this.module.hasUnknownInstructions = true;
    return count;
  }
}

/** Array literals allocate faster than `slice`, and sharing them gives all operand arrays one element representation. */
function copyOperands(operands: readonly Operand[], count: number): Operand[] {
  if (count === 1) return [operands[0]!];
  if (count === 2) return [operands[0]!, operands[1]!];
  if (count === 3) return [operands[0]!, operands[1]!, operands[2]!];
  return operands.slice(0, count);
}

/**
 * Reads a SPIR-V 1.0 to 1.6 binary of either byte order.
 * @throws An `InputError` that gives the byte offset, if the binary is malformed.
 */
export function readSpirv(bytes: Uint8Array): ShaderModule {
  const { words, module } = readHeader(bytes);
  const reader = new SpirvReader(words, module);
  try {
    return reader.readModule();
  } catch (error) {
    throw isInputError(error) ? createLocatedError(reader.assembler.position, error.message) : error;
  }
}
