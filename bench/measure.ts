import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { sampleItems } from '../conformance/support/sweep.ts';
import type { Comparison } from './suite.ts';

const CLOCK_TICKS_PER_SECOND = 100;
const WARM_UP_SECONDS = 1;
/** V8 takes seconds to optimise a whole front end, and its compiler threads count as CPU time. */
export const LONG_WARM_UP_SECONDS = 5;
const MAXIMUM_ROUND_COUNT = 5;
const SECONDS_PER_TOOL = 5;

/** A tool that processes one input at a time. */
export interface TimedTool<Input> {
  tool: string;
  isPeer?: boolean;
  /** Limits a slow tool to a seeded sample of the inputs. */
  maximumInputCount?: number;
  processInput(input: Input): unknown;
}

/** Returns the CPU time of all threads of this process and of its finished child processes. */
export function getCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  // After the parenthesised command name, `cutime` and `cstime` are the fields at indices 13 and 14.
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ');
  return (user + system) / 1e6 + (Number(fields[13]) + Number(fields[14])) / CLOCK_TICKS_PER_SECOND;
}

/** Returns the CPU time of one call. */
export function measureCpuSeconds(run: () => unknown): number {
  const start = getCpuSeconds();
  run();
  return getCpuSeconds() - start;
}

/** Returns the middle value, or the mean of the two middle values. */
export function computeMedian(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Returns the geometric mean of positive values. */
export function computeGeometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** Processes `inputs` in turn for `seconds` of CPU time. */
export function warmUp<Input>(
  inputs: readonly Input[],
  processInput: (input: Input) => unknown,
  seconds = LONG_WARM_UP_SECONDS,
): void {
  const end = getCpuSeconds() + seconds;
  for (let index = 0; getCpuSeconds() < end; index++) processInput(inputs[index % inputs.length]!);
}

/** Returns the median CPU time of a round over all inputs, after a warm-up. A slow tool gets fewer rounds. */
export function measureWarmSeconds<Input>(inputs: readonly Input[], processInput: (input: Input) => unknown): number {
  if (inputs.length === 0) throw new Error('There are no inputs to measure.');
  warmUp(inputs, processInput, WARM_UP_SECONDS);

  const end = getCpuSeconds() + SECONDS_PER_TOOL;
  const rounds: number[] = [];
  do {
    rounds.push(measureCpuSeconds(() => inputs.forEach((input) => void processInput(input))));
  } while (rounds.length < MAXIMUM_ROUND_COUNT && getCpuSeconds() < end);
  return computeMedian(rounds);
}

/** Measures each tool on the same inputs, in megabytes of input per second of CPU time. */
export function compareThroughput<Input extends Uint8Array | string>(
  workload: string,
  inputs: readonly Input[],
  tools: readonly TimedTool<Input>[],
): Comparison {
  const measurements = tools.map(({ tool, isPeer, maximumInputCount, processInput }) => {
    const sample = sampleItems(inputs, maximumInputCount ?? inputs.length);
    const byteCount = sample.reduce((sum, input) => sum + Buffer.byteLength(input), 0);
    return { tool, isPeer, value: byteCount / 1e6 / measureWarmSeconds(sample, processInput) };
  });
  return { workload, unit: 'MB/s', higherIsBetter: true, measurements };
}

/** Describes the processor, the memory and the Node version. */
export function describeHost(): string {
  const gibibytes = Math.round(totalmem() / 2 ** 30);
  return `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${gibibytes} GiB, Node ${process.versions.node}`;
}
