import { createKernel, PassTester } from '@fenceline/testing';
import { eliminateDeadCode } from '../src/index.ts';

const tester = new PassTester(eliminateDeadCode);
const LOCAL = '%v: ptr<Function,u32> = Variable Function';
const WORD = '%p: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)';
const createLoop = (header) =>
  `Branch %loop\n%loop:\n${header}\nLoopMerge %exit %loop None\nBranchConditional true %loop %exit\n%exit:`;

test.each([
  ['a chain of values', `${WORD}\n%a: u32 = Load %p\n%b: u32 = Not %a`, ''],
  ['a variable that is only written', `${LOCAL}\n${WORD}\n%a: u32 = Load %p\nStore %v %a`, ''],
  ['a variable that feeds only itself', `${LOCAL}\n%a: u32 = Load %v\nStore %v %a`, ''],
  ['a copy to a variable that is not read', `${LOCAL}\n${WORD}\nCopyMemory %v %p`, ''],
  ['a cycle of phis', createLoop('%i: u32 = Phi u32(0) %entry %next %loop\n%next: u32 = Not %i'), createLoop('')],
])('removes %s', (_name, before, after) => {
  tester.expectChange(createKernel(before), createKernel(after));
});

test.each([
  ['a store to a buffer', `${WORD}\nStore %p u32(1)`],
  ['an atomic whose result is unused', `${WORD}\n%a: u32 = AtomicIAdd %p u32(1) u32(0) u32(1)`],
  ['a volatile load', `${WORD}\n%a: u32 = Load %p Volatile`],
  ['a volatile store to a local variable', `${LOCAL}\nStore %v u32(1) Volatile`],
  ['a store that is read', `${LOCAL}\n${WORD}\nStore %v u32(1)\n%a: u32 = Load %v\nStore %p %a`],
  ['a barrier', 'barrier execution=workgroup'],
])('keeps %s', (_name, body) => {
  tester.expectChange(createKernel(`${body}\n%dead: u32 = Not u32(0)`), createKernel(body));
});

test('keeps a store to a private variable that a callee reads', () => {
  const parts = {
    declarations: '%v: ptr<Private,u32> = Variable Private',
    functions: `function %f: void {\n%start:\n${WORD}\n%a: u32 = Load %v\nStore %p %a\nReturn\n}`,
  };
  const kernel = createKernel('Store %v u32(1)\n%call: void = FunctionCall %f', parts);
  tester.expectChange(kernel, kernel);
});

test('removes unused functions and resources, but not inputs or the workgroup size', () => {
  const { module } = tester.run(
    createKernel('', {
      declarations: 'Decorate %size BuiltIn WorkgroupSize\n%size: vec3<u32> = ConstantComposite u32(2) u32(3) u32(4)',
      functions: 'function %f: void {\n%start:\nReturn\n}',
    }),
  );
  expect(module.functions).toHaveLength(1);
  expect(module.variables.map((variable) => variable.operands[0])).toEqual(['Input']);
  expect(module.entryPoints[0].getWorkgroupSize()).toEqual([2, 3, 4]);
});
