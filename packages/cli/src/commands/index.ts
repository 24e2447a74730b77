import type { AnyCommand } from './command.ts';

interface CommandEntry {
  readonly description: string;
  load(): Promise<AnyCommand>;
}

/** The commands. Only the selected one is loaded. */
export const COMMANDS: Readonly<Record<string, CommandEntry>> = {
  check: {
    description: 'find races and divergent barriers',
    load: async () => (await import('./check.ts')).checkCommand,
  },
  opt: {
    description: 'run a pipeline of passes',
    load: async () => (await import('./opt.ts')).optCommand,
  },
  lower: {
    description: 'show the synchronisation instructions of a GPU target',
    load: async () => (await import('./lower.ts')).lowerCommand,
  },
  info: {
    description: 'show what each entry point uses',
    load: async () => (await import('./info.ts')).infoCommand,
  },
  print: {
    description: 'print the text form',
    load: async () => (await import('./print.ts')).printCommand,
  },
  run: {
    description: 'simulate one dispatch',
    load: async () => (await import('./run.ts')).runCommand,
  },
  passes: {
    description: 'list the passes with their options, the pipelines and the targets',
    load: async () => (await import('./passes.ts')).passesCommand,
  },
};
