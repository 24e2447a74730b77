import { formatBarrier, getPointeeType, specializeModule, validateModule } from '@fenceline/ir';
import { applyWgslGuarantees, readWgsl } from '../src/index.ts';
import { findInstructions, getBarriers, wrapBody } from './support.ts';

const KERNEL = `struct Data { scale: f32, @align(32) offsets: array<vec3f, 2>, items: array<u32> }
@group(1) @binding(2) var<storage, read_write> data: Data;
@id(0) override bias = 2u;
override size = 64u;
var<workgroup> tile: array<u32, 64>;
fn fetch(index: u32) -> u32 { return tile[index]; }
@compute @workgroup_size(size, 2)
fn main(@builtin(local_invocation_index) index: u32) {
  tile[index] = data.items[index] + bias;
  workgroupBarrier();
  data.items[index] = fetch(63 - index);
  storageBarrier();
  data.items[index] += workgroupUniformLoad(&tile[0]);
}`;

const getText = ({ location }) => KERNEL.slice(location.offset, location.offset + location.length);
const findVariable = (module, name) => module.variables.find((variable) => variable.name === name);

describe('readWgsl', () => {
  test('gives a valid module with a span on every instruction', () => {
    const module = readWgsl(KERNEL);
    expect(validateModule(module)).toEqual([]);
    expect(module.sourceLanguage).toBe('wgsl');
    expect(module.functions.map(({ name }) => name)).toEqual(['main', 'fetch']);
    module.forEachInstruction((instruction) => expect(getText(instruction)).not.toBe(''));
    expect(findInstructions(module, 'Store').map(getText)).toEqual([
      'tile[index]',
      'data.items[index]',
      'data.items[index]',
    ]);
  });

  test('lays out structures by the rules of WGSL', () => {
    const struct = getPointeeType(findVariable(readWgsl(KERNEL), 'data'));
    expect([0, 1, 2].map((index) => struct.getDecoration('Offset', index)[0])).toEqual([0, 32, 64]);
    expect(struct.getOperand(1).getDecoration('ArrayStride')).toEqual([16]);
  });

  test('keeps the barriers of the source, and pins those of workgroupUniformLoad', () => {
    const barriers = getBarriers(readWgsl(KERNEL));
    expect(formatBarrier(barriers[0])).toBe(
      'execution=workgroup memory=workgroup semantics=acquire|release modes=shared',
    );
    expect(barriers.map(({ modes, isPinned }) => `${modes} ${isPinned}`)).toEqual([
      'shared false',
      'ssbo|global false',
      'shared true',
      'shared true',
    ]);
  });

  test.each([{ size: 32 }, { 1: 32 }])('an override is specialised by %j', (overrides) => {
    const module = readWgsl(KERNEL);
    expect(module.entryPoints[0].getWorkgroupSize()[0].opcode).toBe('SpecConstant');
    expect(specializeModule(module, overrides)).toEqual([]);
    expect(module.entryPoints[0].getWorkgroupSize()).toEqual([32, 2, 1]);
    expect(readWgsl(KERNEL, { overrides }).entryPoints[0].getWorkgroupSize()).toEqual([32, 2, 1]);
  });

  test.each([
    ['a / 3', 'Select', 0],
    ['a / a', 'Select', 1],
    ['a << 3', 'BitwiseAnd', 0],
    ['a << a', 'BitwiseAnd', 1],
    ['u32(f32(a))', 'NClamp', 1],
  ])('%s has a guard only if it needs one', (expression, opcode, count) => {
    expect(findInstructions(readWgsl(wrapBody(`var a = 1u; a = ${expression};`)), opcode)).toHaveLength(count);
  });
});

describe('applyWgslGuarantees', () => {
  test('clamps indices, zeroes workgroup memory and makes fenced buffers coherent', () => {
    const module = readWgsl(KERNEL);
    expect(findInstructions(module, 'UMin')).toEqual([]);
    applyWgslGuarantees(module);
    expect(validateModule(module)).toEqual([]);
    expect(findInstructions(module, 'UMin')).toHaveLength(6);
    expect(getBarriers(module)).toHaveLength(5);
    expect(findVariable(module, 'tile').operands).toEqual(['Workgroup']);
    expect(findVariable(module, 'data').hasDecoration('Coherent')).toBe(true);
  });

  test('changes nothing the second time', () => {
    const module = readWgsl(KERNEL);
    applyWgslGuarantees(module);
    const { mutationCount } = module;
    applyWgslGuarantees(module);
    expect(module.mutationCount).toBe(mutationCount);
  });

  test('gives a module without entry points an empty one', () => {
    const module = readWgsl('fn f() {}');
    applyWgslGuarantees(module);
    expect(module.entryPoints.map(({ stage }) => stage)).toEqual(['compute']);
  });
});
