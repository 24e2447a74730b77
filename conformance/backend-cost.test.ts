import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { PassManager } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { getFixturePath } from './support/index.ts';

const readExpected = (vendor) =>
  JSON.parse(readFileSync(getFixturePath('mesa-output', vendor, 'expected.json'), 'utf8'));
const [INTEL, NAK] = [readExpected('intel'), readExpected('nak')];

/** Each kind of instruction is counted apart, so that a saving in one cannot hide a cost in another. */
const COST_PATTERNS = {
  controlBarriers: /^(barrier|bar\.sync)$/,
  fences: /^(fence|membar)/,
  deviceFences: /:tile:|^membar\.sc\.gpu$/,
  stalls: /^stall$/,
  waits: /^wait-all$/,
  convergenceBarriers: /^bssy$/,
};

/** The shaders in which the rules of soundness keep more than Mesa does, with the reason. */
const EXCEPTIONS = {
  'atomic-between-barriers.comp': 'a control barrier separates two phases of atomics',
  'loop-head-barrier.comp': 'the fence orders one iteration against the next',
};

const ROWS = [
  ...INTEL.rows.map((row) => ({ ...row, vendor: 'intel', target: `intel-${row.platform}`, expected: row.messages })),
  ...NAK.rows.map((row) => ({
    ...row,
    shader: basename(row.shader),
    vendor: row.shader.startsWith('../intel/') ? 'intel' : 'nak',
    target: 'nak-sm86',
    expected: row.instructions,
  })),
].filter(({ mesa, shader }) => mesa === '26.1.6' && INTEL.shaders[shader]?.validVulkan !== false);

const manager = new PassManager([intelPlugin, nakPlugin]);

/** Returns a description of each kind of instruction of which the backend selects more than the driver did. */
function listExcesses({ shader, vendor, target, expected }) {
  const bytes = readFileSync(getFixturePath('mesa-output', vendor, 'spv', shader.replace(/\.\w+$/, '.spv')));
  const actual = manager.lower(readSpirv(bytes), target)[0].instructions.map(({ text }) => text);
  const countMatches = (texts, pattern) => texts.filter((text) => pattern.test(text)).length;
  return Object.entries(COST_PATTERNS)
    .filter(([, pattern]) => countMatches(actual, pattern) > countMatches(expected, pattern))
    .map(([kind]) => `${target} has more ${kind}: [${actual}] against [${expected}]`);
}

describe('against Mesa 26.1.6', () => {
  const shaders = [...new Set(ROWS.map(({ shader }) => shader))];
  const listShaderExcesses = (shader) => ROWS.filter((row) => row.shader === shader).flatMap(listExcesses);

  test.each(shaders.filter((shader) => !(shader in EXCEPTIONS)))('%s costs no more', (shader) => {
    expect(listShaderExcesses(shader)).toEqual([]);
  });

  test.each(Object.entries(EXCEPTIONS))('%s costs more: %s', (shader) => {
    expect(listShaderExcesses(shader)).not.toEqual([]);
  });
});
