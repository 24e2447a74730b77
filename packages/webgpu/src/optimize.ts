import { type AnyPass, InputError, PassManager, type PipelineStep, type Plugin } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { type OverrideValues, readWgsl, type WgslOptions, type WgslOutput, writeWgsl } from '@fenceline/wgsl';

/** The options of {@link optimizeWgsl}. */
export interface OptimizeOptions extends WgslOptions {
  /** Values of overrides, by name or id. The output is then valid only for pipelines that set the same values. */
  readonly overrides?: OverrideValues;
  /** Plugins and passes to register. */
  readonly plugins?: readonly (Plugin | AnyPass)[];
  /** A pipeline that changes only barriers. The default is `barriers`. */
  readonly passes?: PipelineStep;
}

/** Returns `source` with only its barrier statements changed. Throws an `InputError` with a location if it is invalid. */
export function optimizeWgsl(source: string, options: OptimizeOptions = {}): WgslOutput {
  const { fileName, overrides, plugins = [], passes = 'barriers' } = options;
  const module = readWgsl(source, { fileName, overrides });
  const manager = new PassManager([standardPlugin, ...plugins]);
  const error = manager.run(module, passes).diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new InputError(`${error.passName}: ${error.message}`, error.location);
  return writeWgsl(source, module, { fileName });
}
