import type { OptionValues } from './options.ts';
import type { AnyPass, Pass } from './pass.ts';

/** A pass with options. */
export interface PassStep {
  /** The pass, or the name under which it or a pipeline is registered. */
  readonly pass: AnyPass | string;
  /** The options that differ from the defaults. */
  readonly options?: OptionValues;
}

/** Steps that run again until none makes progress. */
export interface RepeatStep {
  /** The steps. */
  readonly repeat: readonly PipelineStep[];
  /** The most iterations. The default is 16. */
  readonly limit?: number;
}

/** A position at which plugins insert passes. */
export interface InsertionPoint {
  /** The name by which plugins refer to it. */
  readonly point: string;
}

/** A named list of steps. */
export interface Pipeline {
  /** The name in other pipelines and in `--passes`. */
  readonly name: string;
  /** One sentence on what it does. */
  readonly description?: string;
  /** The steps in order. */
  readonly steps: readonly PipelineStep[];
}

/** Anything that runs. A string is in the pipeline syntax: `inline,repeat(a,b(option=value),limit=4),@point`. */
export type PipelineStep =
  string | AnyPass | PassStep | RepeatStep | InsertionPoint | Pipeline | readonly PipelineStep[];

/** Returns a step that runs `pass` with `options`, which the compiler checks. */
export function withOptions<Options>(pass: Pass<Options>, options: Partial<NoInfer<Options>>): PassStep {
  return { pass, options };
}
