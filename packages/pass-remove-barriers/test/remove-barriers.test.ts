import { parseModule } from '@fenceline/ir';
import { PassTester } from '@fenceline/testing';
import { removeBarriers } from '../src/index.ts';
import {
  BARRIER,
  countBarriers,
  createText,
  DECLARATIONS,
  formatAtomic,
  formatIf,
  formatLoad,
  formatLoop,
  formatStore,
  listBarrierBlocks,
  SUBGROUP_BARRIER,
} from './support.ts';

describe('a barrier between two accesses', () => {
  test.each([
    ['the same element of each invocation', [], '%t', '%t', 0],
    ['a neighbour', ['%a: u32 = IAdd %t u32(1)'], '%t', '%a', 1],
    ['one element for all', [], 'u32(0)', 'u32(0)', 1],
    ['different constant elements', [], 'u32(0)', 'u32(1)', 0],
    ['the other half', ['%a: u32 = IAdd %t u32(64)'], '%t', '%a', 0],
    ['halves that share one element', ['%a: u32 = IAdd %t u32(63)'], '%t', '%a', 1],
    ['even and odd elements', ['%a: u32 = IMul %t u32(2)', '%b: u32 = IAdd %a u32(3)'], '%a', '%b', 0],
    ['one permutation', ['%a: u32 = BitwiseXor %t u32(5)'], '%a', '%a', 0],
    ['two permutations', ['%a: u32 = BitwiseXor %t u32(5)'], '%t', '%a', 1],
    ['pairs of invocations', ['%a: u32 = UDiv %t u32(2)'], '%a', '%a', 1],
    ['a product that wraps', ['%a: u32 = IMul %t u32(2147483648)'], '%a', '%a', 1],
    ['a common unknown offset', ['%a: u32 = IAdd %t %count'], '%a', '%a', 0],
    ['an unknown offset on one side', ['%a: u32 = IAdd %t %count'], '%t', '%a', 1],
    ['an unknown stride', ['%a: u32 = IMul %t %count'], '%a', '%a', 1],
    [
      'an offset that each invocation loads',
      ['%p: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %t', '%x: u32 = Load %p', '%a: u32 = IAdd %t %x'],
      '%a',
      '%a',
      1,
    ],
  ])('of %s', (_name, definitions, stored, loaded, expectedCount) => {
    expect(countBarriers([...definitions, formatStore(stored), BARRIER, formatLoad(loaded)])).toBe(expectedCount);
  });

  // The load is at 64 + t - count, and the store at t.
  test.each([
    ['UGreaterThanEqual %t %count', 64, true, 0],
    ['ULessThan %t %count', 64, false, 0],
    ['UGreaterThan %t %count', 63, true, 0],
    ['UGreaterThanEqual %t %count', 63, true, 1],
    ['UGreaterThanEqual %t %count', 64, false, 1],
    ['ULessThanEqual %t %count', 64, true, 1],
    ['SGreaterThanEqual %t %count', 64, true, 1],
  ])('with an index that %s bounds, from %d, in the arm %s', (comparison, base, isThenArm, expectedCount) => {
    const load = ['%a: u32 = ISub %t %count', `%b: u32 = IAdd %a u32(${base})`, formatLoad('%b')];
    const branch = formatIf('a', '%c', isThenArm ? load : [], isThenArm ? [] : load);
    expect(countBarriers([formatStore('%t'), BARRIER, `%c: bool = ${comparison}`, branch])).toBe(expectedCount);
  });

  test('goes between reads, and stays between atomics', () => {
    expect(countBarriers([formatLoad('u32(0)'), BARRIER, formatLoad('u32(0)')])).toBe(0);
    expect(countBarriers([formatAtomic('u32(0)'), BARRIER, formatAtomic('u32(0)')])).toBe(1);
  });

  test('stays for buffers that it does not name, unless their bindings are distinct', () => {
    const lines = [formatLoad('%t', 'buffer'), BARRIER, formatStore('%t', 'other')];
    expect(countBarriers(lines)).toBe(1);
    expect(countBarriers(lines, {}, { distinctBindings: true })).toBe(0);
  });

  test.each([
    ['the same single invocation', 'u32(0)', 0],
    ['another single invocation', 'u32(1)', 1],
  ])('under guards for %s', (_name, reader, expectedCount) => {
    const lines = [`%writes: bool = IEqual %t u32(0)`, `%reads: bool = IEqual %t ${reader}`];
    lines.push(
      formatIf('a', '%writes', [formatStore('u32(0)')]),
      BARRIER,
      formatIf('b', '%reads', [formatLoad('u32(0)')]),
    );
    expect(countBarriers(lines)).toBe(expectedCount);
  });
});

