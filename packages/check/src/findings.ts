import type { Instruction, PassDiagnostic, ShaderModule } from '@fenceline/ir';
import type { Participant, SimulationResult, Violation } from '@fenceline/sim';
import { InstructionIndex } from './locations.ts';
import type { Finding, SuggestedBarrier } from './types.ts';

const VERBS: Readonly<Record<Participant['action'], string>> = {
  read: 'reads',
  write: 'writes',
  atomic: 'atomically accesses',
  barrier: 'waits',
  absent: 'does not arrive',
};

/** Whether the participants of a violation are in different workgroups. */
export function isRemote({ participants }: Violation): boolean {
  return participants[0]!.workgroup !== participants.at(-1)!.workgroup;
}

function describeInvocation({ invocation, workgroup }: Participant, namesWorkgroup: boolean): string {
  return `invocation ${invocation}${namesWorkgroup ? ` of workgroup ${workgroup}` : ''}`;
}

function describeViolation(violation: Violation): string {
  const { kind, participants, element, bounds, mode } = violation;
  const [first, second = first] = participants as [Participant, Participant?];
  const [earlier, later] = [first, second].map((participant) => describeInvocation(participant, isRemote(violation)));
  switch (kind) {
    case 'race':
    case 'atomic-order':
      return `${earlier} ${VERBS[first.action]} ${element} and ${later} ${VERBS[second.action]} it, with nothing to order them`;
    case 'divergent-barrier':
      return `in workgroup ${first.workgroup}, ${earlier} waits at this barrier and ${later} does not`;
    case 'uninitialized-read':
      return `${earlier} reads ${element}, which ${mode === 'private' ? 'it has not' : 'nothing has'} written`;
    case 'out-of-bounds':
      return `${earlier} ${VERBS[first.action]} ${element} with index ${bounds!.index}, but the length is ${bounds!.length}`;
  }
}

function suggestBarrier({ kind, participants, mode, lacksCoherence }: Violation): SuggestedBarrier | undefined {
  const [first, second] = participants as [Participant, Participant];
  const isOrderingFault = kind === 'race' || kind === 'atomic-order';
  if (
    !isOrderingFault ||
    lacksCoherence ||
    first.workgroup !== second.workgroup ||
    first.instruction === second.instruction
  )
    return undefined;
  return { scope: 'workgroup', mode: mode! };
}

function listNotes(violation: Violation, index: InstructionIndex): string[] {
  const { kind, participants, mode, variable, publication, lacksCoherence } = violation;
  const [first, second] = participants as [Participant, Participant?];
  if (kind === 'uninitialized-read') {
    return [
      mode === 'private'
        ? `each invocation has its own ${variable}; to exchange values, declare it in workgroup memory`
        : 'Vulkan does not zero workgroup memory',
    ];
  }
  if (kind === 'divergent-barrier')
    return ['every invocation of a workgroup must execute the same barrier; guard the accesses, and not the barrier'];
  if (!second) return [];
  if (lacksCoherence && first.workgroup !== second.workgroup)
    return [`atomics order the accesses, but other workgroups see the write only if ${variable} is coherent`];
  if (lacksCoherence)
    return ['a barrier separates the accesses, but under the Vulkan memory model they must also be coherent'];
  if (publication) {
    const positions = publication.map((atomic) =>
      atomic.location ? `line ${atomic.location.line}` : `instruction ${index.getIndex(atomic)}`,
    );
    return [
      `the atomic at ${[...new Set(positions)].join(' and ')} publishes the data, but needs a device-scope release before it and an acquire after it`,
    ];
  }
  if (isRemote(violation))
    return ['no barrier orders different workgroups; use separate buffers, atomics or a second dispatch'];
  return first.instruction === second.instruction
    ? ['both execute the same statement; if no loop separates them, let one invocation write, or use an atomic']
    : [];
}

/** Describes `violation`, which one run of the simulator has reported. */
export function createFinding(violation: Violation, index: InstructionIndex): Finding {
  const { kind, participants, variable = null, element } = violation;
  const [first, second] = participants as [Participant, Participant?];
  const describe = (participant: Participant): string =>
    `${describeInvocation(participant, isRemote(violation))} ${VERBS[participant.action]}`;
  const locations =
    second && second.instruction !== first.instruction
      ? participants.map((participant) => index.getLocation(participant.instruction, describe(participant)))
      : [index.getLocation(first.instruction, participants.map(describe).join(', '))];
  return {
    kind,
    certainty: kind === 'atomic-order' ? 'possible' : 'certain',
    message: describeViolation(violation),
    variable,
    element,
    locations: locations.toSorted((left, right) => (left.line ?? 0) - (right.line ?? 0)),
    invocations: participants.map(({ action, workgroup, subgroup, invocation }) => ({
      action,
      workgroup,
      subgroup,
      invocation,
    })),
    guesses: [],
    notes: listNotes(violation, index),
    suggestedBarrier: suggestBarrier(violation),
  };
}

/** Returns the instructions of `violation`. */
export function getInstructions({ participants }: Violation): Instruction[] {
  return participants.map(({ instruction }) => instruction);
}

/** Lists the violations of `result` that are not merely a consequence of another. */
export function listPrimaryViolations(result: SimulationResult): Violation[] {
  const violations = result.violations.filter(({ followsDivergence }) => !followsDivergence);
  const racing = new Set(violations.filter(({ kind }) => kind === 'race').flatMap(getInstructions));
  return violations.filter(
    (violation) => violation.kind !== 'uninitialized-read' || !racing.has(getInstructions(violation)[0]!),
  );
}

/** Puts certain findings first, and keeps one of those with the same kind, variable and lines. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const merged = new Map<string, Finding>();
  for (const finding of findings.toSorted((left, right) => left.certainty.localeCompare(right.certainty))) {
    const positions = finding.locations.map(({ file, line, instruction }) => (line ? `${file}:${line}` : instruction));
    const detail =
      finding.invocations.length === 0
        ? finding.message
        : new Set(finding.invocations.map(({ workgroup }) => workgroup)).size;
    const key = JSON.stringify([finding.kind, finding.variable, [...new Set(positions)].sort(), detail]);
    if (!merged.has(key)) merged.set(key, finding);
  }
  return [...merged.values()];
}

/** Turns the diagnostics of lint passes into `NAME/RULE` findings: an error is certain, and a warning is possible. */
export function convertPassDiagnostics(module: ShaderModule, diagnostics: readonly PassDiagnostic[]): Finding[] {
  const index = new InstructionIndex(module);
  return diagnostics
    .filter(({ severity }) => severity !== 'remark')
    .map(({ severity, passName, rule, message, instruction, location }) => ({
      kind: `${passName}/${rule ?? severity}`,
      certainty: severity === 'error' ? 'certain' : 'possible',
      message,
      variable: null,
      locations: instruction || location ? [{ ...(instruction && index.getLocation(instruction)), ...location }] : [],
      invocations: [],
      guesses: [],
      notes: [],
    }));
}
