// Each case has a barrier that must stay, and mostly a near copy in which it can go.
import { parseModule } from '@fenceline/ir';
import {
  BARRIER,
  countBarriers,
  createText,
  DECLARATIONS,
  formatLoad,
  formatLoop,
  formatIf,
  formatStore,
  listBarrierBlocks,
} from './support.ts';

const declare = (...lines) => ({ declarations: [DECLARATIONS, ...lines].join('\n') });

test.each([
  ['execution=workgroup memory=workgroup', 0],
  ['execution=device memory=device', 1],
  ['execution=queue-family memory=queue-family', 1],
  ['execution=workgroup memory=shader-call', 1],
])('a barrier without accesses and with %s', (scopes, expectedCount) => {
  expect(countBarriers([`barrier ${scopes} semantics=acquire|release modes=shared`])).toBe(expectedCount);
});

test('the barriers of a library, and of a function that no entry point calls, stay', () => {
  expect(countBarriers([BARRIER], declare('Capability Linkage'))).toBe(1);
  const functions = `function %unused: void {\n%start:\n${BARRIER}\nReturn\n}`;
  expect(listBarrierBlocks(createText([BARRIER], { functions }))).toEqual(['start']);
});

describe('a barrier between buffer accesses that do not conflict', () => {
  const POINTERS = `
    %own: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %t
    %flag: ptr<StorageBuffer,u32> = AccessChain %other u32(0) %t`;

  test.each([
    ['a plain store', 'Store %flag %t', '', 0],
    ['a store to coherent memory', 'Store %flag %t', 'Decorate %other Coherent', 1],
    ['a load from volatile memory', '%x: u32 = Load %flag', 'Decorate %other Volatile', 1],
    ['a volatile store', 'Store %flag %t Volatile', '', 1],
    ['a volatile load', '%x: u32 = Load %flag Volatile', '', 1],
  ])('before %s', (_name, access, decoration, expectedCount) => {
    const lines = [POINTERS, 'Store %own %t', BARRIER, access];
    expect(countBarriers(lines, declare(decoration), { distinctBindings: true })).toBe(expectedCount);
  });
});

test.each([
  ['', 0],
  ['Decorate %image Coherent', 1],
])('a barrier between a buffer store and an image read with "%s"', (decoration, expectedCount) => {
  const parts = declare(
    `Decorate %image DescriptorSet 0\nDecorate %image Binding 2\n${decoration}`,
    '%Image = TypeImage u32 2D 0 0 0 2 R32ui\n%image: ptr<UniformConstant,%Image> = Variable UniformConstant',
  );
  const read = `
    %handle: %Image = Load %image
    %position: vec2<u32> = CompositeConstruct %t %t
    %texel: vec4<u32> = ImageRead %handle %position`;
  const lines = [formatStore('%t', 'buffer'), BARRIER, read];
  expect(countBarriers(lines, parts, { distinctBindings: true })).toBe(expectedCount);
});

test.each([
  ['spirv', 'Store %x %t', 'Store %y %t', 0],
  ['wgsl', 'Store %x %t', 'Store %y %t', 1],
  ['wgsl', 'Store %x %t', '%value: u32 = Load %y', 1],
  ['wgsl', 'Store %x %t', '%value: u32 = Load %nextX', 0],
])('vector components in %s: %s, then %s', (language, earlier, later, expectedCount) => {
  const pointers = `
    %x: ptr<Workgroup,u32> = AccessChain %vectors u32(0) u32(0)
    %y: ptr<Workgroup,u32> = AccessChain %vectors u32(0) u32(1)
    %nextX: ptr<Workgroup,u32> = AccessChain %vectors u32(1) u32(0)`;
  const parts = declare('%vectors: ptr<Workgroup,array<vec2<u32>,2>> = Variable Workgroup');
  const module = parseModule(createText([pointers, earlier, BARRIER, later], parts));
  if (language === 'wgsl') module.sourceLanguage = language;
  expect(listBarrierBlocks(module)).toHaveLength(expectedCount);
});

test('a barrier after a uniform branch reconverges nothing', () => {
  const vote = '%first: bool = GroupNonUniformElect u32(3)';
  expect(countBarriers(['%c: bool = ULessThan %count u32(7)', formatIf('a', '%c', []), BARRIER, vote])).toBe(0);
});

test.each([
  ['loads its own element', formatLoad('%u'), 1],
  ['accesses no memory', '', 0],
])('the index in a callee that is not inlined is unknown: it %s', (_name, body, expectedCount) => {
  const functions = `function %decode: u32 {\n%start:\n%u: u32 = Load %localIndex\n${body}\nReturnValue u32(0)\n}`;
  const load = '%m: u32 = CooperativeMatrixLoadTensorNV %buffer u32(0) u32(0) None DecodeFunc %decode';
  expect(countBarriers([formatStore('%t'), BARRIER, load], { functions })).toBe(expectedCount);
});

test('a barrier stays in a function that a tensor load also calls', () => {
  const functions = `function %decode: u32 {\n%start:\n${BARRIER}\nReturnValue u32(0)\n}`;
  const lines = [
    '%a: u32 = FunctionCall %decode',
    '%m: u32 = CooperativeMatrixLoadTensorNV %buffer u32(0) u32(0) None DecodeFunc %decode',
  ];
  expect(listBarrierBlocks(createText(lines, { functions }))).toContain('start');
});

