import { InputError, type Instruction, type PipelineStep } from '@fenceline/ir';
import { collectExplanations, type Explanation } from '@fenceline/presets';
import { Option } from 'commander';
import { type BarrierCounts, type BarrierListing, countBarriers, formatListings, listBarriers } from '../barriers.ts';
import { createTimingReporter, type PassTimes } from '../debugging/timing.ts';
import { EXIT_STATUS } from '../exit-status.ts';
import { createDepfileReporter, requireDepfilePaths } from '../files/depfile.ts';
import { getInputLabel, type Input } from '../files/inputs.ts';
import { assignInPlaceOutputs, assignOutputs, type OutputOptions } from '../files/outputs.ts';
import { FORMAT_NAMES } from '../formats/index.ts';
import { formatExplanations } from '../opt/explanations.ts';
import { optimizeShader, type SourceEditOptions } from '../opt/optimize-shader.ts';
import {
  createPipelineOptions,
  type PipelineOptions,
  listPassNames,
  requirePortablePasses,
  resolvePipeline,
} from '../pipeline.ts';
import type { Session } from '../session.ts';
import { formatCount } from '../terminal/text.ts';
import type { FileCommand, ReportContext, Reporter } from './command.ts';

interface OptOptions extends PipelineOptions, OutputOptions, SourceEditOptions {
  readonly explain?: boolean;
  readonly dryRun?: boolean;
  readonly printBarriers?: boolean;
}

interface OptResult {
  readonly output?: string;
  readonly changed: boolean;
  readonly before: BarrierCounts;
  readonly after: BarrierCounts;
  readonly barriers?: { before: BarrierListing; after: BarrierListing };
  readonly explanations?: readonly Explanation[];
  readonly dependencies?: readonly string[];
  readonly passTimes?: PassTimes;
}

function getPipeline({ options, config }: Session<OptOptions>): PipelineStep {
  return options.passes ?? config.passes ?? 'barriers';
}

async function planOutputs(
  inputs: readonly Input[],
  options: Session<OptOptions>['options'],
): Promise<readonly Input[]> {
  if (options.fix) return assignInPlaceOutputs(inputs, options);
  const needsNoOutput = options.replay ?? options.check ?? options.explain;
  if (options.dryRun || (needsNoOutput && options.output === undefined)) return inputs;
  if (options.output === undefined)
    throw new InputError('opt needs an output: give -o PATH, --fix, --check or --dry-run');
  return assignOutputs(inputs, options.output, options);
}

function createSummaryReporter({ terminal, options }: ReportContext<OptOptions>): Reporter<OptResult> {
  const totals = { controlBarriers: { before: 0, after: 0 }, memoryBarriers: { before: 0, after: 0 } };
  let [shaderCount, changedCount, failedCount] = [0, 0, 0];
  return {
    addFile({ input, result }) {
      if (input.isEmptySearch) return;
      shaderCount++;
      if (!result) return void failedCount++;
      changedCount += Number(result.changed);
      for (const kind of ['controlBarriers', 'memoryBarriers'] as const) {
        totals[kind].before += result.before[kind];
        totals[kind].after += result.after[kind];
      }
    },
    finish() {
      if (failedCount === shaderCount) return;
      const { controlBarriers: control, memoryBarriers: memory } = totals;
      terminal.writeError(
        `${changedCount} of ${formatCount(shaderCount, 'shader')} ${options.check ? 'would change' : 'changed'}${failedCount ? `, ${failedCount} failed` : ''}: ` +
          `control barriers ${control.before} -> ${control.after}, memory barriers ${memory.before} -> ${memory.after}\n`,
      );
    },
  };
}

/** `fenceline opt`. */
export const optCommand: FileCommand<OptOptions, OptResult> = {
  options: [
    new Option('-o, --output <path>', 'a file, a directory, or - for standard output'),
    new Option('--output-format <format>', 'the format of the outputs (default: by extension)').choices(FORMAT_NAMES),
    new Option('--dry-run', 'write no output').conflicts('depfile'),
    new Option('--passes <list>', 'the passes and pipelines to run (default: barriers)'),
    new Option('--explain', 'say why each barrier goes or stays'),
    new Option('--check', 'write nothing, and exit with 1 if anything could go').conflicts([
      'output',
      'depfile',
      'fix',
    ]),
    new Option('--fix', 'edit each input in place').conflicts(['output', 'outputFormat', 'dryRun']),
    new Option('--print-barriers', 'list the barriers before and after'),
    new Option('--depfile <file>', 'write the files that each output depends on, for Make, Ninja and CMake'),
    ...createPipelineOptions(),
  ],

  async prepare(session, inputs, terminal) {
    const { options } = session;
    const schedule = await resolvePipeline(session, getPipeline(session));
    if (options.plugin && !options.replay && (options.passes ?? session.config.passes) === undefined) {
      const { warnAboutUnusedPlugins } = await import('../plugins.ts');
      await warnAboutUnusedPlugins(await session.getPassManager(), listPassNames(schedule), terminal);
    }
    const plannedInputs = await planOutputs(inputs, options);
    for (const format of new Set(plannedInputs.flatMap(({ output }) => output?.format ?? [])))
      requirePortablePasses(schedule, format);
    return plannedInputs;
  },

  async processFile(job) {
    const { options } = job;
    const shader = await job.loadShader();
    job.requireValidSource(shader);
    const dependencies = options.depfile === undefined ? undefined : job.listDependencies(shader);
    if (dependencies) requireDepfilePaths([job.input.output?.path ?? '', ...dependencies]);
    const before = countBarriers(shader.module);
    const listing = options.printBarriers ? listBarriers(shader.module) : undefined;
    const barriers: Instruction[] = [];
    if (options.explain || options.check) shader.module.forEachBarrier(({ instruction }) => barriers.push(instruction));
    const { isChanged, module, diagnostics, passTimes } = await optimizeShader(job, shader, getPipeline(job.session));
    const explanations = collectExplanations(barriers.length > 0 ? diagnostics : [], barriers);
    return {
      output: job.input.output?.path,
      changed: isChanged,
      before,
      after: isChanged ? countBarriers(module) : before,
      barriers: listing && { before: listing, after: listBarriers(module) },
      explanations: options.explain
        ? explanations
        : options.check && isChanged
          ? explanations.filter(({ outcome }) => outcome !== 'kept')
          : undefined,
      dependencies,
      passTimes,
    };
  },

  formatText: ({ barriers, explanations = [] }, input, { terminal }) =>
    formatExplanations(getInputLabel(input), explanations, terminal) +
    (barriers ? formatListings(getInputLabel(input), barriers, terminal.colors) : ''),

  getExitStatus: ({ changed }, { check }) => (check && changed ? EXIT_STATUS.bug : EXIT_STATUS.success),

  createObservers(context) {
    const { depfile, timePasses, quiet, format } = context.options;
    return [
      ...(depfile === undefined ? [] : [createDepfileReporter(depfile)]),
      ...(timePasses ? [createTimingReporter(context.terminal)] : []),
      ...(quiet || format !== 'text' ? [] : [createSummaryReporter(context)]),
    ];
  },
};
