import { basename } from 'node:path';
import { InputError } from '@fenceline/ir';
import type { FileJob } from '../../jobs/file-job.ts';
import type { Format, Shader } from '../format.ts';
import { GLSL_STAGES } from '../index.ts';
import { compileGlsl } from './compile.ts';
import { stripDebugInfo } from './debug-info.ts';

/** Returns the stage whose extension or name is `text`. */
function findStage(text: string | undefined): string | undefined {
  return Object.entries(GLSL_STAGES).find((names) => names.includes(text?.toLowerCase() ?? ''))?.[0];
}

function getStage(job: FileJob): string {
  const { stage } = job.options;
  if (stage !== undefined && !findStage(stage)) {
    throw new InputError(`--stage must be one of ${Object.keys(GLSL_STAGES).join(', ')}, not "${stage}"`);
  }
  const text = job.readText();
  const found =
    findStage(stage) ??
    findStage(/\.(\w+)$/.exec(basename(job.input.file).replace(/\.glsl$/i, ''))?.[1]) ??
    findStage(/^[ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\([ \t]*(\w+)/m.exec(text)?.[1]);
  if (found) return found;
  if (/\blocal_size_x/.test(text) && !/_mesh_shader\b/.test(text)) return 'comp';
  throw new InputError('the shader stage is unknown: give --stage, or an extension such as .comp');
}

/** Compiles the input of `job`. `replacedFiles` holds contents, by path, to use in place of those on the disk. */
export function readGlsl(job: FileJob, replacedFiles: ReadonlyMap<string, Uint8Array> = new Map()): Shader {
  const { options, input } = job;
  const shader = compileGlsl({
    file: input.file,
    stage: getStage(job),
    targetEnv: options.targetEnv,
    includeDirectories: options.includeDirectory ?? [],
    defines: { ...options.define, ...input.variant?.defines },
    replacedFiles: input.contents ? new Map([[input.file, input.contents], ...replacedFiles]) : replacedFiles,
  });
  if (!options.debugInfo) stripDebugInfo(shader.module);
  return shader;
}

/** GLSL, through glslang. Every instruction has the location of its source line. */
export const glslFormat: Format = { read: (job) => readGlsl(job) };
