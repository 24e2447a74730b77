import type { Diagnostic, Instruction, SourceLocation } from '@fenceline/ir';

/** What became of one barrier, and why. */
export interface Explanation {
  /** `removed`, `merged`, `narrowed`, `widened`, `inserted` or `kept`. */
  readonly outcome: string;
  /** The remark of the pass. */
  readonly reason: string;
  /** The source position of the barrier. */
  readonly location?: SourceLocation;
  /** The position among the barriers of the input, from 1. A new barrier has none. */
  readonly barrierNumber?: number;
}

/** When several passes report on one barrier, the outcome that is first in this list tells the most. */
const OUTCOMES = ['removed', 'merged', 'widened', 'narrowed', 'inserted', 'kept'];

/** Returns the explanations among `diagnostics`, in source order. `barriers` are those of the input. */
export function collectExplanations(
  diagnostics: readonly Diagnostic[],
  barriers: readonly Instruction[],
): Explanation[] {
  const numbers = new Map(barriers.map((barrier, index) => [barrier, index + 1]));
  const best = new Map<string, Explanation>();
  for (const { severity, rule = '', message, instruction, location } of diagnostics) {
    if (severity !== 'remark' || !OUTCOMES.includes(rule)) continue;
    const barrierNumber = instruction && numbers.get(instruction);
    // Each call of a function has its own outcome, and a clone's barriers are known only by their line and kind.
    const context = /\(called from .*\)$/.exec(message)?.[0];
    const line = `${location?.file}:${location?.line}:${location?.column} ${instruction?.asBarrier()?.isControlBarrier ?? true}`;
    let key =
      context || !barrierNumber
        ? `${line} ${context} ${location ? '' : instruction?.function?.name}`
        : `${barrierNumber}`;
    // A loop may get a new barrier on each side, and one pass may decide differently for two calls on one line.
    if (rule === 'inserted' && best.get(key)?.outcome === rule) key += message.split(';')[0];
    if (context && rule === 'removed') key += rule;
    const previous = best.get(key);
    if (previous && OUTCOMES.indexOf(previous.outcome) <= OUTCOMES.indexOf(rule)) continue;
    best.set(key, { outcome: rule, reason: message, location, barrierNumber });
  }
  const getRank = ({ location, barrierNumber }: Explanation): number =>
    location?.line ?? barrierNumber ?? Number.MAX_SAFE_INTEGER;
  return [...best.values()].sort((left, right) => getRank(left) - getRank(right));
}
