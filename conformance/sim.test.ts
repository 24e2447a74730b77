// Compares the buffers of the simulator with those of lavapipe and Dawn.
import { chooseDispatch } from '@fenceline/check';
import { extendContents, runShader } from '@fenceline/sim';
import { readSpirv } from '@fenceline/spirv';
import { applyWgslGuarantees, readWgsl } from '@fenceline/wgsl';
import { decodeHalf } from '@fenceline/ir';
import {
  compileGlsl,
  createCaseDispatch,
  createWgslDispatch,
  findDifference,
  generateKernel,
  getComputeResults,
  hasPublicSets,
  listCorpus,
  listGlslCases,
  listPublicWgsl,
  listSeeds,
  listWgslCases,
  pickKernelOptions,
  runComputeJobs,
  runOnDawn,
  sampleSweep,
} from './support/index.ts';

const SUBGROUP_SIZE = 8;
/** The order in which atomics hand out slots, or in which lanes leave a loop, decides the results of these. */
const SCHEDULE_DEPENDENT_PATTERN = /^(k02|k08|t14)/;

const isComparable = ({ name, expected }) => expected.verdict === 'clean' && !SCHEDULE_DEPENDENT_PATTERN.test(name);

/** Returns the indices of the words that differ by more than `tolerance` of the largest value, as floats of either width. */
function findInexactWords(expected, actual, tolerance) {
  const views = [
    (words) => new Float32Array(words.buffer, words.byteOffset, words.length),
    (words) => Float32Array.from(new Uint16Array(words.buffer, words.byteOffset, 2 * words.length), decodeHalf),
  ];
  if (tolerance === 0) return [...expected.keys()].filter((index) => expected[index] !== actual[index]);
  if (!findDifference([expected], [actual])) return [];
  const differences = views.map((getView) => {
    const [left, right] = [getView(expected), getView(actual)];
    const scale = left.reduce(
      (largest, value) => (Number.isFinite(value) ? Math.max(largest, Math.abs(value)) : largest),
      0,
    );
    // Vulkan does not require infinities and NaNs to be preserved, and every denormal may be an integer.
    const isClose = (value, index) =>
      value === right[index] ||
      !Number.isFinite(value + right[index]) ||
      (scale > 1e-6 && Math.abs(value - right[index]) <= tolerance * scale);
    return [...left.keys()].filter((index) => !isClose(left[index], index));
  });
  return differences[0].length <= differences[1].length ? differences[0] : differences[1];
}

function describeInexactBuffers(name, expected, { status, reason, buffers }, tolerance) {
  if (status !== 'completed') return [`${name}: ${reason}`];
  return expected.flatMap((words, index) => {
    const inexact = findInexactWords(words, buffers[index], tolerance);
    return inexact.length > 0
      ? [`${name}: buffer ${index} differs in ${inexact.length} values from ${inexact[0]}`]
      : [];
  });
}

const hasFloats = (source) => /(float|vec\d) \w+\[\]/.test(source);

/** As floats, small integers are denormals, which a device may flush. */
function createTypedDispatch(source) {
  const dispatch = createCaseDispatch(source);
  if (hasFloats(source)) for (const { data } of dispatch.buffers) new Float32Array(data.buffer).set([...data]);
  return dispatch;
}

test('the clean cases match lavapipe', async () => {
  const jobs = listGlslCases()
    .filter(isComparable)
    .map((input) => ({ ...input, spirv: input.readBytes(), dispatch: createTypedDispatch(input.source) }));
  const results = await getComputeResults(
    jobs.map(({ spirv, dispatch }) => ({ spirv, dispatch })),
    { subgroupSize: SUBGROUP_SIZE },
  );
  const problems = jobs.flatMap(({ name, spirv, dispatch, source }, index) => {
    const result = runShader(readSpirv(spirv), { ...dispatch, subgroupSize: SUBGROUP_SIZE });
    return describeInexactBuffers(name, results[index].buffers, result, hasFloats(source) ? 1e-6 : 0);
  });
  expect(problems).toEqual([]);
});

