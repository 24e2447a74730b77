import {
  type EntryPoint,
  getPointerRoot,
  InputError,
  type Instruction,
  runWithDeferredValidation,
  type ShaderModule,
} from '@fenceline/ir';
import { findUnknownDefinition, listRunnableEntryPoints, selectEntryPoint } from '@fenceline/sim';
import { Exploration } from './exploration.ts';
import { createFinding, getInstructions, mergeFindings } from './findings.ts';
import { InstructionIndex } from './locations.ts';
import { exploreSubject, listFlagNegations, startExploration } from './respecialization.ts';
import { Subject } from './subject.ts';
import { type Candidate, Triage } from './triage.ts';
import { type CheckOptions, type CheckResult, type Finding, type Verdict, VERDICTS, type Witness } from './types.ts';
import { createWitness } from './witness.ts';

const DEFAULT_TIMEOUT = 10_000;

/** Returns the worse of two verdicts. */
function combineVerdicts(left: Verdict, right: Verdict): Verdict {
  return VERDICTS.indexOf(left) >= VERDICTS.indexOf(right) ? left : right;
}

/** Returns the result of a check that could not run, for `reason`. */
export function createUnknownResult(reason: string): CheckResult {
  return { verdict: 'unknown', reason, findings: [], assumptions: [], runCount: 0 };
}

/** Returns `result` with further findings, such as those of lint passes, and the verdict that follows. */
export function addFindings(result: CheckResult, added: readonly Finding[]): CheckResult {
  const verdict = added
    .map(({ certainty }): Verdict => (certainty === 'certain' ? 'bug' : 'suspect'))
    .reduce(combineVerdicts, result.verdict);
  return { ...result, verdict, findings: mergeFindings([...result.findings, ...added]) };
}

/** Returns the outcome of several checks as one. */
export function combineResults(results: readonly CheckResult[]): CheckResult {
  return {
    verdict: results.map(({ verdict }) => verdict).reduce(combineVerdicts),
    reason: results.find(({ reason }) => reason)?.reason,
    findings: mergeFindings(results.flatMap(({ findings }) => findings)),
    ...(results.some(({ suppressed }) => suppressed) && {
      suppressed: mergeFindings(results.flatMap(({ suppressed = [] }) => suppressed)),
    }),
    assumptions: [...new Set(results.flatMap(({ assumptions }) => assumptions))],
    runCount: results.reduce((sum, { runCount }) => sum + runCount, 0),
  };
}

/** Whether `source` has the same value in every execution of one dispatch, whatever the buffers hold. */
function isDetermined(subject: Subject, source: Instruction): boolean {
  if (source.definition.category === 'Constant-Creation' || subject.isKnownSize(source)) return true;
  if (source.opcode === 'ArrayLength') return subject.options.bufferSize !== undefined;
  if (source.opcode !== 'Load') return false;
  const builtIn = getPointerRoot(source.getOperand(0)).getDecoration('BuiltIn')?.[0];
  if (builtIn !== undefined)
    return /Invocation(Id|Index)$|Workgroup/.test(String(builtIn)) || builtIn === 'PrimitiveId';
  const inputs = subject.inputs.resolveSource(source);
  return (
    inputs.length > 0 &&
    inputs.every((input) => 'resource' in input && subject.factory.isFixed(input) && !input.resource.isWritten)
  );
}

/**
 * Whether the runs cover every execution: each invocation then makes the same accesses on any input and any schedule.
 * Subgroups rule that out, because the assignment of invocations to them is not specified.
 */
function isExhaustive(subject: Subject, { runs }: Exploration): boolean {
  if (subject.usesSubgroups || subject.specialization.isWorkgroupSizeOpen || subject.specialization.guesses.size > 0)
    return false;
  if (subject.isSampled) return false;
  // Whether an atomic read synchronises with a write depends on the schedule.
  if (runs.some(({ result }) => result.hasAtomicSynchronization)) return false;
  return (
    subject.sources.every((source) => isDetermined(subject, source)) &&
    runs.every(({ guess, result }) => guess.workgroupCount !== undefined || !result.hasDiscardedAccesses)
  );
}

function findReason(subject: Subject, exploration: Exploration, index: InstructionIndex): string | undefined {
  const { failure } = exploration;
  if (failure?.result.status === 'timeout')
    return `the check did not end within ${subject.options.timeout ?? DEFAULT_TIMEOUT} ms; a loop may be endless`;
  if (failure) return failure.result.reason;
  // Where no input decides a branch, an unreached barrier is dead at these sizes.
  const unreached = isExhaustive(subject, exploration) ? undefined : exploration.listUnreachedBarriers()[0];
  if (!unreached) return undefined;
  const { location } = unreached;
  return `no run reached the barrier at ${location ? `${location.file}:${location.line}` : `instruction ${index.getIndex(unreached)}`}`;
}

function listAssumptions({
  shader,
  factory,
  specialization,
  usesSubgroups,
  subgroupSizes,
  assumptions,
  isSampled,
  options,
}: Subject): string[] {
  return [
    `${factory.workgroupCount.join('x')} workgroups of ${shader.workgroupSize.join('x')} invocations`,
    ...(isSampled ? [`up to ${options.maxWorkgroupCount} of them were simulated`] : []),
    ...(usesSubgroups ? [`subgroup size ${subgroupSizes.toSorted((left, right) => left - right).join(', ')}`] : []),
    ...specialization.guesses.values(),
    ...assumptions,
  ];
}

