import { createKernel, getSampleShader, listSampleShaders, PassTester } from '@fenceline/testing';

const BARRIER = 'barrier execution=workgroup memory=workgroup semantics=release modes=shared';
const createPass = (run) => ({ name: 'under-test', apiVersion: 1, run });
const removeBarriers = createPass(({ module }) => module.forEachBarrier((barrier) => barrier.remove()));
const doNothing = createPass(() => undefined);

test('expectChange compares the functions with the expected ones', () => {
  const tester = new PassTester(removeBarriers);
  expect(tester.expectChange(createKernel(BARRIER), createKernel('')).madeProgress).toBe(true);
  expect(() => tester.expectChange(createKernel(BARRIER), createKernel(BARRIER))).toThrow('barrier');
  expect(() => tester.expectChange(createKernel(''), createKernel(''))).toThrow('changed nothing');
});

test('expectNoChange fails on a change', () => {
  expect(() => new PassTester(removeBarriers).expectNoChange(getSampleShader('reduce'))).toThrow('barrier');
});

test('an invalid result names the pass', () => {
  const removeLoads = createPass(({ module }) =>
    module.forEachInstruction((instruction) => instruction.opcode === 'Load' && instruction.remove()),
  );
  expect(() => new PassTester(removeLoads).run(getSampleShader('reduce'))).toThrow(
    'under-test left the module invalid',
  );
});

test('a syntax error quotes its line', () => {
  expect(() => new PassTester(doNothing).run(createKernel('%sum: u32 = Iadd u32(1) u32(2)'))).toThrow(
    'unknown opcode "Iadd"\n  in the line: %sum: u32 = Iadd u32(1) u32(2)',
  );
});

test('a new type needs its capability', () => {
  const declareDouble = createPass(({ module }) => void module.types.getFloat(64));
  expect(() => new PassTester(declareDouble).run(createKernel(''))).toThrow("module.addCapability('Float64')");
  const kernel = createKernel('', { declarations: 'Capability Float64' });
  expect(new PassTester(declareDouble).run(kernel).madeProgress).toBe(true);
});

test('arithmetic on a type that the shader only stores needs its capability', () => {
  const negateStores = createPass(({ module, builder }) =>
    module.forEachInstruction((store) => {
      if (store.opcode !== 'Store' || store.asMemoryAccess().mode !== 'ssbo') return;
      const value = store.getOperand(1);
      store.setOperand(1, builder.setCursorBefore(store).create('FNegate', value.type, [value]));
    }),
  );
  const tester = new PassTester(negateStores);
  expect(() => tester.run(getSampleShader('half-storage'))).toThrow('an operation that needs Float16');
  expect(tester.run(getSampleShader('matmul')).madeProgress).toBe(true);
});

test.each(listSampleShaders())('the sample $name is valid and has line information', (shader) => {
  const { module } = new PassTester(doNothing).expectNoChange(shader);
  const fileNames = new Set();
  module.forEachInstruction(({ location }) => location && fileNames.add(location.file));
  expect([...fileNames]).toEqual([expect.stringMatching(`^${shader.name}\\.`)]);
});

test('an unknown sample name lists the valid ones', () => {
  expect(() => getSampleShader('reduction')).toThrow(/"reduction".*reduce, skinning/);
});
