import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseModule, PassManager } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { createKernel } from '@fenceline/testing';
import { nakPlugin } from '../src/index.ts';

const FIXTURE_DIRECTORY = join(__dirname, '../../../fixtures/mesa-output/nak');
const { rows, knownWrong } = JSON.parse(readFileSync(join(FIXTURE_DIRECTORY, 'expected.json'), 'utf8'));
const manager = new PassManager([nakPlugin]);

const lowerModule = (module, options = {}, target = 'nak-sm75') =>
  manager.lower(module, target, { verify: true, ...options })[0];
const lowerText = (body, options, parts) => lowerModule(parseModule(createKernel(body, parts)), options);
const listTexts = ({ instructions }) => instructions.map(({ text }) => text);
const isBarrierOrFence = (text) => text === 'bar.sync' || text.startsWith('membar');

function readShader(shader) {
  return readSpirv(readFileSync(join(FIXTURE_DIRECTORY, dirname(shader), 'spv', `${basename(shader, '.comp')}.spv`)));
}

/** Converts a barrier from the notation of the measurements to the text form. */
function convertBarrier(measured) {
  const fields = measured.replace('exec=', 'execution=').replace('mem=', 'memory=').replace('sem=', 'semantics=');
  return `barrier ${fields
    .replaceAll('+', '|')
    .replace('_', '-')
    .replace(/available|visible/g, 'make-$&')}`;
}

describe('against NVK', () => {
  test.each(rows)('selects the instructions of $shader', ({ nirFinal, instructions }) => {
    const lowered = lowerText(nirFinal.map(convertBarrier).join('\n'), { optimize: false });
    expect(listTexts(lowered)).toEqual(instructions.filter(isBarrierOrFence));
  });

  test.each(rows)('needs no more convergence barriers for $shader', ({ shader, barSet }) => {
    const lowered = lowerModule(readShader(shader));
    const count = listTexts(lowered).filter((text) => text === 'bssy').length;
    expect(count).toBeLessThanOrEqual(barSet);
    expect(count > 0).toBe(barSet > 0);
    expect(lowered.statistics.convergenceBarriers).toBe(count);
  });

  test.each(rows.filter(({ shader }) => !knownWrong.includes(shader)))(
    'agrees end to end on $shader',
    ({ shader, instructions }) => {
      // The driver keeps the fence of a barrier that has lost all of its modes.
      const expected = shader.endsWith('/unused-shared.comp') ? ['bar.sync'] : instructions.filter(isBarrierOrFence);
      expect(listTexts(lowerModule(readShader(shader))).filter(isBarrierOrFence)).toEqual(expected);
    },
  );

  test('keeps the synchronisation that NVK loses', () => {
    const [atomicPhases, loopHead] = knownWrong.map((shader) => lowerModule(readShader(shader)));
    expect(listTexts(atomicPhases)).toEqual(Array(3).fill(['bar.sync', 'membar.sc.cta']).flat());
    expect(listTexts(loopHead)).toEqual(['bar.sync', 'membar.sc.cta', 'bssy', 'bsync']);
    expect([...loopHead.instructions[0].source.asBarrier().modes]).toEqual(['shared']);
  });
});

test.each([
  ['control_barrier', ['bar.sync']],
  ['memory_barrier_shared', ['membar.sc.cta']],
  ['group_memory_barrier', ['membar.sc.gpu']],
  ['barrier memory=device semantics=acquire modes=shared', ['membar.sc.cta']],
  ['barrier execution=workgroup memory=device semantics=acquire modes=shared', ['bar.sync', 'membar.sc.gpu']],
  ['barrier memory=workgroup semantics=release modes=global', ['membar.sc.gpu']],
])('selects %s', (barrier, expected) => {
  expect(listTexts(lowerText(barrier, { optimize: false }))).toEqual(expected);
});

test('refuses an execution scope that the hardware lacks', () => {
  expect(() => lowerText('barrier execution=device')).toThrow('the target has no barrier with execution scope device');
});

test('refuses a barrier whose scope is a specialisation constant', () => {
  const declarations = '%scope: u32 = SpecConstant 2';
  expect(() => lowerText('ControlBarrier %scope %scope u32(0)', {}, { declarations })).toThrow(
    'cannot lower ControlBarrier',
  );
});

test('a fence, or a control barrier of one warp, does not count as a control barrier', () => {
  const { outputs } = lowerModule(readShader('../intel/small-workgroup-32.comp'), { optimize: false });
  expect(outputs['shader-info'].entryPoints[0]).toMatchObject({ usesControlBarrier: false, usesMemoryBarrier: true });
});

test.each([
  ['nak-sm50', [], 0, 0],
  ['nak-sm70', ['bssy', 'bssy', 'break', 'bsync', 'bsync'], 2, 16],
  ['nak-sm90', ['bssy', 'bssy', 'break', 'bsync', 'bsync'], 2, 16],
])('%s reports its live convergence barriers', (target, expected, peak, registerCount) => {
  const lowered = lowerModule(readShader('nested-break.comp'), {}, target);
  expect(listTexts(lowered)).toEqual(expected);
  expect(lowered.statistics).toMatchObject({
    peakLiveConvergenceBarriers: peak,
    convergenceBarrierRegisters: registerCount,
  });
});
