import { InputError } from '../errors.ts';
import type { IntrinsicDefinition } from '../memory/intrinsics.ts';
import type { ShaderModule } from '../module/module.ts';
import { runWithDeferredValidation } from '../validation/invalid-input.ts';
import type { Target } from './backend.ts';
import {
  type LoweredEntryPoint,
  lowerModule,
  type LowerOptions,
  type ResolvedTarget,
  resolveTarget,
} from './lowering.ts';
import type { AnyPass } from './pass.ts';
import type { Pipeline, PipelineStep } from './pipeline.ts';
import { PipelineRun, type RunOptions, type RunResult } from './pipeline-run.ts';
import type { Plugin } from './plugin.ts';
import { Registry } from './registry.ts';
import { createSchedule, formatSchedule, type Schedule } from './schedule.ts';

/** Runs pipelines, and holds the passes, analyses and intrinsics that they can name. Managers share no state. */
export class PassManager {
  private readonly registry = new Registry();

  /** Creates a manager that knows the built-in analyses and `plugins`. */
  constructor(plugins: Iterable<Plugin | AnyPass> = []) {
    for (const plugin of plugins) this.use(plugin);
  }

  /** The registered plugins, less single passes. */
  get plugins(): Plugin[] {
    return [...this.registry.plugins];
  }

  /** The registered passes. */
  get passes(): AnyPass[] {
    return [...this.registry.steps.values()].filter((step) => 'run' in step);
  }

  /** The registered pipelines. */
  get pipelines(): Pipeline[] {
    return [...this.registry.steps.values()].filter((step) => 'steps' in step);
  }

  /** The registered intrinsics, for `parseModule`. */
  get intrinsics(): IntrinsicDefinition[] {
    return [...this.registry.intrinsics.values()];
  }

  /** The targets of the registered backends. */
  get targets(): Target[] {
    return [...this.registry.targets.values()].map(({ target }) => target);
  }

  /** Registers a plugin or a single pass. */
  use(plugin: Plugin | AnyPass): this {
    this.registry.addPlugin(plugin);
    return this;
  }

  /** Looks up the names in `pipeline`, checks its options and fills its insertion points. */
  resolve(pipeline: PipelineStep): Schedule {
    return createSchedule(pipeline, this.registry);
  }

  /** Returns the names of the insertion points in the registered pipelines and backends, and in `pipeline`. */
  listInsertionPoints(pipeline: PipelineStep = []): string[] {
    const backendPipelines = [...this.registry.targets.values()].flatMap(({ backend, target }) =>
      [true, false].map((optimize) => backend.getPipeline({ target, optimize, simdWidth: undefined })),
    );
    const points = new Set<string>();
    createSchedule([this.pipelines, backendPipelines, pipeline], this.registry, points);
    return [...points];
  }

  /** Throws if a plugin inserts steps at a point that {@link listInsertionPoints} lacks. Call it after the last `use`. */
  checkInsertions(pipeline: PipelineStep = []): void {
    if (this.registry.insertions.size === 0) return;
    const points = this.listInsertionPoints(pipeline);
    for (const { name, insertions = {} } of this.registry.plugins) {
      const unknownPoint = Object.keys(insertions).find((point) => !points.includes(point));
      if (unknownPoint === undefined) continue;
      throw new InputError(
        `plugin ${name} inserts at "${unknownPoint}", which no pipeline has: the insertion points are ${points.join(', ')}`,
      );
    }
  }

  /** Returns a string that runs the same passes with the same options as `pipeline`. */
  format(pipeline: PipelineStep): string {
    return formatSchedule(this.resolve(pipeline));
  }

  /** Runs `pipeline` on `module`, in place. */
  run(module: ShaderModule, pipeline: PipelineStep, options: RunOptions = {}): RunResult {
    const schedule = this.resolve(pipeline);
    return new PipelineRun(module, this.registry, options).execute(schedule);
  }

  /** Looks up the backend of the target `targetName`, checks `options` and resolves the backend's pipeline. */
  resolveTarget(targetName: string, options: LowerOptions = {}): ResolvedTarget {
    return resolveTarget(targetName, options, this.registry);
  }

  /** Lowers each entry point of `module` for the target `targetName`. `module` stays as it is. */
  lower(module: ShaderModule, targetName: string, options: LowerOptions = {}): LoweredEntryPoint[] {
    const resolved = this.resolveTarget(targetName, options);
    return runWithDeferredValidation(module, () => lowerModule(module, resolved, options, this.registry));
  }
}

/** Runs `pipeline` on `module`, in place. Passes are given as objects; to name them, use a {@link PassManager}. */
export function runPasses(module: ShaderModule, pipeline: PipelineStep, options: RunOptions = {}): RunResult {
  return new PassManager().run(module, pipeline, options);
}
