import { test } from 'node:test';
import { createKernel, listSampleShaders, PassTester } from '@fenceline/testing';
import clampIndices from './index.ts';

const tester = new PassTester(clampIndices);

test('clamps an index to the length of a buffer', () => {
  tester.expectChange(
    createKernel(`
      %index: u32 = Load %localIndex
      %element: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %index`),
    createKernel(
      `%index: u32 = Load %localIndex
      %count: u32 = ArrayLength %buffer 0
      %lastIndex: u32 = ISub %count u32(1)
      %clamped: u32 = ExtInst %glsl UMin %index %lastIndex
      %element: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %clamped`,
      { declarations: '%glsl = ExtInstImport "GLSL.std.450"' },
    ),
  );
});

test('keeps a constant index into a sized array', () => {
  tester.expectNoChange(createKernel('%element: ptr<Workgroup,u32> = AccessChain %tile u32(3)'));
});

test('keeps the sample shaders valid', () => {
  for (const shader of listSampleShaders()) tester.run(shader);
});