test.each([
  ['a swizzle', 'vec2<u32> = VectorShuffle %id %id 1 0', 1, 0],
  ['the other component of a swizzle', 'vec2<u32> = VectorShuffle %id %id 1 0', 0, 1],
  ['the second operand of a shuffle', 'vec2<u32> = VectorShuffle %factors %id 3 0', 0, 0],
  ['the first operand of a shuffle', 'vec2<u32> = VectorShuffle %factors %id 3 0', 1, 1],
  ['an undefined component', 'vec2<u32> = VectorShuffle %id %id 4294967295 0', 0, 1],
  ['a sum', 'vec3<u32> = IAdd %id %factors', 0, 0],
  ['a difference that cancels', 'vec3<u32> = ISub %id %id', 0, 1],
  ['a product', 'vec3<u32> = IMul %id %factors', 0, 0],
  ['a bitcast', 'vec3<u32> = Bitcast %signed', 0, 0],
  ['a quotient', 'vec3<u32> = UDiv %id %factors', 0, 1],
])('an index that is a component of %s', (_name, definition, componentIndex, expectedCount) => {
  const declarations = `${DECLARATIONS}\nDecorate %localId BuiltIn LocalInvocationId\n%localId: ptr<Input,vec3<u32>> = Variable Input`;
  const lines = [
    '%id: vec3<u32> = Load %localId\n%signed: vec3<i32> = Bitcast %id',
    '%factors: vec3<u32> = CompositeConstruct u32(2) u32(1) u32(1)',
    `%vector: ${definition}\n%a: u32 = CompositeExtract %vector ${componentIndex}`,
  ];
  expect(countBarriers([...lines, formatStore('%a'), BARRIER, formatLoad('%a')], { declarations })).toBe(expectedCount);
});

describe('a barrier between two accesses under a compound condition', () => {
  const formatShortCircuit = (targets, directValue, otherValue) => `
    SelectionMerge %joined None
    BranchConditional ${targets}
    %second:
    Branch %joined
    %joined:
    %c: bool = Phi ${directValue} %entry ${otherValue} %second`;

  test.each([
    ['isFirst & isSet', '%c: bool = LogicalAnd %isFirst %isSet', true, 0],
    ['not (isFirst & isSet)', '%c: bool = LogicalAnd %isFirst %isSet', false, 1],
    ['isFirst | isSet', '%c: bool = LogicalOr %isFirst %isSet', true, 1],
    ['not (isOther | isSet)', '%c: bool = LogicalOr %isOther %isSet', false, 0],
    ['isFirst && isSet', formatShortCircuit('%isFirst %second %joined', '%isFirst', '%isSet'), true, 0],
    ['isSet && isFirst', formatShortCircuit('%isSet %second %joined', '%isSet', '%isFirst'), true, 0],
    ['not (isSet && isOther)', formatShortCircuit('%isSet %second %joined', '%isSet', '%isOther'), false, 1],
    ['isSet || isFirst', formatShortCircuit('%isSet %joined %second', '%isSet', '%isFirst'), true, 1],
    ['not (isOther || isSet)', formatShortCircuit('%isOther %joined %second', '%isOther', '%isSet'), false, 0],
    ['isSet ? isFirst : isOther', formatShortCircuit('%isSet %second %joined', '%isOther', '%isFirst'), true, 1],
  ])('%s', (_name, condition, isThenArm, expectedCount) => {
    const store = [formatStore('u32(0)')];
    const lines = [
      '%isFirst: bool = IEqual %t u32(0)\n%isOther: bool = INotEqual %t u32(0)\n%isSet: bool = IEqual %count u32(0)',
      condition,
      formatIf('a', '%c', isThenArm ? store : [], isThenArm ? [] : store),
      BARRIER,
      formatIf('b', '%isFirst', [formatLoad('u32(0)')]),
    ];
    expect(countBarriers(lines)).toBe(expectedCount);
  });
});

