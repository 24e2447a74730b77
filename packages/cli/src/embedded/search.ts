import { isInputError } from '@fenceline/ir';
import { decodeText, readInputFile } from '../files/read.ts';
import { findShaders } from './find-shaders.ts';
import { HostFile } from './host-file.ts';

/** Only a file with such a word is parsed. */
const SHADER_WORD = /@(compute|vertex|fragment|workgroup_size)\b|(workgroup|storage|texture)Barrier\(|<workgroup>/;

/** Whether a search takes the JavaScript or TypeScript file `path` as an input. One with an error is taken, to report it. */
export function hasEmbeddedShaders(path: string): boolean {
  try {
    return SHADER_WORD.test(decodeText(readInputFile(path))) && findShaders(HostFile.read(path)).length > 0;
  } catch (error) {
    if (isInputError(error)) return true;
    throw error;
  }
}
