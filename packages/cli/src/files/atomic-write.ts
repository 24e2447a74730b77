import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '@fenceline/ir';
import { describeSystemError } from '../diagnostics.ts';

const WRITE_PERMISSIONS = 0o222;

/** How to write a file. */
export interface WriteOptions {
  /** Flushes the data to the disk before the rename. Set it when the file replaces its own source. */
  readonly flush?: boolean;
}

function replaceFile(path: string, data: Uint8Array | string, mode: number | undefined, flush: boolean): void {
  const temporaryPath = join(dirname(path), `.fenceline-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(temporaryPath, data, { flag: 'wx', flush });
    if (mode !== undefined) chmodSync(temporaryPath, mode);
    renameSync(temporaryPath, path);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

/**
 * Writes `data` to a temporary file and renames that to `path`, so that `path` holds either its old or its new
 * contents. It creates the directory, follows a symbolic link, keeps the permissions and refuses a read-only file.
 */
export function writeFileAtomically(
  path: string,
  data: Uint8Array | string,
  { flush = false }: WriteOptions = {},
): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (!existing) {
      mkdirSync(dirname(path), { recursive: true });
      replaceFile(path, data, undefined, flush);
    } else if (existing.isFile()) {
      // A rename would replace a file that the user may not write.
      if ((existing.mode & WRITE_PERMISSIONS) === 0) throw new Error('the file is read-only');
      accessSync(path, constants.W_OK);
      replaceFile(realpathSync.native(path), data, existing.mode, flush);
    } else {
      // A device or a pipe, such as /dev/null, must not be replaced.
      writeFileSync(path, data);
    }
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${describeSystemError(error)}`);
  }
}
