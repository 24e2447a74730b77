import { withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { lowerAtomicSemantics } from '../src/index.ts';

const POINTERS = [
  '%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)',
  '%slot: ptr<Workgroup,u32> = AccessChain %tile u32(0)',
];
const createBody = (...lines) => createKernel([...POINTERS, ...lines].join('\n'), { memoryModel: 'Vulkan' });
const formatFence = (scope, semantics, modes) => `barrier memory=${scope} semantics=${semantics} modes=${modes}`;
const formatAdd = (mask) => `%old: u32 = AtomicIAdd %slot u32(2) u32(${mask}) u32(1)`;
const formatExchange = (equal, unequal) =>
  `%old: u32 = AtomicCompareExchange %word u32(5) u32(${equal}) u32(${unequal}) u32(1) u32(0)`;
const VISIBLE_LOAD = '%x: u32 = Load %word Aligned|MakePointerVisible|NonPrivatePointer 4 u32(5)';
const tester = new PassTester(lowerAtomicSemantics);

test.each([
  [
    "acquire-release, with the pointer's own mode",
    formatAdd(0x48),
    [
      formatFence('workgroup', 'release', 'ssbo|global|shared'),
      formatAdd(0),
      formatFence('workgroup', 'acquire', 'ssbo|global|shared'),
    ],
  ],
  ['a volatile release', formatAdd(0x8104), [formatFence('workgroup', 'release', 'shared'), formatAdd(0x8000)]],
  [
    // Mesa had these two the wrong way round until 25.3.
    'make-available before the atomic and make-visible after it',
    formatAdd(0x6108),
    [
      formatFence('workgroup', 'release|make-available', 'shared'),
      formatAdd(0),
      formatFence('workgroup', 'acquire|make-visible', 'shared'),
    ],
  ],
  [
    'both orderings of a compare-exchange',
    formatExchange(0x44, 0x42),
    [
      formatFence('queue-family', 'release', 'ssbo|global'),
      formatExchange(0, 0),
      formatFence('queue-family', 'acquire', 'ssbo|global'),
    ],
  ],
  [
    'a visible load',
    VISIBLE_LOAD,
    [formatFence('queue-family', 'make-visible', 'ssbo|global'), '%x: u32 = Load %word Aligned|NonPrivatePointer 4'],
  ],
  [
    'an available store',
    'Store %word u32(1) MakePointerAvailable|NonPrivatePointer u32(2)',
    ['Store %word u32(1) NonPrivatePointer', formatFence('workgroup', 'make-available', 'ssbo|global')],
  ],
])('lowers %s', (_name, before, after) => {
  const { module } = tester.expectChange(createBody(before), createBody(...after));
  tester.expectNoChange(module);
});

test('leaves relaxed atomics and workgroup accesses', () => {
  tester.expectNoChange(
    createBody(formatAdd(0x100), 'Store %slot u32(1) MakePointerAvailable|NonPrivatePointer u32(2)'),
  );
});

test('leaves visible loads without includeAccesses', () => {
  new PassTester(withOptions(lowerAtomicSemantics, { includeAccesses: false })).expectNoChange(
    createBody(VISIBLE_LOAD),
  );
});
