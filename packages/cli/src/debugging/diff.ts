import { type PassObserver, printModule } from '@fenceline/ir';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FileJob } from '../jobs/file-job.ts';
import { isPassSelected, type PassSelection } from './observers.ts';

/** The time of a diff grows with the square of this number. */
const MAX_CHANGED_LINE_COUNT = 5000;

/** Logs a unified diff of the text form for each pass of `selection` that changes the module. */
export function createDiffObserver(job: FileJob, selection: PassSelection): PassObserver {
  let before = '';
  return {
    beforePass({ pass, module }) {
      if (isPassSelected(selection, pass.name)) before = printModule(module);
    },
    afterPass({ pass, module }, madeProgress) {
      if (!madeProgress || !isPassSelected(selection, pass.name)) return;
      const { label } = job;
      const after = printModule(module);
      const patch = createTwoFilesPatch(label, label, before, after, `before ${pass.name}`, `after ${pass.name}`, {
        context: 3,
        maxEditLength: MAX_CHANGED_LINE_COUNT,
        headerOptions: FILE_HEADERS_ONLY,
      });
      job.writeLog(patch ?? `; ${label} after ${pass.name} (over ${MAX_CHANGED_LINE_COUNT} lines changed)\n${after}\n`);
    },
  };
}
