import { realpathSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { InputError } from '@fenceline/ir';
import { findFormatByName, findInputFormat, type FormatName, FORMATS } from '../formats/index.ts';
import type { SharedOptions } from '../shared-options.ts';
import { getFileStatus, getInputLabel, type Input, type Output } from './inputs.ts';

/** The options that decide where results go. */
export interface OutputOptions {
  readonly output?: string;
  readonly outputFormat?: FormatName;
  readonly depfile?: string;
}

type Options = OutputOptions & SharedOptions;

/** Whether the platform's usual file system treats `a.spv` and `A.spv` as one file. */
const IGNORES_CASE = process.platform === 'darwin' || process.platform === 'win32';

/** Returns the absolute path with its symbolic links resolved, as far as it exists. */
function getCanonicalPath(path: string, cache: Map<string, string>): string {
  let canonical = cache.get(path);
  if (canonical !== undefined) return canonical;
  if (getFileStatus(path)) canonical = realpathSync.native(path);
  else canonical = dirname(path) === path ? path : join(getCanonicalPath(dirname(path), cache), basename(path));
  cache.set(path, canonical);
  return canonical;
}

/** Returns the deepest directory that contains all of `directories`. */
function findCommonDirectory(directories: readonly string[]): string {
  let common = resolve(directories[0] ?? '.');
  for (const directory of new Set(directories)) {
    while (relative(common, directory).split(sep)[0] === '..') common = dirname(common);
  }
  return common;
}

/** Returns the format of `input` if that can be written back, and otherwise SPIR-V. */
async function getDefaultFormat(input: Input, options: Options): Promise<FormatName> {
  const name = findInputFormat(input, options);
  return name && (await FORMATS[name].load()).write ? name : 'spirv';
}

async function getDirectoryOutput(input: Input, name: string, directory: string, options: Options): Promise<Output> {
  const inputFormat = findInputFormat(input, options);
  const format = options.outputFormat ?? (await getDefaultFormat(input, options));
  const extension = extname(name);
  const stem = name.slice(0, name.length - extension.length) + (input.variant ? `.${input.variant.name}` : '');
  // As with glslc, `blur.comp` becomes `blur.comp.spv`: the stages of one program often share a stem.
  const keepsExtension = !inputFormat || inputFormat === format || inputFormat === 'glsl';
  const addedExtension = inputFormat && inputFormat !== format ? FORMATS[format].extensions[0] : '';
  return { path: join(directory, `${stem}${keepsExtension ? extension : ''}${addedExtension}`), format };
}

async function planOutputs(inputs: readonly Input[], output: string, options: Options): Promise<Output[]> {
  const [first] = inputs as [Input];
  const isSingle = inputs.length === 1 && first.baseDirectory === undefined;
  const status = output === '-' ? undefined : getFileStatus(output);
  const isDirectory = status?.isDirectory() || output.endsWith('/') || output.endsWith(sep);
  if (output === '-' && inputs.length > 1) throw new InputError(`-o - takes one input, not ${inputs.length}`);
  if (output === '-' && options.format !== 'text') {
    throw new InputError(`-o - and --format ${options.format} both write to standard output`);
  }
  if (output === '-' || (isSingle && !isDirectory)) {
    return [
      {
        path: output,
        format: options.outputFormat ?? findFormatByName(output) ?? (await getDefaultFormat(first, options)),
      },
    ];
  }
  if (status && !status.isDirectory())
    throw new InputError(`the output ${output} must be a directory for these inputs`);

  const root = findCommonDirectory(
    inputs.flatMap(({ baseDirectory, file, error }) => (error || baseDirectory ? [] : dirname(file))),
  );
  const outputs: Output[] = [];
  for (const input of inputs) {
    const name = input.error ? basename(input.file) : relative(input.baseDirectory ?? root, input.file);
    outputs.push(await getDirectoryOutput(input, name, output, options));
  }
  return outputs;
}

/**
 * Gives each input its output under `output`. It throws, before anything is written, if two inputs have one output or
 * if an output would replace an input, other than its own in the same format.
 */
export async function assignOutputs(inputs: readonly Input[], output: string, options: Options): Promise<Input[]> {
  const outputs = await planOutputs(inputs, output, options);
  for (const format of new Set(outputs.map((planned) => planned.format))) {
    // GLSL has no writer, but a GLSL input can be edited.
    if (format !== 'glsl' && !(await FORMATS[format].load()).write)
      throw new InputError(`cannot write ${format}: choose spirv or fir for ${output}`);
  }
  const cache = new Map<string, string>();
  const getKey = (path: string): string => {
    const canonical = getCanonicalPath(resolve(path), cache);
    return IGNORES_CASE ? canonical.normalize().toLowerCase() : canonical;
  };
  const readers = new Map(inputs.filter(({ contents }) => !contents).map((input) => [getKey(input.file), input]));
  const writers = new Map<string, string>();
  const claimPath = (path: string, writer: string, mayReplace?: Input): boolean => {
    const key = getKey(path);
    if (writers.has(key)) throw new InputError(`${writers.get(key)} and ${writer} have the same output ${path}`);
    writers.set(key, writer);
    const reader = readers.get(key);
    if (reader && reader !== mayReplace)
      throw new InputError(`the output of ${writer} would replace the input ${reader.file}`);
    return reader !== undefined;
  };
  if (options.depfile !== undefined) claimPath(options.depfile, '--depfile');
  return inputs.map((input, index) => {
    const { path, format } = outputs[index]!;
    const keepsFormat = !input.variant && (findInputFormat(input, options) ?? format) === format;
    const isInPlace =
      path !== '-' && !input.error && claimPath(path, getInputLabel(input), keepsFormat ? input : undefined);
    return { ...input, output: { path, format, isInPlace } };
  });
}

/** Makes each input its own output. Standard input goes to standard output. */
export function assignInPlaceOutputs(inputs: readonly Input[], options: Options): Input[] {
  return inputs.map((input) => {
    const format = findInputFormat(input, options);
    if (!format) return { ...input, error: input.error ?? 'the file format is unknown: give --input-format' };
    if (input.variant) return { ...input, error: 'an edit would hold for one variant only: choose an output with -o' };
    return { ...input, output: { path: input.contents ? '-' : input.file, format, isInPlace: !input.contents } };
  });
}
