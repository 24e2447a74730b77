import { createAnalysisProvider, parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { readWgsl } from '@fenceline/wgsl';
import {
  createDivergenceAnalysis,
  OFFSET_POINTER,
  subgroupDivergenceAnalysis,
  workgroupDivergenceAnalysis,
} from '../src/index.ts';

/** `probe(value)` marks the value and the block that a test asks about. */
function analyzeWgsl(body, functions = '', analysis = workgroupDivergenceAnalysis) {
  const source = `enable subgroups;
    @group(0) @binding(0) var<uniform> count: u32;
    @group(0) @binding(1) var<storage> input: array<u32>;
    @group(0) @binding(2) var<storage, read_write> output: array<u32>;
    var<workgroup> tile: u32;
    var<workgroup> counter: atomic<u32>;
    var<private> state: u32;
    fn probe(value: u32) {}
    ${functions}
    @compute @workgroup_size(64)
    fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) { ${body} }`;
  const module = readWgsl(source, { onDiagnostic: () => undefined });
  const analyses = createAnalysisProvider(module);
  const [call] = analyses.get('call-graph').getCallSites(module.functions.find(({ name }) => name === 'probe'));
  return { divergence: analyses.get(analysis), value: call.getOperand(1), block: call.block };
}

function analyzeText(body, parts = {}, analysis = workgroupDivergenceAnalysis, assumptions = {}) {
  const prologue = '%lane: u32 = Load %localIndex\n%isLow: bool = ULessThan %lane u32(7)\n';
  const module = parseModule(createKernel(prologue + body, parts), { intrinsics: [LANE_ID, OFFSET_POINTER] });
  const named = new Map();
  module.forEachInLayoutOrder((instruction) => named.set(instruction.name, instruction));
  return { divergence: createAnalysisProvider(module, assumptions).get(analysis), get: (name) => named.get(name) };
}

const LANE_ID = { name: 'lane_id', hasResult: true, effects: {} };

describe('values', () => {
  test.each([
    ['the workgroup id and a uniform buffer', 'probe(group.x + count);', false, false],
    ['the invocation index', 'probe(lane * 2);', true, true],
    ['a read-only buffer at a uniform address', 'output[0] = 1; probe(input[count]);', false, false],
    ['a read-only buffer at a divergent address', 'probe(input[lane]);', true, true],
    ['a written buffer', 'output[lane] = 1; probe(output[0]);', false, true],
    ['written workgroup memory', 'tile = 1; workgroupBarrier(); probe(tile);', false, true],
    ['workgroupUniformLoad', 'tile = lane; probe(workgroupUniformLoad(&tile));', false, false],
    [
      'a load between two workgroupUniformLoads',
      'let a = workgroupUniformLoad(&tile); tile = 1; let b = tile; let c = workgroupUniformLoad(&tile); probe(b);',
      false,
      true,
    ],
    ['an atomic', 'probe(atomicAdd(&counter, 1));', true, true],
    ['a reduction', 'probe(subgroupAdd(lane));', false, true],
    ['a ballot', 'probe(subgroupBallot(lane < 3).x);', false, true],
    ['a scan', 'probe(subgroupInclusiveAdd(count));', true, true],
    ['a shuffle from one invocation', 'probe(subgroupShuffle(lane, count));', false, true],
    ['a shuffle from several invocations', 'probe(subgroupShuffle(lane, lane ^ 1));', true, true],
    ['a variable set under a uniform branch', 'var x = 0u; if count > 1 { x = 1; } probe(x);', false, false],
    ['a variable set under a divergent branch', 'var x = 0u; if lane > 1 { x = 1; } probe(x);', true, true],
    ['an array written at a divergent index', 'var x: array<u32, 64>; x[lane] = 1; probe(x[0]);', true, true],
    [
      'the counter of a uniform loop',
      'var i = 0u; for (; i < count; i++) { if lane > i { continue; } } probe(i);',
      false,
      false,
    ],
    ['the counter of a divergent loop', 'var i = 0u; for (; i < lane; i++) {} probe(i);', true, true],
  ])('%s', (_name, body, inSubgroup, inWorkgroup) => {
    const answers = [subgroupDivergenceAnalysis, workgroupDivergenceAnalysis].map((analysis) => {
      const { divergence, value, block } = analyzeWgsl(body, '', analysis);
      return divergence.isDivergent(value, block);
    });
    expect(answers).toEqual([inSubgroup, inWorkgroup]);
  });

  const FUNCTIONS = `fn double(x: u32) -> u32 { return 2 * x; }
    fn pick(x: u32) -> u32 { if x > 3 { return 1; } return 2; }
    fn assign(p: ptr<function, u32>, x: u32) { *p = x; }
    fn setState() { state = 1; }`;
  test.each([
    ['probe(double(count));', false],
    ['probe(double(lane));', true],
    ['probe(pick(count));', false],
    ['probe(pick(lane));', true],
    ['var x = 0u; assign(&x, count); probe(x);', false],
    ['var x = 0u; assign(&x, lane); probe(x);', true],
    ['var x = 0u; if lane > 1 { assign(&x, count); } probe(x);', true],
    ['setState(); probe(state);', false],
    ['if lane > 1 { setState(); } probe(state);', true],
  ])('through calls: %s', (body, expected) => {
    const { divergence, value, block } = analyzeWgsl(body, FUNCTIONS);
    expect(divergence.isDivergent(value, block)).toBe(expected);
  });

  test('a value is uniform in a divergent loop and divergent after it', () => {
    const { divergence, get } = analyzeText(`Branch %header
      %header:
      %index: u32 = Phi u32(0) %entry %next %header
      %next: u32 = IAdd %index u32(1)
      %repeats: bool = ULessThan %next %lane
      LoopMerge %exit %header 0
      BranchConditional %repeats %header %exit
      %exit:
      %after: u32 = IAdd %next u32(1)`);
    expect(divergence.isDivergent(get('next'))).toBe(false);
    expect(divergence.isDivergent(get('next'), get('exit').block)).toBe(true);
    expect(divergence.hasDivergentExit(get('header').block)).toBe(true);
    const chain = divergence.explainValue(get('after')).map(({ instruction }) => instruction.name);
    expect(chain).toEqual(['lane', 'repeats', 'header', 'header', 'after']);
  });

  test('a phi is divergent only if a divergent branch selects between different values', () => {
    const { divergence, get } = analyzeText(`SelectionMerge %merge 0
      BranchConditional %isLow %then %merge
      %then:
      Branch %merge
      %merge:
      %different: u32 = Phi u32(0) %entry u32(1) %then
      %same: u32 = Phi u32(1) %entry u32(1) %then`);
    expect([divergence.isDivergent(get('different')), divergence.isDivergent(get('same'))]).toEqual([true, false]);
    expect(divergence.isBranchDivergent(get('entry').block)).toBe(true);
    expect(divergence.explainBranch(get('entry').block)[0].reason).toBe('reads the built-in LocalInvocationIndex');
  });

  test.each([
    [false, true],
    [true, false],
  ])('with distinctBindings %s, a load from another binding is divergent: %s', (distinctBindings, expected) => {
    const declarations = `Decorate %other DescriptorSet 0
      Decorate %other Binding 1
      %other: ptr<StorageBuffer,%Buffer> = Variable StorageBuffer`;
    const body = `%target: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %lane
      Store %target u32(1)
      %source: ptr<StorageBuffer,u32> = AccessChain %other u32(0) u32(0)
      %loaded: u32 = Load %source`;
    const { divergence, get } = analyzeText(body, { declarations }, workgroupDivergenceAnalysis, { distinctBindings });
    expect(divergence.isDivergent(get('loaded'))).toBe(expected);
  });

  test.each([
    ['u32(4)', false],
    ['%lane', true],
  ])('an offset pointer at %s is as divergent as its offset', (offset, expected) => {
    const { divergence, get } = analyzeText(`%pointer: ptr<StorageBuffer,u32> = offset_pointer %buffer ${offset}`);
    expect(divergence.isDivergent(get('pointer'))).toBe(expected);
  });

  test('an intrinsic is divergent unless a rule describes it', () => {
    const body = '%id: u32 = lane_id\n%sum: u32 = IAdd %id u32(1)';
    const standard = analyzeText(body);
    expect(standard.divergence.isDivergent(standard.get('sum'))).toBe(true);
    const rule = ({ opcode }) => (opcode === 'lane_id' ? 'uniform' : undefined);
    const custom = analyzeText(body, {}, createDivergenceAnalysis('custom', 'workgroup', rule));
    expect(custom.divergence.isDivergent(custom.get('sum'))).toBe(false);
  });
});

describe('control flow', () => {
  const createLoop = (body) => `for (var i = 0u; i < count; i++) { ${body} }`;
  test.each([
    ['after a divergent if', 'if lane > 1 { output[0] = 1; } probe(0);', true],
    ['in a divergent if', 'if lane > 1 { probe(0); }', false],
    ['after a uniform return', 'if count > 1 { return; } probe(0);', true],
    ['after a divergent return', 'if count > 1 { if lane > 1 { return; } } probe(0);', false],
    ['after a divergent loop', 'for (var i = 0u; i < lane; i++) {} probe(0);', true],
    ['after a loop with a divergent return', `${createLoop('if lane > i { return; }')} probe(0);`, false],
    [
      'after a uniform return in a divergent loop',
      `${createLoop('if count == 9 { return; } if lane > 3 { break; }')} probe(0);`,
      false,
    ],
    ['before a divergent continue', createLoop('probe(0); if lane > i { continue; }'), true],
    ['after a divergent continue', createLoop('if lane > i { continue; } probe(0);'), false],
    ['before a divergent break', createLoop('probe(0); if lane > i { break; }'), false],
    ['before a divergent return in a loop', createLoop('probe(0); if lane > i { return; }'), false],
    [
      'before a break that follows a divergent continue',
      createLoop('probe(0); if lane > 3 { continue; } if count == 9 { break; }'),
      false,
    ],
    ['in an outer loop after a divergent inner loop', createLoop('loop { if lane > 3 { break; } } probe(0);'), true],
    [
      'after a divergent break from a switch',
      'switch count { default { if lane > 1 { break; } output[0] = 1; } } probe(0);',
      true,
    ],
    ['in a switch after a divergent break', 'switch count { default { if lane > 1 { break; } probe(0); } }', false],
    ['in a function with uniform callers', 'callee();', true],
    ['in a function with one divergent caller', 'callee(); if lane > 1 { callee(); }', false],
  ])('%s', (_name, body, expected) => {
    const { divergence, block } = analyzeWgsl(body, body.includes('callee') ? 'fn callee() { probe(0); }' : '');
    expect(divergence.isUniformControlFlow(block)).toBe(expected);
    expect(divergence.explainControlFlow(block).length === 0).toBe(expected);
  });

  test.each([
    ['%isLow', false],
    ['true', true],
  ])('after a call that discards if %s', (condition, expected) => {
    const functions = `function %discardIf: void {
      %condition: bool = FunctionParameter
      %start:
      SelectionMerge %end 0
      BranchConditional %condition %discard %end
      %discard:
      Kill
      %end:
      Return
      }`;
    const body = `%call: void = FunctionCall %discardIf ${condition}\nBranch %after\n%after:`;
    const { divergence, get } = analyzeText(body, { functions });
    expect(divergence.isUniformControlFlow(get('after').block)).toBe(expected);
  });

  test('a loop without a merge instruction is treated as divergent', () => {
    const { divergence, get } = analyzeText(`Branch %header
      %header:
      %index: u32 = Phi u32(0) %entry u32(1) %header
      BranchConditional %isLow %header %exit
      %exit:`);
    expect(divergence.isUniformControlFlow(get('header').block)).toBe(false);
    expect(divergence.isDivergent(get('index'))).toBe(true);
  });

  test('a chain of 20,000 values does not overflow the stack', () => {
    const additions = Array.from({ length: 20_000 }, (_, index) => `%v${index + 1}: u32 = IAdd %v${index} u32(1)`);
    const { divergence, get } = analyzeText(['%v0: u32 = CopyObject %lane', ...additions].join('\n'));
    expect(divergence.explainValue(get('v20000'))).toHaveLength(20_002);
  });
});
