import { parseModule, PassManager } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { intelPlugin } from '../src/index.ts';
import { createShader, lowerShader } from './support.ts';

const formatFence = (scope, modes) => `barrier memory=${scope} semantics=release modes=${modes}`;
const BARRIER = `${formatFence('workgroup', 'shared')} execution=workgroup`;
const lowerAsWritten = (module, platform, options = {}) =>
  lowerShader(module, platform, { optimize: false, ...options }).texts.join(' ');

test.each([
  [8, 'fence:slm:commit stall barrier'],
  [16, 'fence:slm:commit stall barrier'],
  [32, ''],
])('a workgroup of 32 at SIMD%d costs "%s"', (simdWidth, expected) => {
  expect(lowerAsWritten(createShader([BARRIER], { size: 32 }), 'tgl', { simdWidth })).toBe(expected);
});

test('a specialisable workgroup size keeps its barrier', () => {
  const declarations = [
    'Decorate %width SpecId 0',
    'Decorate %size BuiltIn WorkgroupSize',
    '%width: u32 = SpecConstant 1',
    '%size: vec3<u32> = SpecConstantComposite %width u32(1) u32(1)',
  ].join('\n');
  const module = parseModule(createKernel('barrier execution=workgroup', { declarations, workgroupSize: 1 }));
  expect(lowerAsWritten(module, 'tgl')).toBe('barrier');
});

test.each([
  ['memory_barrier', 'wait-all fence:ugm:tile:evict fence:tgm:tile:evict fence:slm:tile:evict stall'],
  ['memory_barrier_shared', 'wait-all fence:slm:threadgroup:none stall'],
  ['memory_barrier_atomic_counter', 'wait-all fence:ugm:tile:evict stall'],
  ['control_barrier', 'barrier'],
])('selects the legacy %s', (opcode, expected) => {
  expect(lowerAsWritten(createShader([opcode]), 'lnl')).toBe(expected);
});

test('selects a scoped barrier that a plugin adds after the splitting', () => {
  const run = ({ module, builder }) =>
    void builder
      .setCursorAtEnd(module.functions[0].entryBlock)
      .createBarrier({ executionScope: 'workgroup', memoryScope: 'device', semantics: ['release'], modes: ['ssbo'] });
  const insertions = { 'intel-before-selection': { name: 'add-barrier', apiVersion: 1, run } };
  const manager = new PassManager([intelPlugin, { name: 'extra', apiVersion: 1, insertions }]);
  const [{ instructions }] = manager.lower(createShader([]), 'intel-hsw');
  expect(instructions.map(({ text }) => text)).toEqual(['fence:data', 'barrier']);
});

test.each([
  ['TaskEXT', 'task-payload', 'fence:urb:commit stall'],
  ['MeshEXT', 'output', 'fence:urb:commit stall'],
  ['Vertex', 'output', ''],
])('a %s fence on %s costs "%s"', (model, modes, expected) => {
  expect(lowerAsWritten(createShader([formatFence('workgroup', modes)], { model }), 'dg2')).toBe(expected);
});

// Mesa's splitting left an empty barrier, for which its vec4 backend sent a fence.
test('a control-only barrier sends no fence in vec4 mode', () => {
  const module = createShader(['barrier execution=workgroup'], { model: 'TessellationControl', size: 1 });
  expect(lowerAsWritten(module, 'hsw')).toBe('barrier');
});

test('a visible load costs a fence only without coherent accesses', () => {
  const body = [
    '%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)',
    '%x: u32 = Load %word MakePointerVisible|NonPrivatePointer u32(5)',
  ].join('\n');
  const module = parseModule(createKernel(body, { memoryModel: 'Vulkan' }));
  expect(['bdw', 'skl'].map((platform) => lowerAsWritten(module, platform))).toEqual(['fence:data', '']);
});

test.each([
  ['queue-family scope', ['barrier execution=queue-family'], 'GLCompute', 'execution scope queue-family'],
  ['a workgroup in a fragment shader', ['control_barrier'], 'Fragment', 'workgroup in a fragment shader'],
  ['cross-device scope', ['ControlBarrier u32(0) u32(0) u32(0)'], 'GLCompute', 'cannot lower ControlBarrier'],
])('rejects %s', (_name, lines, model, message) => {
  expect(() => lowerAsWritten(createShader(lines, { model }), 'tgl')).toThrow(message);
});
