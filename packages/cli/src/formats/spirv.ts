import { cloneModule } from '@fenceline/ir';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import type { Format } from './format.ts';

/** SPIR-V binaries. */
export const spirvFormat: Format = {
  read: (job) => ({ module: readSpirv(job.readBytes()) }),
  async write({ module }) {
    if (module.sourceLanguage !== 'wgsl') return writeSpirv(module);
    // The command goes on to count the barriers of `module`, which should not include those that are added here.
    const copy = cloneModule(module);
    (await import('@fenceline/wgsl')).applyWgslGuarantees(copy);
    return writeSpirv(copy);
  },
};