function convertCandidate(
  subject: Subject,
  { violation, run, isCertain, guesses }: Candidate,
  index: InstructionIndex,
): Finding {
  const finding = createFinding(violation, index);
  const notes = subject.usesSubgroups
    ? [`the subgroup size is ${run.guess.subgroupSize}`, ...finding.notes]
    : finding.notes;
  const [first, second] = violation.participants;
  const isInSubgroup =
    first!.subgroup === second?.subgroup && subject.isAddressedBySubgroup(getInstructions(violation));
  const suggestedBarrier =
    finding.suggestedBarrier && isInSubgroup
      ? ({ ...finding.suggestedBarrier, scope: 'subgroup' } as const)
      : finding.suggestedBarrier;
  return {
    ...finding,
    suggestedBarrier,
    certainty: isCertain ? 'certain' : 'possible',
    guesses,
    notes,
    witness: createWitness(subject, run.dispatch),
  };
}

function checkEntryPoint(exploration: Exploration, index: InstructionIndex): CheckResult {
  const { subject } = exploration;

  const triage = new Triage(subject, exploration, index);
  const findings = triage.selectCandidates().map((candidate) => convertCandidate(subject, candidate, index));
  const reason = findReason(subject, exploration, index);
  const verdict = reason ? 'unknown' : isExhaustive(subject, exploration) ? 'proved' : 'tested';
  const assumptions = [...listAssumptions(subject), ...triage.assumptions];
  return addFindings({ verdict, reason, findings: [], assumptions, runCount: exploration.runs.length }, findings);
}

/** Checks `subject` and, while that finds nothing, the variants in which one boolean constant is negated. */
function checkSubject(subject: Subject, deadline: number, index: InstructionIndex): CheckResult {
  const exploration = exploreSubject(subject, deadline);
  const result = checkEntryPoint(exploration, index);
  if (result.findings.length > 0 || result.reason || !exploration.isFirstRunCheap) return result;
  for (const change of listFlagNegations(subject)) {
    const variant = new Subject(subject.shader.entryPoint, subject.options, change);
    const guess = variant.specialization.guesses.get(change[0])!;
    const variantExploration = new Exploration(variant, deadline);
    variantExploration.explore();
    // The other defaults, such as array lengths, need not fit the variant, so only faults of ordering count.
    const findings = checkEntryPoint(variantExploration, index)
      .findings.filter(({ kind }) => kind === 'race' || kind === 'divergent-barrier')
      .map((finding): Finding => ({
        ...finding,
        certainty: 'possible',
        guesses: [...new Set([guess, ...finding.guesses])],
      }));
    if (findings.length > 0) return addFindings(result, findings);
  }
  return result;
}

/** The invocations of the other stages share nothing but buffers and images. */
function checkOtherStage({ stage, function: target }: EntryPoint): CheckResult {
  const functions = new Set([target]);
  let isWriting = false;
  for (const current of functions) {
    current.forEachInstruction((instruction) => {
      for (const callee of instruction.getCallees()) functions.add(callee);
      isWriting ||=
        instruction.opcode !== 'FunctionCall' &&
        !/^(Demote|Emit|End)/.test(instruction.opcode) &&
        instruction.getEffects().writes.hasAny(['ssbo', 'global', 'image', 'shared']);
    });
  }
  const reason = isWriting ? `${stage} shaders that write buffers or images are not supported` : undefined;
  return { verdict: reason ? 'unknown' : 'proved', reason, findings: [], assumptions: [], runCount: 0 };
}

function requireKnownParameters(subjects: readonly Subject[], { parameters = {} }: CheckOptions): void {
  const unknown = Object.keys(parameters).find(
    (name) => !subjects.some(({ factory }) => factory.matchedNames.has(name)),
  );
  if (unknown === undefined) return;
  const names = new Set(subjects.flatMap(({ inputs }) => inputs.parameters.map(({ name }) => name)));
  throw new InputError(
    `the shader has no parameter "${unknown}"${names.size > 0 ? `; it has ${[...names].join(', ')}` : ''}`,
  );
}

function checkEntryPoints(module: ShaderModule, options: CheckOptions): CheckResult {
  const deadline = Date.now() + (options.timeout ?? DEFAULT_TIMEOUT);
  const reason = module.entryPoints.length === 0 ? 'the module has no entry point' : findUnknownDefinition(module);
  if (reason) return createUnknownResult(reason);
  const isSelected = ({ name }: EntryPoint): boolean => options.entryPoint === undefined || name === options.entryPoint;
  const selected = module.entryPoints.filter(isSelected);
  if (selected.length === 0) selectEntryPoint(module, options.entryPoint);
  const runnable = listRunnableEntryPoints(module).filter(isSelected);
  const subjects = runnable.map((entryPoint) => new Subject(entryPoint, options));
  if (!options.ignoreUnknownParameters) requireKnownParameters(subjects, options);
  const index = new InstructionIndex(module);
  const results = [
    ...subjects.map((subject) => checkSubject(subject, deadline, index)),
    ...selected
      .filter(({ instruction }) => !runnable.some((other) => other.instruction === instruction))
      .map(checkOtherStage),
  ];
  return combineResults(results);
}

/** Looks for races, divergent barriers and related faults in the entry points of `module`, which it does not change. */
export function checkModule(module: ShaderModule, options: CheckOptions = {}): CheckResult {
  return runWithDeferredValidation(module, () => checkEntryPoints(module, options));
}

/** Returns the first dispatch that a check of one entry point would run, in the form of a witness. */
export function chooseDispatch(module: ShaderModule, options: CheckOptions = {}): Witness {
  const subject = new Subject(selectEntryPoint(module, options.entryPoint), options);
  if (!options.ignoreUnknownParameters) requireKnownParameters([subject], options);
  const exploration = startExploration(subject, Date.now() + (options.timeout ?? DEFAULT_TIMEOUT));
  return createWitness(exploration.subject, { ...exploration.firstRun.dispatch, maxStepCount: undefined });
}
