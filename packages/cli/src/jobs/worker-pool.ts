import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Piscina } from 'piscina';
import type { FileReport } from '../commands/command.ts';
import type { Input } from '../files/inputs.ts';
import type { SharedOptions } from '../shared-options.ts';
import type { WorkerTask } from './worker.ts';

/** How many reports per thread may wait for an earlier, slower input. It bounds the memory of the main thread. */
const PENDING_REPORTS_PER_THREAD = 32;
/** By thread count. A small young generation costs up to a third more time, so it shrinks only as memory requires. */
const YOUNG_GENERATION_MEGABYTES = [48, 48, 48, 24, 12];
/** Above this number of threads, earlier garbage collection saves another third, for a tenth more time. */
const MAX_THREADS_WITH_DEFAULT_HEAP_GROWTH = 3;

/** Processes `inputs` on `threadCount` workers, and yields the reports in the order of the inputs. */
export async function* runOnWorkers(
  commandName: string,
  options: SharedOptions,
  inputs: readonly Input[],
  threadCount: number,
  inputCount: number,
): AsyncGenerator<FileReport<object>> {
  if (threadCount > MAX_THREADS_WITH_DEFAULT_HEAP_GROWTH) setFlagsFromString('--heap-growing-percent=25');
  // The bundle's loader passes its own directory, `bin`, as `__dirname`.
  const pool = new Piscina<WorkerTask, Omit<FileReport<object>, 'input'>>({
    filename: join(__dirname, 'worker.js'),
    argv: process.argv.slice(2),
    minThreads: threadCount,
    maxThreads: threadCount,
    recordTiming: false,
    resourceLimits: {
      maxYoungGenerationSizeMb: YOUNG_GENERATION_MEGABYTES[threadCount] ?? YOUNG_GENERATION_MEGABYTES.at(-1),
    },
  });
  // A worker that crashes between two tasks loses no input, and the pool replaces it.
  pool.on('error', () => undefined);
  const runTask = async (input: Input): Promise<FileReport<object>> => {
    try {
      return { ...(await pool.run({ commandName, options, input, inputCount })), input };
    } catch (error) {
      const message = `the worker thread crashed: ${(error as Error).message}`;
      return { input, diagnostics: [{ severity: 'error', message }], log: '', matchedSpecKeys: [] };
    }
  };
  const pending: Promise<FileReport<object>>[] = [];
  try {
    for (const input of inputs) {
      pending.push(runTask(input));
      if (pending.length >= threadCount * PENDING_REPORTS_PER_THREAD) yield await pending.shift()!;
    }
    for (const report of pending) yield await report;
  } finally {
    await pool.destroy();
  }
}
