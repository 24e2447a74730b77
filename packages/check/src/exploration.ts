import type { Block, Instruction } from '@fenceline/ir';
import { type Dispatch, getCondition, type SimulationResult, type Violation } from '@fenceline/sim';
import { type Edge, isEdgeTaken, listBypassEdges, listDirectedGuesses } from './directed-guesses.ts';
import { getInstructions, isRemote } from './findings.ts';
import type { Contents, Guess } from './guess.ts';
import type { Parameter } from './inputs.ts';
import { analyzeLoopBounds, type LoopBounds } from './loop-bounds.ts';
import type { Influences, Subject } from './subject.ts';
import { extendWorkgroupGrid } from './workgroup-grid.ts';

/** One simulated dispatch. */
export interface Run {
  readonly guess: Guess;
  readonly dispatch: Dispatch;
  readonly result: SimulationResult;
  /** Whether the guess is a mutation of an earlier one, in which an input may have an extreme value. */
  readonly isMutated: boolean;
}

// Budgets are counted in runs and steps, so that the verdict does not depend on the machine.
const STEPS_PER_GUESSED_RUN = { withBarriers: 400_000, withoutBarriers: 40_000 };
const BARRIER_BUDGET = { runCount: 48, stepCount: 4_000_000 };
const ACCESS_BUDGET = { runCount: 12, stepCount: 60_000 };
const BYPASS_BUDGET = { runCount: 8, stepCount: 60_000 };
const AVOIDANCE_BUDGET = { runCount: 24, stepCount: 1_000_000 };
const CHEAP_STEP_COUNT = 50_000;
const SHRINK_FACTOR = 4;
const OUTER_BOUND = 3;
const MAX_MUTATED_INPUT_COUNT = 8;
const MUTATED_CONTENTS: readonly Contents[] = ['zero', 'small', 'permutation', 'random'];

type Budget = typeof BARRIER_BUDGET;

/** Returns a key that the violations of one kind between the same instructions share. */
export function getViolationKey(violation: Violation, getIndex: (instruction: Instruction) => number): string {
  return `${violation.kind} ${isRemote(violation)} ${getInstructions(violation)
    .map((instruction) => getIndex(instruction))
    .sort()}`;
}

function setValue(guess: Guess, parameter: Parameter, value: number): Guess {
  return { ...guess, values: new Map(guess.values).set(parameter, value) };
}

/** Runs an entry point on guessed inputs, and mutates them to cover the barriers and accesses that no run has reached. */
export class Exploration {
  readonly runs: Run[] = [];
  /** The first run that a timeout, an unsupported operation or a limit other than the step budget has aborted. */
  failure: Run | undefined;
  /** The run with aligned sizes and random contents. */
  readonly firstRun: Run;
  private readonly guessKeys = new Set<string>();
  private readonly loops: LoopBounds;
  private stepCount = 0;

  constructor(
    readonly subject: Subject,
    private readonly deadline: number,
  ) {
    this.loops = analyzeLoopBounds(subject);
    this.firstRun = this.runToCompletion(this.createGuess(subject.factory.alignedSize, 'random', 'forward'));
  }

  /** Makes the runs that every check makes, and then those that coverage needs. */
  explore(): void {
    const { factory, influences, subgroupSizes, sources, barriers, accesses } = this.subject;
    const [subgroupSize, ...otherSizes] = subgroupSizes as [number, ...number[]];
    const hasData = influences.resources.length > 0;
    const hasSizes =
      influences.parameters.length > 0 ||
      influences.resources.some((resource) => resource.isLengthQueried || resource.imageType);
    const hasAtomics =
      this.firstRun.result.hasAtomicSynchronization || sources.some(({ opcode }) => opcode.startsWith('Atomic'));
    const first = this.firstRun;
    for (const size of otherSizes) this.runToCompletion({ ...first.guess, subgroupSize: size });
    if (hasData || hasSizes || hasAtomics)
      this.runToCompletion(this.createGuess(factory.raggedSize, 'permutation', 'reverse'));
    // Where runs are long, a third kind of data is tried only to reach more barriers.
    const isCheap = this.stepCount < CHEAP_STEP_COUNT;
    if (hasData && (isCheap || this.listUnreachedBarriers().length > 0))
      this.runToCompletion({ ...first.guess, contents: factory.createGuess(0, 'small', subgroupSize).contents });
    this.coverTargets(barriers, BARRIER_BUDGET);
    this.coverTargets(accesses, ACCESS_BUDGET);
    if (!this.isFirstRunCheap) return;
    this.coverBypassEdges();
    this.runEmptyLoops();
    this.runExtendedGrid();
  }

