import { strictEqual } from 'node:assert';
import {
  type AnyPass,
  cloneModule,
  InputError,
  isInputError,
  parseModule,
  PassManager,
  type PipelineStep,
  type Plugin,
  printFunction,
  printModule,
  type RunOptions,
  type RunResult,
  type ShaderModule,
} from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { checkCapabilities, findMissingCapabilities } from './capabilities.ts';
import { type CompareOptions, expectSameBehavior } from './compare.ts';
import type { SampleShader } from './sample-shaders.ts';

/** A module, its text form, its SPIR-V binary or a sample shader. The tester never changes it. */
export type TestInput = ShaderModule | string | Uint8Array | SampleShader;

/** How the tester runs the pipeline. */
export interface PassTesterOptions extends Omit<RunOptions, 'verify'> {
  /** Plugins whose names the pipeline or the text uses. */
  readonly plugins?: readonly (Plugin | AnyPass)[];
}

/** The outcome of one tested run. */
export interface TestResult extends RunResult {
  /** The module after the run. */
  readonly module: ShaderModule;
  /** Its text form. */
  readonly text: string;
}

/** Function bodies alone are compared: a pass may leave declarations that the expected text never makes. */
function printBodies(module: ShaderModule): string {
  return module.functions.map((target) => printFunction(target, { normalize: true })).join('\n');
}

/**
 * Runs a pass or a pipeline in verifying mode: the output is valid, progress is truthful, preserved analyses hold, and
 * the text form reads back. A failed check throws.
 */
export class PassTester {
  private readonly manager: PassManager;

  /** Creates a tester for `pipeline`, which may be a single pass. */
  constructor(
    private readonly pipeline: PipelineStep,
    private readonly options: PassTesterOptions = {},
  ) {
    this.manager = new PassManager(options.plugins);
    // Resolving registers the intrinsics of the passes, which the input text may use.
    this.manager.resolve(pipeline);
  }

  /** Runs the pipeline on a copy of `input`. */
  run(input: TestInput): TestResult {
    const module = this.readModule(input);
    const initialText = printModule(module);
    const initiallyMissing = findMissingCapabilities(module);
    const result = this.manager.run(module, this.pipeline, { ...this.options, verify: true });
    checkCapabilities(module, initiallyMissing);
    const text = printModule(module);
    strictEqual(
      result.madeProgress,
      text !== initialText,
      'the pipeline made changes that cancel out, so it would never reach a fixed point',
    );
    strictEqual(printModule(this.readModule(text)), text);
    return { ...result, module, text };
  }

  /** Checks that the pipeline turns the functions of `before` into those of `after`. Ids and names may differ. */
  expectChange(before: TestInput, after: TestInput): TestResult {
    const result = this.run(before);
    strictEqual(printBodies(result.module), printBodies(this.readModule(after)));
    strictEqual(result.madeProgress, true, 'the pipeline changed nothing');
    return result;
  }

  /** Checks that the pipeline leaves `input` as it is. */
  expectNoChange(input: TestInput): TestResult {
    const result = this.run(input);
    strictEqual(result.text, printModule(this.readModule(input)));
    return result;
  }

  /** Checks on the simulator that the pipeline adds no finding to `input`, and changes none of its results. */
  expectSameBehavior(input: TestInput, options?: CompareOptions): TestResult {
    const result = this.run(input);
    expectSameBehavior(this.readModule(input), result.module, options);
    return result;
  }

  /** Quotes the line of a syntax error, because the line numbers of `createKernel`'s result appear in no file. */
  private parseText(text: string): ShaderModule {
    try {
      return parseModule(text, { intrinsics: this.manager.intrinsics });
    } catch (error) {
      if (!isInputError(error) || !error.location) throw error;
      const line = text.split('\n')[error.location.line - 1]?.trim();
      throw new InputError(`${error.message}\n  in the line: ${line}`, error.location);
    }
  }

  private readModule(input: TestInput): ShaderModule {
    if (typeof input === 'string') return this.parseText(input);
    if (ArrayBuffer.isView(input)) return readSpirv(input);
    return 'spirv' in input ? readSpirv(input.spirv) : cloneModule(input);
  }
}
