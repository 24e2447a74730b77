import type { Instruction } from '@fenceline/ir';
import type { Violation } from '@fenceline/sim';
import { type Exploration, getViolationKey, type Run } from './exploration.ts';
import { getInstructions, listPrimaryViolations } from './findings.ts';
import { CONTENTS } from './guess.ts';
import type { InstructionIndex } from './locations.ts';
import type { Influences, Subject } from './subject.ts';

/** A violation that is worth reporting. */
export interface Candidate {
  readonly violation: Violation;
  readonly run: Run;
  readonly isCertain: boolean;
  /** The guessed values that it rests on. */
  readonly guesses: readonly string[];
}

interface Occurrences {
  readonly violation: Violation;
  readonly runs: Run[];
}

const isRemote = ({ participants }: Violation): boolean =>
  participants[0]!.workgroup !== participants.at(-1)!.workgroup;
const isEmpty = ({ parameters, resources }: Influences): boolean => parameters.length + resources.length === 0;

/** Decides, from what each violation depends on and from the runs that lack it, whether a guess may have caused it. */
export class Triage {
  /** The preconditions under which dismissed violations do not occur. */
  readonly assumptions = new Set<string>();
  private readonly varyingConditions = new Map<Instruction, boolean>();

  constructor(
    private readonly subject: Subject,
    private readonly exploration: Exploration,
    private readonly index: InstructionIndex,
  ) {}

  /** Returns the violations to report. */
  selectCandidates(): Candidate[] {
    this.searchForValidLayout();
    return [...this.collectOccurrences().values()].flatMap((occurrences) => this.judge(occurrences) ?? []);
  }

  private getKey(violation: Violation): string {
    return getViolationKey(violation, (instruction) => this.index.getIndex(instruction));
  }

  private collectOccurrences(): Map<string, Occurrences> {
    const occurrences = new Map<string, Occurrences>();
    for (const run of this.exploration.runs) {
      for (const violation of listPrimaryViolations(run.result)) {
        const key = this.getKey(violation);
        if (!occurrences.has(key)) occurrences.set(key, { violation, runs: [] });
        occurrences.get(key)!.runs.push(run);
      }
    }
    return occurrences;
  }

  private getAddressInfluences(violation: Violation): Influences {
    const { dependences } = this.subject.shader;
    return this.subject.findInfluences(
      getInstructions(violation).flatMap((instruction) => dependences.getAddressOperands(instruction)),
    );
  }

  /** Returns the guessed inputs without which the violation might not occur. */
  private getInfluences(violation: Violation): Influences {
    const { subject } = this;
    const { dependences } = subject.shader;
    if (isEmpty(subject.influences) || violation.kind === 'uninitialized-read') return subject.influences;
    const instructions = getInstructions(violation);
    const addresses = instructions.flatMap((instruction) => dependences.getAddressOperands(instruction));
    // An early return also decides who reaches a barrier.
    const guards =
      violation.kind === 'divergent-barrier'
        ? subject.conditions
        : instructions.flatMap((instruction) => dependences.getGuards(instruction));
    // A uniform condition decides only whether a race is reached, but it can also bound an index.
    return subject.findInfluences([
      ...addresses,
      ...(violation.kind === 'out-of-bounds' ? guards : guards.filter((guard) => this.isVarying(guard))),
    ]);
  }

  private isVarying(condition: Instruction): boolean {
    if (!this.varyingConditions.has(condition))
      this.varyingConditions.set(condition, this.subject.isVarying(condition));
    return this.varyingConditions.get(condition)!;
  }

  /** Whether guessed parameters, such as strides, may have put distinct elements of a buffer at one address. */
  private isLayoutFault(violation: Violation): boolean {
    const isBuffer = violation.mode === 'ssbo' || violation.mode === 'global' || violation.mode === 'image';
    return isBuffer && this.getAddressInfluences(violation).parameters.length > 0;
  }

  /** Whether a run with the same subgroup size has executed the instructions without the violation. */
  private isAvoided({ violation, runs }: Occurrences): boolean {
    return this.exploration.runs.some(
      (run) =>
        run.guess.subgroupSize === runs[0]!.guess.subgroupSize && !runs.includes(run) && this.exercises(run, violation),
    );
  }

  private exercises({ result }: Run, violation: Violation): boolean {
    const isDefined =
      result.status === 'completed' && result.violations.every((other) => other.kind !== 'divergent-barrier');
    return isDefined && getInstructions(violation).every((instruction) => result.isExecuted(instruction));
  }

  private searchForValidLayout(): void {
    const faults = [...this.collectOccurrences().values()].filter(
      (fault) => this.isLayoutFault(fault.violation) && !this.isAvoided(fault),
    );
    if (faults.length === 0) return;
    const countFaults = (run: Run): number => {
      const keys = new Set(run.result.violations.map((violation) => this.getKey(violation)));
      return faults.filter(({ violation }) => keys.has(this.getKey(violation)) || !this.exercises(run, violation))
        .length;
    };
    this.exploration.searchForFewerFaults(faults[0]!.runs[0]!, this.getInfluences(faults[0]!.violation), countFaults);
  }

  private judge(occurrences: Occurrences): Candidate | undefined {
    const { subject } = this;
    const { violation } = occurrences;
    const run = occurrences.runs[0]!;
    const isAvoided = this.isAvoided(occurrences);
    if (isAvoided && this.isLayoutFault(violation)) {
      this.assumptions.add(`the parameters give different invocations different elements of ${violation.variable}`);
      return undefined;
    }
    const influences = this.getInfluences(violation);
    // What all kinds of contents show does not rest on any one of them.
    const isRealDispatch = subject.options.resourceSizes !== undefined;
    const showsOnAllData =
      !isAvoided && !isRealDispatch && new Set(occurrences.runs.map(({ guess }) => guess.order)).size > 1;
    const guesses = [
      ...influences.parameters.map((parameter) => `${parameter.name} = ${run.guess.values.get(parameter)}`),
      ...(showsOnAllData
        ? []
        : influences.resources.map(
            (resource) => `${resource.name} holds ${CONTENTS[run.guess.contents.get(resource)!].description}`,
          )),
      ...subject.specialization.guesses,
    ];
    const isCountGuessed =
      isRemote(violation) && !subject.options.workgroupCount && (isRealDispatch || !subject.readsWorkgroupId);
    if (isCountGuessed) guesses.push('more than one workgroup is dispatched');
    if (violation.kind === 'atomic-order') guesses.push('the order of the two atomics matters');
    const isHarmless =
      violation.kind === 'out-of-bounds' &&
      violation.participants[0]!.action === 'read' &&
      subject.shader.entryPoint.function.module.sourceLanguage === 'wgsl';
    if (isHarmless) guesses.push('the value that is read matters');
    return { violation, run, isCertain: guesses.length === 0, guesses };
  }
}
