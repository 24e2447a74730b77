import type { SourceReader } from '@fenceline/check';
import { decodeText, readSourceFile } from '../files/read.ts';
import type { FileJob } from '../jobs/file-job.ts';

/** Returns a reader for the files that the findings of `job` name. It caches each file on first use. */
export function createSourceReader({ input }: FileJob): SourceReader {
  const texts = new Map<string, string | undefined>();
  return (file) => {
    if (!texts.has(file))
      texts.set(file, input.contents && file === input.file ? decodeText(input.contents) : readSourceFile(file));
    return texts.get(file);
  };
}
