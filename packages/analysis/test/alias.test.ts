import { createAnalysisProvider, parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { aliasAnalysis } from '../src/index.ts';

const formatBinding = (name, binding) => `Decorate %${name} DescriptorSet 0\nDecorate %${name} Binding ${binding}`;
const declareBuffer = (name, binding, type = '%Buffer') =>
  `${formatBinding(name, binding)}\n%${name}: ptr<StorageBuffer,${type}> = Variable StorageBuffer`;

const declarations = `
  Decorate %Record Block
  MemberDecorate %Record 0 Offset 0
  MemberDecorate %Record 1 Offset 16
  MemberDecorate %Record 1 RowMajor
  MemberDecorate %Record 1 MatrixStride 16
  MemberDecorate %Record 2 Offset 48
  Decorate %restricted Restrict
  %Matrix = TypeMatrix vec2<f32> 3
  %Record = TypeStruct vec4<u32> %Matrix %Words
  %Image = TypeImage u32 Buffer 0 0 0 2 R32ui
  ${declareBuffer('record', 0, '%Record')}
  ${declareBuffer('other', 1)}
  ${declareBuffer('restricted', 2)}
  ${declareBuffer('buffers', 3, 'array<%Buffer,2>')}
  ${formatBinding('texels', 4)}
  %texels: ptr<UniformConstant,%Image> = Variable UniformConstant
  %otherTile: ptr<Workgroup,array<u32,256>> = Variable Workgroup
  %blockA: ptr<Workgroup,%Buffer> = Variable Workgroup
  %blockB: ptr<Workgroup,%Buffer> = Variable Workgroup`;

const PREAMBLE = `
  %i: u32 = Load %localIndex
  %j: u32 = Load %localIndex
  %next: u32 = IAdd %i u32(1)
  %twice: u32 = IMul %i u32(2)
  %sum: u32 = IAdd %i %i
  %half: u32 = UDiv %i u32(2)
  %halfAgain: u32 = UDiv %i u32(2)`;

const formatShared = (operands) => `ptr<Workgroup,u32> = AccessChain ${operands}`;
const formatWord = (name, index) => `ptr<StorageBuffer,u32> = AccessChain %${name} u32(0) ${index}`;
const ADDRESS = 'ptr<PhysicalStorageBuffer,u32> = ConvertUToPtr u64(16)';

function analyzePointers(definitions, { sourceLanguage = 'spirv', distinctBindings = false } = {}) {
  const lines = definitions.map((definition, index) => `%p${index}: ${definition}`);
  const module = parseModule(createKernel([PREAMBLE, ...lines].join('\n'), { declarations }));
  module.sourceLanguage = sourceLanguage;
  const alias = createAnalysisProvider(module, { distinctBindings }).get(aliasAnalysis);
  const pointers = module.functions[0].entryBlock.toArray().slice(-1 - definitions.length, -1);
  return { alias, paths: pointers.map((pointer) => alias.getPath(pointer)) };
}

function comparePointers(left, right, options) {
  const { alias, paths } = analyzePointers([left, right], options);
  return alias.comparePaths(...paths);
}

test.each([
  ['equal sums', formatShared('%tile %twice'), formatShared('%tile %sum'), 'equal'],
  ['repeated computations', formatShared('%tile %half'), formatShared('%tile %halfAgain'), 'equal'],
  ['neighbouring elements', formatShared('%tile %i'), formatShared('%tile %next'), 'disjoint'],
  ['unrelated indices', formatShared('%tile %i'), formatShared('%tile %j'), 'may-overlap'],
  [
    'an array and its element',
    'ptr<Workgroup,array<u32,256>> = CopyObject %tile',
    formatShared('%tile %i'),
    'contains',
  ],
  ['two workgroup variables', formatShared('%tile %i'), formatShared('%otherTile %j'), 'disjoint'],
  ['two workgroup blocks', formatShared('%blockA u32(0) %i'), formatShared('%blockB u32(0) %i'), 'may-overlap'],
  ['one binding, the same bytes', formatWord('buffer', 'u32(1)'), formatWord('record', 'u32(1)'), 'may-overlap'],
  ['one binding, other bytes', formatWord('buffer', 'u32(4)'), formatWord('record', 'u32(1)'), 'disjoint'],
  ['two bindings', formatWord('buffer', 'u32(0)'), formatWord('other', 'u32(1)'), 'may-overlap'],
  ['a Restrict binding', formatWord('buffer', '%i'), formatWord('restricted', '%i'), 'disjoint'],
  ['an address and a binding', ADDRESS, formatWord('buffer', '%i'), 'may-overlap'],
  ['an address and a Restrict binding', ADDRESS, formatWord('restricted', '%i'), 'disjoint'],
  ['an address and workgroup memory', ADDRESS, formatShared('%tile %i'), 'disjoint'],
  ['a texel buffer and a buffer', '%Image = Load %texels', formatWord('buffer', '%i'), 'may-overlap'],
  ['an unknown root', 'ptr<Workgroup,u32> = Undef', formatShared('%tile %i'), 'may-overlap'],
  [
    'two descriptors of one array',
    formatWord('buffers', 'u32(0) u32(0)'),
    'ptr<StorageBuffer,u32> = AccessChain %buffers u32(1) u32(0) u32(1)',
    'may-overlap',
  ],
])('compares %s', (_name, left, right, expected) => {
  expect(comparePointers(left, right)).toBe(expected);
});

test.each([{ distinctBindings: true }, { sourceLanguage: 'wgsl' }])('separates bindings given %j', (options) => {
  expect(comparePointers(formatWord('buffer', '%i'), formatWord('other', '%i'), options)).toBe('disjoint');
  expect(comparePointers(formatWord('buffer', '%i'), formatWord('record', '%j'), options)).toBe('may-overlap');
  expect(comparePointers(formatWord('buffer', '%i'), ADDRESS, options)).toBe('may-overlap');
});

test('lets a dynamic WGSL index reach any element', () => {
  const options = { sourceLanguage: 'wgsl' };
  expect(comparePointers(formatShared('%tile %i'), formatShared('%tile %next'), options)).toBe('may-overlap');
});

test('keeps the root, but not the position, through pointer arithmetic', () => {
  const { alias, paths } = analyzePointers([formatShared('%tile %i'), 'ptr<Workgroup,u32> = PtrAccessChain %p0 %j']);
  expect(paths.map(({ isExact }) => isExact)).toEqual([true, false]);
  expect(paths[1].root).toBe(paths[0].root);
  expect(alias.comparePaths(...paths)).toBe('may-overlap');
});

test.each([
  ['ptr<StorageBuffer,u32> = AccessChain %record u32(2) %i', { offset: 48, strides: [4], size: 4 }],
  ['ptr<StorageBuffer,%Matrix> = AccessChain %record u32(1)', { offset: 16, strides: [], size: 28 }],
  ['ptr<StorageBuffer,f32> = AccessChain %record u32(1) u32(2) %i', { offset: 24, strides: [16], size: 4 }],
  ['ptr<StorageBuffer,%Words> = AccessChain %buffers %i u32(0)', { offset: 0, strides: [], size: undefined }],
  [formatShared('%tile %i'), undefined],
])('gives the layout of %s', (pointer, expected) => {
  const { alias, paths } = analyzePointers([pointer]);
  const layout = alias.getLayout(paths[0]);
  const strides = layout?.terms.map(({ stride }) => stride);
  expect(layout && { offset: layout.offset, strides, size: layout.size }).toEqual(expected);
});
