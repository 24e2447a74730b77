import { extname } from 'node:path';
import type { Input } from '../files/inputs.ts';
import type { Format } from './format.ts';

/** The GLSL stages by their file extension, each with its name in `#pragma shader_stage`. */
export const GLSL_STAGES: Readonly<Record<string, string>> = {
  comp: 'compute',
  vert: 'vertex',
  tesc: 'tesscontrol',
  tese: 'tesseval',
  geom: 'geometry',
  frag: 'fragment',
  task: 'task',
  mesh: 'mesh',
  rgen: 'raygen',
  rint: 'intersect',
  rahit: 'anyhit',
  rchit: 'closest',
  rmiss: 'miss',
  rcall: 'callable',
};

interface FormatEntry {
  /** The extensions in lower case. Outputs get the first. */
  readonly extensions: readonly string[];
  /** Matches the first bytes, as Latin-1, of an input whose extension is unknown. */
  readonly signature?: RegExp;
  load(): Promise<Format>;
}

const FORMAT_ENTRIES = {
  spirv: {
    extensions: ['.spv', '.spirv'],
    // eslint-disable-next-line no-control-regex -- The magic number in both byte orders.
    signature: /^(\x03\x02\x23\x07|\x07\x23\x02\x03)/,
    load: async () => (await import('./spirv.ts')).spirvFormat,
  },
  fir: {
    extensions: ['.fir'],
    signature: /^(\xef\xbb\xbf)?fenceline-ir /,
    load: async () => (await import('./fir.ts')).firFormat,
  },
  wgsl: {
    extensions: ['.wgsl'],
    signature: /^(?![^]*#[ \t]*version\b)[^]*@(compute|vertex|fragment|group)\b/,
    load: async () => (await import('./wgsl.ts')).wgslFormat,
  },
  glsl: {
    extensions: ['.glsl', ...Object.keys(GLSL_STAGES).map((stage) => `.${stage}`)],
    signature: /^(\xef\xbb\xbf)?[ \t]*#[ \t]*version\b/m,
    load: async () => (await import('./glsl/index.ts')).glslFormat,
  },
} satisfies Record<string, FormatEntry>;

const SIGNATURE_LENGTH = 4096;

/** The name of a file format. */
export type FormatName = keyof typeof FORMAT_ENTRIES;

/** The file formats. Each is loaded when a file needs it. */
export const FORMATS: Readonly<Record<FormatName, FormatEntry>> = FORMAT_ENTRIES;

/** The names of the file formats. */
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

/** Returns the format that the extension of `path` stands for, in upper or lower case. */
export function findFormatByName(path: string): FormatName | undefined {
  const extension = extname(path).toLowerCase();
  return FORMAT_NAMES.find((name) => FORMATS[name].extensions.includes(extension));
}

/** Returns the format of `input` by `--input-format`, its extension, the signature of `bytes`, or `--stage`. */
export function findInputFormat(
  input: Input,
  options: { inputFormat?: FormatName; stage?: string },
  bytes = input.contents,
): FormatName | undefined {
  const declared = options.inputFormat ?? findFormatByName(input.file);
  if (declared) return declared;
  const start = Buffer.from(bytes?.subarray(0, SIGNATURE_LENGTH) ?? []).toString('latin1');
  return FORMAT_NAMES.find((name) => FORMATS[name].signature?.test(start)) ?? (options.stage ? 'glsl' : undefined);
}
