import { runPasses, withOptions } from '@fenceline/ir';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';
import { createKernel, PassTester } from '@fenceline/testing';
import { readWgsl } from '@fenceline/wgsl';
import { nakAddBarriers } from '../src/index.ts';

const WORK = 'atomicAdd(&counter, 1);';
const tester = new PassTester(nakAddBarriers);

function compileWgsl(body, functions = '') {
  const module = readWgsl(`
    @group(0) @binding(0) var<uniform> count: u32;
    var<workgroup> counter: atomic<u32>;
    ${functions}
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) { ${body} }`);
  runPasses(module, varsToSsa);
  return module;
}

/** Returns the convergence instructions in layout order, such as `set break sync`. */
function listConvergenceInstructions({ text }) {
  return [...text.matchAll(/bar_(\w+)_nv/g)].map(([, name]) => name).join(' ');
}

const createLoop = (body) => `for (var i = 0u; i < count; i++) { ${body} } ${WORK}`;

describe('convergence barriers', () => {
  test.each([
    ['a divergent if', `if lane > 1 { ${WORK} } ${WORK}`, 'set sync'],
    ['a divergent switch', `switch lane { case 1 { ${WORK} } default { } } ${WORK}`, 'set sync'],
    ['a divergent loop', `for (var i = 0u; i < lane; i++) { ${WORK} } ${WORK}`, 'set sync'],
    ['a divergent break', createLoop(`if lane > i { break; } ${WORK}`), 'set sync'],
    [
      'a break out of a divergent if',
      createLoop(`if lane > 9 { if lane > i { break; } ${WORK} } ${WORK}`),
      'set set break sync sync',
    ],
    [
      'a break out of a uniform switch',
      `switch count { default { if lane > 1 { break; } ${WORK} } } ${WORK}`,
      'set sync',
    ],
    ['a divergent if at the end of a loop body', createLoop(`if lane > i { ${WORK} }`), 'set sync'],
    ['a return out of a divergent if', `if lane > 1 { if lane > 2 { return; } ${WORK} } ${WORK}`, 'set sync'],
  ])('wraps %s', (_name, body, expected) => {
    expect(listConvergenceInstructions(tester.run(compileWgsl(body)))).toBe(expected);
  });

  test.each([
    ['uniform control flow', createLoop(`if count > i { ${WORK} continue; } if count == 3 { break; }`)],
    ['an if at the end of the shader', `if lane > 1 { ${WORK} }`],
    ['an if that only one path leaves', `if lane > 1 { return; } ${WORK}`],
  ])('adds none for %s', (_name, body) => {
    tester.expectNoChange(compileWgsl(body));
  });

  test('reconverges after a call with a divergent return, and breaks the barriers that the return leaves', () => {
    const callee = `fn callee(x: u32) { if x > 1 { if x > 2 { return; } ${WORK} } ${WORK} }`;
    const result = tester.run(compileWgsl(`if lane > 7 { callee(lane); ${WORK} } ${WORK}`, callee));
    expect(listConvergenceInstructions(result)).toBe('set set sync sync set break sync');
    expect(result.outputs['convergence-barriers']).toEqual({ count: 3, peakLiveCount: 3 });
  });

  test('reports more live barriers than the hardware has registers', () => {
    const body = Array.from({ length: 20 }).reduce(
      (inner, _, index) => `if lane > ${index} { ${inner} } ${WORK}`,
      WORK,
    );
    expect(tester.run(compileWgsl(body)).outputs['convergence-barriers']).toEqual({ count: 20, peakLiveCount: 20 });
  });

  test('wraps an if whose arms meet at a single-block loop before the merge block', () => {
    const kernel = createKernel(`%lane: u32 = Load %localIndex
      %isLow: bool = ULessThan %lane u32(7)
      SelectionMerge %merge 0
      BranchConditional %isLow %then %loop
      %then:
      Branch %loop
      %loop:
      LoopMerge %exit %loop 0
      BranchConditional false %loop %exit
      %exit:
      Branch %merge
      %merge:
      %after: u32 = Load %localIndex`);
    expect(listConvergenceInstructions(tester.run(kernel))).toBe('set sync');
  });

  test('changes nothing in a second run', () => {
    tester.expectNoChange(
      tester.run(compileWgsl(createLoop(`if lane > 9 { if lane > i { continue; } ${WORK} } ${WORK}`))).module,
    );
  });

  test('adds none below SM 70', () => {
    new PassTester(withOptions(nakAddBarriers, { sm: 62 })).expectNoChange(
      compileWgsl(`if lane > 1 { ${WORK} } ${WORK}`),
    );
  });

  test('refuses unstructured control flow', () => {
    const kernel = createKernel('Branch %loop\n%loop:\nBranchConditional true %loop %exit\n%exit:');
    expect(() => tester.run(kernel)).toThrow(/function main has unstructured control flow/);
  });
});

