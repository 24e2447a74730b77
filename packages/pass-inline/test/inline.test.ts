import { withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { inline } from '../src/index.ts';

const tester = new PassTester(inline);
const createFunction = (name, body) =>
  `function %${name}: u32 {\n%${name}Value: u32 = FunctionParameter\n%${name}Start:\n${body}\n}`;
const listOpcodes = (module) =>
  module.functions.flatMap(({ blocks }) => blocks.flatMap((block) => block.toArray().map(({ opcode }) => opcode)));
const countOpcode = (module, expected) => listOpcodes(module).filter((opcode) => opcode === expected).length;
const CALL = '%r: u32 = FunctionCall %f u32(3)';

test('inlines nested calls and removes the callees', () => {
  const functions = [
    createFunction('f', '%a: u32 = FunctionCall %g %fValue\n%b: u32 = FunctionCall %g %a\nReturnValue %b'),
    createFunction('g', '%square: u32 = IMul %gValue %gValue\nReturnValue %square'),
  ].join('\n');
  tester.expectChange(
    createKernel(`${CALL}\n%s: u32 = Not %r`, { functions }),
    createKernel('%a: u32 = IMul u32(3) u32(3)\n%b: u32 = IMul %a %a\n%s: u32 = Not %b'),
  );
});

test('runs the initializer of a variable on each call', () => {
  const functions = createFunction(
    'f',
    '%v: ptr<Function,u32> = Variable Function u32(7)\n%a: u32 = Load %v\nReturnValue %a',
  );
  tester.expectChange(
    createKernel(`Branch %next\n%next:\n${CALL}`, { functions }),
    createKernel('%v: ptr<Function,u32> = Variable Function\nBranch %next\n%next:\nStore %v u32(7)\n%a: u32 = Load %v'),
  );
});

test('keeps a value and a pointer available after a loop that returns', () => {
  const functions = createFunction(
    'f',
    `%c: bool = ULessThan %fValue u32(4)\nBranch %header\n%header:\nLoopMerge %exit %latch None\nBranch %test
     %test:\nSelectionMerge %latch2 None\nBranchConditional %c %early %latch2\n%early:\nReturnValue u32(0)
     %latch2:\n%a: u32 = Not %fValue\n%p: ptr<Workgroup,u32> = AccessChain %tile %a\nBranch %latch
     %latch:\nBranchConditional %c %header %exit\n%exit:\nStore %p %a\nReturnValue %a`,
  );
  const { module } = tester.run(createKernel(CALL, { functions }));
  expect(module.functions).toHaveLength(1);
  expect(countOpcode(module, 'AccessChain')).toBe(2);
  expect(module.functions[0].blocks.filter((block) => block.continueTarget)).toHaveLength(1);
});

describe('a callee that ends the invocation', () => {
  const functions = createFunction('f', 'Kill');
  const createLoop = (body, latch) =>
    createKernel(
      `Branch %header\n%header:\nLoopMerge %exit %latch None\nBranch %body
      %body:\n${body}\nBranch %latch\n%latch:\n${latch}\nBranch %header\n%exit:`,
      { functions },
    );

  test('is inlined into a loop body', () => {
    expect(tester.run(createLoop(CALL, '')).module.functions).toHaveLength(1);
  });

  test('stays a call in a continue construct', () => {
    tester.expectNoChange(createLoop('', CALL));
  });
});

test('keeps a call whose parameter alone is coherent', () => {
  const functions = 'function %f: void {\n%p: ptr<Workgroup,array<u32,256>> = FunctionParameter\n%start:\nReturn\n}';
  tester.expectNoChange(
    createKernel('%r: void = FunctionCall %f %tile', { functions, declarations: 'Decorate %p Coherent' }),
  );
});

test('inlines a DontInline function only when forced', () => {
  const { module } = new PassTester([]).run(
    createKernel(CALL, { functions: createFunction('f', 'ReturnValue %fValue') }),
  );
  module.functions[1].declaration.setOperand(0, 0x2);
  tester.expectNoChange(module);
  new PassTester(withOptions(inline, { force: true })).expectChange(module, createKernel(''));
});

test('stays within the budget on an exponential call graph', () => {
  const functions = Array.from({ length: 60 }, (_, level) =>
    createFunction(
      `f${level || ''}`,
      level === 59
        ? 'ReturnValue u32(1)'
        : `%a${level}: u32 = FunctionCall %f${level + 1} u32(0)\n%b${level}: u32 = FunctionCall %f${level + 1} %a${level}
           %c${level}: u32 = Not %b${level}\nReturnValue %c${level}`,
    ),
  ).join('\n');
  const { module } = new PassTester(withOptions(inline, { budget: 100 })).run(createKernel(CALL, { functions }));
  expect(countOpcode(module, 'FunctionCall')).toBeGreaterThan(0);
  expect(listOpcodes(module).length).toBeLessThan(3000);
});

test('rejects recursion', () => {
  const functions = createFunction('f', '%a: u32 = FunctionCall %f %fValue\nReturnValue %a');
  expect(() => tester.run(createKernel(CALL, { functions }))).toThrow(/function \S+ is recursive/);
});
