import { InputError, type LowerOptions } from '@fenceline/ir';
import { Option } from 'commander';
import { createTimingReporter, type PassTimes } from '../debugging/timing.ts';
import { getInputLabel } from '../files/inputs.ts';
import { createTargetResult, type LowerResult } from '../lower/result.ts';
import { createIntegerParser } from '../option-parsers.ts';
import {
  createObservers,
  createPipelineOptions,
  type PipelineOptions,
  reportDiagnostics,
  resolvePipeline,
} from '../pipeline.ts';
import type { Session } from '../session.ts';
import type { FileCommand } from './command.ts';

interface LowerCommandOptions extends PipelineOptions {
  readonly target?: readonly string[];
  readonly simd?: number;
  readonly optimize?: boolean;
}

function addTargets(text: string, previous: readonly string[] = []): string[] {
  return [...new Set([...previous, ...text.split(',')])];
}

function getLowerOptions({ options }: Session<LowerCommandOptions>): LowerOptions {
  const { optimize, simd, verify, distinctBindings } = options;
  return { optimize, simdWidth: simd, verify, distinctBindings };
}

/** `fenceline lower`. */
export const lowerCommand: FileCommand<LowerCommandOptions, LowerResult> = {
  options: [
    new Option('-t, --target <name>', 'a target such as intel-tgl or nak-sm75 (repeatable)').argParser(addTargets),
    new Option('--simd <width>', 'the SIMD width (default: chosen by the backend)').argParser(createIntegerParser(1)),
    new Option('--no-optimize', 'lower the barriers as written'),
    // A reproducer replays a pipeline of `opt`.
    ...createPipelineOptions().filter(({ long }) => long !== '--replay' && long !== '--reproducer-directory'),
  ],

  async prepare(session, inputs) {
    const manager = await session.getPassManager();
    const { target: targetNames, simd } = session.options;
    if (!targetNames) {
      const knownNames = manager.targets.map(({ name }) => name).join(', ');
      throw new InputError(`lower needs a target: give --target with one of ${knownNames}`);
    }
    const resolved = targetNames.map((name) => manager.resolveTarget(name, getLowerOptions(session)));
    if (simd !== undefined && resolved.every(({ simdWidth }) => simdWidth === undefined)) {
      throw new InputError(`--simd does not apply to ${targetNames.join(', ')}`);
    }
    await resolvePipeline(
      session,
      resolved.map(({ schedule }) => schedule),
    );
    return inputs;
  },

  async processFile(job) {
    const manager = await job.session.getPassManager();
    const { module } = await job.loadShader();
    const passTimes: PassTimes | undefined = job.options.timePasses ? {} : undefined;
    const options = { ...getLowerOptions(job.session), observers: await createObservers(job, passTimes) };
    const targets = job.options.target!.map((targetName) => {
      const lowered = manager.lower(module, targetName, options);
      for (const entryPoint of lowered) reportDiagnostics(job, entryPoint);
      return createTargetResult(targetName, lowered);
    });
    return { ...targets[0]!, targets: targets.length > 1 ? targets : undefined, passTimes };
  },

  async formatText(result, input, { terminal }) {
    const { formatCostTable } = await import('../lower/table.ts');
    const { targets = [result] } = result;
    const label = terminal.colors.bold(getInputLabel(input));
    const targetNames = targets.map(({ target }) => target);
    const sections = result.entryPoints.map(({ name, stage }, index) => {
      const columns = targets.map(({ entryPoints }) => entryPoints[index]!);
      return `${label}: ${stage} entry point ${JSON.stringify(name)}\n${formatCostTable(targetNames, columns)}`;
    });
    return sections.join('');
  },

  createObservers: ({ options, terminal }) => (options.timePasses ? [createTimingReporter(terminal)] : []),
};
