import { checkModule } from '@fenceline/check';
import { runPasses } from '@fenceline/ir';
import { barriersPipeline } from '@fenceline/presets';
import { CompiledShader } from '@fenceline/sim';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { listDartagnanTests } from './support/dartagnan.ts';
import {
  compileGlsl,
  generateIndexKernel,
  generateKernel,
  hasPublicSets,
  listCorpus,
  listGlslCases,
  listSeeds,
  pickKernelOptions,
  sampleSweep,
} from './support/index.ts';

const SUBGROUP_SIZES = [4, 8, 16, 32, 64, 128];

/** Returns the module before and after `pipeline`, unless that changes nothing. */
function createPair(bytes, options = {}, pipeline = barriersPipeline) {
  const after = readSpirv(bytes);
  return runPasses(after, pipeline, options).madeProgress ? [readSpirv(bytes), after] : undefined;
}

/** Describes the first dispatch that is free of faults before, and that has one or other results after. */
function findRegression(pair, compileOptions, dispatches) {
  const [before, after] = pair.map((module) => new CompiledShader(module, compileOptions));
  const listFaults = ({ violations }) => violations.filter(({ kind }) => kind !== 'uninitialized-read');
  for (const dispatch of dispatches) {
    const expected = before.run(dispatch);
    if (expected.status !== 'completed') return `the input did not run: ${expected.reason}`;
    if (listFaults(expected).length > 0) continue;
    const actual = after.run(dispatch);
    const [fault] = listFaults(actual);
    if (fault) return `${fault.kind} on ${fault.element}`;
    if (actual.buffers.some((words, index) => words.join() !== expected.buffers[index].join()))
      return 'the results differ';
  }
  return undefined;
}

function findGeneratedRegressions(seeds, pipeline?) {
  return seeds.flatMap((seed) => {
    const { name, source, dispatch } = generateKernel(seed, { ...pickKernelOptions(seed), surplusBarriers: true });
    const pair = createPair(compileGlsl(source), {}, pipeline);
    const schedule = {
      subgroupSize: SUBGROUP_SIZES[seed % SUBGROUP_SIZES.length],
      order: seed % 4 < 2 ? 'forward' : 'reverse',
    };
    const regression = pair && findRegression(pair, { allowAliasing: true }, [{ ...dispatch, ...schedule }]);
    return regression ? [`${name}: ${regression}`] : [];
  });
}

/** Lists the kinds of finding, with their variables, that `check` reports only after optimisation. */
function findNewFindings({ name, readBytes, options = {} }, assumptions?) {
  const pair = createPair(readBytes(), assumptions);
  if (!pair) return [];
  const [before, after] = pair.map((module) =>
    checkModule(module, options).findings.map(({ kind, variable }) => `${kind} on ${variable}`),
  );
  return after.filter((finding) => !before.includes(finding)).map((finding) => `${name}: ${finding}`);
}

test('generated kernels stay race-free, at every subgroup size', () => {
  expect(findGeneratedRegressions(listSeeds(48, 10_000))).toEqual([]);
});

test('the comparison catches a pass that drops the buffer mode', () => {
  const run = ({ module }) =>
    module.forEachBarrier((barrier) => (barrier.modes = barrier.modes.difference(['ssbo', 'global'])));
  expect(
    findGeneratedRegressions([0, 1, 2, 3, 4, 5, 6, 7], { name: 'drop-buffer-mode', apiVersion: 1, run }),
  ).not.toEqual([]);
});

test('kernels whose barriers depend on their indices stay race-free', () => {
  const buffers = [0, 1].map((binding) => ({ bindings: [{ binding }], data: new Uint32Array(1024) }));
  const dispatches = [
    [5, 0],
    [7, 3],
  ].map((pushConstants) => ({ workgroupCount: [2, 1, 1], buffers, pushConstants }));
  const regressions = listSeeds(80, 3000).flatMap((seed) => {
    const { name, source, widths } = generateIndexKernel(seed);
    const pair = createPair(compileGlsl(source));
    const found = pair ? widths.map((width) => findRegression(pair, { specialization: { 0: width } }, dispatches)) : [];
    return found.filter(Boolean).map((regression) => `${name}: ${regression}`);
  });
  expect(regressions).toEqual([]);
});

describe('check finds nothing new', () => {
  test('in the clean cases', () => {
    const cases = listGlslCases().filter(({ expected }) => expected.verdict === 'clean');
    expect(cases.flatMap((input) => findNewFindings(input, { distinctBindings: true }))).toEqual([]);
  });

  test('in the corpus', () => {
    expect(sampleSweep(listCorpus(), 30).flatMap((input) => findNewFindings(input))).toEqual([]);
  });

  (hasPublicSets() ? test : test.skip)("in Dartagnan's race-free kernels", () => {
    const cases = listDartagnanTests().filter(({ hasRace }) => !hasRace);
    expect(cases.length).toBeGreaterThan(0);
    expect(cases.flatMap((input) => findNewFindings({ ...input, readBytes: () => writeSpirv(input.module) }))).toEqual(
      [],
    );
  });
});
