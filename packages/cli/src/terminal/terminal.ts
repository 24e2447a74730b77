import { fstatSync, writeSync } from 'node:fs';
import { InputError } from '@fenceline/ir';
import { describeSystemError } from '../diagnostics.ts';
import { type Colors, createColors } from './colors.ts';

export type { Colors };

const STDOUT = 1;
const STDERR = 2;

/** Repeats a system call on a non-blocking descriptor until the descriptor is ready. */
export function retryUntilReady(systemCall: () => number): number {
  for (;;) {
    try {
      return systemCall();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Whether `descriptor` is a terminal. The first test avoids loading Node's streams for a pipe or a file. */
function isTerminal(descriptor: number): boolean {
  return fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule('node:tty').isatty(descriptor);
}

function supportsColor(descriptor: number): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR === undefined ? TERM !== 'dumb' && isTerminal(descriptor) : FORCE_COLOR !== '0';
}

/** Writes synchronously, so that a slow reader blocks the command and output does not accumulate in memory. */
function writeAll(descriptor: number, data: Uint8Array | string): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  try {
    for (let offset = 0; offset < bytes.length;) offset += retryUntilReady(() => writeSync(descriptor, bytes, offset));
  } catch (error) {
    // A reader such as `head` may close the pipe early.
    if (descriptor === STDERR || (error as NodeJS.ErrnoException).code === 'EPIPE') return;
    throw new InputError(`cannot write to standard output: ${describeSystemError(error)}`);
  }
}

/** Standard output and standard error of the main thread. */
export class Terminal {
  /** The colours for standard output. */
  colors: Colors = createColors(false);
  /** The colours for standard error. */
  errorColors: Colors = this.colors;
  /** Called before each write, so that a progress bar can erase itself. */
  beforeWrite: (() => void) | undefined;

  /** Whether standard error can show a progress bar. */
  get isInteractive(): boolean {
    return process.env.TERM !== 'dumb' && isTerminal(STDERR);
  }

  /** Switches colours on or off. `undefined` decides for each stream by the environment. */
  setColor(isEnabled: boolean | undefined): void {
    this.colors = createColors(isEnabled ?? supportsColor(STDOUT));
    this.errorColors = createColors(isEnabled ?? supportsColor(STDERR));
  }

  writeOutput(data: Uint8Array | string): void {
    this.write(STDOUT, data);
  }

  writeError(text: string): void {
    this.write(STDERR, text);
  }

  private write(descriptor: number, data: Uint8Array | string): void {
    if (data.length === 0) return;
    this.beforeWrite?.();
    writeAll(descriptor, data);
  }
}
