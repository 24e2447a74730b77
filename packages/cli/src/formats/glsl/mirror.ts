import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { getFileStatus } from '../../files/inputs.ts';
import { decodeText, readInputFile } from '../../files/read.ts';

const INCLUDE_DIRECTIVE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]/gm;

/** Returns the path of the copy of `path` in the mirror at `root`. */
export function getMirrorPath(root: string, path: string): string {
  const absolute = resolve(path);
  return join(root, absolute.slice(parse(absolute).root.length));
}

/**
 * Copies `file` and all that it may include to the same paths under `root`, without byte order marks. glslang rejects
 * one in an included file, and reads included files only from the disk.
 */
export function createMirror(
  root: string,
  file: string,
  includeDirectories: readonly string[],
  replacedFiles: ReadonlyMap<string, Uint8Array>,
): void {
  const replacements = new Map([...replacedFiles].map(([path, bytes]) => [resolve(path), bytes]));
  const paths = new Set([resolve(file)]);
  // glslang also searches the directories of all files that are being included.
  const directories = new Set(includeDirectories);
  for (const path of paths) {
    const text = decodeText(replacements.get(path) ?? readInputFile(path));
    mkdirSync(getMirrorPath(root, dirname(path)), { recursive: true });
    writeFileSync(getMirrorPath(root, path), text);
    directories.add(dirname(path));
    for (const [, name] of text.matchAll(INCLUDE_DIRECTIVE)) {
      for (const directory of directories) {
        const candidate = resolve(directory, name!);
        if (replacements.has(candidate) || getFileStatus(candidate)?.isFile()) paths.add(candidate);
      }
    }
  }
  for (const directory of ['.', ...directories]) mkdirSync(getMirrorPath(root, directory), { recursive: true });
}