  /** Whether runs are short enough to try the inputs that coverage does not need. */
  get isFirstRunCheap(): boolean {
    return this.firstRun.result.stepCount < CHEAP_STEP_COUNT;
  }

  /** Whether some run has executed `instruction`. */
  isCovered(instruction: Instruction): boolean {
    return this.runs.some(({ result }) => result.isExecuted(instruction));
  }

  /** Lists the barriers that no run has executed. */
  listUnreachedBarriers(): Instruction[] {
    return this.subject.barriers.filter((barrier) => !this.isCovered(barrier));
  }

  /** Returns the conditions of the branch whose edge towards `target` no run has taken. */
  findBlockingConditions(target: Instruction): Instruction[] {
    const frontier = this.findFrontier(target.block!, new Set());
    return frontier ? this.expandCondition(frontier[0]) : [];
  }

  /** Changes `influences` one at a time, from the guess of `run`, while that makes `countFaults` smaller. */
  searchForFewerFaults(run: Run, influences: Influences, countFaults: (run: Run) => number): void {
    const isExhausted = this.startBudget(AVOIDANCE_BUDGET);
    for (let best: Run | undefined = run; best && countFaults(best) > 0;) {
      const faultCount = countFaults(best);
      const guesses = this.listMutations(best.guess, influences, []);
      best = this.findRun(guesses, isExhausted, (candidate) => countFaults(candidate) < faultCount);
    }
  }

  private createGuess(size: number, contents: Contents, order: Guess['order']): Guess {
    const guess = this.subject.factory.createGuess(size, contents, this.subject.subgroupSizes[0]!, order);
    const values = new Map(guess.values);
    for (const parameter of this.loops.outerBounds) values.set(parameter, OUTER_BOUND);
    // Two iterations show what one iteration leaves unordered for the next.
    for (const [parameter, step] of this.loops.steps)
      if (step < size) values.set(parameter, Math.min(size, 2 * step - (size % 2)));
    return { ...guess, values };
  }

  private startBudget({ runCount, stepCount }: Budget): () => boolean {
    const [lastRunCount, lastStepCount] = [this.runs.length + runCount, this.stepCount + stepCount];
    return () => this.failure !== undefined || this.runs.length >= lastRunCount || this.stepCount >= lastStepCount;
  }

  private run(guess: Guess, isLimited: boolean, isMutated = false): Run {
    const maxStepCount = isLimited
      ? STEPS_PER_GUESSED_RUN[this.loops.hasRepeatedBarriers ? 'withBarriers' : 'withoutBarriers']
      : undefined;
    const dispatch = { ...this.subject.factory.createDispatch(guess), maxStepCount };
    const result = this.subject.shader.run({ ...dispatch, timeout: Math.max(0, this.deadline - Date.now()) });
    const run = { guess, dispatch, result, isMutated };
    this.guessKeys.add(this.getGuessKey(guess));
    this.runs.push(run);
    this.stepCount += result.stepCount;
    if (result.status !== 'completed' && (result.status !== 'limit' || maxStepCount === undefined))
      this.failure ??= run;
    return run;
  }

  /** Runs `guess`, with smaller loop bounds for as long as it takes too many steps. */
  private runToCompletion(initial: Guess): Run {
    if (this.failure) return this.failure;
    for (let guess = initial; ;) {
      const smaller = this.shrinkLoops(guess);
      const run = this.run(guess, smaller !== undefined);
      if (run.result.status !== 'limit' || !smaller) return run;
      guess = smaller;
    }
  }

  private shrinkLoops(guess: Guess): Guess | undefined {
    const { parameters, resources } = this.loops.influences;
    const values = new Map(guess.values);
    const contents = new Map(guess.contents);
    // Several bounds multiply the work, so each must shrink more where no barrier needs its iterations.
    const factor = !this.loops.hasRepeatedBarriers && parameters.length > 1 ? SHRINK_FACTOR ** 2 : SHRINK_FACTOR;
    const large = parameters.filter(
      (parameter) =>
        Number(values.get(parameter)) >= 2 * SHRINK_FACTOR && this.subject.factory.getRole(parameter) !== 'shift',
    );
    for (const parameter of large)
      values.set(parameter, Math.ceil(Math.min(Number(values.get(parameter)), guess.size) / factor));
    const varied = resources.filter((resource) => ['random', 'permutation'].includes(contents.get(resource)!));
    if (large.length === 0) for (const resource of varied) contents.set(resource, 'small');
    return large.length + varied.length > 0 ? { ...guess, values, contents } : undefined;
  }

