import type { GeneratedKernel } from './generator/kernel.ts';
import { compileGlsl } from './glslang.ts';
import { Random } from './random.ts';
import { type RunOptions, runComputeJobs } from './vulkan/runner.ts';
import type { ComputeOutcome, Dispatch } from './vulkan/types.ts';

/** Two modules that must compute the same results. */
export interface ModulePair {
  name: string;
  before: Uint8Array;
  after: Uint8Array;
  dispatch: Dispatch;
}

/** A pair whose results differ, or of which one module did not run. */
export interface Mismatch {
  name: string;
  message: string;
}

const CASE_BUFFER_WORD_COUNT = 4096;
const CASE_BINDING_COUNT = 4;

/** Describes the first word in which two lists of resources differ, or returns `undefined` if they are equal. */
export function findDifference(
  expected: readonly Uint32Array[],
  actual: readonly Uint32Array[],
  kind = 'buffer',
): string | undefined {
  if (expected.length !== actual.length) return `${kind} count: expected ${expected.length}, got ${actual.length}`;
  for (const [resourceIndex, expectedWords] of expected.entries()) {
    const actualWords = actual[resourceIndex]!;
    for (let index = 0; index < Math.max(expectedWords.length, actualWords.length); index++) {
      if (expectedWords[index] === actualWords[index]) continue;
      return `${kind} ${resourceIndex}, word ${index}: expected ${expectedWords[index]}, got ${actualWords[index]}`;
    }
  }
  return undefined;
}

function compareOutcomes(before: ComputeOutcome, after: ComputeOutcome): string | undefined {
  if (before.error !== undefined) return `before: ${before.error}`;
  if (after.error !== undefined) return `after: ${after.error}`;
  return findDifference(before.buffers, after.buffers) ?? findDifference(before.images, after.images, 'image');
}

/** Runs both modules of each pair, on lavapipe by default, and returns the pairs that are not bit-identical. */
export async function findMismatches(pairs: readonly ModulePair[], options?: RunOptions): Promise<Mismatch[]> {
  const jobs = pairs.flatMap(({ before, after, dispatch }) => [before, after].map((spirv) => ({ spirv, dispatch })));
  const outcomes = await runComputeJobs(jobs, options);
  return pairs.flatMap(({ name }, index) => {
    const message = compareOutcomes(outcomes[2 * index]!, outcomes[2 * index + 1]!);
    return message === undefined ? [] : [{ name, message }];
  });
}

/**
 * Returns the dispatch that the labels of `fixtures/cases` assume: two workgroups and distinct buffers of 4,096 words.
 * Bindings that `source` declares `readonly` hold seeded values below 256, and the others hold zeros.
 */
export function createCaseDispatch(source: string, seed = 1): Dispatch {
  const random = new Random(seed);
  const buffers = Array.from({ length: CASE_BINDING_COUNT }, (_, binding) => {
    const isInput = new RegExp(`binding = ${binding}\\) readonly|@binding\\(${binding}\\) var<storage, read>`).test(
      source,
    );
    const data = new Uint32Array(CASE_BUFFER_WORD_COUNT).map(() => (isInput ? random.nextInteger(0, 255) : 0));
    return { bindings: [{ binding }], data };
  });
  return { workgroupCount: [2, 1, 1], buffers };
}

/** Compiles each kernel, applies `transform` to its SPIR-V, and returns the kernels whose results change. */
export function findKernelMismatches(
  kernels: readonly GeneratedKernel[],
  transform: (spirv: Uint8Array, kernel: GeneratedKernel) => Uint8Array,
  options?: RunOptions,
): Promise<Mismatch[]> {
  const pairs = kernels.map((kernel) => {
    const before = compileGlsl(kernel.source);
    return { name: kernel.name, before, after: transform(before.slice(), kernel), dispatch: kernel.dispatch };
  });
  return findMismatches(pairs, options);
}
