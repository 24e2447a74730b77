import { createKernel, PassTester } from '@fenceline/testing';
import { narrowBarriers } from '../src/index.ts';

const FULL = 'acquire|release';
const BUFFER = 'ssbo|global';
const formatFence = (modes, scope = 'workgroup', semantics = FULL) =>
  `barrier memory=${scope} semantics=${semantics} modes=${modes}`;
const formatControl = (...fields) => `${formatFence(...fields)} execution=workgroup`;
const BARRIER = formatControl('shared');
const WAIT = 'barrier execution=workgroup';
const WIDE_FENCE = formatFence(`${BUFFER}|shared|image`, 'device');

const POINTERS = `
  %t: u32 = Load %localIndex
  %ownWord: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %t
  %firstWord: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)
  %ownSlot: ptr<Workgroup,u32> = AccessChain %tile %t
  %firstSlot: ptr<Workgroup,u32> = AccessChain %tile u32(0)`;
const [WRITE_TILE, READ_TILE] = ['Store %ownSlot %t', '%slot: u32 = Load %firstSlot'];
const [WRITE_BUFFER, READ_BUFFER] = ['Store %ownWord %t', '%word: u32 = Load %firstWord'];
const formatAtomic = (name, pointer) => `%${name}: u32 = AtomicIAdd %${pointer} u32(2) u32(0) u32(1)`;
const formatLoop = (...body) => `
  Branch %header
  %header:
  LoopMerge %exit %latch None
  Branch %latch
  %latch:
  ${body.join('\n')}
  BranchConditional %repeats %header %exit
  %exit:`;

const tester = new PassTester(narrowBarriers);
const createText = (lines, memoryModel) =>
  createKernel([POINTERS, ...lines].join('\n'), { memoryModel, declarations: '%repeats: bool = SpecConstantTrue' });

function expectNarrowing(before, after, memoryModel) {
  const { module } = tester.expectChange(createText(before, memoryModel), createText(after, memoryModel));
  tester.expectNoChange(module);
}

test.each([
  [
    'a fence that the control barrier covers',
    [WRITE_TILE, WIDE_FENCE, BARRIER, READ_TILE],
    [WRITE_TILE, BARRIER, READ_TILE],
  ],
  ['a fence after it', [WRITE_TILE, BARRIER, formatFence('shared'), READ_TILE], [WRITE_TILE, BARRIER, READ_TILE]],
  [
    'modes and a scope that no pair needs',
    [WRITE_TILE, formatControl(`${BUFFER}|shared`, 'device'), READ_TILE],
    [WRITE_TILE, BARRIER, READ_TILE],
  ],
  [
    'a needed fence to its mode',
    [WRITE_BUFFER, WIDE_FENCE, BARRIER, READ_BUFFER],
    [WRITE_BUFFER, formatFence(BUFFER), WAIT, READ_BUFFER],
  ],
  ['an unneeded barrier to its execution scope', [BARRIER], [WAIT]],
])('narrows %s', (_name, before, after) => expectNarrowing(before, after));

test('a control barrier before a loop takes the mode of the acquire inside it', () => {
  const exchange = (...fences) => formatLoop(WRITE_TILE, ...fences, BARRIER, READ_TILE, BARRIER);
  expectNarrowing(
    [WRITE_BUFFER, WIDE_FENCE, BARRIER, exchange(WIDE_FENCE), READ_BUFFER],
    [WRITE_BUFFER, formatControl(BUFFER), exchange(), READ_BUFFER],
  );
});

test('a barrier after a loop takes over when no other can', () => {
  const exchange = (...fences) => formatLoop(WRITE_BUFFER, WRITE_TILE, ...fences, BARRIER, READ_TILE, BARRIER);
  expectNarrowing([exchange(WIDE_FENCE), READ_BUFFER], [exchange(), formatControl(BUFFER), READ_BUFFER]);
});

test('a mode stays in a loop whose iterations conflict', () => {
  const barrier = formatControl(BUFFER);
  tester.expectNoChange(createText([formatLoop(WRITE_BUFFER, barrier, READ_BUFFER, barrier)]));
});

