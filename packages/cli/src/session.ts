import type { PassManager } from '@fenceline/ir';
import type { LoadedConfig } from './config-file.ts';
import type { SharedOptions } from './shared-options.ts';

/** What all files of one invocation share. The main thread and each worker have their own. */
export class Session<Options = object> {
  private passManager: Promise<PassManager> | undefined;

  constructor(
    /** The options, from the command line and then the configuration. They are plain data. */
    readonly options: Options & SharedOptions,
    readonly config: LoadedConfig,
  ) {}

  /** Loads the standard passes and the user's plugins, once. */
  getPassManager(): Promise<PassManager> {
    return (this.passManager ??= import('./plugins.ts').then(({ createPassManager }) =>
      createPassManager(this.config, this.options.plugin ?? [], this.options.passes),
    ));
  }
}
