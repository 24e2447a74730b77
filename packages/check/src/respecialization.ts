import type { Instruction } from '@fenceline/ir';
import { getCondition, type Violation } from '@fenceline/sim';
import { Exploration, type Run } from './exploration.ts';
import { getInstructions, listPrimaryViolations } from './findings.ts';
import { getSpecId } from './specialization.ts';
import { Subject } from './subject.ts';

const MAX_ATTEMPT_COUNT = 6;
const MAX_NEGATED_FLAG_COUNT = 4;

/** Whether `violation` may show that the sizes of a shader do not fit each other. No barrier changes these kinds. */
export function isSizeFault({ kind }: Violation): boolean {
  return kind === 'out-of-bounds' || kind === 'uninitialized-read';
}

/** Lists the accesses of `run` with such violations. */
export function listSizeFaults({ result }: Run): Instruction[] {
  return listPrimaryViolations(result).filter(isSizeFault).flatMap(getInstructions);
}

type Change = [specId: string, value: number];

/** Lists the free integer constants that `values` depend on, from `minimum` up. */
function listConstants({ shader, specialization }: Subject, values: readonly Instruction[], minimum: number): Change[] {
  return shader.dependences
    .getSources(values)
    .filter((source) => specialization.freeConstants.includes(source) && source.type!.opcode === 'TypeInt')
    .map((constant): Change => [getSpecId(constant)!, Number(shader.constants.getValue(constant))])
    .filter(([, value]) => value >= minimum)
    .sort((left, right) => left[1] - right[1]);
}

/** Lists single changes of the constants that `faults` depend on: first doubling those in the array's length. */
function listChanges(subject: Subject, faults: readonly Instruction[]): Change[] {
  const { dependences } = subject.shader;
  const addresses = faults.flatMap((fault) => dependences.getAddressOperands(fault));
  const arrays = dependences
    .getDependencies(addresses)
    .filter(({ opcode, operands }) => opcode === 'Variable' && operands[0] === 'Workgroup');
  const lengths = arrays.flatMap(({ type }) =>
    type!
      .getOperand(1)
      .getIdOperands(1)
      .filter((length) => length.type),
  );
  const changes = [
    ...listConstants(subject, lengths, 2).map(([id, value]): Change => [id, 2 * value]),
    ...listConstants(subject, addresses, 2).flatMap(([id, value]): Change[] => [
      [id, 2 * value],
      [id, value >> 1],
    ]),
  ];
  return [...new Map(changes.map((change) => [change.join(), change])).values()];
}

/**
 * Starts the exploration of `subject`. Where the host must specialise the shader, its defaults are placeholders that
 * need not fit each other; if they do not, this looks for one changed constant with which they do.
 */
export function startExploration(subject: Subject, deadline: number): Exploration {
  const initial = new Exploration(subject, deadline);
  const faults = subject.specialization.hasPlaceholders ? listSizeFaults(initial.firstRun) : [];
  if (faults.length === 0) return initial;
  for (const change of listChanges(subject, faults).slice(0, MAX_ATTEMPT_COUNT)) {
    const changed = new Exploration(new Subject(subject.shader.entryPoint, subject.options, change), deadline);
    const { result } = changed.firstRun;
    if (
      result.status === 'completed' &&
      faults.some((fault) => result.isExecuted(fault)) &&
      listSizeFaults(changed.firstRun).length === 0
    )
      return changed;
  }
  return initial;
}

/** Lists the changes that negate one free boolean constant each. The code behind it is dead under the defaults. */
export function listFlagNegations({ shader, specialization }: Subject): Change[] {
  const conditions = shader.dependences.functions.flatMap(({ blocks }) =>
    [...blocks].flatMap((block) => (shader.isReachable(block.label) && getCondition(block)) || []),
  );
  const flags = specialization.freeConstants.filter(({ type }) => type!.opcode === 'TypeBool');
  const sources = flags.length > 0 ? shader.dependences.getSources(conditions) : [];
  return flags
    .filter((flag) => sources.includes(flag))
    .slice(0, MAX_NEGATED_FLAG_COUNT)
    .map((flag) => [getSpecId(flag)!, Number(!shader.constants.getValue(flag))]);
}

/** Explores `subject`. Where a placeholder such as a row count of 1 hides a barrier, it tries twice that value. */
export function exploreSubject(subject: Subject, deadline: number): Exploration {
  const exploration = startExploration(subject, deadline);
  exploration.explore();
  const unreached = exploration.listUnreachedBarriers();
  if (unreached.length === 0 || exploration.failure || !subject.specialization.hasPlaceholders) return exploration;
  const [constant] = listConstants(exploration.subject, exploration.findBlockingConditions(unreached[0]!), 1);
  if (!constant || constant[1] > 1) return exploration;
  const changed = new Exploration(new Subject(subject.shader.entryPoint, subject.options, [constant[0], 2]), deadline);
  changed.explore();
  return !changed.failure && changed.listUnreachedBarriers().length < unreached.length ? changed : exploration;
}
