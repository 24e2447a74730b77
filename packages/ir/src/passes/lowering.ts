import { InputError, isInputError, type SourceLocation } from '../errors.ts';
import type { Stage } from '../module/entry-point.ts';
import { createEntryPointExtractor } from '../module/extract-entry-point.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import type { Backend, BackendOptions } from './backend.ts';
import { PassError } from './pass.ts';
import { PipelineRun, type RunOptions, type RunResult } from './pipeline-run.ts';
import { listInProgramOrder } from './program-order.ts';
import type { Registry } from './registry.ts';
import { createSchedule, type Schedule } from './schedule.ts';

/** How to lower a module. */
export interface LowerOptions extends RunOptions {
  /** Whether to optimise. The default is `true`. */
  readonly optimize?: boolean;
  /** The SIMD width. By default the backend chooses. */
  readonly simdWidth?: number;
}

/** One synchronisation instruction of the target. */
export interface SelectedInstruction {
  /** The instruction in the backend's vocabulary, such as `bar.sync`. */
  readonly text: string;
  /** The IR instruction that costs it. */
  readonly source: Instruction;
  /** The source position of `source`. */
  readonly location: SourceLocation | undefined;
}

/** The result of a backend for one entry point. */
export interface LoweredEntryPoint extends RunResult {
  /** The name of the entry point. */
  readonly name: string;
  /** Its stage. */
  readonly stage: Stage;
  /** The lowered copy of the module, with this entry point alone. */
  readonly module: ShaderModule;
  /** The synchronisation instructions in program order, with a callee's at each of its calls. */
  readonly instructions: readonly SelectedInstruction[];
  /** The figures that the backend reports. */
  readonly statistics: Readonly<Record<string, number | string>>;
}

/** A backend with one of its targets, its options checked and its pipeline resolved. */
export interface ResolvedTarget extends BackendOptions {
  /** The backend that has the target. */
  readonly backend: Backend;
  /** The passes that run before selection. */
  readonly schedule: Schedule;
}

/** Looks up the target `targetName` in `registry`, and checks `options` against it. */
export function resolveTarget(targetName: string, options: LowerOptions, registry: Registry): ResolvedTarget {
  const entry = registry.targets.get(targetName);
  if (!entry) {
    const names = [...registry.targets.keys()].join(', ');
    throw new InputError(
      `unknown target "${targetName}": ${names ? `the known ones are ${names}` : 'no backend is registered'}`,
    );
  }
  const { backend, target } = entry;
  const simdWidth = target.simdWidths && options.simdWidth;
  if (simdWidth !== undefined && !target.simdWidths?.includes(simdWidth)) {
    throw new InputError(
      `the SIMD width of ${targetName} must be one of ${target.simdWidths?.join(', ')}, not ${simdWidth}`,
    );
  }
  const backendOptions = { target, simdWidth, optimize: options.optimize ?? true };
  const pipeline = callBackend(backend, () => backend.getPipeline(backendOptions));
  return { ...backendOptions, backend, schedule: createSchedule(pipeline, registry) };
}

function callBackend<Result>({ name }: Backend, callback: () => Result): Result {
  try {
    return callback();
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new PassError(`backend-${name}`, `failed: ${(error as Error | undefined)?.message ?? String(error)}`, {
      cause: error,
    });
  }
}

/** Runs the backend of `resolved` on a copy of each entry point of `original`. */
export function lowerModule(
  original: ShaderModule,
  { backend, schedule, ...backendOptions }: ResolvedTarget,
  options: RunOptions,
  registry: Registry,
): LoweredEntryPoint[] {
  if (original.entryPoints.length === 0) throw new InputError('the module has no entry point to lower');
  const extractEntryPoint = createEntryPointExtractor(original);
  return original.entryPoints.map(({ name, stage }, entryPointIndex) => {
    const module = extractEntryPoint(entryPointIndex);
    const run = new PipelineRun(module, registry, options);
    const result = run.execute(schedule);

    const analyses = run.analysisProvider;
    const entryPoint = module.entryPoints[0]!;
    const statistics = {};
    const selected = new Map<Instruction, SelectedInstruction[]>();
    const emit = (source: Instruction, ...texts: string[]): void => {
      const added = texts.map((text) => ({ text, source, location: source.location }));
      selected.set(source, [...(selected.get(source) ?? []), ...added]);
    };
    const context = { ...backendOptions, module, entryPoint, analyses, outputs: result.outputs, statistics, emit };
    callBackend(backend, () => backend.selectInstructions(context));
    const functions = analyses.get('call-graph').getReachableFunctions(entryPoint.function);
    return { ...result, name, stage, module, instructions: listInProgramOrder(functions, selected), statistics };
  });
}