test('a specialisable workgroup size overrides a LocalSize of 1', () => {
  const declarations = `${DECLARATIONS}\nDecorate %size BuiltIn WorkgroupSize\n%size: vec3<u32> = SpecConstantComposite %count u32(1) u32(1)`;
  const exchange = [formatStore('%t'), BARRIER, formatLoad('u32(0)')];
  expect(countBarriers(exchange, { workgroupSize: 1 })).toBe(0);
  expect(countBarriers(exchange, { workgroupSize: 1, declarations })).toBe(1);
  expect(countBarriers([formatStore('%t'), BARRIER, formatLoad('%t')], { workgroupSize: 1, declarations })).toBe(0);
});

test('of two barriers that each make the other redundant, one stays', () => {
  expect(countBarriers([formatStore('%t'), BARRIER, formatLoad('%t', 'buffer'), BARRIER, formatLoad('u32(0)')])).toBe(
    1,
  );
});

test('a barrier on one path does not replace one on all paths', () => {
  const lines = [
    formatStore('%t'),
    '%c: bool = IEqual %count u32(0)',
    formatIf('a', '%c', [BARRIER]),
    BARRIER,
    formatLoad('u32(0)'),
  ];
  expect(listBarrierBlocks(createText(lines))).toEqual(['aEnd']);
});

describe('in a loop', () => {
  const createExchange = (base) => [
    `%own: u32 = IAdd ${base} %t`,
    formatStore('%own'),
    BARRIER,
    formatLoad(base),
    BARRIER,
  ];

  // Mesa asks whether the barrier dominates the accesses, and so misses the back edge.
  test('a barrier at the top separates one iteration from the next', () => {
    const body = [BARRIER, '%a: u32 = IAdd %t %i', formatStore('%a')];
    expect(listBarrierBlocks(createText([formatLoop('%count', body)]))).toEqual(['body']);
  });

  test.each([
    ['one buffer', '%count', [], 'u32(0)', '', 2],
    ['one buffer and one iteration', 'u32(1)', [], 'u32(0)', '', 1],
    ['one buffer and two iterations', 'u32(2)', [], 'u32(0)', '', 2],
    [
      'buffers that alternate with the counter',
      '%count',
      ['%s: u32 = BitwiseAnd %i u32(1)', '%base: u32 = IMul %s u32(64)'],
      '%base',
      '',
      1,
    ],
    [
      'buffers that alternate every other iteration',
      '%count',
      ['%s: u32 = BitwiseAnd %i u32(2)', '%base: u32 = IMul %s u32(64)'],
      '%base',
      '',
      2,
    ],
    [
      'three buffers and a bounded counter',
      'u32(100)',
      ['%s: u32 = UMod %i u32(3)', '%base: u32 = IMul %s u32(64)'],
      '%base',
      '',
      1,
    ],
    [
      'buffers that a variable toggles',
      '%count',
      ['%toggled: u32 = ISub u32(64) %base'],
      '%base',
      '%base: u32 = Phi u32(0) %entry %toggled %latch',
      1,
    ],
    [
      'toggled buffers that overlap',
      '%count',
      ['%toggled: u32 = ISub u32(32) %base'],
      '%base',
      '%base: u32 = Phi u32(0) %entry %toggled %latch',
      2,
    ],
  ])('with %s', (_name, end, definitions, base, phis, expectedCount) => {
    expect(countBarriers([formatLoop(end, [...definitions, ...createExchange(base)], phis)])).toBe(expectedCount);
  });

  test('one barrier after the loop takes over', () => {
    const lines = [formatStore('%t'), formatLoop('%count', [BARRIER]), formatLoad('u32(0)')];
    expect(listBarrierBlocks(createText(lines))).toEqual(['exit']);
  });

  test('no barrier moves to where some invocations have returned', () => {
    const earlyReturn =
      '%c: bool = IEqual %t u32(3)\nSelectionMerge %stay None\nBranchConditional %c %leave %stay\n%leave:\nReturn\n%stay:';
    const lines = [
      formatStore('%t'),
      earlyReturn,
      formatLoop('%count', [BARRIER]).replace('%entry', '%stay'),
      formatLoad('u32(0)'),
    ];
    expect(listBarrierBlocks(createText(lines))).toEqual(['body']);
  });
});

