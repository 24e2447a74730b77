import { parseModule, specializeModule } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { foldConstants } from '../src/index.ts';

const tester = new PassTester(foldConstants);
const START = `%x: u32 = Load %localIndex
  %y: u32 = BitReverse %x
  %f: f32 = ConvertUToF %x
  %c: bool = ULessThan %x %y
  %pair: vec2<u32> = CompositeConstruct %x %y
  %vector: vec2<u32> = BitReverse %pair`;
const declarations = `%glsl = ExtInstImport "GLSL.std.450"
  Decorate %size SpecId 0
  %size: u32 = SpecConstant 8
  %twice: u32 = SpecConstantOp IAdd %size %size`;
/** `%use` stands for any user of `result`. */
const createBody = (body, result = '%r') =>
  createKernel(`${START}\n${body}\n%use: bool = GroupNonUniformAllEqual u32(3) ${result}`, { declarations });

test.each([
  ['%r: u32 = IAdd u32(4294967295) u32(3)', 'u32(2)'],
  ['%r: bool = SLessThan u32(4294967295) u32(0)', 'true'],
  ['%r: u32 = ExtInst %glsl UMin u32(4) u32(3)', 'u32(3)'],
  ['%r: f32 = FMul f32(1.5) f32(2)', 'f32(3)'],
  ['%r: u32 = IAdd u32(0) %x', '%x'],
  ['%r: u32 = IMul %x u32(0)', 'u32(0)'],
  ['%r: u32 = BitwiseAnd %x u32(4294967295)', '%x'],
  ['%r: u32 = ISub %x %x', 'u32(0)'],
  ['%r: bool = LogicalAnd %c true', '%c'],
  ['%r: u32 = Select false %x %y', '%y'],
  ['%a: u32 = CopyObject %x\n%r: u32 = CopyObject %a', '%x'],
  ['%r: u32 = CompositeExtract %pair 1', '%y'],
  ['%r: u32 = VectorExtractDynamic %pair u32(0)', '%x'],
  ['%r: vec2<u32> = VectorShuffle %pair %vector 2 3', '%vector'],
])('replaces %j with %s', (body, result) => {
  tester.expectChange(createBody(body), createBody('', result));
});

test.each([
  ['%r: i32 = IAdd %x u32(0)', '%r: i32 = Bitcast %x'],
  ['%a: u32 = IAdd %x u32(1)\n%r: u32 = IAdd u32(2) %a', '%a: u32 = IAdd %x u32(1)\n%r: u32 = IAdd %x u32(3)'],
  ['%r: vec2<u32> = CompositeInsert %x %pair 1', '%r: vec2<u32> = CompositeConstruct %x %x'],
  [
    '%a: vec2<u32> = CompositeInsert %x %vector 1\n%r: u32 = CompositeExtract %a 0',
    '%a: vec2<u32> = CompositeInsert %x %vector 1\n%r: u32 = CompositeExtract %vector 0',
  ],
  [
    '%a: u32 = CompositeExtract %vector 1\n%r: vec2<u32> = CompositeConstruct %a %a',
    '%a: u32 = CompositeExtract %vector 1\n%r: vec2<u32> = VectorShuffle %vector %vector 1 1',
  ],
])('rewrites %j', (before, after) => {
  tester.expectChange(createBody(before), createBody(after));
});

test.each([
  ['a specialisation constant', '%r: u32 = IAdd %size u32(1)'],
  ['a specialisation expression', '%r: bool = IEqual %twice u32(16)'],
  ['a division by zero', '%r: u32 = UDiv u32(1) u32(0)'],
  ['a shift by the width', '%r: u32 = ShiftLeftLogical u32(1) u32(32)'],
  ['a sum with a negative zero', '%r: f32 = FAdd %f f32(0)'],
  ['a product that may flush a denormal', '%r: f32 = FMul %f f32(1)'],
  ['a product that is a negative zero', '%r: f32 = FMul f32(0) f32(-3)'],
  ['a conversion that rounds', '%r: f32 = FConvert f64(0.1)'],
  ['a comparison that a NaN fails', '%r: bool = FOrdEqual %f %f'],
  ['a function that devices approximate', '%r: f32 = ExtInst %glsl Sin f32(1)'],
  ['the payload of a NaN', '%r: f32 = Bitcast u32(2143289345)'],
  ['a type that has only a storage capability', '%r: u16 = UConvert u32(1)'],
  ['a subtraction from zero', '%r: u32 = ISub u32(0) %x'],
])('keeps %s', (_name, body) => {
  tester.expectNoChange(createBody(body));
});

test('folds a specialisation expression once its operand is given', () => {
  const module = parseModule(createBody('%r: u32 = IAdd %twice u32(1)'));
  specializeModule(module, { 0: 5 });
  tester.expectChange(module, createBody('', 'u32(11)'));
});

test('keeps floating-point arithmetic that may round toward zero', () => {
  tester.expectNoChange(
    createKernel('%r: f32 = FAdd f32(16777216) f32(3)', { declarations: 'Capability RoundingModeRTZ' }),
  );
});

test('keeps a NonUniform copy', () => {
  tester.expectNoChange(createKernel(`${START}\n%r: u32 = CopyObject %x`, { declarations: 'Decorate %r NonUniform' }));
});

describe('a phi', () => {
  const createIf = (condition, phi, result) =>
    createBody(
      `SelectionMerge %merge None\nBranchConditional ${condition} %then %merge\n%then:\nBranch %merge\n%merge:\n${phi}`,
      result,
    );

  test('becomes the constant from the only edge that is taken', () => {
    tester.expectChange(createIf('true', '%r: u32 = Phi %x %entry u32(2) %then', '%r'), createIf('true', '', 'u32(2)'));
  });

  test('stays if either edge may be taken', () => {
    tester.expectNoChange(createIf('%c', '%r: u32 = Phi u32(1) %entry u32(2) %then', '%r'));
  });

  test('goes if its loop does not change it', () => {
    const createLoop = (header, result) =>
      createBody(
        `Branch %loop\n%loop:\n${header}\nLoopMerge %exit %loop None\nBranchConditional %c %loop %exit\n%exit:`,
        result,
      );
    const header = '%i: u32 = Phi u32(2) %entry %next %loop\n%next: u32 = IMul %i u32(1)\n%r: u32 = IAdd %i %i';
    tester.expectChange(createLoop(header, '%r'), createLoop('', 'u32(4)'));
  });
});
