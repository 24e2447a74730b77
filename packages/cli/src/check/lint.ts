import { convertPassDiagnostics, type Finding } from '@fenceline/check';
import { cloneModule, type ShaderModule } from '@fenceline/ir';
import type { FileJob } from '../jobs/file-job.ts';
import { listPluginPasses } from '../plugins.ts';

/** Runs `--passes`, or else each pass of the user's plugins, on a copy of `module`, and returns what they report. */
export async function runLintPasses(job: FileJob, module: ShaderModule): Promise<Finding[]> {
  const manager = await job.session.getPassManager();
  const { passes, distinctBindings } = job.options;
  return (passes === undefined ? listPluginPasses(manager) : [passes]).flatMap((pipeline) => {
    const copy = cloneModule(module);
    return convertPassDiagnostics(copy, manager.run(copy, pipeline, { distinctBindings }).diagnostics);
  });
}
