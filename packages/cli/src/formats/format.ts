import type { ShaderModule } from '@fenceline/ir';
import type { FileDiagnostic } from '../diagnostics.ts';
import type { FileJob } from '../jobs/file-job.ts';

/** A loaded input. A format may extend it with what its writer needs, such as the source text. */
export interface Shader {
  readonly module: ShaderModule;
  /** The other files that were read for it. */
  readonly includedFiles?: readonly string[];
  /** The keys of `--spec` that match nothing, if the reader has applied the others itself. */
  readonly unusedSpecKeys?: readonly string[];
  /** The violations of rules of the source language that do not prevent reading the module. */
  readonly languageDiagnostics?: readonly FileDiagnostic[];
}

/** Reads and writes one file format. */
export interface Format {
  /** Reads the input of `job`. Bad input throws an `InputError`. */
  read(job: FileJob): Shader | Promise<Shader>;
  /** Returns the contents of an output file. `shader` may come from another format. */
  write?(shader: Shader, job: FileJob): Uint8Array | string | Promise<Uint8Array | string>;
}
