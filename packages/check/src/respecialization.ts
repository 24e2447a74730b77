import type { Instruction } from '@fenceline/ir';
import type { Violation } from '@fenceline/sim';
import { Exploration, type Run } from './exploration.ts';
import { getInstructions, listPrimaryViolations } from './findings.ts';
import { getSpecId } from './specialization.ts';
import { Subject } from './subject.ts';

const MAX_ATTEMPT_COUNT = 6;

/** Whether `violation` may show that the sizes of a shader do not fit each other. No barrier changes these kinds. */
export function isSizeFault({ kind }: Violation): boolean {
  return kind === 'out-of-bounds' || kind === 'uninitialized-read';
}

/** Lists the accesses of `run` with such violations. */
export function listSizeFaults({ result }: Run): Instruction[] {
  return listPrimaryViolations(result).filter(isSizeFault).flatMap(getInstructions);
}

/** Lists single changes of the constants that `faults` depend on: first doubling those in the array's length. */
function listChanges({ shader, specialization }: Subject, faults: readonly Instruction[]): [string, number][] {
  const { dependences, constants } = shader;
  const listConstants = (values: readonly Instruction[]): [string, number][] =>
    dependences
      .getSources(values)
      .filter((source) => specialization.freeConstants.includes(source) && source.type!.opcode === 'TypeInt')
      .map((constant): [string, number] => [getSpecId(constant)!, Number(constants.getValue(constant))])
      .filter(([, value]) => value > 1)
      .sort((left, right) => left[1] - right[1]);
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
    ...listConstants(lengths).map(([id, value]): [string, number] => [id, 2 * value]),
    ...listConstants(addresses).flatMap(([id, value]): [string, number][] => [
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
