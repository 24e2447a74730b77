import { parseModule, printModule } from '@fenceline/ir';
import { decodeExactText } from '../files/read.ts';
import type { Format } from './format.ts';

/** The text form. It may use the intrinsics of plugins. A file that is replaced keeps its BOM and line endings. */
export const firFormat: Format = {
  async read(job) {
    const { intrinsics } = await job.session.getPassManager();
    return { module: parseModule(job.readText(), { file: job.input.file, intrinsics }) };
  },
  write({ module }, job) {
    const text = printModule(module);
    if (!job.input.output?.isInPlace) return text;
    const original = decodeExactText(job.readBytes());
    const byteOrderMark = original.startsWith('\ufeff') ? '\ufeff' : '';
    return byteOrderMark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  },
};
