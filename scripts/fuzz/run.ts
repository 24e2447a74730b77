// The command behind `npm run fuzz`. The inputs run in a worker, so that a hang or an exhausted heap ends only that.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { parseCount, runCommand } from '../../bench/command.ts';
import { REPOSITORY_ROOT } from '../../conformance/support/paths.ts';
import { FORMAT_NAMES, type FormatName, loadFormat } from './formats.ts';
import { type FuzzFailure, runFuzzInput } from './fuzzer.ts';

const HEAP_MEGABYTES = 512;
const HANG_CPU_SECONDS = 3;
const OUTPUT_DIRECTORY = join(REPOSITORY_ROOT, '.cache', 'fuzz');
/** The indices into {@link Task.counters}. */
const COUNTERS = { currentIndex: 0, rejected: 1, accepted: 2, processed: 3 };

interface Task {
  readonly formatName: FormatName;
  readonly endIndex: number;
  readonly stageInterval: number;
  /** Shared between the threads. */
  readonly counters: Int32Array;
}

function runTask({ formatName, endIndex, stageInterval, counters }: Task): void {
  const format = loadFormat(formatName, REPOSITORY_ROOT);
  for (; counters[COUNTERS.currentIndex]! < endIndex; counters[COUNTERS.currentIndex]!++) {
    const outcome = runFuzzInput(format, counters[COUNTERS.currentIndex]!, stageInterval);
    if (typeof outcome === 'string') counters[COUNTERS[outcome]]!++;
    else parentPort!.postMessage(outcome);
  }
}

function getCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Runs `task` until it ends, hangs or crashes. In the last two cases, it reports the current input and skips it. */
async function superviseWorker(task: Task, report: (failure: FuzzFailure) => void): Promise<void> {
  const worker = new Worker(new URL(import.meta.url), {
    workerData: task,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES, stackSizeMb: 1 },
  });
  let description: string | undefined;
  let progress = { index: -1, cpuSeconds: 0 };
  const watchdog = setInterval(() => {
    const index = task.counters[COUNTERS.currentIndex]!;
    if (index !== progress.index) progress = { index, cpuSeconds: getCpuSeconds() };
    if (getCpuSeconds() - progress.cpuSeconds < HANG_CPU_SECONDS) return;
    description = `no result within ${HANG_CPU_SECONDS} s of CPU time`;
    void worker.terminate();
  }, 500);
  worker.on('message', report).on('error', ({ message }: Error) => (description = message));
  await new Promise((resolve) => worker.on('exit', resolve));
  clearInterval(watchdog);
  if (description) report({ index: task.counters[COUNTERS.currentIndex]!++, stage: 'worker', description });
}

/** Fuzzes one format, saves one input for each kind of failure, and returns the number of failures. */
async function fuzzFormat(
  formatName: FormatName,
  startIndex: number,
  count: number,
  stageInterval: number,
): Promise<number> {
  const format = loadFormat(formatName, REPOSITORY_ROOT);
  const signatures = new Set<string>();
  let failureCount = 0;
  const report = ({ index, stage, description }: FuzzFailure): void => {
    failureCount++;
    const lines = description.split('\n').slice(0, 4);
    const signature = stage === 'worker' ? String(index) : lines.slice(0, 2).join().replace(/\d+/g, '');
    if (signatures.has(signature)) return;
    signatures.add(signature);
    const path = join(OUTPUT_DIRECTORY, `${index}.${formatName}`);
    mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
    writeFileSync(path, format.createInput(index));
    console.log(`${path}: ${stage}: ${lines.join('\n')}`);
  };
  const counters = new Int32Array(new SharedArrayBuffer(4 * Object.keys(COUNTERS).length));
  counters[COUNTERS.currentIndex] = startIndex;
  const task = { formatName, endIndex: startIndex + count, stageInterval, counters };
  const startSeconds = getCpuSeconds();
  while (counters[COUNTERS.currentIndex]! < task.endIndex) await superviseWorker(task, report);
  const [, rejected, accepted, processed] = counters;
  console.log(
    `${formatName}: ${count} inputs in ${Math.round(getCpuSeconds() - startSeconds)} s of CPU time: ${rejected} rejected, ` +
      `${accepted! + processed!} accepted (${processed} through every stage), ${failureCount} failed`,
  );
  return failureCount;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      start: { type: 'string', default: '1' },
      count: { type: 'string', default: '1000000' },
      'stage-interval': { type: 'string', default: '200' },
    },
  });
  const unknownName = positionals.find((name) => !FORMAT_NAMES.includes(name as FormatName));
  if (unknownName) throw new Error(`Unknown format "${unknownName}". The formats are: ${FORMAT_NAMES.join(', ')}.`);
  const getCount = (name: keyof typeof values): number => parseCount(name, values[name]);
  for (const name of positionals.length > 0 ? (positionals as FormatName[]) : FORMAT_NAMES) {
    const failureCount = await fuzzFormat(name, getCount('start'), getCount('count'), getCount('stage-interval'));
    if (failureCount > 0) process.exitCode = 1;
  }
}

if (isMainThread) await runCommand(main);
else runTask(workerData as Task);
