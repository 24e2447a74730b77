import type { Analysis, AnalysisProvider } from '../analyses/analysis.ts';
import type { Builder } from '../builder.ts';
import type { SourceLocation } from '../errors.ts';
import type { IntrinsicDefinition } from '../memory/intrinsics.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import type { OptionSchema } from './options.ts';

/** The version of the pass API that this release implements. */
export const API_VERSION = 1;

/** A message from a pass to the user. */
export interface Diagnostic {
  /** An `error` fails the run, a `warning` is always shown, and a `remark` explains a decision on request. */
  readonly severity: 'error' | 'warning' | 'remark';
  /** What the pass found or did. */
  readonly message: string;
  /** An identifier for the kind of message, such as `unbounded-index`. */
  readonly rule?: string;
  /** The instruction that it concerns. */
  readonly instruction?: Instruction;
  /** The source position. The default is that of `instruction`. */
  readonly location?: SourceLocation;
}

/** The results that passes publish, by name. */
export type PassOutputs = Record<string, unknown>;

/** All that a pass needs, so that its package imports only types. */
export interface PassContext<Options = object> {
  /** The module to transform. */
  readonly module: ShaderModule;
  /** The pass's options, with defaults filled in. */
  readonly options: Options;
  /** A builder for the module. */
  readonly builder: Builder;
  /** The analyses, computed on request. */
  readonly analyses: AnalysisProvider;
  /** Results for later passes and for the caller, such as `shader-info`. */
  readonly outputs: PassOutputs;
  /** Adds to {@link Pass.preserves} for the changes that this run makes from now on. */
  readonly preserve: (...names: string[]) => void;
  /** Reports a message to the user. */
  readonly report: (diagnostic: Diagnostic) => void;
}

/** A transformation or a lint: a plain object. */
export interface Pass<Options = Record<never, never>> {
  /** The name in pipelines, in kebab-case. */
  readonly name: string;
  /** The version of the pass API that it is written for. */
  readonly apiVersion: typeof API_VERSION;
  /** One sentence on what it does. */
  readonly description?: string;
  /** Its options. */
  readonly options?: OptionSchema<Options>;
  /** The analyses that stay valid: their names, a group such as `control-flow`, or `all`. The rest are dropped on a change. */
  readonly preserves?: readonly string[];
  /** The analyses that it requests by name. */
  readonly analyses?: readonly Analysis[];
  /** The intrinsics that it creates. */
  readonly intrinsics?: readonly IntrinsicDefinition[];
  /**
   * Whether it is correct on a module with unknown instructions, whose raw words may hide ids: it drops, replaces and
   * clones no definition. Other passes are skipped on such a module, with a warning.
   */
  readonly acceptsUnknownInstructions?: boolean;
  /** Whether it relies on the behaviour of some hardware, so that its result must not be written as SPIR-V, WGSL or GLSL. */
  readonly isBackendOnly?: boolean;
  /** Transforms the module. The manager detects progress by itself. */
  run(context: PassContext<Options>): void;
}

/** A pass with any options. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Options is both produced and consumed, so no other type covers all passes.
export type AnyPass = Pass<any>;

/** A pass failed: it threw, or verifying mode found its output or its claims wrong. */
export class PassError extends Error {
  /** Identifies the error across copies of this package. */
  override readonly name = 'PassError';

  constructor(
    /** The name of the pass. */
    readonly passName: string,
    reason: string,
    options?: ErrorOptions,
  ) {
    super(`pass ${passName} ${reason}`, options);
  }
}
