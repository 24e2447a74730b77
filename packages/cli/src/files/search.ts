import { join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { isHostFileName } from '../embedded/file-names.ts';
import { findFormatByName } from '../formats/index.ts';
import { decodeText, readInputFile } from './read.ts';

/** The files under a directory, in an order that depends only on their names. */
export interface SearchResult {
  readonly baseDirectory: string;
  readonly files: string[];
}

/** Whether `file` is a `.glsl` file that only other files can compile, by including it. */
function isGlslHeader(file: string): boolean {
  if (!/\.glsl$/i.test(file)) return false;
  try {
    const text = decodeText(readInputFile(file));
    const hasStageExtension = findFormatByName(file.slice(0, -'.glsl'.length)) === 'glsl';
    return !hasStageExtension && !(/\bmain\s*\(/.test(text) && /^\s*#\s*version\b/m.test(text));
  } catch {
    return false;
  }
}

/** Skips `node_modules`, hidden files, and `outputDirectory` if it is inside `baseDirectory`. */
function listFiles(baseDirectory: string, glob: string, outputDirectory: string | undefined): string[] {
  const outputPrefix = outputDirectory === undefined ? '' : resolve(outputDirectory) + sep;
  const isOutputNested =
    outputPrefix.startsWith(resolve(baseDirectory) + sep) && outputPrefix !== resolve(baseDirectory) + sep;
  return globSync(glob, { cwd: baseDirectory, ignore: ['**/node_modules/**'], expandDirectories: false })
    .sort()
    .map((name) => join(baseDirectory, name))
    .filter((file) => !(isOutputNested && resolve(file).startsWith(outputPrefix)));
}

function hasInputExtension(file: string, readsHostFiles: boolean): boolean {
  return findFormatByName(file) !== undefined || (readsHostFiles && isHostFileName(file));
}

/** Finds the shaders in `baseDirectory`, at any depth. */
export function searchDirectory(baseDirectory: string, outputDirectory?: string, readsHostFiles = false): SearchResult {
  const files = listFiles(baseDirectory, '**/*', outputDirectory);
  return {
    baseDirectory,
    files: files.filter((file) => hasInputExtension(file, readsHostFiles) && !isGlslHeader(file)),
  };
}

/** Finds the files that match `pattern`. One that ends in a wildcard matches only shaders. */
export function searchGlob(pattern: string, outputDirectory?: string, readsHostFiles = false): SearchResult {
  const { base, glob } = picomatch.scan(pattern.replaceAll(sep, '/'), { unescape: true });
  const baseDirectory = base || '.';
  const files = glob ? listFiles(baseDirectory, glob, outputDirectory) : [];
  const isShader = (file: string): boolean => !glob.endsWith('*') || hasInputExtension(file, readsHostFiles);
  return { baseDirectory, files: files.filter((file) => isShader(file) && !isGlslHeader(file)) };
}
