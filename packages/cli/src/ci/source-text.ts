import type { SourceReader } from '@fenceline/check';
import { getFileStatus } from '../files/inputs.ts';
import { decodeText, readInputFile } from '../files/read.ts';
import type { FileJob } from '../jobs/file-job.ts';

/** Returns a reader for the files that the findings of `job` name. It reads each once, and so sees an earlier `--fix`. */
export function createSourceReader({ input }: FileJob): SourceReader {
  const texts = new Map<string, string | undefined>();
  const readText = (file: string): string | undefined => {
    if (input.contents && file === input.file) return decodeText(input.contents);
    try {
      // A binary chooses the names in its debug information, and reading a device or a pipe could block.
      return getFileStatus(file)?.isFile() ? decodeText(readInputFile(file)) : undefined;
    } catch {
      return undefined;
    }
  };
  return (file) => (texts.has(file) ? texts : texts.set(file, readText(file))).get(file);
}
