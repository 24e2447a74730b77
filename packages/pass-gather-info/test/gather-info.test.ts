import { parseModule, runPasses } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { gatherInfo, gatherShaderInfo } from '../src/index.ts';

const tester = new PassTester(gatherInfo);
const gatherKernelInfo = (body, parts) =>
  tester.expectNoChange(createKernel(body, parts)).outputs['shader-info'].entryPoints[0];
const FENCE = 'memory=workgroup semantics=acquire|release modes=shared';
const ELEMENT = '%element: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)';

test.each([
  ['', false, false],
  ['barrier execution=workgroup', true, false],
  ['barrier execution=subgroup', true, false],
  [`barrier ${FENCE}`, false, true],
  [`barrier execution=workgroup ${FENCE}`, true, true],
  ['control_barrier', true, false],
  ['memory_barrier_shared', false, true],
])(
  '"%s" in a callee uses a control barrier: %s, a memory barrier: %s',
  (line, usesControlBarrier, usesMemoryBarrier) => {
    const functions = `function %callee: void {\n%start:\n${line}\nReturn\n}`;
    const expected = { usesControlBarrier, usesMemoryBarrier };
    expect(gatherKernelInfo('%result: void = FunctionCall %callee', { functions })).toMatchObject(expected);
    expect(gatherKernelInfo('', { functions })).toMatchObject({ usesControlBarrier: false, usesMemoryBarrier: false });
  },
);

test('a second run forgets a barrier that was removed', () => {
  const module = parseModule(createKernel(`barrier execution=workgroup ${FENCE}`));
  const strip = { name: 'strip', apiVersion: 1, run: () => module.forEachBarrier((barrier) => barrier.remove()) };
  const { outputs } = runPasses(module, [gatherInfo, strip, gatherInfo]);
  expect(outputs['shader-info'].entryPoints).toMatchObject([{ usesControlBarrier: false, usesMemoryBarrier: false }]);
});

test.each([
  ['%value: u32 = Load %element', { isRead: true, isWritten: false }],
  ['Store %element u32(1)', { isRead: false, isWritten: true }],
  ['%old: u32 = AtomicIAdd %element u32(1) u32(0) u32(1)', { isRead: true, isWritten: true }],
  ['%length: u32 = ArrayLength %buffer 0', { isRead: false, isWritten: false }],
  ['%result: void = FunctionCall %write %element', { isRead: false, isWritten: true }],
])('%s accesses the binding as %j', (line, expected) => {
  const functions = `function %write: void {\n%target: ptr<StorageBuffer,u32> = FunctionParameter
    %start:\nStore %target u32(1)\nReturn\n}`;
  const { bindings, usesAtomics } = gatherKernelInfo(`${ELEMENT}\n${line}`, { functions });
  expect(bindings).toMatchObject([{ set: 0, binding: 0, ...expected }]);
  expect(usesAtomics).toBe(line.includes('Atomic'));
});

test('shared memory counts only used variables, with alignment', () => {
  const declarations = `%Pair = TypeStruct u32 vec3<f32>\n%Pairs = TypeArray %Pair u32(2)
    %pairs: ptr<Workgroup,%Pairs> = Variable Workgroup`;
  expect(gatherKernelInfo('%all: %Pairs = Load %pairs', { declarations }).sharedMemoryBytes).toBe(64);
});

test('system values and subgroup operations are those in use', () => {
  expect(gatherKernelInfo('')).toMatchObject({
    workgroupSize: [64, 1, 1],
    systemValues: [],
    usesSubgroupOperations: false,
  });
  const module = parseModule(
    createKernel('%index: u32 = Load %localIndex\n%first: bool = GroupNonUniformElect u32(3)'),
  );
  expect(gatherShaderInfo(module).entryPoints).toMatchObject([
    { systemValues: ['LocalInvocationIndex'], inputs: [], usesSubgroupOperations: true },
  ]);
});
