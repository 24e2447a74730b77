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

test.each(listSampleShaders())('the sample $name is valid and has line information', (shader) => {
  const { module } = new PassTester(doNothing).expectNoChange(shader);
  const fileNames = new Set();
  module.forEachInstruction(({ location }) => location && fileNames.add(location.file));
  expect([...fileNames]).toEqual([expect.stringMatching(`^${shader.name}\\.`)]);
});

test('an unknown sample name lists the valid ones', () => {
  expect(() => getSampleShader('reduction')).toThrow(/"reduction".*reduce, skinning/);
});
