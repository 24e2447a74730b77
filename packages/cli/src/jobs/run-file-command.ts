import { availableParallelism } from 'node:os';
import type { FileCommand, FileReport } from '../commands/command.ts';
import { combineExitStatuses, EXIT_STATUS, type ExitStatus } from '../exit-status.ts';
import { type Input, listInputs } from '../files/inputs.ts';
import type { Session } from '../session.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { FileJob } from './file-job.ts';
import { createReporters } from './reporters.ts';

/** Without `--jobs`, workers start only when the remaining inputs would take the main thread longer than this. */
const MIN_PARALLEL_MILLISECONDS = 1000;
/** The time for which the main thread processes inputs before it estimates that. */
const SAMPLE_MILLISECONDS = 100;
/** Each worker has its own heap. This many keep the process under 400 MB, and `--jobs` may request more. */
const MAX_DEFAULT_THREAD_COUNT = 5;
/** Fewer inputs end before the garbage collector's settings matter. */
const MIN_BATCH_SIZE = 32;

async function* processInputs(
  commandName: string,
  command: FileCommand<object, object>,
  inputs: readonly Input[],
  session: Session,
): AsyncGenerator<FileReport<object>> {
  const { jobs } = session.options;
  // V8 would take the objects of one large input for long-lived ones, and then keep every later input in the old generation.
  if (inputs.length >= MIN_BATCH_SIZE) (await import('node:v8')).setFlagsFromString('--no-allocation-site-pretenuring');
  const start = process.uptime();
  for (const [index, input] of inputs.entries()) {
    const remainingCount = inputs.length - index;
    const elapsed = (process.uptime() - start) * 1000;
    const isLong = elapsed > SAMPLE_MILLISECONDS && (elapsed / index) * remainingCount > MIN_PARALLEL_MILLISECONDS;
    const threadCount = Math.min(
      jobs ?? (isLong ? Math.min(availableParallelism(), MAX_DEFAULT_THREAD_COUNT) : 1),
      remainingCount,
    );
    if (threadCount > 1) {
      const { runOnWorkers } = await import('./worker-pool.ts');
      return yield* runOnWorkers(commandName, session.options, inputs.slice(index), threadCount, inputs.length);
    }
    yield { ...(await new FileJob(session, input, inputs.length).run(command)), input };
  }
}

/** Runs `command` on the inputs that `args` name, prints the reports, and returns the exit status. */
export async function runFileCommand(
  commandName: string,
  command: FileCommand<object, object>,
  args: readonly string[],
  session: Session,
  terminal: Terminal,
): Promise<ExitStatus> {
  const { options, config } = session;
  // A faulty plugin is one error, and not one for each input.
  if (options.plugin || config.plugins) await session.getPassManager();
  const listed = await listInputs(args, session, command.readsHostFiles);
  const inputs = (await command.prepare?.(session, listed, terminal)) ?? listed;
  const reporters = createReporters(command, { options, terminal, inputCount: inputs.length });
  if (inputs.length > 1 && !options.quiet && terminal.isInteractive) {
    reporters.push((await import('../terminal/progress.ts')).createProgressReporter(terminal, inputs.length));
  }
  let status: ExitStatus = EXIT_STATUS.success;
  for await (const report of processInputs(commandName, command, inputs, session)) {
    for (const reporter of reporters) await reporter.addFile(report);
    const { result, diagnostics } = report;
    if (!result || diagnostics.some(({ severity }) => severity === 'error')) status = EXIT_STATUS.badInput;
    else status = combineExitStatuses(status, command.getExitStatus?.(result, options) ?? EXIT_STATUS.success);
  }
  for (const reporter of reporters) await reporter.finish?.();
  return status;
}
