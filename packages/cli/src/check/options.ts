import type { CheckOptions } from '@fenceline/check';
import type { Scalar } from '@fenceline/ir';
import { InvalidArgumentError, Option } from 'commander';
import type { FileJob } from '../jobs/file-job.ts';
import { addSpecValues, createIntegerParser } from '../option-parsers.ts';

/** The options that fix the dispatch of `check` and `run`. */
export interface DispatchOptions {
  readonly entry?: string;
  readonly set?: Readonly<Record<string, Scalar>>;
  readonly workgroups?: [number, number, number];
  readonly bufferSize?: number;
  readonly subgroupSize?: readonly number[];
  readonly timeout?: number;
}

const MAX_BUFFER_SIZE = 2 ** 30;
const SUBGROUP_SIZE_PATTERN = /^(1|2|4|8|16|32|64|128)$/;

function parseWorkgroupCount(text: string): [number, number, number] {
  if (!/^[1-9]\d{0,8}([x,][1-9]\d{0,8}){0,2}$/.test(text))
    throw new InvalidArgumentError('Expected X, XxY or XxYxZ, each at least 1.');
  const [x = 1, y = 1, z = 1] = text.split(/[x,]/).map(Number);
  return [x, y, z];
}

function addSubgroupSizes(text: string, previous: readonly number[] = []): number[] {
  const sizes = text.split(',');
  if (!sizes.every((size) => SUBGROUP_SIZE_PATTERN.test(size)))
    throw new InvalidArgumentError('Expected a power of two up to 128.');
  return [...new Set([...previous, ...sizes.map(Number)])];
}

function parseBufferSize(text: string): number {
  const size = createIntegerParser(4)(text);
  if (size > MAX_BUFFER_SIZE) throw new InvalidArgumentError(`Expected at most ${MAX_BUFFER_SIZE} bytes.`);
  return size;
}

function parseSeconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Expected a positive number of seconds.');
}

/** Returns the declarations of {@link DispatchOptions}. */
export function createDispatchOptions(): Option[] {
  return [
    new Option('--entry <name>', 'the entry point'),
    new Option(
      '--set <name=value>',
      'set a push constant or a buffer member, such as params.count (repeatable)',
    ).argParser(addSpecValues),
    new Option('--workgroups <XxYxZ>', 'the number of workgroups (default: 2)').argParser(parseWorkgroupCount),
    new Option('--buffer-size <bytes>', 'the size of each storage buffer').argParser(parseBufferSize),
    new Option('--subgroup-size <size>', 'the subgroup size (repeatable)').argParser(addSubgroupSizes),
    new Option('--timeout <seconds>', 'the time limit for each input (default: 10)').argParser(parseSeconds),
  ].map((option) => option.helpGroup('Dispatch options:'));
}

/** Returns the library's options for `job`. */
export function getCheckOptions(job: FileJob<DispatchOptions>): CheckOptions {
  const { entry, set, workgroups, bufferSize, subgroupSize, timeout } = job.options;
  return {
    entryPoint: entry,
    specialization: job.specValues,
    parameters: { ...set, ...job.input.variant?.set },
    // One name seldom applies to all inputs.
    ignoreUnknownParameters: job.inputCount > 1,
    workgroupCount: job.input.variant?.workgroups ?? workgroups,
    bufferSize,
    subgroupSizes: subgroupSize,
    timeout: timeout && Math.ceil(timeout * 1000),
  };
}
