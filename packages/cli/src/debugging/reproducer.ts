import { createHash } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { InputError, type PassEvent, type PipelineStep, printModule } from '@fenceline/ir';
import { writeFileAtomically } from '../files/atomic-write.ts';
import type { FileJob } from '../jobs/file-job.ts';
import type { PipelineOptions } from '../pipeline.ts';

/** The comment that holds the settings. It names no plugin: a data file must not choose the code that runs. */
const SETTINGS_PREFIX = '; replay ';

/** What decides the behaviour of a run, besides the module and the plugins. */
export interface ReplaySettings {
  readonly pipeline: PipelineStep;
  readonly verify?: boolean;
  readonly distinctBindings?: boolean;
}

/** Returns the settings that the input of `job`, a reproducer, records. */
export function readReplaySettings(job: FileJob): ReplaySettings {
  const lines = job.readText().split('\n');
  try {
    const line = lines.findLast((candidate) => candidate.startsWith(SETTINGS_PREFIX))!;
    const { pipeline, verify, distinctBindings } = JSON.parse(line.slice(SETTINGS_PREFIX.length)) as ReplaySettings;
    return { pipeline, verify, distinctBindings };
  } catch {
    throw new InputError(`--replay needs a reproducer, and the file has no valid "${SETTINGS_PREFIX}{...}" line`);
  }
}

/** Runs the passes before the execution `failedIndex` again, so that a run that succeeds pays for no snapshots. */
async function createReproducer(job: FileJob, settings: ReplaySettings, failedIndex: number): Promise<string> {
  const manager = await job.session.getPassManager();
  const { module } = await job.loadShader();
  let pipeline = '';
  const beforePass = ({ index, pass, options }: PassEvent): boolean => {
    if (index === failedIndex) pipeline = manager.format({ pass, options });
    return index < failedIndex;
  };
  manager.run(module, settings.pipeline, { ...settings, observers: [{ beforePass }] });
  return `${printModule(module)}${SETTINGS_PREFIX}${JSON.stringify({ ...settings, pipeline })}\n`;
}

function quoteShellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

async function saveReproducer(job: FileJob<PipelineOptions>, settings: ReplaySettings, index: number): Promise<string> {
  const { reproducerDirectory, plugin = [], config } = job.options;
  if (reproducerDirectory === undefined && job.inputCount > 1)
    return '--reproducer-directory saves the input of the pass';
  const text = await createReproducer(job, settings, index);
  const hash = createHash('sha256').update(text).digest('hex').slice(0, 8);
  const directory = reproducerDirectory ?? mkdtempSync(join(tmpdir(), 'fenceline-'));
  const path = join(directory, `${basename(job.input.file)}.${hash}.fir`);
  writeFileAtomically(path, text);
  const configArguments = config === undefined ? [] : config ? ['--config', config] : ['--no-config'];
  const words = [path, '--replay', ...plugin.flatMap((specifier) => ['--plugin', specifier]), ...configArguments];
  return `to reproduce: fenceline opt ${words.map(quoteShellWord).join(' ')}`;
}

/** Returns the notes for `error`, which the execution `failedIndex` caused: its stack trace, or how to get it. */
export async function explainPassError(
  job: FileJob<PipelineOptions>,
  error: Error,
  settings: ReplaySettings,
  failedIndex: number,
): Promise<string[]> {
  const stack = (error.cause as Error | undefined)?.stack;
  if (job.options.replay || process.env.FENCELINE_DEBUG) return stack ? [stack] : [];
  try {
    return [await saveReproducer(job, settings, failedIndex)];
  } catch (saveError) {
    return [`no reproducer was saved: ${(saveError as Error).message}`];
  }
}
