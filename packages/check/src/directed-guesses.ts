import type { Block, Instruction } from '@fenceline/ir';
import { getCondition, type SimulationResult } from '@fenceline/sim';
import { listComparisons } from './comparisons.ts';
import type { Contents, Guess } from './guess.ts';
import type { Subject } from './subject.ts';

const OUTCOMES = ['trueValue', 'falseValue'] as const;

type Outcome = (typeof OUTCOMES)[number];

/** An edge of the control-flow graph. */
export type Edge = readonly [source: Block, successor: Block];

/** Lists the edges on which an invocation may bypass a barrier: those of its guards, and those to a return or a continue. */
export function listBypassEdges({ shader, barriers }: Subject): Edge[] {
  if (barriers.length === 0) return [];
  const { dependences } = shader;
  const guards = new Set<Instruction | undefined>(barriers.flatMap((barrier) => dependences.getGuards(barrier)));
  const isExit = (block: Block): boolean => {
    const [successor] = block.getSuccessors();
    return !successor || successor === dependences.getStructure(block.function).getLoop(block)?.continueTarget;
  };
  return dependences.functions
    .flatMap(({ blocks }) => [...blocks])
    .filter((block) => shader.isBranching(block))
    .flatMap((block) =>
      block
        .getSuccessors()
        .filter((successor) => guards.has(getCondition(block)) || isExit(successor))
        .map((successor): Edge => [block, successor]),
    );
}

/** Whether a run has taken `edge`. The count of a merge block does not tell, so the other successors' counts do. */
export function isEdgeTaken({ shader }: Subject, result: SimulationResult, [source, successor]: Edge): boolean {
  if (shader.dependences.getPredecessors(successor).length === 1) return result.isExecuted(successor.label);
  const otherCount = source
    .getSuccessors()
    .reduce((sum, other) => sum + (other === successor ? 0 : result.getExecutionCount(other.label)), 0);
  return result.getExecutionCount(source.label) > otherCount;
}

/**
 * Lists variants of `guess` in which the comparisons with constants in `conditions` are all true or all false, and in
 * which the compared buffers hold values on both sides of those constants.
 */
export function listDirectedGuesses(subject: Subject, guess: Guess, conditions: readonly Instruction[]): Guess[] {
  const comparisons = listComparisons(subject.shader, conditions).map((comparison) => ({
    ...comparison,
    ...subject.findInfluences([comparison.operand]),
  }));
  const onData = comparisons.filter(({ resources }) => resources.length > 0);
  const onParameters = comparisons.filter(
    ({ parameters, resources }) =>
      resources.length === 0 && parameters.length === 1 && parameters[0]!.format.width < 64,
  );
  const createGuess = (outcome: Outcome, kind: Contents, dataOutcomes: readonly Outcome[]): Guess => {
    const values = new Map(guess.values);
    for (const comparison of onParameters.toReversed()) values.set(comparison.parameters[0]!, comparison[outcome]);
    if (onData.length === 0) return { ...guess, values };
    const contents = new Map(guess.contents);
    for (const resource of onData.flatMap(({ resources }) => resources)) contents.set(resource, kind);
    const comparedValues = onData.flatMap((comparison) => dataOutcomes.map((key) => comparison[key]));
    return { ...guess, values, contents, comparedValues };
  };
  // Mixed contents come first, because only they make the invocations of a workgroup disagree.
  return [
    ...OUTCOMES.map((outcome) => createGuess(outcome, 'compared', OUTCOMES)),
    ...OUTCOMES.map((outcome) => createGuess(outcome, 'sparse', [outcome])),
    ...OUTCOMES.map((outcome) => createGuess(outcome, 'compared', [outcome])),
  ];
}
