import type { PassObserver } from '@fenceline/ir';
import type { Reporter } from '../commands/command.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { formatCount, formatTable } from '../terminal/text.ts';

interface PassTime {
  milliseconds: number;
  runCount: number;
  changeCount: number;
}

/** The totals of each pass, by name. They include the analyses that the pass requests. */
export type PassTimes = Record<string, PassTime>;

function addTime(times: PassTimes, passName: string, time: PassTime): void {
  if (!Object.hasOwn(times, passName)) times[passName] = { milliseconds: 0, runCount: 0, changeCount: 0 };
  for (const key of ['milliseconds', 'runCount', 'changeCount'] as const) times[passName]![key] += time[key];
}

/** Adds the time of each pass to `times`. */
export function createTimingObserver(times: PassTimes): PassObserver {
  let start = 0;
  return {
    beforePass: () => void (start = performance.now()),
    afterPass: ({ pass }, madeProgress) =>
      addTime(times, pass.name, { milliseconds: performance.now() - start, runCount: 1, changeCount: +madeProgress }),
  };
}

/** Sums the times of all files, and prints them with the slowest pass first. */
export function createTimingReporter(terminal: Terminal): Reporter<{ passTimes?: PassTimes }> {
  const totals: PassTimes = {};
  return {
    addFile({ result }) {
      for (const [passName, time] of Object.entries(result?.passTimes ?? {})) addTime(totals, passName, time);
    },
    finish() {
      const rows = Object.entries(totals)
        .sort(([, left], [, right]) => right.milliseconds - left.milliseconds)
        .map(([passName, { milliseconds, runCount, changeCount }]) => [
          `${milliseconds.toFixed(1).padStart(9)} ms`,
          passName,
          `${formatCount(runCount, 'run')}, ${changeCount} with changes`,
        ]);
      terminal.writeError(`Time per pass\n${formatTable(rows)}`);
    },
  };
}
