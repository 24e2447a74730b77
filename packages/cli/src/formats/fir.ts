import { parseModule, printModule } from '@fenceline/ir';
import type { Format } from './format.ts';

/** The text form. It may use the intrinsics of plugins. */
export const firFormat: Format = {
  async read(job) {
    const { intrinsics } = await job.session.getPassManager();
    return { module: parseModule(job.readText(), { file: job.input.file, intrinsics }) };
  },
  write: ({ module }) => printModule(module),
};
