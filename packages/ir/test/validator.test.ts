import { listProblems, LOOP_BODY, parseKernel } from './support.ts';

test('accepts a loop', () => {
  expect(listProblems(parseKernel(LOOP_BODY).module)).toEqual([]);
});

test.each([
  ['Store %tile u32(1)', 'the value has type'],
  ['%x: u32 = Load u32(1)', 'operand 0 is not a pointer'],
  ['%x: u32 = IAdd u32(1) f32(1)', 'is float, expected int'],
  ['%x: vec2<f32> = FAdd f32(1) f32(1)', 'has the wrong length'],
  ['%x: ptr<StorageBuffer,u32> = AccessChain %buffer u32(1)', 'an index selects no element'],
  ['%x: u32 = Select true u32(1) i32(1)', 'operand 2 has type'],
  ['%x: void = FunctionCall %main u32(1)', 'it passes 1 arguments, expected 0'],
  ['BranchConditional u32(1) %next %next\n%next:', 'the condition is not a boolean'],
  ['SelectionMerge %next None\nBranch %next\n%next:', 'has a SelectionMerge before Branch'],
  ['%x: u32 = Not u32(1)\n%y: ptr<Function,u32> = Variable Function', 'not at the start of the entry block'],
  ['Branch %next\n%next:\n%x: u32 = Phi u32(1) %next', "its sources are not the block's predecessors"],
  [
    'Branch %next\n%next:\n%x: u32 = Not u32(1)\n%y: u32 = Phi u32(1) %entry',
    'follows an instruction that is not a phi',
  ],
  ['BranchConditional true %entry %next\n%next:', 'the entry block is a branch target'],
  ['Branch %first\n%second:\nReturn\n%first:\nBranch %second\n%last:', 'it precedes its dominator'],
  [
    'BranchConditional true %then %next\n%then:\n%x: u32 = Not u32(1)\nBranch %next\n%next:\n%y: u32 = Not %x',
    'does not dominate this use',
  ],
])('rejects %j', (body, message) => {
  expect(listProblems(parseKernel(body).module)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['a removed definition', (get) => get('lane').remove(), 'which is not defined'],
  ['a use before its definition', (get) => get('repeats').setOperand(0, get('next')), 'before its definition'],
  ['a missing operand', (get) => get('next').setOperands([get('index')]), 'it needs more than 1 operands'],
  ['a literal in place of an id', (get) => get('next').setOperand(1, 1), 'operand 1 is not a valid'],
  ['a missing terminator', (get) => get('exit').block.terminator.remove(), 'its block has no terminator'],
  ['a repeated id', (get) => (get('next').id = get('lane').id), 'its id is not unique'],
  [
    'a value of another module',
    (get) => get('next').setOperand(1, parseKernel().module.constants.getUint(1)),
    'another module',
  ],
  [
    'a branch to a value',
    (get) => get('then').block.terminator.setOperand(0, get('lane')),
    'not a block of its function',
  ],
])('rejects %s', (_name, damage, message) => {
  const { module, get } = parseKernel(LOOP_BODY);
  damage(get);
  expect(listProblems(module)[0]).toContain(message);
});
