import { createKernel, PassTester } from '@fenceline/testing';
import { combineStores } from '../src/index.ts';

const PREAMBLE = `
  %i: u32 = Load %localIndex
  %triple: vec3<u32> = CompositeConstruct %i %i %i
  %x: ptr<Workgroup,u32> = AccessChain %vector u32(0)
  %y: ptr<Workgroup,u32> = AccessChain %vector u32(1)
  %z: ptr<Workgroup,u32> = AccessChain %vector u32(2)
  %any: ptr<Workgroup,u32> = AccessChain %vector %i`;
const createBody = (...lines) =>
  createKernel([PREAMBLE, ...lines].join('\n'), {
    declarations: '%vector: ptr<Workgroup,vec3<u32>> = Variable Workgroup',
  });
const [STORE_X, STORE_Y, STORE_Z] = ['Store %x u32(1)', 'Store %y u32(2)', 'Store %z u32(3)'];
const tester = new PassTester(combineStores);

test('merges at the last store, with the last value of each component and the memory operands', () => {
  const stores = [STORE_Z, 'Store %x %i', STORE_Y, STORE_X].map((store) => `${store} 32`);
  tester.expectChange(
    createBody(...stores),
    createBody('%value: vec3<u32> = CompositeConstruct u32(1) u32(2) u32(3)', 'Store %vector %value 32'),
  );
});

test('merges a component into the vector store before it', () => {
  tester.expectChange(
    createBody('Store %vector %triple', STORE_Y),
    createBody(
      '%first: u32 = CompositeExtract %triple 0',
      '%third: u32 = CompositeExtract %triple 2',
      '%value: vec3<u32> = CompositeConstruct %first u32(2) %third',
      'Store %vector %value',
    ),
  );
});

test.each([
  ['stores that leave a component unwritten', [STORE_X, STORE_Y]],
  ['stores around a read', [STORE_X, '%value: u32 = Load %x', STORE_Y, STORE_Z]],
  ['stores around a dynamic component store', [STORE_X, 'Store %any %i', STORE_Y, STORE_Z]],
  ['stores with different memory operands', [`${STORE_X} 32`, STORE_Y, STORE_Z]],
])('keeps %s', (_name, lines) => {
  tester.expectNoChange(createBody(...lines));
});
