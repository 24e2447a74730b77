import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs a program and returns its standard output. Throws with all of its output unless it exits with status 0. */
export function runProgram(command: string, args: readonly string[], options: SpawnSyncOptions = {}): string {
  const result = spawnSync(command, args, { maxBuffer: 1 << 28, ...options, encoding: 'utf8' });
  if (result.error) throw new Error(`Cannot run ${command}: ${result.error.message}`, { cause: result.error });
  if (result.status !== 0) {
    const reason = result.signal ?? `status ${result.status}`;
    throw new Error(`${command} ${args.join(' ')} exited with ${reason}:\n${result.stdout}${result.stderr}`);
  }
  return result.stdout;
}

/** Calls a synchronous `callback` with an empty directory, and deletes the directory afterwards. */
export function withTemporaryDirectory<Result>(callback: (directory: string) => Result): Result {
  const directory = mkdtempSync(join(tmpdir(), 'fenceline-'));
  try {
    return callback(directory);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
