import { createKernel } from '@fenceline/testing';
import { getPointerRoot, InputError, parseModule, printModule, requireValidModule, runPasses } from '../src/index.ts';

const HEADER = 'fenceline-ir 1\nCapability Shader\nMemoryModel Logical GLSL450\n';

const repeatLines = (count, createLine) => Array.from({ length: count }, (_, index) => createLine(index)).join('\n');

describe('reading', () => {
  test.each([
    ['%array = TypeArray u32(1) u32(2)', /uses %\d+, which is not a type/],
    ['%vector = TypeVector u32 4294967295', /length of TypeVector %\d+ is 4294967295, expected 2 to 16/],
    ['%wide = TypeInt 4096 0', /width of TypeInt %\d+ is 4096, expected 1 to 64/],
    ['%value: u32 = SpecConstantOp Switch u32(1) u32(1)', /Switch is not an operation on specialisation constants/],
  ])('rejects %s', (declaration, expected) => {
    expect(() => parseModule(HEADER + declaration)).toThrow(expected);
  });

  test('rejects debug information that precedes its constant', () => {
    const text = `fenceline-ir 1
%debug = ExtInstImport "NonSemantic.Shader.DebugInfo.100"
MemoryModel Logical GLSL450
%operation: void = ExtInst %debug DebugOperation %zero
%zero: u32 = Constant 0`;
    expect(() => parseModule(text)).toThrow(/ExtInst uses %\d+ before its definition/);
  });

  test('a name that precedes its constant among the declarations round-trips', () => {
    const text = printModule(parseModule(`${HEADER}%1 = TypeInt 32 0\nName %2 "zero"\n%2: %1 = Constant 0`));
    expect(printModule(parseModule(text))).toBe(text);
  });

  test('accepts types nested 255 deep, and no deeper', () => {
    const createText = (depth) =>
      `${HEADER}%t0 = TypeInt 32 0\n${repeatLines(depth, (index) => `%t${index + 1} = TypeStruct %t${index}`)}`;
    expect(parseModule(createText(255)).sections.globals.toArray()).toHaveLength(256);
    expect(() => parseModule(createText(256))).toThrow('the nesting of types exceeds the limit of 255');
  });

  test('accepts control flow nested 4,095 deep, and no deeper', () => {
    const openLevel = (index) =>
      `SelectionMerge %m${index} None\nBranchConditional true %b${index} %m${index}\n%b${index}:`;
    const createText = (depth) =>
      createKernel(
        `${repeatLines(depth, openLevel)}\n${repeatLines(depth, (index) => `Branch %m${depth - 1 - index}\n%m${depth - 1 - index}:`)}`,
      );
    expect(parseModule(createText(4095)).functions[0].blocks).toHaveLength(8191);
    expect(() => parseModule(createText(4096))).toThrow(/nesting of control flow in %1 exceeds the limit of 4095/);
  });
});

describe('validation of an input', () => {
  test.each([
    ['%sum: u32 = IAdd u32 u32(1)', /IAdd %\d+: %\d+ is not a value/],
    ['%sum: f32 = IAdd u32(1) u32(1)', /its result cannot have type/],
    ['%pair: vec2<u32> = CompositeConstruct u32(1)', /it has 1 elements, expected 2/],
    ['%old: u32 = AtomicIAdd u32(0) u32(2) u32(0) u32(1)', /AtomicIAdd %\d+: operand %\d+ cannot have type/],
  ])('rejects %s', (body, expected) => {
    const module = parseModule(createKernel(body));
    expect(() => requireValidModule(module)).toThrow(expected);
  });

  test('a pass that throws is blamed only if its input is valid', () => {
    const pass = { name: 'crash', apiVersion: 1, run: () => JSON.parse('') };
    expect(() => runPasses(parseModule(createKernel('%sum: f32 = IAdd u32(1) u32(1)')), pass)).toThrow(InputError);
    expect(() => runPasses(parseModule(createKernel('%sum: u32 = IAdd u32(1) u32(1)')), pass)).toThrow(/crash/);
  });
});

test('the root of a long chain of pointers follows a change to the chain', () => {
  const module = parseModule(
    createKernel(`%other: ptr<Function,u32> = Variable Function
%p0: ptr<Function,u32> = Variable Function
${repeatLines(100, (index) => `%p${index + 1}: ptr<Function,u32> = AccessChain %p${index}`)}`),
  );
  const getValue = (name) => module.functions[0].entryBlock.toArray().find((value) => value.name === name);
  expect(['p60', 'p100', 'p5'].map((name) => getPointerRoot(getValue(name)).name)).toEqual(['p0', 'p0', 'p0']);
  getValue('p10').setOperand(0, getValue('other'));
  expect(getPointerRoot(getValue('p100')).name).toBe('other');
});
