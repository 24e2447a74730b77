import type { Option } from 'commander';
import type { FileDiagnostic } from '../diagnostics.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { Input } from '../files/inputs.ts';
import type { FileJob } from '../jobs/file-job.ts';
import type { Session } from '../session.ts';
import type { Terminal } from '../terminal/terminal.ts';

/** The outcome for one input. */
export interface FileReport<Result> {
  readonly input: Input;
  /** What `processFile` returned. It is absent if that threw. */
  readonly result?: Result;
  /** An error among them gives the exit status 2. */
  readonly diagnostics: readonly FileDiagnostic[];
  /** Debugging text for standard error. */
  readonly log: string;
  /** The bytes for standard output, when the output path is `-`. */
  readonly standardOutput?: Uint8Array | string;
  /** The keys of `--spec` that name a constant of this input. */
  readonly matchedSpecKeys: readonly string[];
}

/** What the main thread knows about a run. */
export interface ReportContext<Options> {
  readonly options: Session<Options>['options'];
  readonly terminal: Terminal;
  readonly inputCount: number;
}

/** Receives the reports on the main thread, in the order of the inputs. Keeping none keeps memory constant. */
export interface Reporter<Result> {
  addFile(report: FileReport<Result>): void | Promise<void>;
  finish?(): void | Promise<void>;
}

/** Creates the reporter of one `--format`. */
export type ReporterFactory<Options, Result> = (context: ReportContext<Options>) => Reporter<Result>;

/** A command that processes each input on its own. `Options` and `Result` are plain data. */
export interface FileCommand<Options extends object, Result extends object> {
  /** Its options besides the shared ones. */
  readonly options: readonly Option[];
  /** Whether it reads the WGSL in JavaScript and TypeScript files, so that searches find those too. */
  readonly readsHostFiles?: boolean;
  /** Runs once on the main thread before any file. It checks the options, and may return changed inputs. */
  prepare?(
    session: Session<Options>,
    inputs: readonly Input[],
    terminal: Terminal,
  ): Promise<readonly Input[]> | readonly Input[];
  /** Processes one input, possibly on a worker. The fields of the result become those of its JSON entry. */
  processFile(job: FileJob<Options>): Promise<Result>;
  /** Returns the standard output for one result under `--format text`. */
  formatText(result: Result, input: Input, context: ReportContext<Options>): string | Promise<string>;
  /** Returns the exit status for one result. The default is 0. */
  getExitStatus?(result: Result, options: Options): ExitStatus;
  /** Reporters for further values of `--format`. Diagnostics go to standard error under each of them. */
  readonly reporters?: Readonly<Record<string, ReporterFactory<Options, Result>>>;
  /** Creates reporters that run under every format, after its reporter: a summary or a dependency file. */
  createObservers?(context: ReportContext<Options>): Reporter<Result>[];
}

/** A command without inputs. */
export interface PlainCommand<Options> {
  /** Its options besides the shared ones. */
  readonly options: readonly Option[];
  run(session: Session<Options>, terminal: Terminal): Promise<ExitStatus>;
}

/** A command with any options and result. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Both parameters are produced and consumed.
export type AnyCommand = FileCommand<any, any> | PlainCommand<any>;
