import { createKernel, PassTester } from '@fenceline/testing';
import { deadWriteVars } from '../src/index.ts';

const PREAMBLE = `
  %i: u32 = Load %localIndex
  %pair: vec2<u32> = CompositeConstruct %i %i
  %x: ptr<Workgroup,u32> = AccessChain %vector u32(0)
  %y: ptr<Workgroup,u32> = AccessChain %vector u32(1)
  %any: ptr<Workgroup,u32> = AccessChain %vector %i`;
const createBody = (...lines) =>
  createKernel([PREAMBLE, ...lines].join('\n'), {
    declarations: '%vector: ptr<Workgroup,vec2<u32>> = Variable Workgroup',
  });
const [STORE_X, STORE_Y, STORE_VECTOR] = ['Store %x u32(1)', 'Store %y u32(2)', 'Store %vector %pair'];
const tester = new PassTester(deadWriteVars);

test.each([
  ['a component under a vector', STORE_X, [STORE_VECTOR]],
  ['a dynamic component under a vector', 'Store %any %i', [STORE_VECTOR]],
  ['a vector under all of its components', STORE_VECTOR, [STORE_Y, STORE_X]],
  ['a store across a read of another component', STORE_X, ['%value: u32 = Load %y', STORE_X]],
  ['a store across another that may alias', STORE_X, ['Store %any %i', STORE_X]],
])('deletes %s', (_name, deadStore, rest) => {
  tester.expectChange(createBody(deadStore, ...rest), createBody(...rest));
});

test.each([
  ['a vector of which one component is overwritten', [STORE_VECTOR, STORE_X]],
  ['a store that may be read', [STORE_X, '%value: u32 = Load %any', STORE_X]],
  ['a store that an atomic reads', [STORE_X, '%old: u32 = AtomicIAdd %x u32(2) u32(0) u32(1)', STORE_X]],
  ['a store that is only possibly overwritten', [STORE_X, 'Store %any %i']],
  ['a non-private store under a private one', [`${STORE_X} 32`, STORE_X]],
])('keeps %s', (_name, lines) => {
  tester.expectNoChange(createBody(...lines));
});

test('on request, deletes the stores to a workgroup variable that nothing reads', () => {
  const unreadTester = new PassTester({ pass: deadWriteVars, options: { unreadVariables: true } });
  const barrier = 'barrier execution=workgroup';
  unreadTester.expectChange(createBody(STORE_X, barrier, STORE_Y), createBody(barrier));
  const read = '%value: u32 = Load %any\n%sum: u32 = IAdd %value %i';
  unreadTester.expectChange(createBody(read, 'Store %x %sum'), createBody(read));
  const output = '%output: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %sum\nStore %output %i';
  unreadTester.expectNoChange(createBody(STORE_X, barrier, read, output));
  unreadTester.expectNoChange(createBody(`${STORE_X} 1`));
});

test('keeps a store that the function operand of a matrix reduction reads', () => {
  const input = createKernel(
    `%matrix: %Matrix = Undef
    Store %bias f32(1)
    %reduced: %Matrix = CooperativeMatrixReduceNV %matrix 1 %combine
    Store %bias f32(2)`,
    {
      declarations: `%Matrix = TypeCooperativeMatrixKHR f32 u32(3) u32(16) u32(16) u32(2)
        %bias: ptr<Private,f32> = Variable Private`,
      functions: 'function %combine: f32 {\n%start:\n%value: f32 = Load %bias\nReturnValue %value\n}',
    },
  );
  tester.expectNoChange(input);
});
