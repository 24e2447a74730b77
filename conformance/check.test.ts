// Measures the checker against labelled cases, Dartagnan's verdicts and real kernels.
import { checkModule, checkWgsl, replayWitness } from '@fenceline/check';
import { readSpirv } from '@fenceline/spirv';
import { isDeletionDetected } from './support/barrier-deletion.ts';
import { listDartagnanTests } from './support/dartagnan.ts';
import {
  compileGlsl,
  compileGlslFile,
  hasPublicSets,
  isFullSweep,
  listCorpus,
  listGlslCases,
  listPublicWgsl,
  Random,
  sampleItems,
  sampleSweep,
} from './support/index.ts';

const testWithPublicSets = hasPublicSets() ? test : test.skip;
const SWEEP_TIMEOUT = 3_600_000;

test.each(listGlslCases())('$name has its expected verdict', ({ path, expected }) => {
  const shader = readSpirv(compileGlslFile(path, { debug: '-g' }));
  const { verdict, findings } = checkModule(shader);
  if (expected.verdict === 'clean') return expect(verdict).toMatch(/^(proved|tested)$/);
  const [finding] = findings;
  expect(finding).toMatchObject({ kind: expected.verdict, certainty: 'certain', variable: expected.variable });
  expect(expected.lines).toEqual(expect.arrayContaining(finding.locations.map(({ line }) => line)));
  expect(replayWitness(shader, finding.witness).findings.map(({ message }) => message)).toContain(finding.message);
});

test.each([
  ['coherent', []],
  ['volatile', []],
  ['', [{ kind: 'race', certainty: 'possible', notes: [expect.stringContaining('only if sums is coherent')] }]],
])('the last workgroup reads the sums of the others from a buffer with the qualifier "%s"', (qualifier, expected) => {
  const source = `#version 460
    layout(local_size_x = 1) in;
    layout(binding = 0) ${qualifier} buffer Sums { uint sums[]; };
    layout(binding = 1) buffer Result { uint doneCount; uint total; };
    void main() {
      sums[gl_WorkGroupID.x] = 1u;
      memoryBarrierBuffer();
      if (atomicAdd(doneCount, 1u) != gl_NumWorkGroups.x - 1u) return;
      memoryBarrierBuffer();
      total = sums[1u - gl_WorkGroupID.x];
    }`;
  expect(checkModule(readSpirv(compileGlsl(source))).findings).toMatchObject(expected);
});

const DARTAGNAN_DIFFERENCES = {
  'gpuverify/barrier_intervals/test3': 'It races in the second iteration, and Dartagnan unrolls one.',
  'gpuverify/barrier_intervals/test4': 'It races in the second iteration, and Dartagnan unrolls one.',
  'gpuverify/sourcelocation_tests/race_with_loop': 'It races in a later iteration, and Dartagnan unrolls one.',
  'gpuverify/report_global_id/test2':
    'Two writes meet only for one value of an index parameter, which the checker takes as a precondition.',
  'basic/unreachable-3.1.1':
    'An invocation executes OpUnreachable. Dartagnan counts that as a failure, and the checker says unknown.',
  'patterns/mp (filtered)': 'The filter excludes the executions in which the flag is not seen, and those race.',
};

testWithPublicSets("agrees with Dartagnan's verdicts but for the explained ones", () => {
  const tests = listDartagnanTests();
  const differing = tests.filter(
    ({ module: shader, options, hasRace }) =>
      checkModule(shader, options).findings.some(({ kind }) => kind === 'race') !== hasRace,
  );
  expect(tests).toHaveLength(132);
  expect(differing.map(({ name }) => name).sort()).toEqual(Object.keys(DARTAGNAN_DIFFERENCES).sort());
});

testWithPublicSets(
  'the TensorFlow.js kernels have no bug, and at most 10% are unknown',
  () => {
    const verdicts = sampleSweep(listPublicWgsl('tfjs'), 10).map(
      ({ source }) => checkWgsl(source, { timeout: 60_000 }).verdict,
    );
    expect(verdicts).not.toContain('bug');
    expect(verdicts.filter((verdict) => verdict === 'unknown').length).toBeLessThanOrEqual(verdicts.length / 10);
  },
  SWEEP_TIMEOUT,
);

test(
  'at most 10% of the corpus is unknown and 10% suspect, and its bugs are the known ones',
  () => {
    const results = sampleSweep(listCorpus(), 20).map(({ name, readBytes }) => ({
      name,
      ...checkModule(readSpirv(readBytes()), { timeout: 60_000 }),
    }));
    const listNames = (verdict) => results.filter((result) => result.verdict === verdict).map(({ name }) => name);
    expect(listNames('unknown').length).toBeLessThanOrEqual(results.length / 10);
    expect(listNames('suspect').length).toBeLessThanOrEqual(results.length / 10);
    // Without subgroups, every invocation of these kernels stores the same row index to the same element.
    // The subgroup variants of quantize_q8_1 number their outputs by lane, so they race if a workgroup has two subgroups.
    expect(
      listNames('bug').filter((name) => !/^(matmul_id_(?!subgroup)|quantize_q8_1\w*_subgroup)/.test(name)),
    ).toEqual([]);
  },
  SWEEP_TIMEOUT,
);

test(
  'deleting a barrier from a corpus kernel gives a new finding',
  () => {
    const random = new Random(1);
    const outcomes = sampleItems(listCorpus(), isFullSweep() ? 260 : 8)
      .map(({ readBytes }) => isDeletionDetected(readSpirv(readBytes()), random))
      .filter((outcome) => outcome !== undefined);
    expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThanOrEqual(0.9);
  },
  SWEEP_TIMEOUT,
);
