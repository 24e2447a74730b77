import { cloneModule, parseModule, printModule, validateModule } from '@fenceline/ir';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import {
  compileGlslFile,
  hasPublicSets,
  listControlFlowModules,
  listCorpus,
  listGlslCases,
  listPublicModules,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

function findFault(bytes) {
  const isUnchanged = (module) => Buffer.compare(writeSpirv(module), bytes) === 0;
  const module = readSpirv(bytes);
  if (!isUnchanged(module)) return 'the binary differs';
  if (!isUnchanged(cloneModule(module))) return 'the clone differs';
  if (!isUnchanged(parseModule(printModule(module)))) return 'the binary differs after the text form';
  const [problem] = validateModule(module);
  return problem && validateSpirv(bytes) === undefined ? problem.message : undefined;
}

function findFaults(inputs) {
  expect(inputs.length).toBeGreaterThan(0);
  return inputs.flatMap(({ name, readBytes }) => {
    try {
      const fault = findFault(readBytes());
      return fault ? [`${name}: ${fault}`] : [];
    } catch (error) {
      return [`${name}: ${error.message}`];
    }
  });
}

describe('a module comes back byte for byte, and is valid IR', () => {
  test('the corpus', () => expect(findFaults(sampleSweep(listCorpus(), 60))).toEqual([]));

  test('awkward control flow', () => expect(findFaults(listControlFlowModules())).toEqual([]));

  test.each(['-g', '-gVS'])('GLSL compiled with %s', (debug) => {
    const cases = sampleSweep(listGlslCases(), 6);
    const inputs = cases.map(({ name, path }) => ({ name, readBytes: () => compileGlslFile(path, { debug }) }));
    expect(findFaults(inputs)).toEqual([]);
  });

  (hasPublicSets() ? test : test.skip).each(['spirv-cross', 'tint-spv-cfg', 'dat3m'])('%s', (set) => {
    expect(findFaults(listPublicModules(set))).toEqual([]);
  });
});
