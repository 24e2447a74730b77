import { test } from 'node:test';
import { withOptions } from '@fenceline/ir';
import { createKernel, listSampleShaders, PassTester } from '@fenceline/testing';
import pass from './index.ts';

const tester = new PassTester(pass);

function createOperationKernel(opcode: string, constant: number): string {
  return createKernel(`
    %index: u32 = Load %localIndex
    %result: u32 = ${opcode} %index u32(${constant})`);
}

test('replaces a division by 8 with a shift', () => {
  tester.expectChange(createOperationKernel('UDiv', 8), createOperationKernel('ShiftRightLogical', 3));
});

test('keeps a division by 6', () => {
  tester.expectNoChange(createOperationKernel('UDiv', 6));
});

test('replaces a remainder unless includeRemainders is false', () => {
  const kernel = createOperationKernel('UMod', 8);
  tester.expectChange(kernel, createOperationKernel('BitwiseAnd', 7));
  new PassTester(withOptions(pass, { includeRemainders: false })).expectNoChange(kernel);
});

for (const shader of listSampleShaders()) {
  // `run` throws if the result is invalid, or if the pass changes an analysis that it claims to preserve.
  test(`keeps the sample shader ${shader.name} valid`, () => {
    tester.run(shader);
  });
}
