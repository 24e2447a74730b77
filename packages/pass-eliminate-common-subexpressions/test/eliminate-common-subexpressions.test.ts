import { createKernel, PassTester } from '@fenceline/testing';
import { eliminateCommonSubexpressions } from '../src/index.ts';

const tester = new PassTester(eliminateCommonSubexpressions);
const createBody = (body, declarations = '') =>
  createKernel(`%x: u32 = Load %localIndex\n%f: f32 = ConvertUToF %x\n%c: bool = IEqual %x u32(0)\n${body}`, {
    declarations,
  });
const createIf = (body) =>
  `SelectionMerge %merge None\nBranchConditional %c %then %merge\n%then:\n${body}\nBranch %merge\n%merge:`;
const SUM = '%a: u32 = IAdd %x u32(1)';

test('reuses a dominating operation with swapped operands, and then its users', () => {
  tester.expectChange(
    createBody(
      `${SUM}\n%b: u32 = Not %a\n${createIf('%d: u32 = IAdd u32(1) %x\n%e: u32 = Not %d\n%r: u32 = BitCount %e')}`,
    ),
    createBody(`${SUM}\n%b: u32 = Not %a\n${createIf('%r: u32 = BitCount %b')}`),
  );
});

test('reuses an operation with equal decorations', () => {
  const first = '%a: f32 = FMul %f %f';
  const input = createBody(`${first}\n%b: f32 = FMul %f %f`, 'Decorate %a NoContraction\nDecorate %b NoContraction');
  tester.expectChange(input, createBody(first, 'Decorate %a NoContraction'));
});

test.each([
  ['an operation that does not dominate', `${createIf(SUM)}\n%b: u32 = IAdd %x u32(1)`, ''],
  ['swapped operands of a subtraction', '%a: u32 = ISub %x u32(1)\n%b: u32 = ISub u32(1) %x', ''],
  ['another type', `${SUM}\n%b: i32 = IAdd %x u32(1)`, ''],
  ['another decoration', '%a: f32 = FMul %f %f\n%b: f32 = FMul %f %f', 'Decorate %b NoContraction'],
  [
    'subgroup operations',
    `%a: bool = GroupNonUniformElect u32(3)\n${createIf('%b: bool = GroupNonUniformElect u32(3)')}`,
    '',
  ],
  ['loads', '%a: array<u32,256> = Load %tile\n%b: array<u32,256> = Load %tile', ''],
])('keeps %s', (_name, body, declarations) => {
  tester.expectNoChange(createBody(body, declarations));
});
