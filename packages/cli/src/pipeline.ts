import {
  type AnyPass,
  InputError,
  type PassObserver,
  type PipelineStep,
  type RunResult,
  type Schedule,
  type ShaderModule,
} from '@fenceline/ir';
import { Option } from 'commander';
import { createBisectObserver, createPrintObserver, type PassSelection } from './debugging/observers.ts';
import { createTimingObserver, type PassTimes } from './debugging/timing.ts';
import { convertPassDiagnostic } from './diagnostics.ts';
import type { FormatName } from './formats/index.ts';
import { type FileJob, ReportedError } from './jobs/file-job.ts';
import { createIntegerParser } from './option-parsers.ts';
import type { Session } from './session.ts';

/** The options of the commands that run passes. */
export interface PipelineOptions {
  readonly verify?: boolean;
  readonly remarks?: boolean;
  readonly printAfter?: PassSelection;
  readonly diffAfter?: PassSelection;
  readonly timePasses?: boolean;
  readonly optBisectLimit?: number;
  readonly reproducerDirectory?: string;
  readonly replay?: boolean;
}

function addPassNames(text: string, previous: PassSelection = []): PassSelection {
  return [...previous, ...text.split(',')];
}

/** Returns the declarations of {@link PipelineOptions}. */
export function createPipelineOptions(): Option[] {
  return [
    new Option('--verify', 'validate the module and audit the claims of each pass'),
    new Option('--remarks', 'show what the passes report about their decisions'),
    new Option('--print-after <passes>', 'print the module after these passes, or after "all"').argParser(addPassNames),
    new Option('--diff-after <passes>', 'print the changes of these passes, or of "all"').argParser(addPassNames),
    new Option('--time-passes', 'report the time of each pass'),
    new Option('--opt-bisect-limit <count>', 'run only the first passes, and list each').argParser(
      createIntegerParser(0),
    ),
    new Option('--reproducer-directory <directory>', 'where to save the input of a pass that fails'),
    new Option('--replay', 'run the pass that the input, a reproducer, records'),
  ].map((option) => option.helpGroup('Debugging options:'));
}

function listPasses(schedule: Schedule): AnyPass[] {
  return schedule.flatMap((step) => ('pass' in step ? step.pass : listPasses(step.repeat)));
}

/** Returns the names of the passes in `schedule`. */
export function listPassNames(schedule: Schedule): string[] {
  return listPasses(schedule).map(({ name }) => name);
}

/** Throws if the result of `schedule` is valid only in a backend, and `formatName` is not the text form. */
export function requirePortablePasses(schedule: Schedule, formatName: FormatName): void {
  const pass = listPasses(schedule).find(({ isBackendOnly }) => isBackendOnly);
  if (!pass || formatName === 'fir') return;
  throw new InputError(
    `the pass ${pass.name} is valid only in a backend, so its result cannot be written as ${formatName}: ` +
      'use "fenceline lower", or choose a .fir output',
  );
}

/** Resolves `pipeline`, and checks that the options name only passes that exist. */
export async function resolvePipeline(session: Session<PipelineOptions>, pipeline: PipelineStep): Promise<Schedule> {
  const manager = await session.getPassManager();
  const schedule = manager.resolve(pipeline);
  const { printAfter = [], diffAfter = [] } = session.options;
  const knownNames = new Set(['all', ...listPassNames(schedule), ...manager.passes.map(({ name }) => name)]);
  const unknownName = [...printAfter, ...diffAfter].find((name) => !knownNames.has(name));
  if (unknownName !== undefined) {
    throw new InputError(
      `cannot print after the unknown pass "${unknownName}": "fenceline passes" lists the known ones`,
    );
  }
  return schedule;
}

/** Returns the observers for the debugging options. One adds to `passTimes`, if that is given. */
export async function createObservers(
  job: FileJob<PipelineOptions>,
  passTimes: PassTimes | undefined,
): Promise<PassObserver[]> {
  const { optBisectLimit, printAfter, diffAfter } = job.options;
  const observers: PassObserver[] = [];
  if (optBisectLimit !== undefined) observers.push(createBisectObserver(job, optBisectLimit));
  if (printAfter) observers.push(createPrintObserver(job, printAfter));
  if (diffAfter) observers.push((await import('./debugging/diff.ts')).createDiffObserver(job, diffAfter));
  if (passTimes) observers.push(createTimingObserver(passTimes));
  return observers;
}

/** Reports the diagnostics of `result`, and throws if one is an error. */
export function reportDiagnostics(job: FileJob<PipelineOptions>, { diagnostics }: RunResult): void {
  for (const diagnostic of diagnostics) {
    if (diagnostic.severity !== 'remark' || job.options.remarks) job.report(convertPassDiagnostic(diagnostic));
  }
  if (diagnostics.some(({ severity }) => severity === 'error')) throw new ReportedError();
}

/**
 * Runs `pipeline` on `module`, which is as `job` loaded it, with the debugging options. It reports the diagnostics of
 * the passes, and throws if one is an error.
 */
export async function runPipeline(
  job: FileJob<PipelineOptions>,
  module: ShaderModule,
  pipeline: PipelineStep,
): Promise<RunResult & { passTimes?: PassTimes }> {
  const { options } = job;
  const manager = await job.session.getPassManager();
  const settings = options.replay
    ? (await import('./debugging/reproducer.ts')).readReplaySettings(job)
    : { pipeline, verify: options.verify, distinctBindings: options.distinctBindings };
  const passTimes: PassTimes | undefined = options.timePasses ? {} : undefined;
  let lastIndex = 0;
  const observers = [
    ...(await createObservers(job, passTimes)),
    { beforePass: ({ index }: { index: number }) => void (lastIndex = index) },
  ];

  let result: RunResult;
  try {
    result = manager.run(module, settings.pipeline, { ...settings, observers });
  } catch (error) {
    if ((error as Error).name !== 'PassError') throw error;
    const inputFault = await job.findInputFault(error);
    if (inputFault) throw inputFault;
    const { explainPassError } = await import('./debugging/reproducer.ts');
    throw Object.assign(error as Error, { notes: await explainPassError(job, error as Error, settings, lastIndex) });
  }
  reportDiagnostics(job, result);
  return { ...result, passTimes };
}
