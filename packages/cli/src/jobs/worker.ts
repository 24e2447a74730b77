import type { FileCommand, FileReport } from '../commands/command.ts';
import { COMMANDS } from '../commands/index.ts';
import { loadConfig } from '../config-file.ts';
import type { Input } from '../files/inputs.ts';
import { Session } from '../session.ts';
import type { SharedOptions } from '../shared-options.ts';
import { FileJob } from './file-job.ts';

/** One input with all that a new worker needs. Plugins hold functions, so each worker imports them itself. */
export interface WorkerTask {
  readonly commandName: string;
  readonly options: SharedOptions;
  readonly input: Input;
  readonly inputCount: number;
}

let session: Session | undefined;

/** Processes one input on a worker thread. */
export async function runWorkerTask(task: WorkerTask): Promise<Omit<FileReport<object>, 'input'>> {
  session ??= new Session(task.options, await loadConfig(task.options.config));
  const command = (await COMMANDS[task.commandName]!.load()) as FileCommand<object, object>;
  return new FileJob(session, task.input, task.inputCount).run(command);
}
