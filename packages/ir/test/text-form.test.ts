import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createKernel } from '@fenceline/testing';
import fc from 'fast-check';
import { formatBarrier, isInputError, parseModule, printModule, validateModule } from '../src/index.ts';
import { indexByName, listProblems, parseKernel } from './support.ts';

const VERSION_1 = readFileSync(join(__dirname, 'fixtures/version-1.fir'), 'utf8');

function getParseError(text) {
  try {
    parseModule(text, { file: 'test.fir' });
  } catch (error) {
    return error;
  }
  throw new Error('the text parsed');
}

describe('a stored file of version 1', () => {
  test('opens with its meaning', () => {
    const module = parseModule(VERSION_1);
    const get = indexByName(module);
    const barriers = [];
    module.forEachBarrier((barrier) => barriers.push([formatBarrier(barrier), barrier.isPinned]));
    expect(listProblems(module)).toEqual([]);
    expect([module.version, module.generator, module.entryPoints[0].getWorkgroupSize()]).toEqual([
      0x10300,
      0x8000b,
      [64, 1, 1],
    ]);
    expect(barriers).toEqual([
      ['execution=workgroup memory=workgroup semantics=acquire|release modes=shared', false],
      ['execution=workgroup memory=none semantics=none modes=none', true],
    ]);
    expect(get('lane').location).toEqual({ file: 'größe "1".comp', line: 10, column: 3 });
    expect(get('case').block.first.location).toEqual({ file: 'other.comp', line: 20, column: 5 });
    expect([get('clamped').glslOpcode, get('scaled').getOperand(1).asConstant()]).toEqual(['FMin', -0.25]);
    expect(get('scaled').next.asMemoryAccess().isVolatile).toBe(true);
  });

  test('prints to a text that reads back', () => {
    const text = printModule(parseModule(VERSION_1));
    expect(printModule(parseModule(text))).toBe(text);
  });

  test('opens alike with a byte order mark and CRLF', () => {
    expect(printModule(parseModule(`\ufeff${VERSION_1.replaceAll('\n', '\r\n')}`))).toBe(
      printModule(parseModule(VERSION_1)),
    );
  });

  test('gives only input errors after any of its tokens is replaced', () => {
    const tokens = VERSION_1.split(/(\s+)/);
    const index = fc.nat(tokens.length - 1);
    const property = fc.property(index, index, (targetIndex, sourceIndex) => {
      try {
        const module = parseModule(tokens.with(targetIndex, tokens[sourceIndex]).join(''));
        validateModule(module);
        printModule(module);
      } catch (error) {
        if (!isInputError(error)) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

test.each([
  'f32(0.1)',
  'f32(1.4e-45)',
  'f16(65500)',
  'f64(0.1)',
  'i32(-2147483648)',
  'u64(18446744073709551615)',
  'i8(-1)',
])('the constant %s prints as it is written', (constant) => {
  const { module } = parseKernel(`%x: ${constant.split('(')[0]} = CopyObject ${constant}`);
  expect(printModule(module)).toContain(`CopyObject ${constant}`);
});

test.each([
  ['negative zero', 0x80000000],
  ['a NaN payload', 0x7fc00123],
  ['infinity', 0x7f800000],
])('%s keeps its bits', (_name, bits) => {
  const { module } = parseKernel('%x: f32 = CopyObject %constant', {
    declarations: `%constant: f32 = Constant ${bits}`,
  });
  expect(indexByName(parseModule(printModule(module)))('x').getOperand(0).operands).toEqual([bits]);
});

describe('errors', () => {
  test.each([
    ['', 'the text form starts with the line "fenceline-ir 1"'],
    ['Capability Shader', 'the text form starts with the line "fenceline-ir 1"'],
    ['fenceline-ir 2', 'this release reads version 1 of the text form, not 2'],
    ['fenceline-ir 1', 'the module has no MemoryModel instruction'],
    ['fenceline-ir 1\nmodule bound=4194304', 'the id bound 4194304 exceeds the limit of 4194303'],
    ['fenceline-ir 1\nCapability Shaders', '"Shaders" is not a Capability'],
    ['fenceline-ir 1\nReturn', 'Return is outside any function'],
    ['fenceline-ir 1\nExtension "open', 'expected a string with JSON escapes'],
    ['fenceline-ir 1\nfunction %main: void {', 'the module ends inside function'],
  ])('%j', (text, message) => {
    expect(getParseError(text).message).toContain(message);
  });

  test.each([
    ['%x: u32 = Lod %localIndex', 'unknown opcode "Lod"', 11],
    ['my_intrinsic', 'load the plugin that declares it', 1],
    ['%x = Load %localIndex', 'Load is written "%id: type = Load ..."', 6],
    ['%x: u32 = Not u32(1) u32(2)', 'Not takes no operand "u32(2)"', 22],
    ['%x: u32 = IAdd u32(1)', 'IAdd needs more than 1 operands', 16],
    ['%x: u32 = Not %missing', '%missing is not defined', 1],
    ['%tile: u32 = Not u32(1)', 'is defined twice', 18],
    ['%x: %tile = Not u32(1)', 'is not a type', 17],
    ['%x: u32 = Not u32(4294967296)', '4294967296 does not fit in 32 bits', 15],
    ['barrier execution=group', 'expected one of none, invocation, subgroup', 9],
    ['barrier scope=workgroup', 'unknown field "scope"', 9],
  ])('%s is located', (line, message, column) => {
    const text = createKernel(line);
    const error = getParseError(text);
    expect(isInputError(error)).toBe(true);
    expect(error.message).toContain(message);
    expect(error.location).toEqual({ file: 'test.fir', line: text.split('\n').indexOf(line) + 1, column });
  });
});
