import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { InputError, isInputError } from '@fenceline/ir';
import { describeSystemError } from '../diagnostics.ts';
import { retryUntilReady } from '../terminal/terminal.ts';

const MEBIBYTE = 2 ** 20;
const MAX_FILE_SIZE = 64 * MEBIBYTE;
const CHUNK_SIZE = 2 ** 16;

function checkSize(size: number): void {
  if (size > MAX_FILE_SIZE) throw new InputError(`the file exceeds the size limit of ${MAX_FILE_SIZE / MEBIBYTE} MiB`);
}

/** Reads to the end of a file, a pipe or a device. Only a file has a size in advance. */
function readToEnd(descriptor: number): Uint8Array {
  const { size } = fstatSync(descriptor);
  checkSize(size);
  const chunks: Uint8Array[] = [];
  for (let totalSize = 0; ;) {
    const chunk = Buffer.allocUnsafeSlow(
      totalSize === size && size > 0 ? 1 : Math.max(size - totalSize, 0) || CHUNK_SIZE,
    );
    const count = retryUntilReady(() => readSync(descriptor, chunk));
    if (count === 0) return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    checkSize((totalSize += count));
    chunks.push(chunk.subarray(0, count));
  }
}

/** Reads the file at `path`, or standard input for 0, up to the size limit. */
export function readInputFile(path: string | 0): Uint8Array {
  let descriptor: number | undefined;
  try {
    return readToEnd(path === 0 ? 0 : (descriptor = openSync(path, 'r')));
  } catch (error) {
    throw isInputError(error) ? error : new InputError(`cannot read the file: ${describeSystemError(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Decodes UTF-8, and drops a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Returns the text of the file that a source location names, or `undefined` if it is unavailable. */
export function readSourceFile(path: string): string | undefined {
  try {
    // A binary chooses the names in its debug information, and reading a device or a pipe could block.
    return statSync(path).isFile() ? decodeText(readInputFile(path)) : undefined;
  } catch {
    return undefined;
  }
}

/** Decodes UTF-8 that may be written back, so no byte is dropped or replaced. */
export function decodeExactText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new InputError('the file is not valid UTF-8');
  }
}
