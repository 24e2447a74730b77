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
import { decodeString } from './strings.ts';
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

    let operands: Operand[];
    if (operandCount <= definition.leadingIdCount) {
      operands = new Array<Operand>(operandCount);
      for (let offset = 0; offset < operandCount; offset++)
        operands[offset] = assembler.getValue(words[index + offset]!);
    } else {
      operands = this.readMixedOperands(definition, index, end);
    }
    const instruction = assembler.append(definition, id, type, operands);
    if (definition.category === 'Barrier') this.barriers.push(instruction);
  }

  private readMixedOperands(definition: OpcodeDefinition, start: number, end: number): Operand[] {
    const { words, cursor } = this;
    const operands = new Array<Operand>(end - start);
    let count = 0;
    cursor.reset(definition, operands);
    for (let index = start; index < end; index++) {
      const kind = cursor.getNextKind();
      if (kind === undefined) throw new InputError(`${definition.name} has too many operands`);
      const word = words[index]!;
      if (kind.category === 'id') {
        operands[count++] = this.assembler.getValue(word);
      } else if (kind.category === 'enum') {
        operands[count++] = kind.enumerants.get(word)?.name ?? word;
      } else if (kind.category === 'opcode') {
        operands[count++] = findOpcodeByCode(word)?.name ?? word;
      } else if (kind.category === 'string') {
        const bytes = this.getStringBytes(index, end);
        operands[count++] = decodeString(bytes);
        index += bytes.length >>> 2;
      } else {
        operands[count++] = word;
      }
    }
    if (!cursor.isComplete()) throw new InputError(`${definition.name} has too few operands`);
    if (cursor.hasReadRawWords) this.module.hasUnknownInstructions = true;
    if (count < operands.length) operands.length = count;
    return operands;
  }

  private getStringBytes(start: number, end: number): Uint8Array {
    const { buffer, byteOffset } = this.words;
    const bytes = new Uint8Array(buffer, byteOffset + start * 4, (end - start) * 4);
    const length = bytes.indexOf(0);
    if (length < 0) throw new InputError('a string has no terminator');
    return bytes.subarray(0, length);
  }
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
