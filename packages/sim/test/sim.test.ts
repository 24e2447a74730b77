import { parseModule } from '@fenceline/ir';
import { runShader } from '@fenceline/sim';
import { createKernel } from '@fenceline/testing';
import { readWgsl } from '@fenceline/wgsl';

const createBarrier = (execution, memory, semantics, modes) =>
  `barrier execution=${execution} memory=${memory} semantics=${semantics} modes=${modes}`;
const FULL = createBarrier('workgroup', 'workgroup', 'acquire|release', 'shared');
const WAIT = createBarrier('workgroup', 'none', 'none', 'none');
const SUBGROUP = createBarrier('subgroup', 'subgroup', 'acquire|release', 'shared');
const createFence = (semantics, scope = 'workgroup') => createBarrier('none', scope, semantics, 'shared');

/** Returns the kinds of violation when each invocation writes its element, and after `between` reads its partner's. */
function runExchange(between, { mask = 1, memoryModel = 'GLSL450', store = '', load = '' } = {}) {
  const text = createKernel(
    `%index: u32 = Load %localIndex
    %own: ptr<Workgroup,u32> = AccessChain %tile %index
    Store %own %index ${store}
    ${between.join('\n')}
    %partner: u32 = BitwiseXor %index u32(${mask})
    %other: ptr<Workgroup,u32> = AccessChain %tile %partner
    %value: u32 = Load %other ${load}`,
    { memoryModel },
  );
  return runShader(parseModule(text), { subgroupSize: 8 }).violations.some(({ kind }) => kind === 'race');
}

const COHERENT = {
  memoryModel: 'Vulkan',
  store: 'MakePointerAvailable|NonPrivatePointer u32(2)',
  load: 'MakePointerVisible|NonPrivatePointer u32(2)',
};
const NON_PRIVATE = { memoryModel: 'Vulkan', store: 'NonPrivatePointer', load: 'NonPrivatePointer' };

test.each([
  ['a full barrier', false, [FULL], {}],
  ['no barrier', true, [], {}],
  ['a fence alone', true, [createFence('acquire|release')], {}],
  ['a control barrier alone', true, [WAIT], {}],
  ['a fence before a control barrier', false, [createFence('acquire|release'), WAIT], {}],
  ['a fence after a control barrier', true, [WAIT, createFence('acquire|release')], {}],
  ['a subgroup barrier within a subgroup', false, [SUBGROUP], {}],
  ['a subgroup barrier across subgroups', true, [SUBGROUP], { mask: 8 }],
  ['a subgroup fence across subgroups', true, [createFence('acquire|release', 'subgroup'), WAIT], { mask: 8 }],
  ['Vulkan: release, wait, acquire', false, [createFence('release'), WAIT, createFence('acquire')], COHERENT],
  ['Vulkan: no acquire', true, [createFence('acquire|release'), WAIT], COHERENT],
  ['Vulkan: private accesses', true, [FULL], { memoryModel: 'Vulkan' }],
  ['Vulkan: no availability', true, [FULL], NON_PRIVATE],
  [
    'Vulkan: availability on the barrier',
    false,
    [FULL.replace('release', 'release|make-available|make-visible')],
    NON_PRIVATE,
  ],
])('%s: races is %s', (_, hasRace, between, options) => {
  expect(runExchange(between, options)).toBe(hasRace);
});

function runWgsl(body, options = {}, declarations = '') {
  const source = `enable subgroups; @group(0) @binding(0) var<storage, read_write> out: array<u32>; ${declarations}
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) { ${body} }`;
  const buffers = [{ bindings: [{ binding: 0 }], data: new Uint32Array(8) }];
  return runShader(readWgsl(source, { onDiagnostic: () => undefined }), { buffers, ...options });
}

test('a subgroup reconverges after a branch, and not inside a loop that invocations leave in turn', () => {
  const body =
    'var n = 0u; for (var i = 0u; i < t % 4u; i++) { n += subgroupAdd(1u); } out[t] = n * 10u + subgroupAdd(1u);';
  expect([...runWgsl(body, { subgroupSize: 4 }).buffers[0]]).toEqual([4, 34, 54, 64, 4, 34, 54, 64]);
});

test('one barrier in different iterations is divergent', () => {
  const { violations } = runWgsl('for (var i = 0u; i < 2u; i++) { if (i == t % 2u) { workgroupBarrier(); } }');
  expect(violations.map(({ kind }) => kind)).toEqual(['divergent-barrier']);
});

test('an invocation that polls lets the others run', () => {
  const body = 'while (atomicLoad(&turn) != 7u - t) {} atomicAdd(&turn, 1u);';
  expect(runWgsl(body, {}, 'var<workgroup> turn: atomic<u32>;').status).toBe('completed');
});

test('an endless loop ends at the step limit', () => {
  expect(runWgsl('while (out[0] == 0u) {}', { maxStepCount: 1000 }).status).toBe('limit');
});

test('the trace gives each access its barrier interval', () => {
  const { trace } = runWgsl(
    'tile[t] = t; workgroupBarrier(); _ = tile[7u - t];',
    { trace: true },
    'var<workgroup> tile: array<u32, 8>;',
  );
  const events = trace
    .filter(({ invocation }) => invocation === 1)
    .map(({ action, element, interval }) => [action, element, interval]);
  expect(events).toEqual([
    ['write', 'tile[1]', 0],
    ['read', 'tile[6]', 1],
  ]);
});

test('a switch with more cases than statements can nest still runs', () => {
  const cases = Array.from({ length: 300 }, (_, index) => `case ${index}u: { out[t] = ${2 * index}u; }`);
  expect(runWgsl(`switch (t * 40u) { ${cases.join(' ')} default: {} }`).buffers[0][7]).toBe(560);
});

test('an intrinsic runs through its own definition', () => {
  const triple = { name: 'triple', hasResult: true, effects: {}, evaluate: (value) => value * 3 };
  const text = createKernel(
    `%index: u32 = Load %localIndex
    %value: u32 = triple %index
    %result: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %index
    Store %result %value`,
    { workgroupSize: 4 },
  );
  const { buffers } = runShader(parseModule(text, { intrinsics: [triple] }), {
    buffers: [{ bindings: [{ binding: 0 }], data: [0, 0, 0, 0] }],
  });
  expect([...buffers[0]]).toEqual([0, 3, 6, 9]);
});
