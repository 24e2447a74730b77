import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { PassManager } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import {
  compileGlslFile,
  hasPublicSets,
  listCorpus,
  listGlslCases,
  listPublicModules,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const manager = new PassManager([intelPlugin, nakPlugin]);

describe.each(['intel-dg2', 'nak-sm75'])('%s', (target) => {
  function findFailures(inputs, options) {
    expect(inputs.length).toBeGreaterThan(0);
    return inputs.flatMap(({ name, readBytes }) => {
      try {
        manager.lower(readSpirv(readBytes()), target, options);
        return [];
      } catch (error) {
        return [`${name}: ${error.message}`];
      }
    });
  }
  const listTexts = (bytes) => manager.lower(readSpirv(bytes), target)[0].instructions.map(({ text }) => text);

  test.each([true, false])('lowers the corpus with optimize=%s', (optimize) => {
    expect(findFailures(sampleSweep(listCorpus(), 40), { optimize })).toEqual([]);
  });

  test('keeps the cases valid after each pass', () => {
    expect(findFailures(sampleSweep(listGlslCases(), 20), { verify: true })).toEqual([]);
  });

  (hasPublicSets() ? test : test.skip)('lowers the valid modules of many compilers and stages', () => {
    const inputs = listPublicModules('spirv-cross').filter(({ readBytes }) => !validateSpirv(readBytes()));
    expect(findFailures(inputs, {})).toEqual([]);
  });

  test.each(['-g', '-gVS'])('selects the same instructions under %s', (debug) => {
    for (const { name, path, readBytes } of sampleSweep(listGlslCases(), 6)) {
      expect([name, listTexts(compileGlslFile(path, { debug }))]).toEqual([name, listTexts(readBytes())]);
    }
  });
});
