import { type Stats, statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { InputError } from '@fenceline/ir';
import type { Variant } from '../config.ts';
import { type LoadedConfig, resolveConfigPath } from '../config-file.ts';
import { isHostFileName } from '../embedded/file-names.ts';
import type { FormatName } from '../formats/index.ts';
import type { Session } from '../session.ts';
import { escapeControlCharacters } from '../terminal/text.ts';
import { readInputFile } from './read.ts';

/** Where and how a result is written. */
export interface Output {
  /** The path, or `-` for standard output. */
  readonly path: string;
  readonly format: FormatName;
  /** Whether the path is that of the input. */
  readonly isInPlace?: boolean;
}

/** One unit of work: a file, or one variant of it. It is plain data. */
export interface Input {
  /** The path as the user gave it. */
  readonly file: string;
  /** The directory or the glob's base in which the file was found. It is absent for a file that the user named. */
  readonly baseDirectory?: string;
  /** The contents, if they come from standard input. */
  readonly contents?: Uint8Array;
  /** Why it cannot be processed. */
  readonly error?: string;
  /** Whether `file` is a directory or a glob in which no shader was found. */
  readonly isEmptySearch?: boolean;
  readonly variant?: Variant;
  readonly output?: Output;
}

/** Returns the name of `input` in reports, on one line and without control characters. */
export function getInputLabel({ file, variant }: Input): string {
  return escapeControlCharacters(variant ? `${file} (${variant.name})` : file).replaceAll('\n', '\ufffd');
}

/** Returns the status of `path`, or `undefined` if it is unavailable. Reading or writing the path reports the reason. */
export function getFileStatus(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

async function expandArgument(
  argument: string,
  { options }: Session<{ output?: string }>,
  readsHostFiles: boolean,
): Promise<Input[]> {
  if (argument === '-') {
    const file = options.stdinFilename ?? '<stdin>';
    try {
      return [{ file, contents: readInputFile(0) }];
    } catch (error) {
      return [{ file, error: (error as Error).message }];
    }
  }
  const status = getFileStatus(argument);
  if (status ? !status.isDirectory() : !/[*?[{(]/.test(argument)) return [{ file: argument }];
  const { searchDirectory, searchGlob } = await import('./search.ts');
  const { baseDirectory, files: found } = (status ? searchDirectory : searchGlob)(
    argument,
    options.output,
    readsHostFiles,
  );
  const embedded = readsHostFiles && found.some(isHostFileName) ? await import('../embedded/search.ts') : undefined;
  const files = found.filter((file) => !embedded || !isHostFileName(file) || embedded.hasEmbeddedShaders(file));
  if (files.length === 0) {
    const error = status ? 'the directory has no shaders' : 'no shader matches the glob';
    return [{ file: argument, error, isEmptySearch: true }];
  }
  return files.map((file) => ({ file, baseDirectory }));
}

/** A shell expands `src/*.ts` to all files, of which few have shaders. If none has, each is kept and reports that. */
async function dropFilesWithoutShaders(inputs: Input[]): Promise<Input[]> {
  const isNamedHostFile = ({ file, baseDirectory, contents, error }: Input): boolean =>
    isHostFileName(file) && baseDirectory === undefined && !contents && !error;
  if (inputs.length < 2 || !inputs.some(isNamedHostFile)) return inputs;
  const { hasEmbeddedShaders } = await import('../embedded/search.ts');
  const kept = inputs.filter(
    (input) => !isNamedHostFile(input) || hasEmbeddedShaders(input.file, { isNamedByUser: true }),
  );
  return kept.length > 0 ? kept : inputs;
}

async function expandVariants(inputs: Input[], { variants, path }: LoadedConfig): Promise<Input[]> {
  if (!variants) return inputs;
  const { default: picomatch } = await import('picomatch');
  const rules = Object.entries(variants).map(([glob, list]) => ({
    matches: picomatch(glob, { dot: true }),
    glob,
    list,
  }));
  return inputs.flatMap((input) => {
    const name = relative(dirname(path!), input.file).replaceAll(sep, '/');
    const rule = rules.find(({ matches, glob }) => matches(glob.includes('/') ? name : basename(name)));
    return rule && !input.error ? rule.list.map((variant) => ({ ...input, variant })) : [input];
  });
}

/** Expands the arguments, or else the inputs of the configuration, into distinct files and their variants. */
export async function listInputs(args: readonly string[], session: Session, readsHostFiles = false): Promise<Input[]> {
  const { config } = session;
  const patterns = args.length > 0 ? args : (config.inputs ?? []).map((pattern) => resolveConfigPath(config, pattern));
  if (patterns.length === 0)
    throw new InputError('expected an input: a file, a directory, a glob, or - for standard input');
  const inputsByPath = new Map<string, Input>();
  for (const pattern of new Set(patterns)) {
    for (const input of await expandArgument(pattern, session, readsHostFiles)) {
      const path = resolve(input.file);
      if (!inputsByPath.has(path)) inputsByPath.set(path, input);
    }
  }
  const inputs = [...inputsByPath.values()];
  return expandVariants(readsHostFiles ? await dropFilesWithoutShaders(inputs) : inputs, config);
}
