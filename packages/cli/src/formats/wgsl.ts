import { InputError } from '@fenceline/ir';
import { readWgsl, type UniformityDiagnostic, writeWgsl } from '@fenceline/wgsl';
import { type FileDiagnostic, formatLocation } from '../diagnostics.ts';
import { decodeExactText } from '../files/read.ts';
import type { FileJob } from '../jobs/file-job.ts';
import type { Format, Shader } from './format.ts';

/** A shader that was read from WGSL. */
export interface WgslShader extends Shader {
  /** The text, with its byte order mark if it has one. */
  readonly wgslSource: string;
}

/** Whether `shader` was read from WGSL. */
export function isWgslShader(shader: Shader): shader is WgslShader {
  return 'wgslSource' in shader;
}

function convertDiagnostic({ severity, message, location, rule, chain }: UniformityDiagnostic): FileDiagnostic {
  const notes = chain.map((step) => `${formatLocation(step.location)}: ${step.message}`);
  return { severity: severity === 'info' ? 'remark' : severity, message, location, rule, notes };
}

function readShader(job: FileJob): WgslShader {
  const wgslSource = decodeExactText(job.readBytes());
  const languageDiagnostics: FileDiagnostic[] = [];
  const unusedSpecKeys: string[] = [];
  const module = readWgsl(wgslSource, {
    fileName: job.input.file,
    overrides: job.specValues,
    onUnusedOverride: (key) => unusedSpecKeys.push(key),
    onDiagnostic: (diagnostic) => languageDiagnostics.push(convertDiagnostic(diagnostic)),
  });
  return { module, wgslSource, languageDiagnostics, unusedSpecKeys };
}

function writeShader(shader: Shader, job: FileJob): string {
  if (!isWgslShader(shader))
    throw new InputError('only a WGSL input can be written as WGSL: choose a .spv or .fir output');
  const { code } = writeWgsl(shader.wgslSource, shader.module, { fileName: job.input.file });
  const keys = Object.keys(job.specValues).filter((key) => !shader.unusedSpecKeys!.includes(key));
  if (keys.length > 0 && code !== shader.wgslSource) {
    job.report({
      severity: 'warning',
      message: `the output is valid only for the given values of the overrides ${keys.join(', ')}`,
    });
  }
  return code;
}

/** WGSL. It is written as the text of the input, with only barrier statements changed. */
export const wgslFormat: Format = { read: readShader, write: writeShader };
