import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  type Dispatch,
  Random,
  type RunOptions,
  findDifference,
  getComputeResults,
  listFiles,
} from '../../conformance/support/index.ts';
import { computeMedian } from '../measure.ts';
import type { Comparison } from '../suite.ts';
import { VARIANTS, getVariantDirectory } from './variants.ts';

/** The variants take turns, so that a change in the GPU's clock rate affects all of them. */
export const ROUND_COUNT = 3;

const WORKGROUP_SIZE = 256;
/** `tiled-loop` reads this many words whatever the workgroup count. */
const MINIMUM_WORD_COUNT = 32 * WORKGROUP_SIZE;

/** The size of the measurement. */
export interface TimingOptions extends RunOptions {
  workgroupCount: number;
  /** The number of timed dispatches in each round. */
  runCount: number;
}

function createDispatch(workgroupCount: number): Dispatch {
  const random = new Random(1);
  const wordCount = Math.max(workgroupCount * WORKGROUP_SIZE, MINIMUM_WORD_COUNT);
  return {
    workgroupCount: [workgroupCount, 1, 1],
    buffers: [
      { bindings: [{ binding: 0 }], data: new Uint32Array(wordCount).map(() => random.nextUint32()) },
      { bindings: [{ binding: 1 }], data: new Uint32Array(wordCount) },
    ],
  };
}

async function timeKernel(directory: string, fileName: string, options: TimingOptions): Promise<Comparison> {
  const dispatch = createDispatch(options.workgroupCount);
  const round = VARIANTS.map(({ directoryName }) => ({
    spirv: readFileSync(join(getVariantDirectory(directory, directoryName), fileName)),
    dispatch,
    timedRunCount: options.runCount,
  }));
  const results = await getComputeResults(Array.from({ length: ROUND_COUNT }, () => round).flat(), options);
  const measurements = VARIANTS.map(({ tool, isPeer }, variantIndex) => {
    const variantResults = results.filter((_, index) => index % VARIANTS.length === variantIndex);
    for (const { buffers } of variantResults) {
      const difference = findDifference(results[0]!.buffers, buffers);
      if (difference) throw new Error(`${fileName}: the results of ${tool} differ from the source's: ${difference}.`);
    }
    return { tool, isPeer, value: computeMedian(variantResults.flatMap(({ microseconds }) => microseconds)) };
  });
  return { workload: basename(fileName, '.spv'), unit: 'µs', higherIsBetter: false, measurements };
}

/** Times the variants of each kernel under `directory`. Rejects if their results are not bit-identical. */
export async function timeKernels(directory: string, options: TimingOptions): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const { name } of listFiles(getVariantDirectory(directory, 'source'), '.spv')) {
    comparisons.push(await timeKernel(directory, name, options));
  }
  return comparisons;
}