test('the generated kernels match lavapipe, and have no violation', async () => {
  const kernels = listSeeds(12, 500).map((seed) => generateKernel(seed, pickKernelOptions(seed)));
  const jobs = kernels.map(({ source, dispatch }) => ({ spirv: compileGlsl(source), dispatch }));
  const results = await getComputeResults(jobs);
  const problems = jobs.flatMap(({ spirv, dispatch }, index) => {
    const { buffers, violations } = runShader(readSpirv(spirv), dispatch);
    const problem =
      findDifference(results[index].buffers, buffers) ?? violations.find(({ kind }) => kind !== 'atomic-order')?.kind;
    return problem ? [`${kernels[index].name}: ${problem}`] : [];
  });
  expect(problems).toEqual([]);
});

/** Returns the checker's first dispatch with finite buffers, if the kernel is race-free on it. */
function createCorpusJob({ name, readBytes }) {
  const spirv = readBytes();
  const shader = readSpirv(spirv);
  const usesMatrices =
    shader.hasCapability('CooperativeMatrixKHR') || shader.hasCapability('PhysicalStorageBufferAddresses');
  if (usesMatrices || /_dot2|bf16|multi_add/.test(name)) return [];
  const options = { subgroupSizes: [SUBGROUP_SIZE], bufferSize: 1 << 20 };
  const { specialization, dispatch } = chooseDispatch(shader, options);
  const buffers = dispatch.buffers.map((buffer) => {
    // Small values keep sums of half-precision products finite.
    const contents = { ...buffer, fill: buffer.fill && { ...buffer.fill, limit: 2 } };
    return { bindings: buffer.bindings, data: extendContents(new Uint32Array(), contents, buffer.size / 4) };
  });
  const inputs = {
    workgroupCount: dispatch.workgroupCount,
    buffers,
    pushConstants: Uint32Array.from(dispatch.pushConstants ?? []),
  };
  const result = runShader(shader, {
    ...inputs,
    specialization,
    subgroupSize: SUBGROUP_SIZE,
    maxStepCount: 3_000_000,
    timeout: 60_000,
  });
  const isDefined = result.status === 'completed' && result.violations.length === 0;

  return isDefined ? [{ name, result, job: { spirv, dispatch: { ...inputs, specConstants: specialization } } }] : [];
}

test('the corpus kernels that lavapipe runs match it', async () => {
  const problems = [];
  let comparedCount = 0;
  const sample = sampleSweep(listCorpus(), 12);
  for (let start = 0; start < sample.length; start += 16) {
    const kernels = sample.slice(start, start + 16).flatMap(createCorpusJob);
    const outcomes = await runComputeJobs(
      kernels.map(({ job }) => job),
      { subgroupSize: SUBGROUP_SIZE },
    );
    outcomes.forEach(({ error, buffers }, index) => {
      if (error) return;
      comparedCount++;
      problems.push(...describeInexactBuffers(kernels[index].name, buffers, kernels[index].result, 2e-2));
    });
  }

  expect(problems).toEqual([]);
  expect(comparedCount).toBeGreaterThan(0);
}, 3_600_000);

function findDawnDifferences(inputs) {
  const jobs = inputs.map(({ source }) => ({ source, dispatch: createWgslDispatch(readWgsl(source)) }));
  return runOnDawn(jobs).flatMap(({ error, buffers }, index) => {
    const { source, dispatch } = jobs[index];
    const shader = readWgsl(source);
    // Dawn clamps the indices that these inputs put out of bounds.
    applyWgslGuarantees(shader);
    const result = runShader(shader, dispatch);
    // These uniforms make some kernels write one element from several invocations.
    if (result.violations.some(({ kind }) => kind === 'race') && inputs[index].expected === undefined) return [];
    return error ? [error] : describeInexactBuffers(inputs[index].name, buffers, result, 1e-5);
  });
}

test('the clean WGSL cases match Dawn', () => {
  expect(findDawnDifferences(listWgslCases().filter(isComparable))).toEqual([]);
});

(hasPublicSets() ? test : test.skip)('the TensorFlow.js kernels match Dawn', () => {
  expect(findDawnDifferences(sampleSweep(listPublicWgsl('tfjs'), 8))).toEqual([]);
});