  private getGuessKey({ values, contents, size, subgroupSize, order, comparedValues }: Guess): string {
    return [...values.values(), ...contents.values(), size, subgroupSize, order, comparedValues].join();
  }

  private coverTargets(targets: readonly Instruction[], budget: Budget): void {
    const isExhausted = this.startBudget(budget);
    const abandoned = new Set<Block>();
    for (const target of targets) {
      while (!isExhausted() && !this.isCovered(target)) {
        const frontier = this.findFrontier(target.block!, abandoned);
        if (!frontier) break;
        const [branch, successor] = frontier;
        const conditions = this.expandCondition(branch);
        const constants = conditions.flatMap((condition) => this.listComparedConstants(condition));
        const { guess } = this.findRunThrough(branch) ?? this.runs[0]!;
        const guesses = [
          ...this.listMutations(guess, this.subject.findInfluences(conditions), constants),
          ...listDirectedGuesses(this.subject, guess, conditions),
        ];
        const reaches = ({ result }: Run): boolean => result.isExecuted(successor.label);
        if (!this.findRun(guesses, isExhausted, reaches)) abandoned.add(successor);
      }
    }
  }

  /** Covers the edges that bypass a barrier. They may contain no access, so coverage of accesses misses them. */
  private coverBypassEdges(): void {
    const isExhausted = this.startBudget(BYPASS_BUDGET);
    for (const edge of listBypassEdges(this.subject)) {
      if (isExhausted()) return;
      const [source] = edge;
      const conditions = this.expandCondition(source);
      // Where invocations may disagree, a run in which all take the edge shows nothing.
      const isVarying = conditions.some((condition) => this.subject.isVarying(condition));
      const edges = isVarying ? source.getSuccessors().map((successor): Edge => [source, successor]) : [edge];
      const takesEdge = ({ result }: Run): boolean => edges.every((taken) => isEdgeTaken(this.subject, result, taken));
      const base = this.runs.some(takesEdge) ? undefined : this.findRunThrough(source);
      if (!base) continue;
      const guess = { ...base.guess, bypassesBarrier: true };
      const { parameters } = this.subject.findInfluences(conditions);
      const mutations = this.listMutations(guess, { parameters, resources: [] }, []);
      const directed = listDirectedGuesses(this.subject, guess, conditions);
      // Equal contents, which come last, take a uniform edge in every iteration.
      this.findRun([...(isVarying ? directed : directed.toReversed()), ...mutations], isExhausted, takesEdge);
    }
  }

  /** Sets each bound of a loop with a barrier to zero: the code after the loop may rely on that barrier. */
  private runEmptyLoops(): void {
    const { factory, barriers, shader } = this.subject;
    const guards = barriers.flatMap((barrier) => shader.dependences.getGuards(barrier));
    const guesses = this.subject
      .findInfluences(guards)
      .parameters.filter(
        (bound) => this.loops.influences.parameters.includes(bound) && factory.getRole(bound) === 'size',
      )
      .map((bound) => ({ ...setValue(this.firstRun.guess, bound, 0), bypassesBarrier: true }));
    this.findRun(guesses, this.startBudget(BYPASS_BUDGET), () => false);
  }

  private runExtendedGrid(): void {
    const { shader, factory, options } = this.subject;
    const workgroupCount = options.workgroupCount ? undefined : extendWorkgroupGrid(shader, factory.workgroupCount);
    if (!workgroupCount || this.failure) return;
    const growth = workgroupCount.reduce(
      (product, count, axis) => (product * count) / factory.workgroupCount[axis]!,
      1,
    );
    if (growth * this.firstRun.result.stepCount < CHEAP_STEP_COUNT)
      this.run({ ...this.firstRun.guess, workgroupCount }, true, true);
  }

  private findRunThrough(block: Block): Run | undefined {
    return this.runs.find(({ result }) => result.status === 'completed' && result.isExecuted(block.label));
  }

  /** Returns the nearest executed block before `target`, with its successor that leads there and has never run. */
  private findFrontier(target: Block, abandoned: ReadonlySet<Block>): [Block, Block] | undefined {
    const { shader } = this.subject;
    const blocks = new Set([target]);
    for (const block of blocks) {
      if (abandoned.has(block)) continue;
      for (const predecessor of shader.dependences.getPredecessors(block)) {
        if (this.isCovered(predecessor.label)) return [predecessor, block];
        if (shader.isReachable(predecessor.label)) blocks.add(predecessor);
      }
    }
    return undefined;
  }