describe('execution scopes', () => {
  const FENCE = 'memory=workgroup semantics=acquire|release modes=shared';
  test.each([
    [64, `barrier execution=subgroup ${FENCE}`, `barrier ${FENCE}`],
    [64, 'barrier execution=subgroup', ''],
    [64, 'barrier memory=device semantics=acquire', ''],
    [32, `barrier execution=workgroup ${FENCE}`, `barrier ${FENCE}`],
    [32, 'barrier execution=workgroup', ''],
    [32, 'control_barrier', ''],
  ])('in a workgroup of %i, lowers %s', (workgroupSize, before, after) => {
    tester.expectChange(createKernel(before, { workgroupSize }), createKernel(after, { workgroupSize }));
  });

  test('keeps workgroup scope in a workgroup of two warps', () => {
    tester.expectNoChange(createKernel('barrier execution=workgroup', { workgroupSize: 33 }));
  });

  test('keeps workgroup scope if the size is specialisable', () => {
    const declarations = `Decorate %width SpecId 0
      Decorate %size BuiltIn WorkgroupSize
      %width: u32 = SpecConstant 1
      %size: vec3<u32> = SpecConstantComposite %width u32(1) u32(1)`;
    tester.expectNoChange(createKernel('barrier execution=workgroup', { workgroupSize: 1, declarations }));
  });

  test('keeps an execution scope that is wider than the workgroup', () => {
    tester.expectNoChange(createKernel('barrier execution=device', { workgroupSize: 8 }));
  });
});

describe("defects of Mesa's nak_nir_add_barriers", () => {
  test('a barrier is skipped before a sync, also one whose barrier is in a register', () => {
    const body = createLoop(`if lane > 9 { if lane > i { break; } if lane > 3 { ${WORK} } } ${WORK}`);
    expect(listConvergenceInstructions(tester.run(compileWgsl(body)))).toBe('set set break sync sync');
  });

  test('lanes that continue early rejoin the rest in the same iteration', () => {
    const { module } = tester.run(compileWgsl(createLoop(`if lane > i { continue; } ${WORK}`)));
    const { continueTarget } = module.functions[0].blocks.find((block) => block.continueTarget);
    expect(continueTarget.firstStatement.opcode).toBe('bar_sync_nv');
  });

  test('a value that leaves a divergent loop is divergent', () => {
    const body = `var i = 0u; for (; i < lane; i++) { ${WORK} } if i > 3 { ${WORK} } ${WORK}`;
    expect(listConvergenceInstructions(tester.run(compileWgsl(body)))).toBe('set sync set sync');
  });

  test.each(['Return', 'Kill'])('a jump may be a %s', (terminator) => {
    const kernel = createKernel(`%lane: u32 = Load %localIndex
      SelectionMerge %merge 0
      Switch %lane %merge 1 %first 2 %exit
      %first:
      Branch %merge
      %exit:
      ${terminator}
      %merge:
      %after: u32 = Load %localIndex`);
    expect(listConvergenceInstructions(tester.run(kernel))).toBe('set sync');
  });

  test('execution scopes are lowered below SM 70 too', () => {
    const olderTester = new PassTester(withOptions(nakAddBarriers, { sm: 50 }));
    olderTester.expectChange(createKernel('barrier execution=subgroup'), createKernel(''));
  });
});
