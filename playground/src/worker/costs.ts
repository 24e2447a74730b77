import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { isInputError, PassManager, type SourceLocation, type Target } from '@fenceline/ir';
import type { ShaderInput } from '../input.ts';
import { readShader } from './read.ts';

/** A synchronisation instruction of a target, with the position that costs it. */
export interface TargetInstruction {
  readonly text: string;
  readonly location?: SourceLocation;
}

/** The instructions of all entry points on successive targets that all select the same. */
export interface TargetCost {
  readonly targets: Pick<Target, 'name' | 'description'>[];
  readonly asWritten: readonly TargetInstruction[];
  readonly optimized: readonly TargetInstruction[];
  /** Why the target cannot run the shader. */
  readonly error?: string;
}

function mergeEqualCosts(costs: readonly TargetCost[]): TargetCost[] {
  const getKey = ({ targets, ...cost }: TargetCost): string => JSON.stringify([targets[0]!.name.split('-')[0], cost]);
  const merged: TargetCost[] = [];
  for (const cost of costs) {
    const previous = merged.at(-1);
    if (previous && getKey(previous) === getKey(cost)) previous.targets.push(...cost.targets);
    else merged.push(cost);
  }
  return merged;
}

/** Lowers `input` for every target, with and without optimisation. */
export function computeCosts(input: ShaderInput): TargetCost[] {
  const module = readShader(input, { requiresUniformity: true });
  const manager = new PassManager([intelPlugin, nakPlugin]);
  const costs = manager.targets.map(({ name, description }): TargetCost => {
    const targets = [{ name, description }];
    const selectInstructions = (optimize: boolean): TargetInstruction[] =>
      manager
        .lower(module, name, { optimize })
        .flatMap(({ instructions }) => instructions.map(({ text, location }) => ({ text, location })));
    try {
      return { targets, asWritten: selectInstructions(false), optimized: selectInstructions(true) };
    } catch (error) {
      if (!isInputError(error)) throw error;
      return { targets, asWritten: [], optimized: [], error: error.message };
    }
  });
  return mergeEqualCosts(costs);
}
