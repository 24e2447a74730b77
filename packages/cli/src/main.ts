import { InputError } from '@fenceline/ir';
import { Command as Parser, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import type { AnyCommand } from './commands/command.ts';
import { COMMANDS } from './commands/index.ts';
import { loadConfig, type LoadedConfig, resolveConfigPath } from './config-file.ts';
import { convertError } from './diagnostics.ts';
import { EXIT_STATUS, type ExitStatus } from './exit-status.ts';
import { runFileCommand } from './jobs/run-file-command.ts';
import { Session } from './session.ts';
import { applyConfigOptions, createGeneralOptions, createInputOptions, type SharedOptions } from './shared-options.ts';
import { formatDiagnostic } from './terminal/diagnostic-text.ts';
import { Terminal } from './terminal/terminal.ts';
import { escapeControlCharacters } from './terminal/text.ts';

export { runWorkerTask } from './jobs/worker.ts';

/** Gives the options that the command line omits the values in the command's section of `config`. */
function applyCommandDefaults(parser: Parser, config: LoadedConfig): void {
  const section = config[parser.name() as 'opt'] ?? {};
  for (const [key, value] of Object.entries(section)) {
    const option = parser.options.find((candidate) => candidate.attributeName() === key);
    if (!option) throw new InputError(`"${parser.name()}" of ${config.path} has the unknown option "${key}"`);
    if (value === undefined || parser.getOptionValueSource(key) === 'cli') continue;
    const isPath = /<(file|directory|path)>/.test(option.flags);
    const parseValue = (previous: unknown, item: unknown): unknown => {
      const text = isPath ? resolveConfigPath(config, String(item)) : String(item);
      try {
        return option.parseArg ? option.parseArg(text, previous) : text;
      } catch (error) {
        throw new InputError(
          `"${key}" in "${parser.name()}" of ${config.path} is invalid. ${(error as Error).message}`,
        );
      }
    };
    const takesValue = option.required || (option.optional && typeof value !== 'boolean');
    parser.setOptionValue(key, takesValue ? [value].flat().reduce(parseValue, undefined) : Boolean(value));
  }
}

async function runCommand(command: AnyCommand, parser: Parser, terminal: Terminal): Promise<ExitStatus> {
  const config = await loadConfig(parser.opts<SharedOptions>().config);
  applyCommandDefaults(parser, config);
  const session = new Session(applyConfigOptions(parser.opts<SharedOptions>(), config), config);
  terminal.setColor(session.options.color);
  if ('run' in command) return command.run(session, terminal);
  return runFileCommand(parser.name(), command, parser.args, session, terminal);
}

function declareOptions(command: AnyCommand, parser: Parser): void {
  const readsFiles = 'processFile' in command;
  if (readsFiles) parser.argument('[inputs...]', 'files, directories, globs, or - for standard input');
  const formats = new Set(['text', 'json', ...Object.keys((readsFiles && command.reporters) || {})]);
  const options = [...command.options, ...(readsFiles ? createInputOptions() : [])];
  for (const option of [...options, ...createGeneralOptions([...formats])]) parser.addOption(option);
}

async function parseAndRun(args: readonly string[], terminal: Terminal): Promise<ExitStatus> {
  let status: ExitStatus = EXIT_STATUS.success;
  const program = new Parser('fenceline')
    .description('Finds synchronisation bugs in GPU shaders, and removes the barriers that do nothing.')
    .version(manifest.version)
    .configureOutput({ outputError: (text) => terminal.writeError(`fenceline: ${escapeControlCharacters(text)}`) })
    .exitOverride();
  const selectedName = args[0] === 'help' ? args[1] : args[0];
  for (const [name, { description, load }] of Object.entries(COMMANDS)) {
    const parser = program.command(name).description(description);
    if (name !== selectedName) continue;
    const command = await load();
    declareOptions(command, parser);
    parser.action(async () => void (status = await runCommand(command, parser, terminal)));
  }
  await program.parseAsync(args, { from: 'user' });
  return status;
}

/** Runs the command line `args`, and sets the exit status of the process. */
export async function runMain(args: readonly string[]): Promise<void> {
  const terminal = new Terminal();
  // This status remains if the event loop ends early, as when a plugin awaits a promise that never settles.
  process.exitCode = EXIT_STATUS.badInput;
  try {
    process.exitCode = await parseAndRun(args, terminal);
  } catch (error) {
    if (!(error instanceof CommanderError)) terminal.writeError(await formatDiagnostic(convertError(error), terminal));
    else if (error.exitCode === 0) process.exitCode = EXIT_STATUS.success;
  }
}
