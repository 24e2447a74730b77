import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { REPOSITORY_ROOT, getLibraryPath, getToolEnvironment } from './paths.ts';
import { runProgram } from './process.ts';
import type { Dispatch } from './vulkan/types.ts';

/** A WGSL module for Tint to compile, and optionally a dispatch of it. Its buffers are exactly those that the entry point uses. */
export interface DawnJob {
  source: string;
  dispatch?: Dispatch;
}

/** The result of a `DawnJob`. */
export interface DawnOutcome {
  /** Tint's first error or Dawn's validation error; undefined on success. */
  error: string | undefined;
  /** The line of Tint's error. */
  line?: number;
  /** The contents after the dispatch, in the order of its buffers. */
  buffers: Uint32Array[];
}

/** Returns the environment of a child process that runs Dawn over lavapipe. */
export function getDawnEnvironment(): NodeJS.ProcessEnv {
  return {
    ...getToolEnvironment(),
    LD_LIBRARY_PATH: getLibraryPath(''),
    LP_NUM_THREADS: '1',
    LP_NATIVE_VECTOR_WIDTH: '256',
  };
}

/** Runs the jobs on Dawn over lavapipe, in one child process. */
export function runOnDawn(jobs: readonly DawnJob[]): DawnOutcome[] {
  const path = fileURLToPath(import.meta.url);
  const loader = extname(path) === '.ts' ? ['--import', 'tsx'] : [];
  const output = runProgram(process.execPath, [...loader, join(dirname(path), `dawn-worker${extname(path)}`)], {
    cwd: REPOSITORY_ROOT,
    env: getDawnEnvironment(),
    input: serialize(jobs),
  });
  const outcomes: DawnOutcome[] = deserialize(Buffer.from(output.trim().split('\n').at(-1)!, 'base64'));
  return outcomes.map((outcome) => ({ ...outcome, buffers: outcome.buffers.map((data) => new Uint32Array(data)) }));
}

/** Returns Tint's first error for each source, or undefined where it accepts the source. */
export function getTintErrors(sources: readonly string[]): (string | undefined)[] {
  return runOnDawn(sources.map((source) => ({ source }))).map(({ error }) => error);
}
