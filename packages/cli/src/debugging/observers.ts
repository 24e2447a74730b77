import { type PassObserver, printModule } from '@fenceline/ir';
import type { FileJob } from '../jobs/file-job.ts';

/** Names of passes. `all` stands for every pass. */
export type PassSelection = readonly string[];

/** Whether `selection` includes the pass `passName`. */
export function isPassSelected(selection: PassSelection, passName: string): boolean {
  return selection.includes('all') || selection.includes(passName);
}

/** Logs the module after each pass of `selection`. */
export function createPrintObserver(job: FileJob, selection: PassSelection): PassObserver {
  return {
    afterPass({ pass, module }, madeProgress) {
      if (!isPassSelected(selection, pass.name)) return;
      job.writeLog(`; ${job.label} after ${pass.name}${madeProgress ? '' : ' (no change)'}\n${printModule(module)}\n`);
    },
  };
}

/** Logs each execution of a pass, and skips those after the first `limit`. */
export function createBisectObserver(job: FileJob, limit: number): PassObserver {
  return {
    beforePass({ pass, index }) {
      job.writeLog(
        `bisect: ${index < limit ? 'running' : 'skipping'} pass ${index + 1} (${pass.name}) on ${job.label}\n`,
      );
      return index < limit;
    },
  };
}
