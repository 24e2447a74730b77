import { readFileSync } from 'node:fs';
import { createAnalysisProvider, runPasses } from '@fenceline/ir';
import { barriersPipeline } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import {
  compileGlsl,
  compileGlslFile,
  createCaseDispatch,
  findKernelMismatches,
  findMismatches,
  generateKernel,
  hasPublicSets,
  isFullSweep,
  listBenchmarkKernels,
  listCorpus,
  listGlslCases,
  listPublicModules,
  listSeeds,
  pickKernelOptions,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

function optimizeModule(bytes, options = {}) {
  const module = readSpirv(bytes);
  runPasses(module, barriersPipeline, options);
  return module;
}

const optimize = (bytes, options?) => writeSpirv(optimizeModule(bytes, options));

/** Lists the barriers that the entry point executes, once for each call path, with their loop depths. */
function listBarriers(module, target = module.entryPoints[0].function, outerDepth = 0) {
  const structure = createAnalysisProvider(module).get('structure', target);
  return target.blocks.flatMap((block) =>
    block.toArray().flatMap((instruction) => {
      const loopDepth = outerDepth + structure.getLoopDepth(block);
      const barrier = instruction.asBarrier();
      return barrier
        ? { ...barrier.fields, loopDepth }
        : instruction.getCallees().flatMap((callee) => listBarriers(module, callee, loopDepth));
    }),
  );
}

function countControlBarriers(module, isCounted = (barrier) => barrier.isControlBarrier) {
  let count = 0;
  module.forEachBarrier((barrier) => (count += Number(isCounted(barrier))));
  return count;
}

describe('the benchmark kernels', () => {
  const SYNCHRONIZATION = /(groupM|m)emoryBarrier\(\);\s*barrier\(\);/g;
  const insertBeforeMain = (source, text) => source.replace('void main', `${text}\nvoid main`);
  const VARIANTS = {
    'as written': (source) => source,
    'with a helper function': (source) =>
      source.includes('void synchronize')
        ? source
        : insertBeforeMain(
            source.replace(SYNCHRONIZATION, 'wait();'),
            'void fence() { memoryBarrier(); }\nvoid wait() { fence(); barrier(); }',
          ),
    'with a macro': (source) =>
      source
        .replace(SYNCHRONIZATION, 'WAIT;')
        .replace('\n', '\n#define WAIT memoryBarrierBuffer(); memoryBarrierImage(); barrier()\n'),
  };

  describe.each(listBenchmarkKernels())('$name', ({ name, path }) => {
    test.each(Object.entries(VARIANTS))('has no buffer or image fence in a loop, %s', (_variant, transform) => {
      const module = optimizeModule(compileGlsl(transform(readFileSync(path, 'utf8'))), { verify: true });
      const inLoops = listBarriers(module).filter(({ loopDepth }) => loopDepth > 0);
      expect(inLoops.filter(({ modes }) => !modes.equals(['shared']))).toEqual([]);
      expect(inLoops.length === 0).toBe(name === 'private-slot.comp');
      expect(validateSpirv(writeSpirv(module))).toBeUndefined();
    });

    test.each(['-g', '-gVS'])('gets the same barriers with %s', (debug) => {
      const module = optimizeModule(compileGlslFile(path, { debug }));
      expect(listBarriers(module)).toEqual(listBarriers(optimizeModule(compileGlslFile(path))));
      expect(validateSpirv(writeSpirv(module))).toBeUndefined();
    });
  });
});

describe('the cases', () => {
  const cases = listGlslCases();

  test.each(cases.filter(({ expected }) => expected.minControlBarriers !== undefined))(
    '$name is left with its minimum',
    ({ readBytes, expected }) => {
      const module = optimizeModule(readBytes(), { distinctBindings: true });
      expect(countControlBarriers(module, ({ executionScope }) => executionScope === 'workgroup')).toBe(
        expected.minControlBarriers,
      );
    },
  );

  test('compute the same results', async () => {
    // Which slot an atomic hands out, and where lanes reconverge, is up to the device.
    const deterministic = cases.filter(
      ({ expected, source }) => expected.verdict === 'clean' && !/atomic|subgroup/i.test(source),
    );
    const pairs = sampleSweep(deterministic, 12).map(({ name, readBytes, source }) => ({
      name,
      before: readBytes(),
      after: optimize(readBytes(), { distinctBindings: true }),
      dispatch: createCaseDispatch(source),
    }));
    expect(await findMismatches(pairs)).toEqual([]);
  });
});

test('the output is valid and a fixed point, and at least 150 barriers of the corpus go', () => {
  let removedCount = 0;
  const failures = sampleSweep(listCorpus(), 100).flatMap(({ name, readBytes }) => {
    const module = readSpirv(readBytes());
    const initialCount = countControlBarriers(module);
    if (!runPasses(module, barriersPipeline).madeProgress) return [];
    removedCount += initialCount - countControlBarriers(module);
    const error = runPasses(module, barriersPipeline).madeProgress
      ? 'not a fixed point'
      : validateSpirv(writeSpirv(module));
    return error ? [`${name}: ${error}`] : [];
  });
  expect(failures).toEqual([]);
  expect(removedCount).toBeGreaterThanOrEqual(isFullSweep() ? 150 : 1);
});

(hasPublicSets() ? test : test.skip).each(['dat3m', 'spirv-cross'])(
  'the output for %s is valid where the input is',
  (set) => {
    const isBroken = ({ readBytes }) =>
      validateSpirv(optimize(readBytes())) !== undefined && validateSpirv(readBytes()) === undefined;
    expect(listPublicModules(set).filter(isBroken)).toEqual([]);
  },
);

test('generated kernels with surplus barriers compute the same results', async () => {
  const kernels = listSeeds(25, 1000).map((seed) =>
    generateKernel(seed, { ...pickKernelOptions(seed), surplusBarriers: true }),
  );
  let changedCount = 0;
  const transform = (bytes) => {
    const module = readSpirv(bytes);
    changedCount += Number(runPasses(module, barriersPipeline).madeProgress);
    return writeSpirv(module);
  };
  expect(await findKernelMismatches(kernels, transform)).toEqual([]);
  expect(changedCount).toBeGreaterThan(kernels.length / 2);
});
