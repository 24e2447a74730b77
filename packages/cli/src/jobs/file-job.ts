import { resolve } from 'node:path';
import {
  InputError,
  isInputError,
  requireValidModule,
  type SpecializationValues,
  specializeModule,
} from '@fenceline/ir';
import type { FileCommand, FileReport } from '../commands/command.ts';
import { resolveConfigPath } from '../config-file.ts';
import { convertError, type FileDiagnostic } from '../diagnostics.ts';
import { writeFileAtomically } from '../files/atomic-write.ts';
import { getFileStatus, getInputLabel, type Input } from '../files/inputs.ts';
import { decodeText, readInputFile } from '../files/read.ts';
import type { Shader } from '../formats/format.ts';
import { findInputFormat, FORMAT_NAMES, type FormatName, FORMATS } from '../formats/index.ts';
import type { Session } from '../session.ts';

/** Ends a job whose errors are already reported. */
export class ReportedError extends Error {}

/** The processing of one input. It prints nothing: the main thread prints the reports in the order of the inputs. */
export class FileJob<Options extends object = object> {
  private readonly diagnostics: FileDiagnostic[] = [];
  private log = '';
  /** Whether a SPIR-V or `.fir` module was loaded. The front ends of the source languages validate their input. */
  private hasUnvalidatedModule = false;
  private bytes: Uint8Array | undefined;
  private standardOutput: Uint8Array | string | undefined;
  /** The keys of `specValues` that name a constant of the loaded shader. */
  matchedSpecKeys: readonly string[] = [];

  constructor(
    readonly session: Session<Options>,
    readonly input: Input,
    /** The number of inputs in the run. */
    readonly inputCount: number,
  ) {}

  get options(): Session<Options>['options'] {
    return this.session.options;
  }

  /** The name of the input in reports. */
  get label(): string {
    return getInputLabel(this.input);
  }

  /** The values of `--spec` and of the variant. */
  get specValues(): SpecializationValues {
    return { ...this.options.spec, ...this.input.variant?.spec };
  }

  readBytes(): Uint8Array {
    return (this.bytes ??= this.input.contents ?? readInputFile(this.input.file));
  }

  /** Returns the contents as text, without a byte order mark. */
  readText(): string {
    return decodeText(this.readBytes());
  }

  getFormatName(): FormatName {
    const name = findInputFormat(this.input, this.options, this.readBytes());
    if (name) return name;
    throw new InputError(`the file format is unknown: give --input-format ${FORMAT_NAMES.join('|')}`);
  }

  /** Reads the input into a new module, and gives its specialisation constants their values. */
  async loadShader(): Promise<Shader> {
    const format = await FORMATS[this.getFormatName()].load();
    const shader = await format.read(this);
    this.hasUnvalidatedModule = ['spirv', 'fir'].includes(this.getFormatName());
    const { specValues } = this;
    const unusedKeys = shader.unusedSpecKeys ?? specializeModule(shader.module, specValues);
    this.matchedSpecKeys = Object.keys(specValues).filter((key) => !unusedKeys.includes(key));
    if (this.matchedSpecKeys.length > 0) (await import('./specialization.ts')).finishSpecialization(shader.module);
    return shader;
  }

  /** Reports the diagnostics of the source language, and ends the job if one is an error. */
  requireValidSource({ languageDiagnostics = [] }: Shader): void {
    for (const diagnostic of languageDiagnostics) this.report(diagnostic);
    if (languageDiagnostics.some(({ severity }) => severity === 'error')) throw new ReportedError();
  }

  /** Writes `shader` to the output of the input, if it has one. */
  async writeShader(shader: Shader): Promise<void> {
    const { output } = this.input;
    if (!output) return;
    const included = shader.includedFiles?.find((file) => resolve(file) === resolve(output.path));
    if (included) throw new InputError(`the output would replace the included file ${included}`);
    const format = await FORMATS[output.format].load();
    if (output.isInPlace && this.getFormatName() !== output.format) {
      throw new InputError(`the output would replace the input with ${output.format}`);
    }
    this.writeOutput(await format.write!(shader, this));
  }

  /** Writes `data` to the output of the input, if it has one. */
  writeOutput(data: Uint8Array | string): void {
    const { output } = this.input;
    if (output?.path === '-') this.standardOutput = data;
    else if (output) writeFileAtomically(output.path, data, { flush: output.isInPlace });
  }

  /** Returns the files whose contents decide the output: the input, its includes, the configuration and plugin files. */
  listDependencies({ includedFiles = [] }: Shader): string[] {
    const { file, contents } = this.input;
    const { config, options } = this.session;
    const configPlugins = config.plugins?.flatMap((plugin) =>
      typeof plugin === 'string' ? resolveConfigPath(config, plugin) : [],
    );
    const pluginFiles = [...(configPlugins ?? []), ...(options.plugin ?? [])].filter((path) =>
      getFileStatus(path)?.isFile(),
    );
    return [...(contents ? [] : [file]), ...includedFiles, ...(config.path ? [config.path] : []), ...pluginFiles];
  }

  report(diagnostic: FileDiagnostic): void {
    this.diagnostics.push(diagnostic);
  }

  /** Adds debugging text for standard error. */
  writeLog(text: string): void {
    this.log += text;
  }

  /**
   * Returns the validator's error for the input if that explains `error`, the failure of a pass or an internal error.
   * The input is read again, because the passes may have changed its module.
   */
  async findInputFault(error: unknown): Promise<InputError | undefined> {
    if (isInputError(error) || !this.hasUnvalidatedModule) return undefined;
    try {
      requireValidModule((await this.loadShader()).module);
    } catch (fault) {
      if (isInputError(fault)) return fault;
    }
    return undefined;
  }

  /** Runs `command`. Whatever it throws becomes a diagnostic, so that one bad file does not stop the others. */
  async run<Result extends object>(command: FileCommand<Options, Result>): Promise<Omit<FileReport<Result>, 'input'>> {
    let result: Result | undefined;
    try {
      if (this.input.error) throw new InputError(this.input.error);
      result = await command.processFile(this);
    } catch (error) {
      if (!(error instanceof ReportedError)) this.report(convertError((await this.findInputFault(error)) ?? error));
    }
    const { diagnostics, log, standardOutput, matchedSpecKeys } = this;
    return { result, diagnostics, log, standardOutput, matchedSpecKeys };
  }
}
