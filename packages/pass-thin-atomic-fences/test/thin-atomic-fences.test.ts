import { withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { thinAtomicFences } from '../src/index.ts';

const POINTERS = [
  '%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)',
  '%slot: ptr<Workgroup,u32> = AccessChain %tile u32(0)',
];
const createBody = (...lines) => createKernel([...POINTERS, ...lines.flat()].join('\n'));

/** Returns a release fence, an atomic with the result `%name`, and an acquire fence. */
function createTriple(name, { pointer = '%slot', scope = 'workgroup', modes = 'shared', suffix = '' } = {}) {
  const formatFence = (semantics) => `barrier memory=${scope} semantics=${semantics} modes=${modes} ${suffix}`;
  return [formatFence('release'), `%${name}: u32 = AtomicIAdd ${pointer} u32(2) u32(0) u32(1)`, formatFence('acquire')];
}

const [FIRST, SECOND, THIRD] = ['a', 'b', 'c'].map((name) => createTriple(name));
const createPair = (fields) => [createTriple('a', fields), createTriple('b', fields)];
const tester = new PassTester(thinAtomicFences);

test('keeps the first release and the last acquire of a chain', () => {
  tester.expectChange(createBody(FIRST, SECOND, THIRD), createBody(FIRST.slice(0, 2), SECOND[1], THIRD.slice(1)));
});

test('continues across accesses of another mode', () => {
  const store = 'Store %word u32(1)';
  tester.expectChange(createBody(FIRST, store, SECOND), createBody(FIRST.slice(0, 2), store, SECOND.slice(1)));
});

test('thins up to maxScope', () => {
  const [first, second] = createPair({ pointer: '%word', scope: 'device', modes: 'ssbo|global' });
  tester.expectNoChange(createBody(first, second));
  new PassTester(withOptions(thinAtomicFences, { maxScope: 'device' })).expectChange(
    createBody(first, second),
    createBody(first.slice(0, 2), second.slice(1)),
  );
});

test.each([
  // Mesa deletes these, so that two phases of atomics that do not commute run together.
  ['they are control barriers', createPair({ suffix: 'execution=workgroup' })],
  ['a control barrier intervenes', [FIRST, 'control_barrier', SECOND]],
  ['they are pinned', createPair({ suffix: 'pinned' })],
  ['they name another mode too', createPair({ modes: 'shared|image' })],
  ['the scopes differ', [FIRST, createTriple('b', { scope: 'subgroup' })]],
  ['the modes differ', [FIRST, createTriple('b', { pointer: '%word', modes: 'ssbo' })]],
  ['the first result is used', [FIRST, SECOND, 'Store %word %a']],
  ['the second result is used', [FIRST, SECOND, 'Store %word %b']],
  ['a load of the mode intervenes', [FIRST, '%x: u32 = Load %slot', SECOND]],
  ['a store of the mode intervenes', [FIRST, 'Store %slot u32(1)', SECOND]],
  ['another atomic intervenes', [FIRST, '%x: u32 = AtomicIAdd %word u32(1) u32(0) u32(1)', SECOND]],
  ['they are in different blocks', [FIRST, 'Branch %next', '%next:', SECOND]],
])('keeps the fences when %s', (_name, lines) => {
  tester.expectNoChange(createBody(...lines));
});
