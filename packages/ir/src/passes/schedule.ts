import { InputError } from '../errors.ts';
import { formatOptionValue, type OptionValues, resolveOptions } from './options.ts';
import type { AnyPass } from './pass.ts';
import type { Pipeline, PipelineStep } from './pipeline.ts';
import { parsePipeline, quoteOptionValue } from './pipeline-syntax.ts';
import { checkPass, type Registry } from './registry.ts';

const DEFAULT_REPEAT_LIMIT = 16;

/** A pass with all of its options. */
export interface ScheduledPass {
  /** The pass. */
  readonly pass: AnyPass;
  /** Its options, with defaults filled in. */
  readonly options: OptionValues;
}

/** A bounded loop. */
export interface ScheduledRepeat {
  /** The steps. */
  readonly repeat: Schedule;
  /** The most iterations. */
  readonly limit: number;
}

/** A pipeline with its names looked up, its options checked and its insertion points filled. It is a pipeline step itself. */
export type Schedule = readonly (ScheduledPass | ScheduledRepeat)[];

/** Resolves `root` against `registry`, and adds the names of its insertion points to `points`. */
export function createSchedule(root: PipelineStep, registry: Registry, points?: Set<string>): Schedule {
  const active = new Set<Pipeline | string>();
  const resolveOnce = (key: Pipeline | string, steps: readonly PipelineStep[]): Schedule => {
    if (active.has(key))
      throw new InputError(`${typeof key === 'string' ? `point @${key}` : `pipeline ${key.name}`} contains itself`);
    active.add(key);
    const schedule = resolve(steps);
    active.delete(key);
    return schedule;
  };

  const resolvePass = (key: AnyPass | string, options: OptionValues = {}): Schedule => {
    const pass = typeof key === 'string' ? registry.steps.get(key) : key;
    if (!pass)
      throw new InputError(
        `unknown pass or pipeline "${key}": the known ones are ${[...registry.steps.keys()].sort().join(', ')}`,
      );
    if ('steps' in pass) {
      if (Object.keys(options).length > 0) throw new InputError(`pipeline ${pass.name} takes no options`);
      return resolve(pass);
    }
    checkPass(pass);
    registry.addDependencies(pass);
    return [{ pass, options: resolveOptions(pass.name, pass.options ?? {}, options) }];
  };

  const resolve = (step: PipelineStep): Schedule => {
    if (typeof step === 'string') return resolve(parsePipeline(step));
    if (typeof step !== 'object' || step === null) throw new InputError(`${String(step)} is not a pass or a pipeline`);
    if (Array.isArray(step)) return step.flatMap(resolve);
    if ('steps' in step) return resolveOnce(step, step.steps);
    if ('point' in step) {
      points?.add(step.point);
      return resolveOnce(step.point, registry.insertions.get(step.point) ?? []);
    }
    if ('pass' in step) return resolvePass(step.pass, step.options);
    if (!('repeat' in step)) return resolvePass(step as AnyPass);
    const { limit = DEFAULT_REPEAT_LIMIT } = step;
    if (!Number.isInteger(limit) || limit < 1)
      throw new InputError(`the limit of a repeat must be a positive integer, not ${limit}`);
    const repeat = resolve(step.repeat);
    return repeat.length > 0 ? [{ repeat, limit }] : [];
  };
  return resolve(root);
}

function formatPass({ pass, options }: ScheduledPass): string {
  const fields = Object.entries(options).flatMap(([name, value]) => {
    const option = pass.options?.[name];
    if (value === option?.default) return [];
    const text = formatOptionValue(option, value);
    if (text === undefined)
      throw new InputError(`option ${name} of pass ${pass.name} has a value that is not among its named choices`);
    return [`${name}=${quoteOptionValue(text)}`];
  });
  return fields.length > 0 ? `${pass.name}(${fields.join(',')})` : pass.name;
}

/** Returns the pipeline string that resolves to `schedule` again. */
export function formatSchedule(schedule: Schedule): string {
  const formatRepeat = ({ repeat, limit }: ScheduledRepeat): string =>
    `repeat(${formatSchedule(repeat)}${limit === DEFAULT_REPEAT_LIMIT ? '' : `,limit=${limit}`})`;
  return schedule.map((step) => ('pass' in step ? formatPass(step) : formatRepeat(step))).join(',');
}
