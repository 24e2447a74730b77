import { readSpirv, writeSpirv } from '@fenceline/spirv';
import type { Format } from './format.ts';

/** SPIR-V binaries. */
export const spirvFormat: Format = {
  read: (job) => ({ module: readSpirv(job.readBytes()) }),
  write: ({ module }) => writeSpirv(module),
};
