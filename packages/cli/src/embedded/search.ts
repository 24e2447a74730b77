import { isInputError } from '@fenceline/ir';
import { decodeText, readInputFile } from '../files/read.ts';
import { findShaders } from './find-shaders.ts';
import { HostFile } from './host-file.ts';

/** A search parses only the files with such a word. */
const SHADER_WORD = /@(compute|vertex|fragment|workgroup_size)\b|(workgroup|storage|texture)Barrier\(|<workgroup>/;

/** Whether the JavaScript or TypeScript file `path` is an input of a check. One with an error is, so that it is reported. */
export function hasEmbeddedShaders(path: string, { isNamedByUser = false } = {}): boolean {
  try {
    const isParsed = isNamedByUser || SHADER_WORD.test(decodeText(readInputFile(path)));
    return isParsed && findShaders(HostFile.read(path)).length > 0;
  } catch (error) {
    if (isInputError(error)) return true;
    throw error;
  }
}
