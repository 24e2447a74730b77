import { withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { combineBarriers, equalFencesPolicy, intelPolicy, nakPolicy } from '../src/index.ts';

const formatFence = (scope, modes, semantics = 'acquire|release') =>
  `barrier memory=${scope} semantics=${semantics} modes=${modes}`;
const formatControl = (scope, modes) => `${formatFence(scope, modes)} execution=workgroup`;
const BARRIER = formatControl('workgroup', 'shared');
const createBody = (...lines) => createKernel(['%local: ptr<Function,u32> = Variable Function', ...lines].join('\n'));

describe('the default policy', () => {
  const tester = new PassTester(combineBarriers);

  test.each([
    ['two control barriers', [BARRIER, BARRIER], BARRIER],
    ['a device fence on workgroup memory', [formatFence('device', 'shared'), BARRIER], BARRIER],
    [
      'a fence after a control barrier',
      [BARRIER, formatFence('device', 'ssbo')],
      formatControl('device', 'ssbo|shared'),
    ],
    ['a control-only barrier', ['barrier execution=workgroup modes=image', BARRIER], BARRIER],
    [
      'a fence that first refused its neighbour',
      [formatFence('workgroup', 'ssbo'), formatFence('device', 'image'), formatFence('device', 'ssbo')],
      formatFence('device', 'ssbo|image'),
    ],
  ])('merges %s', (_name, before, after) => {
    tester.expectChange(createBody(...before), createBody(after));
  });

  test('merges across arithmetic and private memory', () => {
    const between = ['%x: u32 = Load %local', '%y: u32 = IAdd %x %x', 'Store %local %y'];
    tester.expectChange(createBody(BARRIER, ...between, BARRIER), createBody(BARRIER, ...between));
  });

  test.each([
    ['a buffer scope would widen', [formatFence('workgroup', 'ssbo'), formatFence('device', 'image')]],
    ['a subgroup fence would widen', [formatFence('subgroup', 'ssbo'), BARRIER]],
    ['workgroup memory is read', [BARRIER, '%all: array<u32,256> = Load %tile', BARRIER]],
    ['a subgroup operation intervenes', [BARRIER, '%first: bool = GroupNonUniformElect u32(3)', BARRIER]],
    ['a legacy fence intervenes', [BARRIER, 'memory_barrier_buffer', BARRIER]],
    ['one is pinned', [BARRIER, `${BARRIER} pinned`, BARRIER]],
    ['they are in different blocks', [BARRIER, 'Branch %next', '%next:', BARRIER]],
  ])('keeps both when %s', (_name, lines) => {
    tester.expectNoChange(createBody(...lines));
  });
});

describe("Intel's policy", () => {
  const tester = new PassTester(withOptions(combineBarriers, { policy: intelPolicy }));

  // Mesa first tested the memory scope where it meant the execution scope, so that no fence could merge.
  test('merges plain fences into the union at the wider scope', () => {
    const before = createBody(formatFence('workgroup', 'shared', 'release'), formatFence('device', 'ssbo', 'acquire'));
    tester.expectChange(before, createBody(formatFence('device', 'ssbo|shared')));
  });

  test('leaves control barriers and separated fences', () => {
    const fence = formatFence('device', 'ssbo');
    tester.expectNoChange(createBody(BARRIER, BARRIER, fence, '%x: u32 = IAdd u32(1) u32(2)', fence));
  });
});

test('the equal-fences policy merges only barriers with the same memory part', () => {
  const tester = new PassTester(withOptions(combineBarriers, { policy: equalFencesPolicy }));
  tester.expectChange(createBody(formatFence('workgroup', 'shared'), BARRIER, BARRIER), createBody(BARRIER));
  tester.expectNoChange(createBody(BARRIER, formatFence('device', 'shared'), formatFence('device', 'ssbo')));
});

test("NVIDIA's policy widens a scope only for adjacent barriers", () => {
  const tester = new PassTester(withOptions(combineBarriers, { policy: nakPolicy }));
  const [narrow, wide] = [formatFence('workgroup', 'ssbo'), formatFence('device', 'image')];
  tester.expectChange(createBody(narrow, wide), createBody(formatFence('device', 'ssbo|image')));
  tester.expectNoChange(createBody(narrow, '%x: u32 = IAdd u32(1) u32(2)', wide));
});
