import { SingleBar } from 'cli-progress';
import type { Reporter } from '../commands/command.ts';
import type { Terminal } from './terminal.ts';

/** Draws a progress bar on standard error. Any other output erases it until the next file completes. */
export function createProgressReporter(terminal: Terminal, inputCount: number): Reporter<unknown> {
  const bar = new SingleBar({
    format: '{bar} {value}/{total}',
    barCompleteChar: '\u2588',
    barIncompleteChar: '\u2591',
    clearOnComplete: true,
    linewrap: true,
  });
  let completedCount = 0;
  terminal.beforeWrite = () => bar.stop();
  return {
    addFile() {
      if (bar.isActive) bar.update(++completedCount);
      else bar.start(inputCount, ++completedCount);
    },
    finish: () => bar.stop(),
  };
}
