import type { AnalysisProvider, Assumptions } from '../analyses/analysis.ts';
import { AnalysisCache } from '../analyses/analysis-cache.ts';
import { Builder } from '../builder.ts';
import { InputError, isInputError } from '../errors.ts';
import type { ShaderModule } from '../module/module.ts';
import { printModule } from '../text/printer.ts';
import { runWithDeferredValidation } from '../validation/invalid-input.ts';
import { validateModule } from '../validation/validator.ts';
import { type Diagnostic, PassError, type PassOutputs } from './pass.ts';
import type { Registry } from './registry.ts';
import type { Schedule, ScheduledPass } from './schedule.ts';

/** One execution of a pass. */
export interface PassEvent extends ScheduledPass {
  /** The module. */
  readonly module: ShaderModule;
  /** The number of executions before this one in the run. */
  readonly index: number;
}

/** Watches a run. Logs, timing, diffs and bisection are all observers. */
export interface PassObserver {
  /** Called before a pass. Returning `false` skips it. */
  beforePass?(event: PassEvent): unknown;
  /** Called after a pass that ran to its end. */
  afterPass?(event: PassEvent, madeProgress: boolean): void;
}

/** How to run a pipeline. */
export interface RunOptions extends Partial<Assumptions> {
  /** After each pass, validates the module, audits the mutation counter and recomputes the preserved analyses. */
  readonly verify?: boolean;
  /** The observers. */
  readonly observers?: readonly PassObserver[];
}

/** A diagnostic with the pass that reported it. */
export interface PassDiagnostic extends Diagnostic {
  /** The name of the pass. */
  readonly passName: string;
}

/** What a run did. */
export interface RunResult {
  /** Whether any pass changed the module. */
  readonly madeProgress: boolean;
  /** What the passes reported, in order. */
  readonly diagnostics: readonly PassDiagnostic[];
  /** What the passes published. */
  readonly outputs: PassOutputs;
}

const SEVERITIES = ['error', 'warning', 'remark'];

/** The state of one run of a schedule on a module. */
export class PipelineRun {
  private readonly analyses: AnalysisCache;
  private readonly diagnostics: PassDiagnostic[] = [];
  private readonly outputs: PassOutputs = {};
  /** The mutation count at which each step last ran without progress. At that count it has nothing to do. */
  private readonly idleCounts = new Map<ScheduledPass, number>();
  private readonly skippedPassNames = new Set<string>();
  private executionCount = 0;

  constructor(
    private readonly module: ShaderModule,
    registry: Registry,
    private readonly options: RunOptions,
  ) {
    this.analyses = new AnalysisCache(
      module,
      { distinctBindings: options.distinctBindings ?? false },
      registry.analyses,
    );
  }

  /** The analyses of the module, which stay cached after the run. */
  get analysisProvider(): AnalysisProvider {
    return this.analyses;
  }

  /** Runs `schedule` to its end. */
  execute(schedule: Schedule): RunResult {
    const [problem] = this.options.verify ? validateModule(this.module) : [];
    if (problem) throw new InputError(`the input is not valid: ${problem.message}`);
    const madeProgress = runWithDeferredValidation(this.module, () => this.runSteps(schedule));
    const [passName] = this.skippedPassNames;
    if (passName !== undefined) {
      const message = `the module has instructions that the grammar lacks, so these passes did not run: ${[...this.skippedPassNames].join(', ')}`;
      this.diagnostics.push({ passName, severity: 'warning', message });
    }
    return { madeProgress, diagnostics: this.diagnostics, outputs: this.outputs };
  }

  private runSteps(steps: Schedule): boolean {
    const initialCount = this.module.mutationCount;
    for (const step of steps) {
      if ('pass' in step) this.runPass(step);
      else for (let iteration = 0; iteration < step.limit && this.runSteps(step.repeat);) iteration++;
    }
    return this.module.mutationCount !== initialCount;
  }

  private runPass(step: ScheduledPass): void {
    const { module, analyses } = this;
    const { pass } = step;
    const { observers = [], verify } = this.options;
    const initialCount = module.mutationCount;
    if (this.idleCounts.get(step) === initialCount) return;
    if (module.hasUnknownInstructions && !pass.acceptsUnknownInstructions) {
      this.skippedPassNames.add(pass.name);
      return;
    }
    const event = { ...step, module, index: this.executionCount++ };
    if (observers.map((observer) => observer.beforePass?.(event)).includes(false)) return;

    const initialText = verify ? printModule(module) : undefined;
    analyses.beginPass(pass.preserves ?? []);
    if (verify) analyses.computePreserved();
    this.invokePass(step);
    analyses.endPass();

    const madeProgress = module.mutationCount !== initialCount;
    if (!madeProgress) this.idleCounts.set(step, initialCount);
    for (const observer of observers) observer.afterPass?.(event, madeProgress);
    if (initialText !== undefined) this.verifyPass(pass.name, madeProgress, initialText);
  }

  private invokePass({ pass, options }: ScheduledPass): void {
    const { module, analyses, outputs } = this;
    const report = (diagnostic: Diagnostic): void => {
      if (!SEVERITIES.includes(diagnostic?.severity) || typeof diagnostic.message !== 'string') {
        throw new TypeError(`report needs an object with a message and a severity, one of ${SEVERITIES.join(', ')}`);
      }
      const location = diagnostic.location ?? diagnostic.instruction?.location;
      this.diagnostics.push({ ...diagnostic, location, passName: pass.name });
    };
    const preserve = (...names: string[]): void => analyses.addPreserved(names);
    let result: unknown;
    try {
      result = pass.run({ module, options, builder: new Builder(module), analyses, outputs, preserve, report });
    } catch (error) {
      if (isInputError(error)) throw error;
      throw new PassError(pass.name, `failed: ${(error as Error | undefined)?.message ?? String(error)}`, {
        cause: error,
      });
    }
    if (typeof (result as Promise<unknown> | undefined)?.catch === 'function') {
      (result as Promise<unknown>).catch(() => undefined);
      throw new PassError(pass.name, 'returned a promise: run(context) must be synchronous');
    }
  }

  private verifyPass(passName: string, madeProgress: boolean, initialText: string): void {
    const [problem] = validateModule(this.module);
    if (problem) throw new PassError(passName, `left the module invalid: ${problem.message}`);
    if (!madeProgress && printModule(this.module) !== initialText) {
      throw new PassError(passName, "changed the module by assigning fields directly: use the IR's methods");
    }
    const staleName = madeProgress ? this.analyses.findStaleAnalysis() : undefined;
    if (staleName)
      throw new PassError(passName, `claims to preserve the analysis ${staleName}, but changed its result`);
  }
}
