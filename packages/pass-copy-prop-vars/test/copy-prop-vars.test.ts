import { createKernel, PassTester } from '@fenceline/testing';
import { copyPropVars } from '../src/index.ts';

const declarations = `
  Decorate %source DescriptorSet 0
  Decorate %source Binding 1
  Decorate %source NonWritable
  %source: ptr<StorageBuffer,%Buffer> = Variable StorageBuffer
  %vector: ptr<Workgroup,vec2<u32>> = Variable Workgroup`;
const PREAMBLE = `
  %i: u32 = Load %localIndex
  %condition: bool = IEqual %i u32(0)
  %next: u32 = IAdd %i u32(1)
  %own: ptr<Workgroup,u32> = AccessChain %tile %i
  %neighbour: ptr<Workgroup,u32> = AccessChain %tile %next
  %first: ptr<Workgroup,u32> = AccessChain %tile u32(0)
  %y: ptr<Workgroup,u32> = AccessChain %vector u32(1)
  %input: ptr<StorageBuffer,u32> = AccessChain %source u32(0) %i
  %output: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %i`;
const createBody = (...lines) => createKernel([PREAMBLE, ...lines].join('\n'), { declarations });
const formatIf = (thenArm, elseArm) => `
  SelectionMerge %end 0\nBranchConditional %condition %then %else
  %then:\n${thenArm}\nBranch %end\n%else:\n${elseArm}\nBranch %end\n%end:`;
const formatLoop = (body) =>
  `Branch %loop\n%loop:\n${body}\nLoopMerge %exit %loop 0\nBranchConditional %condition %loop %exit\n%exit:`;
const STORE = 'Store %own u32(7)';
const LOAD = '%value: u32 = Load %own\nStore %output %value';
const FORWARDED = 'Store %output u32(7)';
const CLOBBER = 'Store %first u32(1)';
const tester = new PassTester(copyPropVars);

test.each([
  ['across a store to another element', (use) => [STORE, 'Store %neighbour u32(1)', use]],
  ['across an if', (use) => [STORE, formatIf('Store %neighbour u32(1)', ''), use]],
  ['into the arm that does not write', (use) => [STORE, formatIf(CLOBBER, use)]],
  ['into a loop that writes other memory', (use) => [STORE, formatLoop(`${use}\nStore %neighbour u32(1)`)]],
  ['within an iteration', (use) => [formatLoop(`${STORE}\n${use}\n${CLOBBER}`)]],
  ['out of a loop', (use) => [formatLoop(`${CLOBBER}\n${STORE}`), use]],
])('forwards %s', (_name, getLines) => {
  tester.expectChange(createBody(...getLines(LOAD)), createBody(...getLines(FORWARDED)));
});

test.each([
  ['a store that may alias', [STORE, CLOBBER, LOAD]],
  ['a store in one arm', [STORE, formatIf('', CLOBBER), LOAD]],
  ['a store later in the loop', [STORE, formatLoop(`${LOAD}\n${CLOBBER}`)]],
  ['an atomic', [STORE, '%old: u32 = AtomicIAdd %first u32(2) u32(0) u32(1)', LOAD]],
  ['the end of the arm that stores', [formatIf(STORE, ''), LOAD]],
])('forgets a value at %s', (_name, lines) => {
  tester.expectNoChange(createBody(...lines));
});

test('extracts a component, and assembles a vector from several stores', () => {
  const store = '%pair: vec2<u32> = CompositeConstruct %i %i\nStore %vector %pair';
  tester.expectChange(
    createBody(store, '%old: u32 = Load %y', 'Store %y %next', '%new: vec2<u32> = Load %vector'),
    createBody(
      store,
      '%old: u32 = CompositeExtract %pair 1',
      'Store %y %next',
      '%x: u32 = CompositeExtract %pair 0',
      '%new: vec2<u32> = CompositeConstruct %x %next',
    ),
  );
});

test('deletes a store of the value that memory holds', () => {
  tester.expectChange(
    createBody('%value: u32 = Load %own', 'Store %own %value'),
    createBody('%value: u32 = Load %own'),
  );
});

test('moves a read-only load across a barrier only if no written buffer may alias it', () => {
  const getLines = (second) => ['%a: u32 = Load %input', 'barrier execution=workgroup', second];
  const input = createBody(...getLines('%b: u32 = Load %input\nStore %output %b'));
  tester.expectNoChange(input);
  new PassTester(copyPropVars, { distinctBindings: true }).expectChange(
    input,
    createBody(...getLines('Store %output %a')),
  );
});

test('extracts nothing from a 16-bit vector that the module may only load and store', () => {
  const body = `%all: vec2<f16> = Load %halves
    %component: ptr<Workgroup,f16> = AccessChain %halves u32(0)
    %one: f16 = Load %component`;
  const variable = '%halves: ptr<Workgroup,vec2<f16>> = Variable Workgroup';
  tester.expectNoChange(createKernel(body, { declarations: variable }));
  expect(tester.run(createKernel(body, { declarations: `Capability Float16\n${variable}` })).madeProgress).toBe(true);
});

describe('an element of a copied array', () => {
  const createCopy = (between, source) =>
    createKernel(
      `%i: u32 = Load %localIndex
      %whole: array<u32,4> = Load %original
      Store %copy %whole
      %inCopy: ptr<Private,u32> = AccessChain %copy %i
      %inOriginal: ptr<Private,u32> = AccessChain %original u32(0)
      ${between}
      ${source ? `%redirected: ptr<Private,u32> = AccessChain ${source} %i` : ''}
      %element: u32 = Load ${source ? '%redirected' : '%inCopy'}`,
      {
        declarations: ['original', 'copy']
          .map((name) => `%${name}: ptr<Private,array<u32,4>> = Variable Private`)
          .join('\n'),
      },
    );

  test('is loaded from the original', () => {
    tester.expectChange(createCopy(''), createCopy('', '%original'));
  });

  test.each(['Store %inOriginal %i', '%first: ptr<Private,u32> = AccessChain %copy u32(0)\nStore %first %i'])(
    'stays after %j',
    (store) => {
      tester.expectNoChange(createCopy(store));
    },
  );
});
