import type { Instruction } from '@fenceline/ir';
import type { Violation } from '@fenceline/sim';
import { type Exploration, getViolationKey, type Run } from './exploration.ts';
import { getInstructions, isRemote, listPrimaryViolations } from './findings.ts';
import { CONTENTS } from './guess.ts';
import type { InstructionIndex } from './locations.ts';
import { isSizeFault, listSizeFaults } from './respecialization.ts';
import { describeSpecConstant, getSpecId } from './specialization.ts';
import type { Influences, Subject } from './subject.ts';

/** A violation to report as a finding. */
export interface Candidate {
  readonly violation: Violation;
  readonly run: Run;
  readonly isCertain: boolean;
  /** The guessed values that it rests on. */
  readonly guesses: readonly string[];
}

/** A run that executes an access this often is evidence, even if the runs with the violation execute it more often. */
const SUFFICIENT_EXECUTION_COUNT = 64;

interface Occurrences {
  readonly violation: Violation;
  readonly runs: Run[];
}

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
    return [...this.collectOccurrences().values()].flatMap((occurrences) => this.createCandidate(occurrences) ?? []);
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

  /** Whether guessed parameters, such as strides, may have made two writes to a buffer overlap. */
  private isLayoutFault(violation: Violation): boolean {
    const isBuffer = violation.mode === 'ssbo' || violation.mode === 'global' || violation.mode === 'image';
    if (!isBuffer || violation.participants.some(({ action }) => action !== 'write')) return false;
    const limits = this.listClampLimits(violation);
    return this.getAddressInfluences(violation).parameters.some((parameter) => !limits.includes(parameter));
  }

  /** Lists the parameters that clamp an index of `violation`: all invocations past such a limit access one element. */
  private listClampLimits(violation: Violation): Influences['parameters'] {
    const { dependences } = this.subject.shader;
    const addresses = getInstructions(violation).flatMap((instruction) => dependences.getAddressOperands(instruction));
    const clamps = dependences
      .getDependencies(addresses)
      .filter(({ glslOpcode }) => /^[SU](Min|Clamp)$/.test(glslOpcode ?? ''));
    const limits = clamps
      .filter((clamp) => this.isVarying(clamp))
      .flatMap((clamp) => clamp.getIdOperands(2).filter((operand) => !this.isVarying(operand)));
    return this.subject.findInfluences(limits).parameters;
  }

  /** Whether a run with the same subgroup size has executed the instructions without the violation. */
  private isAvoided({ violation, runs }: Occurrences): boolean {
    return this.exploration.runs.some(
      (run) =>
        run.guess.subgroupSize === runs[0]!.guess.subgroupSize &&
        !runs.includes(run) &&
        this.isExercisedBy(run, { violation, runs }),
    );
  }

  /** Whether `run` executes the instructions about as often as a run with the violation, and not in one invocation. */
  private isExercisedBy({ result }: Run, { violation, runs }: Occurrences): boolean {
    const getMinimum = (instruction: Instruction): number =>
      Math.min(SUFFICIENT_EXECUTION_COUNT, ...runs.map((run) => run.result.getExecutionCount(instruction)));
    const isDefined =
      result.status === 'completed' && result.violations.every((other) => other.kind !== 'divergent-barrier');
    return (
      isDefined &&
      getInstructions(violation).every(
        (instruction) => result.getExecutionCount(instruction) >= getMinimum(instruction),
      )
    );
  }

  private searchForValidLayout(): void {
    const faults = [...this.collectOccurrences().values()].filter(
      (fault) => this.isLayoutFault(fault.violation) && !this.isAvoided(fault),
    );
    if (faults.length === 0) return;
    const countFaults = (run: Run): number => {
      const keys = new Set(run.result.violations.map((violation) => this.getKey(violation)));
      return faults.filter((fault) => keys.has(this.getKey(fault.violation)) || !this.isExercisedBy(run, fault)).length;
    };
    this.exploration.searchForFewerFaults(
      faults[0]!.runs[0]!,
      this.getAddressInfluences(faults[0]!.violation),
      countFaults,
    );
  }

  /** Describes the specialisation constants that the violation depends on and that the host may set otherwise. */
  private listGuessedConstants(violation: Violation, run: Run): string[] {
    const { specialization, shader, sources } = this.subject;
    const { freeConstants, guesses, hasPlaceholders, isWorkgroupSizeOpen } = specialization;
    const addresses = getInstructions(violation).flatMap((instruction) =>
      shader.dependences.getAddressOperands(instruction),
    );
    const relevant = violation.kind === 'race' ? shader.dependences.getSources(addresses) : undefined;
    const areDefaultsUnfit = hasPlaceholders && listSizeFaults(run).length > 0;
    const descriptions = freeConstants.flatMap((constant) => {
      const guess = guesses.get(getSpecId(constant)!);
      if (guess && (isWorkgroupSizeOpen || !relevant || relevant.includes(constant))) return guess;
      return areDefaultsUnfit && (relevant ?? sources).includes(constant)
        ? describeSpecConstant(constant, shader.constants.getValue(constant))
        : [];
    });
    return [...new Set(descriptions)];
  }

  /** Lists the parameters, other than flags, that `run` has changed in order to bypass a barrier. */
  private listBypassingSizes({ guess }: Run): Influences['parameters'] {
    if (!guess.bypassesBarrier) return [];
    const { values } = this.exploration.firstRun.guess;
    return [...values.keys()].filter(
      (parameter) =>
        guess.values.get(parameter) !== values.get(parameter) && this.subject.factory.getRole(parameter) !== 'flag',
    );
  }

  private createCandidate(occurrences: Occurrences): Candidate | undefined {
    const { subject } = this;
    const { violation } = occurrences;
    const run = occurrences.runs[0]!;
    const isAvoided = this.isAvoided(occurrences);
    if (isAvoided && this.isLayoutFault(violation)) {
      this.assumptions.add(`the parameters give different invocations different elements of ${violation.variable}`);
      return undefined;
    }
    if (isAvoided && isSizeFault(violation) && occurrences.runs.every(({ isMutated }) => isMutated)) {
      this.assumptions.add(`the sizes among the parameters fit ${violation.variable}`);
      return undefined;
    }
    const influences = this.getInfluences(violation);
    // What all kinds of contents show does not rest on any one of them.
    const isRealDispatch = subject.options.resourceSizes !== undefined;
    const showsOnAllData =
      !isAvoided && !isRealDispatch && new Set(occurrences.runs.map(({ guess }) => guess.order)).size > 1;
    const parameters = new Set([...influences.parameters, ...this.listBypassingSizes(run)]);
    const guesses = [
      ...[...parameters].map((parameter) => `${parameter.name} = ${run.guess.values.get(parameter)}`),
      ...(showsOnAllData
        ? []
        : influences.resources.map(
            (resource) => `${resource.name} holds ${CONTENTS[run.guess.contents.get(resource)!].description}`,
          )),
      ...this.listGuessedConstants(violation, run),
    ];
    const isCountGuessed =
      isRemote(violation) && !subject.options.workgroupCount && (isRealDispatch || subject.workgroupAxes.length === 0);
    if (isCountGuessed) guesses.push('more than one workgroup is dispatched');
    // A shader that numbers its outputs along several axes may expect only one workgroup along the first.
    const isShapeGuessed = !subject.options.workgroupCount && subject.workgroupAxes.length > 1;
    const isOverlap = isRemote(violation) && violation.participants.every(({ action }) => action === 'write');
    if (run.guess.workgroupCount || (isShapeGuessed && isOverlap))
      guesses.push(`${run.dispatch.workgroupCount!.join('x')} workgroups are dispatched`);
    if (violation.lacksCoherence && !subject.shader.entryPoint.function.module.usesVulkanMemoryModel)
      guesses.push('the workgroups use different caches');
    if (violation.kind === 'atomic-order') guesses.push('the order of the two atomics matters');
    const isHarmless =
      violation.kind === 'out-of-bounds' &&
      violation.participants[0]!.action === 'read' &&
      subject.shader.entryPoint.function.module.sourceLanguage === 'wgsl';
    if (isHarmless) guesses.push('the value that is read matters');
    return { violation, run, isCertain: guesses.length === 0, guesses };
  }
}
