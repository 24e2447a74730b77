import { InputError, printModule } from '@fenceline/ir';
import { Option } from 'commander';
import { getInputLabel } from '../files/inputs.ts';
import type { FileCommand } from './command.ts';

interface PrintOptions {
  readonly normalize?: boolean;
  readonly function?: string;
  readonly allInstructions?: boolean;
}

/** `fenceline print`. */
export const printCommand: FileCommand<PrintOptions, { text: string }> = {
  options: [
    new Option('--normalize', 'omit names and debug information and renumber the ids, for comparison'),
    new Option('--function <name>', 'with --format svg, draw only this function'),
    new Option('--all-instructions', 'with --format svg, list every instruction of each block'),
  ],

  prepare({ options }, inputs) {
    const isSvg = options.format === 'svg';
    if (isSvg && inputs.length > 1) throw new InputError(`--format svg takes one input, not ${inputs.length}`);
    if (!isSvg && (options.function !== undefined || options.allInstructions)) {
      throw new InputError('--function and --all-instructions need --format svg');
    }
    return inputs;
  },

  async processFile(job) {
    const { format, normalize, function: functionName, allInstructions } = job.options;
    const { module } = await job.loadShader();
    if (format !== 'svg') return { text: printModule(module, { normalize }) };
    const { renderControlFlowGraph } = await import('@fenceline/graph');
    return { text: renderControlFlowGraph(module, { functionName, showsAllInstructions: allInstructions }) };
  },

  formatText: ({ text }, input, { inputCount }) => (inputCount > 1 ? `; ${getInputLabel(input)}\n${text}\n` : text),

  reporters: { svg: ({ terminal }) => ({ addFile: ({ result }) => terminal.writeOutput(result?.text ?? '') }) },
};