describe('a barrier stays', () => {
  const divergent = '%c: bool = ULessThan %t u32(7)';

  test('where it reconverges the subgroup', () => {
    const vote = '%first: bool = GroupNonUniformElect u32(3)';
    expect(countBarriers([divergent, formatIf('a', '%c', []), BARRIER, vote])).toBe(1);
    expect(countBarriers([BARRIER, vote])).toBe(0);
  });

  test('in each arm of a divergent branch', () => {
    expect(
      countBarriers([divergent, formatIf('a', '%c', [formatStore('%t'), BARRIER], [BARRIER, formatLoad('u32(0)')])]),
    ).toBe(2);
  });

  test('at subgroup scope, unless a workgroup barrier covers it', () => {
    expect(countBarriers([formatStore('%t'), SUBGROUP_BARRIER, SUBGROUP_BARRIER, formatLoad('u32(0)')])).toBe(2);
    expect(countBarriers([formatStore('%t'), SUBGROUP_BARRIER, BARRIER, formatLoad('u32(0)')])).toBe(1);
  });

  test('between a buffer access and a buffer atomic that do not conflict', () => {
    expect(
      countBarriers(
        [formatStore('%t', 'buffer'), BARRIER, formatAtomic('u32(0)', 'other')],
        {},
        { distinctBindings: true },
      ),
    ).toBe(1);
  });

  test.each([
    ['is pinned', [`${BARRIER} pinned`]],
    ['shares a module with an unknown instruction', [BARRIER, 'Unknown 65000']],
    ['is next to a barrier whose scope is specialisable', [BARRIER, 'MemoryBarrier %count u32(264)']],
  ])('that %s', (_name, lines) => {
    expect(countBarriers(lines)).toBe(1);
  });

  test('for a function that a tensor load calls', () => {
    const functions = `function %decode: u32 {\n%start:\n${formatLoad('u32(0)')}\nReturnValue u32(0)\n}`;
    const load = '%m: u32 = CooperativeMatrixLoadTensorNV %buffer u32(0) u32(0) None DecodeFunc %decode';
    expect(countBarriers([formatStore('%t'), BARRIER, load], { functions })).toBe(1);
  });
});

test('a function is cloned when only one of its calls needs the barrier', () => {
  const functions = `function %synchronize: void {\n%start:\n${BARRIER}\nReturn\n}`;
  const formatCall = (name) => `%${name}: void = FunctionCall %synchronize`;
  const text = createText(
    [formatCall('a'), formatStore('%t'), formatCall('b'), formatLoad('u32(0)'), formatCall('c')],
    { functions },
  );
  const calls = new PassTester(removeBarriers)
    .run(text)
    .module.functions[0].entryBlock.toArray()
    .flatMap((call) => call.getCallees());
  expect(calls.map(({ entryBlock }) => entryBlock.first.opcode)).toEqual(['Return', 'barrier', 'Return']);
  expect(calls[0]).toBe(calls[2]);
});

test('in WGSL an index that may be out of bounds reaches any element', () => {
  const count = (index) => {
    const module = parseModule(
      createText(['%a: u32 = IAdd %t %count', formatStore(index), BARRIER, formatLoad(index)]),
    );
    module.sourceLanguage = 'wgsl';
    return listBarrierBlocks(module).length;
  };
  expect([count('%t'), count('%a')]).toEqual([0, 1]);
});

test('hundreds of barriers between private elements all go', () => {
  expect(countBarriers(Array.from({ length: 300 }, () => `${formatStore('%t')}\n${BARRIER}`))).toBe(0);
});

test('the remark of a kept barrier names the pair', () => {
  const { diagnostics } = new PassTester(removeBarriers).run(
    createText([formatStore('%t'), BARRIER, formatLoad('u32(0)')]),
  );
  expect(diagnostics).toMatchObject([
    { rule: 'kept', message: expect.stringMatching(/write of tile .* before the read of tile/) },
  ]);
});
