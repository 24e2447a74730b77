import { createKernel, PassTester } from '@fenceline/testing';

const BARRIER = 'barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared';
const EXCHANGE = createKernel(`
  %index: u32 = Load %localIndex
  %own: ptr<Workgroup,u32> = AccessChain %tile %index
  Store %own %index
  ${BARRIER}
  %partner: u32 = BitwiseXor %index u32(1)
  %other: ptr<Workgroup,u32> = AccessChain %tile %partner
  %value: u32 = Load %other
  %sum: u32 = IAdd %value %index
  %result: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %index
  Store %result %sum`);

function compareAfter(visit) {
  const tester = new PassTester({ name: 'test', apiVersion: 1, run: ({ module }) => module.forEachInstruction(visit) });
  return () => tester.expectSameBehavior(EXCHANGE, { workgroupCount: [1, 1, 1] });
}

test('accepts a pass that keeps the results', () => {
  expect(compareAfter((sum) => sum.opcode === 'IAdd' && sum.setOperands(sum.operands.toReversed()))).not.toThrow();
});

test('rejects a pass that changes a result', () => {
  expect(compareAfter((sum) => sum.opcode === 'IAdd' && sum.rewrite('IMul', sum.operands))).toThrow(
    'binding 0: word 0 is 0, expected 1',
  );
});

test('rejects a pass that introduces a race', () => {
  expect(compareAfter((instruction) => instruction.asBarrier()?.clearMemoryPart())).toThrow('new findings: race on');
});
