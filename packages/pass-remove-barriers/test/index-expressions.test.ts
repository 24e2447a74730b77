import { BARRIER, countBarriers, DECLARATIONS, formatLoad, formatLoop, formatStore } from './support.ts';

const INPUTS = `${DECLARATIONS}
  Decorate %groupId BuiltIn WorkgroupId
  Decorate %globalId BuiltIn GlobalInvocationId
  Decorate %subgroupId BuiltIn SubgroupId
  Decorate %Parameters Block
  MemberDecorate %Parameters 0 Offset 0
  %Parameters = TypeStruct u32
  %parameters: ptr<PushConstant,%Parameters> = Variable PushConstant
  %groupId: ptr<Input,vec3<u32>> = Variable Input
  %globalId: ptr<Input,vec3<u32>> = Variable Input
  %subgroupId: ptr<Input,u32> = Variable Input`;

// The store is at 64 + t, so a load below 64 cannot conflict with it.
test.each([
  ['BitwiseAnd %count u32(62)', 0],
  ['BitwiseAnd %count u32(66)', 1],
  ['UDiv %count u32(67108864)', 0],
  ['UDiv %count u32(33554432)', 1],
  ['ShiftRightLogical %count u32(26)', 0],
  ['ShiftRightLogical %count u32(25)', 1],
  ['BitwiseXor %count u32(26)', 1],
  ['BitwiseXor %count u32(67108864)', 1],
  ['UMod %count u32(63)', 0],
  ['SMod %count u32(64)', 0],
  ['SRem %count u32(64)', 1],
  ['Select %isLow u32(1) u32(2)', 0],
  ['Select %isLow u32(1) u32(70)', 1],
])('the range of %s', (definition, expectedCount) => {
  const definitions = ['%isLow: bool = ULessThan %t u32(9)', '%a: u32 = IAdd %t u32(64)', `%b: u32 = ${definition}`];
  expect(countBarriers([...definitions, formatStore('%a'), BARRIER, formatLoad('%b')])).toBe(expectedCount);
});

test.each([
  ['WorkgroupId', '%NAMEPointer: ptr<Input,u32> = AccessChain %groupId u32(0)', 0],
  ['GlobalInvocationId.y', '%NAMEPointer: ptr<Input,u32> = AccessChain %globalId u32(1)', 0],
  ['a push constant', '%NAMEPointer: ptr<PushConstant,u32> = AccessChain %parameters u32(0)', 0],
  ['SubgroupId', '%NAMEPointer: ptr<Input,u32> = CopyObject %subgroupId', 1],
])('an offset that is loaded twice from %s', (_name, pointer, expectedCount) => {
  const formatIndex = (name) =>
    `${pointer}\n%NAMEOffset: u32 = Load %NAMEPointer\n%NAME: u32 = IAdd %t %NAMEOffset`.replaceAll('NAME', name);
  const lines = [formatIndex('a'), formatStore('%a'), BARRIER, formatIndex('b'), formatLoad('%b')];
  expect(countBarriers(lines, { declarations: INPUTS })).toBe(expectedCount);
});

test('a table of the invocation is not uniform inside a non-linear function', () => {
  const definitions = ['%half: u32 = UDiv %t u32(2)', '%offset: u32 = IMul %half %count', '%a: u32 = IAdd %t %offset'];
  expect(countBarriers([...definitions, formatStore('%a'), BARRIER, formatLoad('%a')])).toBe(1);
});

test('an index that depends on both the invocation and the phase of a loop', () => {
  const body = ['%phase: u32 = BitwiseAnd %i u32(1)', '%a: u32 = BitwiseXor %t %phase', formatStore('%a'), BARRIER];
  expect(countBarriers([formatLoop('%count', body)])).toBe(1);
});

test('a variable that is constant for a whole period of phases, and then changes, is not periodic', () => {
  const phi = '%shift: u32 = Phi u32(1048576) %entry %halved %latch';
  const body = [
    '%halved: u32 = ShiftRightLogical %shift u32(1)',
    '%offset: u32 = BitwiseAnd %shift u32(1)',
    '%a: u32 = IAdd %t %offset',
    formatStore('%a'),
    BARRIER,
  ];
  expect(countBarriers([formatLoop('%count', body, phi)])).toBe(1);
});

test.each([
  ['another member', '%t u32(1) u32(0)', 0],
  ['the same member', 'u32(0) u32(0)', 1],
])('a store to a member of a workgroup struct, then a load of %s', (_name, indices, expectedCount) => {
  const declarations = `${DECLARATIONS}
    %Pair = TypeStruct u32 vec2<u32>
    %pairs: ptr<Workgroup,array<%Pair,64>> = Variable Workgroup`;
  const lines = [
    '%first: ptr<Workgroup,u32> = AccessChain %pairs %t u32(0)\nStore %first %t',
    BARRIER,
    `%second: ptr<Workgroup,u32> = AccessChain %pairs ${indices}\n%value: u32 = Load %second`,
  ];
  expect(countBarriers(lines, { declarations })).toBe(expectedCount);
});