test('no barrier moves behind a loop from which its function returns', () => {
  const earlyReturn = `
    %c: bool = IEqual %count u32(3)
    SelectionMerge %stay None
    BranchConditional %c %leave %stay
    %leave:\nReturn\n%stay:`;
  const loop = formatLoop('%count', [formatStore('%u'), BARRIER, earlyReturn]).replace('%entry', '%start');
  const functions = `function %run: void {\n%start:\n%u: u32 = Load %localIndex\n${loop}\nReturn\n}`;
  const text = createText(['%call: void = FunctionCall %run', formatLoad('u32(0)')], { functions });
  expect(listBarrierBlocks(text)).toEqual(['body']);
});

test.each([
  ['relaxed', 0, 1],
  ['acquire-release on buffers', 0x48, 2],
])('two control barriers before an atomic that is %s', (_name, semantics, expectedCount) => {
  const wait = 'barrier execution=workgroup';
  const atomic = `
    %flag: ptr<Workgroup,u32> = AccessChain %tile u32(0)
    %old: u32 = AtomicIAdd %flag u32(2) u32(${semantics}) u32(1)`;
  expect(countBarriers([formatStore('%t', 'buffer'), wait, wait, atomic, formatLoad('u32(0)', 'buffer')])).toBe(
    expectedCount,
  );
});

test('a texel buffer may be the memory of a storage buffer', () => {
  const parts = declare(
    'Capability ImageBuffer\nDecorate %image DescriptorSet 0\nDecorate %image Binding 2',
    '%Image = TypeImage u32 Buffer 0 0 0 2 R32ui\n%image: ptr<UniformConstant,%Image> = Variable UniformConstant',
  );
  const read = '%handle: %Image = Load %image\n%texel: vec4<u32> = ImageRead %handle %t';
  const lines = [formatStore('%t', 'buffer'), BARRIER, read];
  expect([countBarriers(lines, parts), countBarriers(lines, parts, { distinctBindings: true })]).toEqual([1, 0]);
});

test.each([
  [0, 0],
  [4, 1],
])('two variables on one binding, the second with its array at offset %d', (offset, expectedCount) => {
  const parts = declare(
    `Decorate %View Block\nMemberDecorate %View 0 Offset ${offset}`,
    'Decorate %view DescriptorSet 0\nDecorate %view Binding 0',
    '%View = TypeStruct %Words\n%view: ptr<StorageBuffer,%View> = Variable StorageBuffer',
  );
  expect(countBarriers([formatStore('%t', 'buffer'), BARRIER, formatLoad('%t', 'view')], parts)).toBe(expectedCount);
});

describe('indices that change in a loop', () => {
  test('a loop of one block has a back edge', () => {
    const loop = `
      Branch %header
      %header:
      %i: u32 = Phi u32(0) %entry %next %header
      %a: u32 = IAdd %t %i
      ${formatStore('%a')}
      %next: u32 = IAdd %i u32(1)
      %continues: bool = ULessThan %next %count
      LoopMerge %exit %header None
      BranchConditional %continues %header %exit
      %exit:`;
    expect(countBarriers([loop, BARRIER, formatLoad('%a')])).toBe(1);
  });

  test.each([
    ['%i', 1],
    ['%count', 0],
  ])('a uniform offset that is the square of %s', (value, expectedCount) => {
    const body = [`%square: u32 = IMul ${value} ${value}`, '%a: u32 = IAdd %t %square', formatStore('%a'), BARRIER];
    expect(countBarriers([formatLoop('%count', body)])).toBe(expectedCount);
  });

  test('three buffers do not rotate where the counter may wrap', () => {
    const indices = '%s: u32 = UMod %i u32(3)\n%base: u32 = IMul %s u32(64)\n%own: u32 = IAdd %base %t';
    const body = [indices, formatStore('%own'), BARRIER, formatLoad('%base'), BARRIER];
    expect(countBarriers([formatLoop('%count', body)])).toBe(2);
  });
});

describe('guards', () => {
  const CONDITIONS = `
    %isLow: bool = ULessThan %t u32(32)
    %isHigh: bool = LogicalNot %isLow
    %isEven: bool = IEqual %parity u32(0)`;
  const countGuardedBarriers = (store, load) =>
    countBarriers(['%parity: u32 = BitwiseAnd %t u32(1)', CONDITIONS, store, BARRIER, load]);

  test.each([
    ['u32(3)', 0],
    ['u32(40)', 1],
  ])('a negated condition, before a load of element %s', (index, expectedCount) => {
    expect(countGuardedBarriers(formatIf('a', '%isHigh', [formatStore('%t')]), formatLoad(index))).toBe(expectedCount);
  });

  test.each([
    ['u32(2)', 1],
    ['u32(3)', 0],
    ['u32(40)', 0],
  ])('nested conditions, before a load of element %s', (index, expectedCount) => {
    const store = formatIf('a', '%isLow', [formatIf('b', '%isEven', [formatStore('%t')])]);
    expect(countGuardedBarriers(store, formatLoad(index))).toBe(expectedCount);
  });
});

describe('with many accesses', () => {
  const formatRange = (start, length, format) =>
    Array.from({ length }, (_, index) => format(`u32(${start + index})`, 'buffer'));

  test.each([
    [19, 1],
    [20, 0],
  ])('stores to the elements 0 to 19, then loads from 20 elements down to %d', (start, expectedCount) => {
    const loads = formatRange(start, 20, formatLoad).reverse();
    expect(countBarriers([...formatRange(0, 20, formatStore), BARRIER, ...loads])).toBe(expectedCount);
  });

  test('a pair stays ordered across more barriers than one search passes', () => {
    const barriers = Array(140).fill(BARRIER);
    const lines = [...formatRange(0, 260, formatStore), ...barriers, formatLoad('u32(0)', 'buffer')];
    expect(countBarriers(lines)).toBeGreaterThan(0);
  });
});
