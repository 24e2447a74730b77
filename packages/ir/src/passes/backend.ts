import type { AnalysisProvider } from '../analyses/analysis.ts';
import type { EntryPoint } from '../module/entry-point.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import type { PassOutputs } from './pass.ts';
import type { PipelineStep } from './pipeline.ts';

/** A device that a backend compiles for. A backend extends this with its own data on the hardware. */
export interface Target {
  /** The name in `--target`, such as `intel-tgl`. */
  readonly name: string;
  /** The hardware, in a few words. */
  readonly description?: string;
  /** The widths that `--simd` may request. A target without any ignores the request. */
  readonly simdWidths?: readonly number[];
}

/** What one lowering is asked to do. */
export interface BackendOptions<BackendTarget extends Target = Target> {
  /** The target. */
  readonly target: BackendTarget;
  /** Whether to optimise. Otherwise the barriers are lowered as written. */
  readonly optimize: boolean;
  /** One of the target's `simdWidths`, or `undefined` to let the backend choose. */
  readonly simdWidth: number | undefined;
}

/** All that instruction selection needs, so that a backend imports only types. */
export interface SelectionContext<BackendTarget extends Target = Target> extends BackendOptions<BackendTarget> {
  /** The module after the backend's pipeline. Selection must not change it. */
  readonly module: ShaderModule;
  /** The module's only entry point. */
  readonly entryPoint: EntryPoint;
  /** The analyses, computed on request. */
  readonly analyses: AnalysisProvider;
  /** What the passes of the pipeline published. */
  readonly outputs: PassOutputs;
  /** Named figures for the report, such as `simdWidth`. Selection adds its own. */
  readonly statistics: Record<string, number | string>;
  /** Records that `source` costs the target instructions `texts`. The host sorts them into program order. */
  readonly emit: (source: Instruction, ...texts: string[]) => void;
}

/**
 * A list of passes and the selection of synchronisation instructions: a plain object. Each entry point is lowered in
 * its own copy of the module, so the passes and the selection see exactly one.
 */
export interface Backend<BackendTarget extends Target = Target> {
  /** The name in error messages. By convention it prefixes the names of the targets and insertion points. */
  readonly name: string;
  /** The targets. */
  readonly targets: readonly BackendTarget[];
  /** Returns the passes and insertion points that run before selection. */
  getPipeline(options: BackendOptions<BackendTarget>): PipelineStep;
  /** Emits the synchronisation instructions. For what the target cannot do, it throws an `InputError`. */
  selectInstructions(context: SelectionContext<BackendTarget>): void;
}