  /** Returns the condition of `branch`, with the earlier operands of a short-circuit operator. */
  private expandCondition(branch: Block): Instruction[] {
    const conditions = new Set([getCondition(branch)]);
    for (const condition of conditions) {
      if (condition?.opcode !== 'Phi') continue;
      for (const operand of condition.getIdOperands())
        conditions.add(operand.opcode === 'Label' ? getCondition(operand.block!) : operand);
    }
    return [...conditions].filter((condition) => condition !== undefined);
  }

  /** Returns the values that would make a test against a constant in `condition` true. */
  private listComparedConstants(condition: Instruction): number[] {
    const { dependences, constants } = this.subject.shader;
    const tests = dependences.getDependencies([condition]).filter(({ opcode }) => /Equal|Than|BitwiseAnd/.test(opcode));
    const values = tests
      .slice(0, 4)
      .flatMap((test) => test.getIdOperands().map((operand) => ({ test, value: constants.getValue(operand) })));
    const literals = condition
      .getUsers()
      .flatMap(({ opcode, operands }) =>
        opcode === 'Switch' ? operands.filter((operand) => typeof operand === 'number') : [],
      );
    const divisors = dependences
      .getDependencies([condition])
      .flatMap((value) => (/^[SU]Div$/.test(value.opcode) ? (value.getOperand(1).asInteger() ?? []) : []));
    // A size that is divided into blocks needs several of them.
    return [
      ...divisors.filter((divisor) => divisor >= this.subject.factory.alignedSize).map((divisor) => 4 * divisor),
      ...literals,
      ...values.flatMap(({ test, value }) =>
        typeof value === 'number' ? [/GreaterThan$/.test(test.opcode) ? value + 1 : value] : [],
      ),
    ];
  }

  private findRun(
    guesses: readonly Guess[],
    isExhausted: () => boolean,
    isBetter: (run: Run) => boolean,
  ): Run | undefined {
    for (const guess of guesses) {
      if (isExhausted()) return undefined;
      if (this.guessKeys.has(this.getGuessKey(guess))) continue;
      const run = this.run(guess, true, true);
      if (isBetter(run)) return run;
    }
    return undefined;
  }

  /** Lists guesses that differ from `guess` in one input. Each input gets its first value before any gets its second. */
  private listMutations(guess: Guess, { parameters, resources }: Influences, constants: readonly number[]): Guess[] {
    const { factory } = this.subject;
    const { alignedSize } = factory;
    const candidates = {
      size: [...constants, 1, 4 * alignedSize, 2, 16 * alignedSize, 0],
      stride: [...constants, alignedSize, 64 * alignedSize ** 2, 1, 0],
      step: [alignedSize, 64 * alignedSize],
      offset: [...constants, 1, alignedSize],
      flag: [...constants, 1, -1],
      shift: [0, 16],
      multiplier: [],
    };
    const strides = parameters
      .filter((parameter) => parameter.format.kind === 'int' && factory.getRole(parameter) === 'stride')
      .sort((left, right) => left.offset - right.offset);
    const extents = this.loops.influences.parameters.filter((parameter) => factory.getRole(parameter) === 'size');
    const small = extents.reduce((current, extent) => setValue(current, extent, OUTER_BOUND), guess);
    // The strides of a tensor grow with its dimensions, in one order or the other.
    const tensorLayouts =
      strides.length < 2
        ? []
        : [strides, strides.toReversed()].map((ordered) =>
            ordered.reduce(
              (current, stride, index) => setValue(current, stride, 8 * alignedSize * SHRINK_FACTOR ** index),
              small,
            ),
          );
    const columns = [
      tensorLayouts,
      ...parameters
        .slice(0, MAX_MUTATED_INPUT_COUNT)
        .filter(({ format }) => format.width < 64)
        .map((parameter) => {
          const values = parameter.format.kind === 'float' ? [0, -1, 1000] : candidates[factory.getRole(parameter)];
          return [...new Set(values)]
            .filter((value) => value !== guess.values.get(parameter))
            .map((value) => setValue(guess, parameter, value));
        }),
      ...resources.slice(0, MAX_MUTATED_INPUT_COUNT).map((resource) =>
        MUTATED_CONTENTS.map((contents) => ({
          ...guess,
          contents: new Map(guess.contents).set(resource, contents),
        })),
      ),
    ];
    const rowCount = Math.max(0, ...columns.map(({ length }) => length));
    return Array.from({ length: rowCount }, (_, row) => columns.flatMap((column) => column[row] ?? [])).flat();
  }
}