describe('under the Vulkan memory model', () => {
  const ALL = `${FULL}|make-available|make-visible`;

  test('separate fences keep only the half that they need', () => {
    const fence = formatFence(BUFFER, 'workgroup', ALL);
    const [release, acquire] = ['release|make-available', 'acquire|make-visible'].map((half) =>
      formatFence(BUFFER, 'workgroup', half),
    );
    expectNarrowing(
      [WRITE_BUFFER, fence, WAIT, fence, READ_BUFFER],
      [WRITE_BUFFER, release, WAIT, acquire, READ_BUFFER],
      'Vulkan',
    );
  });

  test('the barrier that remains makes the write available and visible', () => {
    const [weak, strong] = [formatControl(BUFFER), formatControl(BUFFER, 'workgroup', ALL)];
    expectNarrowing([WRITE_BUFFER, strong, weak, READ_BUFFER], [WRITE_BUFFER, WAIT, strong, READ_BUFFER], 'Vulkan');
  });

  test('a fence before a control barrier is incomplete, and stays', () => {
    tester.expectNoChange(
      createText([WRITE_BUFFER, formatFence(`${BUFFER}`, 'queue-family'), WAIT, READ_BUFFER], 'Vulkan'),
    );
  });
});

test.each([
  [
    'a fence after the control barrier that lacks its mode',
    [WRITE_BUFFER, WAIT, formatFence(BUFFER, 'device'), READ_BUFFER],
  ],
  ['a fence without a control barrier', [WRITE_BUFFER, formatFence(BUFFER, 'device'), READ_BUFFER]],
  ['a subgroup fence', [WRITE_TILE, formatFence('shared', 'subgroup'), READ_TILE]],
  ['a fence before a buffer flag', [WRITE_BUFFER, formatControl(BUFFER, 'device'), formatAtomic('flag', 'ownWord')]],
  [
    'a fence after a buffer flag',
    [formatAtomic('flag', 'ownWord'), formatFence(BUFFER, 'device'), '%own: u32 = Load %ownWord'],
  ],
  [
    'a fence before a workgroup flag, while a pair is unordered',
    [READ_BUFFER, WRITE_BUFFER, formatFence(BUFFER), formatAtomic('flag', 'firstSlot')],
  ],
])('keeps %s', (_name, lines) => {
  tester.expectNoChange(createText(lines));
});

test('a workgroup flag does not keep a fence whose mode has no conflict', () => {
  const flag = formatAtomic('flag', 'firstSlot');
  expectNarrowing([WRITE_BUFFER, formatFence(BUFFER), flag], [WRITE_BUFFER, flag]);
});

test('a stage without workgroups keeps its fences', () => {
  tester.expectNoChange(createText([WIDE_FENCE]).replace('GLCompute', 'Fragment'));
});

test.each([formatFence, formatControl])(
  'next to a buffer flag, workgroup memory alone gets workgroup scope (%#)',
  (format) => {
    const flag = formatAtomic('flag', 'ownWord');
    expectNarrowing([WRITE_BUFFER, format('shared', 'device'), flag], [WRITE_BUFFER, format('shared'), flag]);
  },
);

test('a control barrier that is not needed keeps the output mode', () => {
  const { module } = tester.run(createText([formatControl('shared|output')]));
  const modes = [];
  module.forEachBarrier((barrier) => modes.push(...barrier.modes));
  expect(modes).toEqual(['output']);
});

test('a barrier that only waits is not copied out of its loop', () => {
  tester.expectNoChange(createText([WRITE_BUFFER, formatLoop(WAIT), WAIT, READ_BUFFER]));
});

test('a fence is reported when it goes', () => {
  const { diagnostics } = tester.run(createText([WIDE_FENCE]));
  expect(diagnostics).toMatchObject([{ rule: 'removed', message: expect.stringMatching(/depends on this fence$/) }]);
});

test('a fence goes next to a workgroup flag if a control barrier orders every pair', () => {
  const flag = formatAtomic('flag', 'firstSlot');
  const ordered = [WRITE_BUFFER, formatControl(BUFFER), READ_BUFFER];
  expectNarrowing([...ordered, formatFence(BUFFER), flag], [...ordered, flag]);
});
