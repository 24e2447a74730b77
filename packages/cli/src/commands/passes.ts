import { type AnyPass, formatOptionValue, getOptionChoices, type OptionDefinition } from '@fenceline/ir';
import { EXIT_STATUS } from '../exit-status.ts';
import { formatJson, formatTable } from '../terminal/text.ts';
import type { PlainCommand } from './command.ts';

interface OptionInfo {
  readonly name: string;
  readonly description: string;
  readonly default: string | undefined;
  readonly choices: string[] | undefined;
}

function describeOptions(pass: AnyPass): OptionInfo[] {
  return Object.entries<OptionDefinition<unknown>>(pass.options ?? {}).map(([name, option]) => {
    const choices = getOptionChoices(option);
    const { description } = option;
    return {
      name,
      description,
      default: formatOptionValue(option, option.default),
      choices: choices && [...choices.keys()],
    };
  });
}

function formatOption({ name, description, default: value = 'custom', choices }: OptionInfo): string[] {
  return [`  ${name}=${value}`, `${description}${choices ? ` One of ${choices.join(', ')}.` : ''}`];
}

/** `fenceline passes`. */
export const passesCommand: PlainCommand<object> = {
  options: [],
  async run(session, terminal) {
    const manager = await session.getPassManager();
    const passes = manager.passes
      .map((pass) => ({ name: pass.name, description: pass.description ?? '', options: describeOptions(pass) }))
      .sort((left, right) => (left.name < right.name ? -1 : 1));
    const pipelines = manager.pipelines.map((pipeline) => ({
      name: pipeline.name,
      description: pipeline.description ?? '',
      steps: manager.format(pipeline),
    }));
    const targets = manager.targets.map(({ name, description = '' }) => ({ name, description }));
    const insertionPoints = manager.listInsertionPoints();
    if (session.options.format === 'json') {
      terminal.writeOutput(`${formatJson({ passes, pipelines, targets, insertionPoints })}\n`);
      return EXIT_STATUS.success;
    }
    const passRows = passes.flatMap(({ name, description, options }) => [
      [name, description],
      ...options.map(formatOption),
    ]);
    const pipelineRows = pipelines.flatMap(({ name, description, steps }) => [
      [name, description],
      ...(steps ? [['', steps]] : []),
    ]);
    const { bold } = terminal.colors;
    terminal.writeOutput(
      `${bold('Passes')}\n${formatTable(passRows)}\n${bold('Pipelines')}\n${formatTable(pipelineRows)}`,
    );
    terminal.writeOutput(`\n${bold('Targets')}\n${formatTable(targets.map(Object.values))}`);
    terminal.writeOutput(`\n${bold('Insertion points')}\n${formatTable(insertionPoints.map((point) => [point]))}`);
    return EXIT_STATUS.success;
  },
};
