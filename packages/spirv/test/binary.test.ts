import { readdirSync } from 'node:fs';
import { isInputError, parseModule, printModule, validateModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import fc from 'fast-check';
import { readSpirv, writeSpirv } from '../src/index.ts';
import {
  assembleKernel,
  convertToBytes,
  convertToWords,
  createModule,
  findInstruction,
  FIXTURE_DIRECTORY,
  readFixture,
} from './support.ts';

const [OP_NAME, OP_ENTRY_POINT, OP_CAPABILITY, OP_FUNCTION, OP_DECORATE, OP_LOAD, OP_RETURN] = [
  5, 15, 17, 54, 71, 61, 253,
];
const KERNEL = readFixture('loop-head-barrier.spv');

/** Checks that `bytes` come back unchanged, directly and through the text form. */
function expectRoundTrip(bytes) {
  const module = readSpirv(bytes);
  const expected = Buffer.from(bytes).toString('hex');
  expect(Buffer.from(writeSpirv(module)).toString('hex')).toBe(expected);
  expect(Buffer.from(writeSpirv(parseModule(printModule(module)))).toString('hex')).toBe(expected);
  return module;
}

/** Returns {@link KERNEL} after `edit` has changed its words in place. */
function editKernel(edit) {
  const words = convertToWords(KERNEL);
  edit(words, (code) => findInstruction(words, code));
  return convertToBytes(words);
}

describe('round trips', () => {
  test.each(readdirSync(FIXTURE_DIRECTORY))('%s', (name) => {
    expect(validateModule(expectRoundTrip(readFixture(name)))).toEqual([]);
  });

  test('big-endian input', () => {
    const module = expectRoundTrip(Buffer.from(KERNEL).swap32());
    expect([module.isBigEndian, module.entryPoints[0].name]).toEqual([true, 'main']);
  });

  test('a view at an odd offset', () => {
    expectRoundTrip(Uint8Array.of(0, ...KERNEL).subarray(1));
  });

  test.each(['', 'abc', 'abcd', 'größe 𝛑', '\ufeffmark', 'a "quoted"\nline; %7', 'x'.repeat(200_000)])(
    'name %#',
    (name) => {
      const module = createModule('');
      module.setName(module.variables[0], name);
      expect(expectRoundTrip(writeSpirv(module)).variables[0].name).toBe(name);
    },
  );

  test('a name that is not UTF-8', () => {
    expectRoundTrip(editKernel((words, find) => (words[find(OP_NAME) + 2] = 0x61fffe61)));
  });

  test.each([
    ['in a block', OP_RETURN],
    ['among the decorations', OP_DECORATE],
  ])('an unknown instruction %s', (_name, code) => {
    const module = expectRoundTrip(
      editKernel((words, find) => words.splice(find(code), 0, (3 << 16) | 60_000, 7, 0xffffffff)),
    );
    expect(module.hasUnknownInstructions).toBe(true);
  });

  test('a value that an unknown instruction defines', () => {
    expectRoundTrip(editKernel((words, find) => (words[find(OP_LOAD)] += 60_000 - OP_LOAD)));
  });

  test('an unknown enumerant', () => {
    const module = expectRoundTrip(
      editKernel((words, find) => words.splice(find(OP_CAPABILITY), 0, (2 << 16) | OP_CAPABILITY, 60_000)),
    );
    expect([module.sections.capabilities.first.operands, module.hasUnknownInstructions]).toEqual([[60_000], false]);
  });

  test.each([
    ['execution model', OP_ENTRY_POINT, 1],
    ['function control bit', OP_FUNCTION, 3],
  ])('an unknown %s does not hide the operands after it', (_name, code, offset) => {
    const module = expectRoundTrip(editKernel((words, find) => (words[find(code) + offset] = 0x4000)));
    expect([module.entryPoints[0].function.name, module.hasUnknownInstructions]).toEqual(['main', false]);
  });

  test('an unknown enumerant with parameters, which may hide ids', () => {
    const bytes = editKernel((words, find) =>
      words.splice(find(OP_DECORATE), 0, (5 << 16) | OP_DECORATE, 4, 60_000, 1, 2),
    );
    expect(expectRoundTrip(bytes).hasUnknownInstructions).toBe(true);
  });

  test('a switch on a 64-bit selector', () => {
    const body = 'SelectionMerge %merge None\nSwitch u64(1) %merge 1 2 %case\n%case:\nBranch %merge\n%merge:';
    expect(expectRoundTrip(assembleKernel(body)).functions[0].entryBlock.getSuccessors()).toHaveLength(2);
  });
});

describe('malformed input', () => {
  test.each([
    ['an empty file', new Uint8Array(), /^byte 0: the file is empty/],
    ['text', new TextEncoder().encode('#version 450\n'), /^byte 0: .* magic number/],
    ['half a header', KERNEL.subarray(0, 12), /^byte 12: the file ends inside the SPIR-V header/],
    ['a partial word', KERNEL.subarray(0, 22), /^byte 20: the file ends inside a word/],
    ['version 1.7', editKernel((words) => (words[1] = 0x10700)), /^byte 4: version 0x10700/],
    ['a huge id bound', editKernel((words) => (words[3] = 0xffffffff)), /^byte 12: the id bound/],
    ['a small id bound', editKernel((words) => (words[3] = 2)), /is outside the module's range/],
    ['a word count of 0', editKernel((words) => (words[5] = OP_CAPABILITY)), /^byte 20: .* word count of 0/],
    [
      'a missing operand',
      editKernel((words) => words.splice(5, 2, (1 << 16) | OP_CAPABILITY)),
      /^byte 20: Capability has too few/,
    ],
    [
      'an extra operand',
      editKernel((words) => words.splice(5, 2, (3 << 16) | OP_CAPABILITY, 1, 1)),
      /^byte 20: Capability has too many/,
    ],
    [
      'an unterminated string',
      editKernel((words, find) => (words[find(OP_NAME) + 3] = 0x61616161)),
      /a string has no terminator/,
    ],
    ['an undefined id', editKernel((words, find) => (words[find(OP_LOAD) + 3] = words[3]++)), /which is not defined/],
    ['a missing terminator', editKernel((words, find) => words.splice(find(OP_RETURN), 1)), /has no terminator/],
  ])('%s is a located error', (_name, bytes, message) => {
    expect(() => readSpirv(bytes)).toThrow(message);
  });

  test('every truncation after the entry point is an error', () => {
    for (let length = 4 * findInstruction(convertToWords(KERNEL), OP_NAME); length < KERNEL.length; length += 4) {
      expect(() => readSpirv(KERNEL.subarray(0, length))).toThrow(/^byte \d+: /);
    }
  });

  test('a corrupt word gives an input error, or a module that is written back unchanged', () => {
    const original = convertToWords(KERNEL);
    const replacement = fc.oneof(fc.nat(120), fc.constantFrom(...original), fc.nat(0xffffffff));
    const property = fc.property(fc.nat(original.length - 1), replacement, (index, word) => {
      const bytes = convertToBytes(original.with(index, word));
      try {
        const module = readSpirv(bytes);
        validateModule(module);
        printModule(module);
        return Buffer.from(writeSpirv(module)).equals(bytes);
      } catch (error) {
        if (isInputError(error)) return true;
        throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 600 });
  });
});

describe('writing', () => {
  test('refuses an intrinsic that is not a barrier', () => {
    const module = parseModule(createKernel('my_intrinsic'), { intrinsics: [{ name: 'my_intrinsic' }] });
    expect(() => writeSpirv(module)).toThrow(/SPIR-V cannot express the intrinsic my_intrinsic/);
  });

  test('refuses an instruction of more than 65,535 words', () => {
    const module = createModule('');
    module.setName(module.variables[0], 'x'.repeat(300_000));
    expect(() => writeSpirv(module)).toThrow(/exceeds SPIR-V's limit of 65535 words/);
  });

  test('records the location of a new instruction', () => {
    const module = createModule('%x: u32 = Not u32(1) @ "a.comp" 7 2');
    module.addGlobal('String', undefined, ['a.comp']);
    expect(readSpirv(writeSpirv(module)).functions[0].entryBlock.first.location).toEqual({
      file: 'a.comp',
      line: 7,
      column: 2,
    });
  });
});
