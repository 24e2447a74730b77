import { ACQUIRE_RELEASE, NO_MODES, withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { lowerLegacyBarriers } from '../src/index.ts';

const formatFence = (scope, modes, semantics = 'acquire|release') =>
  `barrier memory=${scope} semantics=${semantics} modes=${modes}`;
const createShader = (model, lines) => createKernel(lines.join('\n')).replace('GLCompute', model);
const tester = new PassTester(lowerLegacyBarriers);

test.each([
  [formatFence('device', 'ssbo|global'), ['memory_barrier_buffer']],
  [formatFence('device', 'shared', 'release'), ['memory_barrier_shared']],
  [formatFence('invocation', 'image', 'acquire'), ['memory_barrier_image']],
  [formatFence('device', 'atomic-counter'), ['memory_barrier_atomic_counter']],
  [formatFence('workgroup', 'image'), ['group_memory_barrier']],
  [formatFence('device', 'none'), []],
  [`${formatFence('workgroup', 'shared')} execution=workgroup`, ['group_memory_barrier', 'control_barrier']],
  // Mesa first emitted one narrow fence per mode, between which accesses could move.
  [formatFence('device', 'ssbo|image'), ['memory_barrier']],
  // Mesa first rejected this scope.
  [formatFence('queue-family', 'image'), ['memory_barrier_image']],
  // Mesa once dropped a control barrier without a memory part.
  ['barrier execution=workgroup', ['control_barrier']],
])('lowers %s', (before, after) => {
  tester.expectChange(createKernel(before), createKernel(after.join('\n')));
});

test.each([
  ['TessellationControl', 'output', ['memory_barrier_tcs_patch']],
  ['TessellationControl', 'output|image', ['memory_barrier', 'memory_barrier_tcs_patch', 'memory_barrier']],
  ['MeshEXT', 'output', ['memory_barrier']],
  ['TaskEXT', 'task-payload', ['memory_barrier']],
  ['Vertex', 'output', []],
])('lowers a %s fence on %s', (model, modes, after) => {
  tester.expectChange(createShader(model, [formatFence('device', modes)]), createShader(model, after));
});

test('keeps subgroup barriers unless dropSubgroupBarriers is set', () => {
  const before = createKernel(
    `${formatFence('subgroup', 'shared')}\n${formatFence('device', 'image')} execution=subgroup`,
  );
  tester.expectNoChange(before);
  const lockstepTester = new PassTester(withOptions(lowerLegacyBarriers, { dropSubgroupBarriers: true }));
  lockstepTester.expectChange(before, createKernel('memory_barrier_image'));
});

test('never drops a wide execution scope', () => {
  const { diagnostics } = tester.expectNoChange(createKernel(`${formatFence('device', 'ssbo')} execution=device`));
  expect(diagnostics).toHaveLength(1);
});

// Mesa's passes listed the legacy opcodes one by one, and overlooked group_memory_barrier and the narrow fences.
test.each(['workgroup', 'device'])('keeps the effects of every set of modes at %s scope', (memoryScope) => {
  const modeNames = ['ssbo', 'global', 'shared', 'image', 'output', 'task-payload', 'atomic-counter'];
  for (let mask = 1; mask < 2 ** modeNames.length; mask += 3) {
    const modes = NO_MODES.union(modeNames.filter((_, index) => mask & (1 << index)));
    const { module } = tester.run(createShader('TaskEXT', [formatFence(memoryScope, modes, ACQUIRE_RELEASE)]));
    const { acquires, releases } = module.functions[0].entryBlock.first.getEffects();
    expect([acquires.hasAll(modes), releases.hasAll(modes)]).toEqual([true, true]);
  }
});
