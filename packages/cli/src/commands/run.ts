import { chooseDispatch, type Finding, parseWitness, replayWitness } from '@fenceline/check';
import { InputError, isInputError } from '@fenceline/ir';
import type { Binding, SimulationResult, TraceEvent } from '@fenceline/sim';
import { Option } from 'commander';
import { formatFinding } from '../check/finding-text.ts';
import { createDispatchOptions, type DispatchOptions, getCheckOptions } from '../check/options.ts';
import { isHostFileName } from '../embedded/file-names.ts';
import { EXIT_STATUS } from '../exit-status.ts';
import { getInputLabel } from '../files/inputs.ts';
import { decodeText, readInputFile } from '../files/read.ts';
import { escapeControlCharacters, formatTable } from '../terminal/text.ts';
import type { FileCommand } from './command.ts';

interface RunOptions extends DispatchOptions {
  readonly witness?: string;
  readonly trace?: boolean;
}

interface RunResult extends Pick<SimulationResult, 'status' | 'reason'> {
  readonly findings: readonly Finding[];
  /** The words of each buffer, as far as the run has allocated it. */
  readonly buffers: readonly (Binding & { readonly words: readonly number[] })[];
  readonly trace?: readonly (Omit<TraceEvent, 'instruction'> & { readonly line?: number })[];
  readonly language: 'glsl' | 'wgsl';
}

const SHOWN_WORD_COUNT = 16;
const FIXED_BY_WITNESS = ['entry', 'set', 'workgroups', 'bufferSize', 'subgroupSize'];

function readWitness(path: string): ReturnType<typeof parseWitness> {
  try {
    return parseWitness(decodeText(readInputFile(path)));
  } catch (error) {
    throw isInputError(error) ? new InputError(`${path}: ${error.message}`) : error;
  }
}

/** `fenceline run`. */
export const runCommand: FileCommand<RunOptions, RunResult> = {
  options: [
    new Option('--witness <file>', 'replay a witness of "fenceline check", or any dispatch in that format').conflicts(
      FIXED_BY_WITNESS,
    ),
    new Option('--trace', 'list each access to memory that invocations share'),
    ...createDispatchOptions(),
  ],

  prepare({ options }, inputs) {
    if (options.witness !== undefined) readWitness(options.witness);
    if ((options.subgroupSize?.length ?? 0) > 1) throw new InputError('run takes one --subgroup-size');
    return inputs;
  },

  async processFile(job) {
    const { witness: path, trace } = job.options;
    const options = getCheckOptions(job);
    const given = path === undefined ? undefined : readWitness(path);
    const embedded =
      !job.options.inputFormat && isHostFileName(job.input.file)
        ? (await import('../embedded/check-host-file.ts')).loadHostShader(job, options, given)
        : undefined;
    const { module } = embedded ?? (await job.loadShader());
    const witness = given ?? chooseDispatch(module, options);
    const { timeout } = options;
    // Computing values adds suspensions, so the findings come from a run with the schedule of the check.
    const checked = replayWitness(module, witness, { timeout, addressesOnly: true });
    const unlimited = { ...witness, dispatch: { ...witness.dispatch, maxStepCount: undefined } };
    const replay = checked.status === 'completed' ? replayWitness(module, unlimited, { timeout, trace }) : checked;
    return {
      status: replay.status,
      reason: replay.reason,
      findings: checked.findings.map((finding) => embedded?.mapFinding(finding) ?? finding),
      buffers: replay.buffers.map((words, index) => ({
        ...witness.dispatch.buffers![index]!.bindings[0]!,
        words: [...words],
      })),
      trace: trace
        ? replay.trace.map(({ instruction: { location }, ...event }) => ({
            ...event,
            line: (location && embedded ? embedded.mapLocation(location) : location)?.line,
          }))
        : undefined,
      language: module.sourceLanguage === 'wgsl' ? 'wgsl' : 'glsl',
    };
  },

  formatText({ status, reason, findings, buffers, trace, language }, input, { terminal: { colors } }) {
    const label = getInputLabel(input);
    const traceRows = trace?.map(({ workgroup, interval, invocation, action, element, line }) =>
      [workgroup, interval, invocation, action, element, line ?? ''].map(String),
    );
    const bufferRows = buffers
      .filter(({ words }) => words.length > 0)
      .map(({ set = 0, binding, words }) => [
        `set ${set} binding ${binding}:`,
        words.slice(0, SHOWN_WORD_COUNT).join(' ') + (words.length > SHOWN_WORD_COUNT ? ' ...' : ''),
      ]);
    return [
      traceRows
        ? formatTable([['workgroup', 'interval', 'invocation', 'action', 'element', 'line'], ...traceRows])
        : '',
      ...findings.map((finding) => formatFinding(finding, label, language, colors)),
      `${colors.bold(label)}: ${escapeControlCharacters(reason ?? status)}\n`,
      formatTable(bufferRows),
    ].join('');
  },

  getExitStatus({ status, findings }) {
    if (findings.some(({ certainty }) => certainty === 'certain')) return EXIT_STATUS.bug;
    return status === 'completed' ? EXIT_STATUS.success : EXIT_STATUS.unknown;
  },
};
