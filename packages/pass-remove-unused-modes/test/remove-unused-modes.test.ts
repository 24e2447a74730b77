import { createKernel, PassTester } from '@fenceline/testing';
import { removeUnusedModes } from '../src/index.ts';

const formatFence = (modes) => `barrier memory=device semantics=acquire|release modes=${modes}`;
const STORE = '%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)\nStore %word u32(1)';
const tester = new PassTester(removeUnusedModes);

test('keeps the outputs and each mode that is accessed anywhere, in a callee too', () => {
  const functions = `function %callee: void {\n%start:\n${STORE}\nReturn\n}`;
  const createBody = (modes) =>
    createKernel(`${formatFence(modes)}\n%call: void = FunctionCall %callee`, { functions });
  tester.expectChange(createBody('ssbo|global|shared|image|output'), createBody('ssbo|global|output'));
});

test('deletes an empty fence and keeps a control barrier', () => {
  const before = createKernel(`${formatFence('image')}\n${formatFence('shared')} execution=workgroup`);
  tester.expectChange(before, createKernel('barrier execution=workgroup'));
});

test('leaves a pinned barrier', () => {
  tester.expectNoChange(createKernel(`${formatFence('image')} pinned`));
});

test('leaves every mode beside an operation with unknown effects', () => {
  const plugins = [{ name: 'extra', apiVersion: 1, intrinsics: [{ name: 'opaque_operation' }] }];
  new PassTester(removeUnusedModes, { plugins }).expectNoChange(
    createKernel(`${formatFence('image')}\nopaque_operation`),
  );
});

test.each(['shared', 'shared|image'])(
  'caps a fence on %s at workgroup scope when only workgroup memory is used',
  (modes) => {
    const load = '%all: array<u32,256> = Load %tile';
    const after = formatFence('shared').replace('device', 'workgroup');
    tester.expectChange(createKernel(`${load}\n${formatFence(modes)}`), createKernel(`${load}\n${after}`));
  },
);
