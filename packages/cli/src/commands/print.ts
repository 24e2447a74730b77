import { printModule } from '@fenceline/ir';
import { Option } from 'commander';
import { getInputLabel } from '../files/inputs.ts';
import type { FileCommand } from './command.ts';

interface PrintOptions {
  readonly normalize?: boolean;
}

/** `fenceline print`. */
export const printCommand: FileCommand<PrintOptions, { text: string }> = {
  options: [new Option('--normalize', 'omit names and debug information and renumber the ids, for comparison')],
  async processFile(job) {
    const { module } = await job.loadShader();
    return { text: printModule(module, { normalize: job.options.normalize }) };
  },
  formatText: ({ text }, input, { inputCount }) => (inputCount > 1 ? `; ${getInputLabel(input)}\n${text}\n` : text),
};
