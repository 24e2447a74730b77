import type { Analysis } from '../analyses/analysis.ts';
import type { IntrinsicDefinition } from '../memory/intrinsics.ts';
import type { Backend } from './backend.ts';
import type { AnyPass, API_VERSION } from './pass.ts';
import type { Pipeline, PipelineStep } from './pipeline.ts';

/** A bundle of extensions. A single pass is a plugin too. */
export interface Plugin {
  /** The name in error messages. */
  readonly name: string;
  /** The version of the pass API that it is written for. */
  readonly apiVersion: typeof API_VERSION;
  /** Passes that pipelines can name. */
  readonly passes?: readonly AnyPass[];
  /** Analyses that passes can request by name. */
  readonly analyses?: readonly Analysis[];
  /** Intrinsics that the text form can hold. */
  readonly intrinsics?: readonly IntrinsicDefinition[];
  /** Pipelines that others can name. */
  readonly pipelines?: readonly Pipeline[];
  /** Backends, whose targets `lower` can name. */
  readonly backends?: readonly Backend[];
  /** Steps to run at the insertion points of any pipeline, by the name of the point. */
  readonly insertions?: Readonly<Record<string, PipelineStep>>;
}
