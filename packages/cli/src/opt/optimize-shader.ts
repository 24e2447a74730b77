import { type Diagnostic, InputError, type PipelineStep, type ShaderModule } from '@fenceline/ir';
import type { PassTimes } from '../debugging/timing.ts';
import type { Shader } from '../formats/format.ts';
import { FORMATS } from '../formats/index.ts';
import type { FileJob } from '../jobs/file-job.ts';
import { type PipelineOptions, runPipeline } from '../pipeline.ts';

/** The options that decide whether the source text is what is optimised. */
export interface SourceEditOptions {
  readonly check?: boolean;
  readonly fix?: boolean;
}

/** What optimising one shader did. */
export interface Optimization {
  readonly isChanged: boolean;
  /** The module that the output holds. */
  readonly module: ShaderModule;
  readonly diagnostics: readonly Diagnostic[];
  readonly passTimes?: PassTimes;
}

type Job = FileJob<PipelineOptions & SourceEditOptions>;

async function editGlsl(job: Job, shader: Shader): Promise<Optimization> {
  const { optimizeGlsl } = await import('../formats/glsl/optimize.ts');
  const { readGlsl } = await import('../formats/glsl/index.ts');
  const { bytes, isEdited, limitation, remarks } = optimizeGlsl(job, shader);
  if (limitation)
    job.report({ severity: 'warning', message: `more can go in SPIR-V output than in the text: ${limitation}` });
  // Compiling the edited text before writing it shows that it is still valid.
  const { module } = isEdited ? readGlsl(job, new Map([[job.input.file, bytes]])) : shader;
  if (isEdited || !job.input.output?.isInPlace) job.writeOutput(bytes);
  return {
    isChanged: isEdited || (job.options.check === true && limitation !== undefined),
    module,
    diagnostics: remarks,
  };
}

/** Runs `pipeline` on `shader`, and writes the result if the input has an output. */
export async function optimizeShader(job: Job, shader: Shader, pipeline: PipelineStep): Promise<Optimization> {
  const { check, fix } = job.options;
  const { output } = job.input;
  const format = job.getFormatName();
  if (output?.format === 'glsl' || (check && format === 'glsl' && pipeline === 'barriers')) {
    if (format !== 'glsl')
      throw new InputError('only a GLSL input can be written as GLSL: choose a .spv or .fir output');
    if (pipeline !== 'barriers')
      throw new InputError('only the pipeline barriers can edit GLSL: choose a .spv or .fir output');
    return editGlsl(job, shader);
  }
  const { madeProgress, diagnostics, passTimes } = await runPipeline(job, shader.module, pipeline);
  const result = { module: shader.module, diagnostics, passTimes };
  if (format === 'wgsl' && (check || fix) && madeProgress) {
    if (fix && job.matchedSpecKeys.length > 0)
      throw new InputError('an edit would hold only for the given overrides: choose an output with -o');
    // The text cannot express every change, such as a barrier that only waits.
    const code = await (await FORMATS.wgsl.load()).write!(shader, job);
    if (Buffer.from(code).equals(job.readBytes())) return { ...result, isChanged: false };
  }
  if (madeProgress || !(fix && output?.isInPlace)) await job.writeShader(shader);
  return { ...result, isChanged: madeProgress };
}
