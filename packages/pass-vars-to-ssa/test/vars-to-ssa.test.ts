import { createKernel, PassTester } from '@fenceline/testing';
import { varsToSsa } from '../src/index.ts';

const tester = new PassTester(varsToSsa);
const START = `%x: u32 = Load %localIndex
  %c: bool = ULessThan %x u32(4)
  %out: ptr<Workgroup,u32> = AccessChain %tile %x`;
const createBody = (variables, body, parts?) => createKernel(`${variables}\n${START}\n${body}`, parts);
const SCALAR = '%v: ptr<Function,u32> = Variable Function';
const ARRAY = '%v: ptr<Function,array<u32,2>> = Variable Function';
const VECTOR = '%v: ptr<Function,vec2<u32>> = Variable Function';
const OUTPUT = '%r: u32 = Load %v\nStore %out %r';
const createIf = (body) =>
  `SelectionMerge %merge None\nBranchConditional %c %then %merge\n%then:\n${body}\nBranch %merge\n%merge:`;
const createLoop = (phis, body) => `Branch %header\n%header:\n${phis}\nLoopMerge %exit %body None
  BranchConditional %c %body %exit\n%body:\n${body}\nBranch %header\n%exit:`;

test.each([
  ['a store', SCALAR, `Store %v %x\n${OUTPUT}`, 'Store %out %x'],
  ['an initializer', `${SCALAR} u32(7)`, OUTPUT, 'Store %out u32(7)'],
  [
    'an if',
    `${SCALAR} u32(7)`,
    `${createIf('Store %v %x')}\n${OUTPUT}`,
    `${createIf('')}\n%r: u32 = Phi u32(7) %entry %x %then\nStore %out %r`,
  ],
  [
    'equal stores without a phi',
    SCALAR,
    `Store %v %x\n${createIf('Store %v %x')}\n${OUTPUT}`,
    `${createIf('')}\nStore %out %x`,
  ],
  [
    'an overwritten value without a phi',
    SCALAR,
    `%unused: u32 = Load %v\n${createIf('Store %v u32(1)')}\nStore %v %x\n${OUTPUT}`,
    `${createIf('')}\nStore %out %x`,
  ],
  [
    'a loop',
    `${SCALAR} u32(0)`,
    `${createLoop('', '%old: u32 = Load %v\n%new: u32 = IAdd %old %x\nStore %v %new')}\n${OUTPUT}`,
    `${createLoop('%r: u32 = Phi u32(0) %entry %new %body', '%new: u32 = IAdd %r %x')}\nStore %out %r`,
  ],
  [
    'array elements',
    ARRAY,
    `%a: ptr<Function,u32> = AccessChain %v u32(0)\n%b: ptr<Function,u32> = AccessChain %v u32(1)
     Store %a %x\nStore %b u32(9)\n%r: u32 = Load %a\nStore %out %r`,
    'Store %out %x',
  ],
  [
    'a vector component with a dynamic index',
    VECTOR,
    `%whole: vec2<u32> = CompositeConstruct %x %x\nStore %v %whole\n%p: ptr<Function,u32> = AccessChain %v %x\nStore %p u32(3)
     %q: ptr<Function,u32> = AccessChain %v u32(1)\n%r: u32 = Load %q\nStore %out %r`,
    `%whole: vec2<u32> = CompositeConstruct %x %x\n%new: vec2<u32> = VectorInsertDynamic %whole u32(3) %x
     %r: u32 = CompositeExtract %new 1\nStore %out %r`,
  ],
  [
    'copies of memory',
    SCALAR,
    'CopyMemory %v %localIndex\nCopyMemory %out %v',
    '%r: u32 = Load %localIndex\nStore %out %r',
  ],
])('promotes %s', (_name, variables, before, after) => {
  tester.expectChange(createBody(variables, before), createBody('', after));
});

test('leaves only the dynamically indexed member of a struct in memory', () => {
  const parts = { declarations: '%S = TypeStruct u32 array<u32,2>' };
  const variable = '%v: ptr<Function,%S> = Variable Function';
  const element = '%p: ptr<Function,u32> = AccessChain %v u32(1) %x';
  const member = '%m: ptr<Function,u32> = AccessChain %v u32(0)\nStore %m %x\n%r: u32 = Load %m';
  tester.expectChange(
    createBody(variable, `${member}\n${element}\nStore %p %r`, parts),
    createBody(variable, `${element}\nStore %p %x`, parts),
  );
});

test('keeps the NonUniform decoration of a load', () => {
  const input = createBody(SCALAR, `Store %v %x\n${OUTPUT}`, { declarations: 'Decorate %r NonUniform' });
  const value = tester.run(input).module.functions[0].entryBlock.last.previous.getOperand(1);
  expect([value.opcode, value.hasDecoration('NonUniform')]).toEqual(['CopyObject', true]);
});

const CALLEE = 'function %f: void {\n%pointer: ptr<Function,u32> = FunctionParameter\n%start:\nReturn\n}';

test.each([
  ['a volatile load', SCALAR, '%r: u32 = Load %v Volatile'],
  ['a dynamic array index', ARRAY, '%p: ptr<Function,u32> = AccessChain %v %x\nStore %p %x'],
  ['an index that is out of bounds', ARRAY, '%p: ptr<Function,u32> = AccessChain %v u32(2)\nStore %p %x'],
  ['an address that escapes', SCALAR, `%call: void = FunctionCall %f %v\n${OUTPUT}`],
])('keeps a variable with %s', (_name, variables, body) => {
  tester.expectNoChange(createBody(variables, body, { functions: CALLEE }));
});

describe('a private variable', () => {
  const declarations = '%v: ptr<Private,u32> = Variable Private u32(5)';

  test('is promoted if only the entry function uses it', () => {
    const { module } = tester.expectChange(
      createBody('', OUTPUT, { declarations }),
      createBody('', 'Store %out u32(5)'),
    );
    expect(module.variables.map((variable) => variable.operands[0])).not.toContain('Private');
  });

  test.each([
    ['a callee uses it too', OUTPUT],
    ['only a callee uses it, which may run twice', ''],
  ])('stays if %s', (_name, body) => {
    const functions =
      'function %f: void {\n%start:\n%old: u32 = Load %v\n%new: u32 = IAdd %old %old\nStore %v %new\nReturn\n}';
    tester.expectNoChange(createBody('', `%call: void = FunctionCall %f\n${body}`, { declarations, functions }));
  });
});
