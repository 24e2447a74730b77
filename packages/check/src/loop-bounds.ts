import type { Construct } from '@fenceline/ir';
import type { Parameter } from './inputs.ts';
import { isInductionStep } from './parameter-roles.ts';
import type { Influences, Subject } from './subject.ts';

/** The guessed inputs that decide how long an entry point runs. */
export interface LoopBounds {
  readonly influences: Influences;
  /** The sizes that bound only loops which have no barrier and contain another loop with a guessed bound. */
  readonly outerBounds: readonly Parameter[];
  /** For the bound of each loop with a barrier, the constant by which the loop advances. */
  readonly steps: ReadonlyMap<Parameter, number>;
  /** Whether a barrier may be in a loop, so that the number of iterations matters. */
  readonly hasRepeatedBarriers: boolean;
}

/** Returns the largest constant that the continue target of `loop` adds, or `Infinity` if it adds anything else. */
function findStep({ shader }: Subject, loop: Construct): number {
  const sums = loop.continueTarget!.toArray().filter(isInductionStep);
  const steps = sums.map((sum) => Number(shader.constants.getValue(sum.getOperand(1)) ?? Infinity));
  const step = Math.max(0, ...steps);
  // A loop that advances by one may count tiles, whose size is not known here.
  return step > 1 ? step : Infinity;
}

/** Finds what the loops of `subject` depend on. */
export function analyzeLoopBounds(subject: Subject): LoopBounds {
  const { dependences } = subject.shader;
  const tested = new Set(subject.conditions);
  const loops = dependences.functions.flatMap((target) =>
    dependences.getStructure(target).constructs.filter(({ kind }) => kind === 'loop'),
  );
  const conditions = new Map(
    loops.map((loop) => [loop, dependences.getConditions(loop).filter((condition) => tested.has(condition))]),
  );
  const influences = subject.findInfluences([...conditions.values()].flat());
  const steps = new Map<Parameter, number>();
  const hasRepeatedBarriers = subject.barriers.some(
    ({ block }) =>
      block!.function !== subject.shader.entryPoint.function ||
      dependences.getStructure(block!.function).getLoop(block!),
  );
  if (influences.parameters.length < 2) return { influences, outerBounds: [], steps, hasRepeatedBarriers };

  const bounds = new Map(loops.map((loop) => [loop, subject.findInfluences(conditions.get(loop)!).parameters]));
  const outerLoops = new Set<Construct>();
  for (const [loop, parameters] of bounds) {
    for (let outer = loop.parent!.loop; outer && parameters.length > 0; outer = outer.parent!.loop)
      outerLoops.add(outer);
  }
  const barrierLoops = new Set<Construct>();
  for (const { block } of subject.barriers) {
    for (let loop = dependences.getStructure(block!.function).getLoop(block!); loop; loop = loop.parent!.loop)
      barrierLoops.add(loop);
  }
  for (const loop of barrierLoops) {
    outerLoops.delete(loop);
    const bound = bounds.get(loop)!.find((parameter) => subject.factory.getRole(parameter) === 'size');
    const step = findStep(subject, loop);
    if (bound) steps.set(bound, Math.max(step, steps.get(bound) ?? 0));
  }
  const innerBounds = new Set(loops.flatMap((loop) => (outerLoops.has(loop) ? [] : bounds.get(loop)!)));
  const outerBounds = influences.parameters.filter(
    (parameter) => !innerBounds.has(parameter) && subject.factory.getRole(parameter) === 'size',
  );
  return { influences, outerBounds, steps, hasRepeatedBarriers };
}
