import { withOptions } from '@fenceline/ir';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { createKernel, PassTester } from '@fenceline/testing';
import { lowerScopedBarriers } from '../src/index.ts';

const FENCE = 'barrier memory=device semantics=acquire|release modes=ssbo|global';
const tester = new PassTester(lowerScopedBarriers);

test('puts control_barrier after the memory part', () => {
  const after = createKernel(`${FENCE}\ncontrol_barrier`);
  tester.expectChange(createKernel(`${FENCE} execution=workgroup`), after);
  tester.expectNoChange(after);
});

// Mesa dropped such a barrier altogether at first, and later left an empty barrier behind.
test.each(['', 'modes=shared', 'semantics=acquire'])(
  'leaves only control_barrier without a memory scope: %s',
  (fields) => {
    tester.expectChange(createKernel(`barrier execution=workgroup ${fields}`), createKernel('control_barrier'));
  },
);

// Mesa clears these scopes silently.
test.each(['queue-family', 'device'])('keeps and reports the execution scope %s', (scope) => {
  const { diagnostics } = tester.expectNoChange(createKernel(`${FENCE} execution=${scope}`));
  expect(diagnostics).toMatchObject([{ severity: 'warning', rule: 'unsupported-execution-scope' }]);
});

test('keeps subgroup barriers unless dropSubgroupBarriers is set', () => {
  const before = createKernel(`${FENCE} execution=subgroup\nbarrier execution=subgroup`);
  tester.expectNoChange(before);
  const lockstepTester = new PassTester(withOptions(lowerScopedBarriers, { dropSubgroupBarriers: true }));
  lockstepTester.expectChange(before, createKernel(FENCE));
});

test('is written as SPIR-V with the acquire repeated after the control barrier', () => {
  const { module } = tester.run(createKernel(`${FENCE} execution=workgroup`));
  const barriers = [];
  readSpirv(writeSpirv(module)).forEachBarrier((barrier) =>
    barriers.push(`${barrier.executionScope} ${barrier.semantics}`),
  );
  expect(barriers).toEqual(['none acquire|release', 'workgroup none', 'none acquire']);
});
