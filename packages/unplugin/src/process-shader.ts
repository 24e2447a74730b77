import { isInputError, type SourceLocation } from '@fenceline/ir';
import {
  type CheckOptions,
  checkWgsl,
  formatExcerpt,
  formatFinding,
  optimizeWgsl,
  type OptimizeOptions,
} from '@fenceline/webgpu';
import { analyzeWgslUniformity } from '@fenceline/wgsl';

/** What is done with each shader. */
export interface ShaderOptions {
  /** `false` skips the check. A function returns the options for the shader at `path`. */
  readonly check?: boolean | CheckOptions | ((path: string) => boolean | CheckOptions);
  /** `false` leaves the text as it is. */
  readonly optimize?: boolean | Omit<OptimizeOptions, 'fileName'>;
  /** The verdicts that fail the build. The others are warnings. The default is `['bug']`. */
  readonly failOn?: readonly ('bug' | 'suspect' | 'unknown')[];
}

/** A problem in the form that Rollup and Vite's overlay show. */
export interface BuildMessage {
  readonly message: string;
  readonly id: string;
  /** Its column starts at 0. */
  readonly loc?: { readonly file: string; readonly line: number; readonly column: number };
  readonly frame?: string;
}

/** The outcome for one shader. */
export interface ProcessedShader {
  readonly code: string;
  readonly errors: readonly BuildMessage[];
  readonly warnings: readonly BuildMessage[];
}

function convertLocation(file: string, { line, column = 1 }: Partial<SourceLocation> = {}): BuildMessage['loc'] {
  return line === undefined ? undefined : { file, line, column: column - 1 };
}

function checkShader(
  source: string,
  path: string,
  { check = true, failOn = ['bug'] }: ShaderOptions,
): Omit<ProcessedShader, 'code'> {
  const messages = { errors: [] as BuildMessage[], warnings: [] as BuildMessage[] };
  const options = typeof check === 'function' ? check(path) : check;
  if (options === false) return messages;
  // One set of options serves all shaders, and few of them have every parameter.
  const { findings, reason } = checkWgsl(source, {
    ignoreUnknownParameters: true,
    ...(options === true ? {} : options),
    fileName: path,
  });
  for (const finding of findings) {
    const isFailure = failOn.includes('suspect') || (finding.certainty === 'certain' && failOn.length > 0);
    const frame = finding.locations.map((location) => formatExcerpt(source, location)).join('\n');
    messages[isFailure ? 'errors' : 'warnings'].push({
      message: formatFinding(finding),
      id: path,
      loc: convertLocation(path, finding.locations[0]),
      frame,
    });
  }
  if (reason)
    messages[failOn.includes('unknown') ? 'errors' : 'warnings'].push({
      message: `${path}: unknown: ${reason}`,
      id: path,
    });
  return messages;
}

/** Checks and optimises the WGSL `source` of the file `path`. */
export function processShader(source: string, path: string, options: ShaderOptions): ProcessedShader {
  const { optimize = true } = options;
  try {
    const messages = checkShader(source, path, options);
    return {
      ...messages,
      code: optimize && messages.errors.length === 0 ? optimizeShader(source, path, optimize) : source,
    };
  } catch (error) {
    if (!isInputError(error)) throw error;
    const { location, message } = error;
    const position = location ? `${path}:${location.line}:${location.column}` : path;
    const frame = location && formatExcerpt(source, location);
    return {
      code: source,
      errors: [{ message: `${position}: ${message}`, id: path, loc: convertLocation(path, location), frame }],
      warnings: [],
    };
  }
}

/** A violation of the uniformity rules is a finding, which the user may have accepted. Such a shader stays as it is. */
function optimizeShader(source: string, fileName: string, options: true | OptimizeOptions): string {
  if (analyzeWgslUniformity(source, { fileName }).some(({ severity }) => severity === 'error')) return source;
  return optimizeWgsl(source, { ...(options === true ? {} : options), fileName }).code;
}
