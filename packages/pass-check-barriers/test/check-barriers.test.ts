import { createKernel, PassTester } from '@fenceline/testing';
import { checkBarriers } from '../src/index.ts';

const tester = new PassTester(checkBarriers);

test('accepts workgroup and subgroup barriers in a compute shader', () => {
  tester.expectNoChange(createKernel('barrier execution=workgroup\nbarrier execution=subgroup\ncontrol_barrier'));
});

test.each([
  ['barrier execution=device', 'GLCompute', 'no barrier with execution scope device in a compute shader'],
  ['barrier execution=workgroup', 'Fragment', 'no barrier with execution scope workgroup in a fragment shader'],
  ['ControlBarrier u32(0) u32(0) u32(0)', 'GLCompute', 'cannot lower ControlBarrier'],
])('rejects %s in a %s shader', (barrier, model, message) => {
  expect(() => tester.run(createKernel(barrier).replace('GLCompute', model))).toThrow(message);
});
