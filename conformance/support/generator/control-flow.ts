import type { FunctionEmitter, Jump, Scope } from './emitter.ts';
import {
  generateDivergentCondition,
  generateExpression,
  generateUniformCondition,
  generateUniformExpression,
} from './expressions.ts';
import type { HazardState } from './hazards.ts';
import { emitDoubleBufferedLoop, emitOverwriteByNeighbor, emitTreeReduction } from './idioms.ts';
import {
  emitAtomic,
  emitCall,
  emitLoads,
  emitOwnSlotAccesses,
  emitPrivateStatement,
  emitSingleWriterStore,
  emitSplitVectorStores,
  emitSurplusBarrier,
} from './statements.ts';

type StatementEmitter = (emitter: FunctionEmitter, scope: Scope) => boolean;

const MAXIMUM_DEPTH = 3;

/** Returns the scope of a nested construct. Divergent code cannot jump past the barriers of the uniform code around it. */
function createNestedScope(scope: Scope, isUniform: boolean): Scope {
  return { ...scope, isUniform, depth: scope.depth + 1, jumps: isUniform === scope.isUniform ? scope.jumps : [] };
}

/** Returns the scope of a new construct, or `undefined` if the depth or the statement budget is exhausted. */
function openConstruct(emitter: FunctionEmitter, scope: Scope): Scope | undefined {
  if (scope.depth >= MAXIMUM_DEPTH || emitter.statementBudget <= 0) return undefined;
  return createNestedScope(scope, scope.isUniform && emitter.random.nextBoolean(0.6));
}

function generateCondition(emitter: FunctionEmitter, scope: Scope): string {
  return scope.isUniform ? generateUniformCondition(emitter, scope) : generateDivergentCondition(emitter, scope);
}

function generateSelector(emitter: FunctionEmitter, scope: Scope): string {
  return scope.isUniform ? generateUniformExpression(emitter, scope) : generateExpression(emitter, scope, 1);
}

function emitBody(emitter: FunctionEmitter, scope: Scope, maximumCount = 2): void {
  for (let count = emitter.random.nextInteger(1, maximumCount); count > 0; count--) emitStatement(emitter, scope);
}

function emitIf(emitter: FunctionEmitter, outerScope: Scope): boolean {
  const scope = openConstruct(emitter, outerScope);
  if (!scope) return false;
  const { hazards } = emitter;
  const entryState = hazards.state;
  emitter.emitBlock(`if (${generateCondition(emitter, scope)})`, () => emitBody(emitter, scope));
  const thenState = hazards.state;
  // The arms of a divergent branch run concurrently, so the second one sees the accesses of the first.
  if (scope.isUniform) hazards.state = entryState;
  if (emitter.random.nextBoolean()) emitter.emitBlock('else', () => emitBody(emitter, scope));
  hazards.mergeStates(thenState);
  return true;
}

function emitSwitch(emitter: FunctionEmitter, outerScope: Scope): boolean {
  const construct = openConstruct(emitter, outerScope);
  if (!construct) return false;
  const scope = { ...construct, jumps: construct.jumps.filter((jump) => jump.statement !== 'break;') };
  const { hazards, random } = emitter;
  const entryState = hazards.state;
  const exitStates: HazardState[] = [entryState];
  emitter.emitBlock(`switch (${generateSelector(emitter, scope)} & 3u)`, () => {
    for (const label of ['case 0u:', 'case 2u:', random.pickItem(['default:', 'case 1u: case 3u:', 'case 1u:'])]) {
      const fallsThrough = random.nextBoolean(0.25);
      hazards.mergeStates(entryState);
      emitter.emitBlock(label, () => emitBody(emitter, scope, 1), fallsThrough ? '' : ' break;');
      exitStates.push(hazards.state);
      if (scope.isUniform && !fallsThrough) hazards.state = entryState;
    }
  });
  hazards.mergeStates(...exitStates);
  return true;
}

function emitLoop(emitter: FunctionEmitter, outerScope: Scope): boolean {
  const construct = openConstruct(emitter, outerScope);
  if (!construct) return false;
  const { hazards, random } = emitter;
  const counter = emitter.createName('iteration');
  const limit = random.nextBoolean(0.35)
    ? `${random.nextInteger(1, 4)}u`
    : emitter.emitTemporary(`(${generateSelector(emitter, construct)} & 3u) + ${random.nextInteger(0, 1)}u`);
  const breakJump: Jump = { statement: 'break;', states: [] };
  const jumps = [...construct.jumps.filter((jump) => jump.statement.includes('return')), breakJump];
  // In a uniform loop, `continue` would skip the barrier that protects the back edge.
  const scope: Scope = construct.isUniform
    ? { ...construct, jumps, uniformValues: [...construct.uniformValues, counter, counter] }
    : {
        ...construct,
        jumps: [...jumps, { statement: 'continue;', states: [] }],
        values: [...construct.values, counter],
      };

  const entryState = hazards.state;
  const emitIteration = (): void => {
    const { exposed } = hazards.summarizeCode(() => emitBody(emitter, scope, 4));
    emitter.orderAccesses(scope, exposed);
  };
  if (random.nextBoolean(0.75)) {
    emitter.emitBlock(`for (uint ${counter} = 0u; ${counter} < ${limit}; ${counter}++)`, emitIteration);
  } else {
    emitter.emitLines(`uint ${counter} = 0u;`);
    emitter.emitBlock('do', emitIteration, ` while (++${counter} < ${limit});`);
  }
  // A jump in a later iteration also carries the accesses that crossed the back edge.
  for (const jump of jumps) if (jump.states.length > 0) jump.states.push(hazards.state);
  hazards.mergeStates(entryState, ...breakJump.states);
  return true;
}

function emitJump(emitter: FunctionEmitter, scope: Scope): boolean {
  if (scope.jumps.length === 0) return false;
  const jump = emitter.random.pickItem(scope.jumps);
  // Two conditions make the jump rare enough that the code after it usually executes.
  const condition = `${generateCondition(emitter, scope)} && ${generateCondition(emitter, scope)}`;
  emitter.emitBlock(`if (${condition})`, () => emitter.emitLines(jump.statement));
  jump.states.push(emitter.hazards.state);
  return true;
}

const WEIGHTED_EMITTERS: [weight: number, emit: StatementEmitter][] = [
  [5, emitPrivateStatement],
  [7, emitOwnSlotAccesses],
  [8, emitLoads],
  [1, emitSingleWriterStore],
  [1, emitSplitVectorStores],
  [3, emitAtomic],
  [3, emitCall],
  [2, emitOverwriteByNeighbor],
  [1, emitDoubleBufferedLoop],
  [1, emitTreeReduction],
  [4, emitIf],
  [1, emitSwitch],
  [4, emitLoop],
  [2, emitJump],
];
const STATEMENT_EMITTERS = WEIGHTED_EMITTERS.flatMap(([weight, emit]) => Array<StatementEmitter>(weight).fill(emit));

/** Emits one random statement, which may be a construct with statements of its own. */
export function emitStatement(emitter: FunctionEmitter, scope: Scope): void {
  const { random } = emitter;
  emitter.statementBudget--;
  let isEmitted = false;
  while (!isEmitted) isEmitted = random.pickItem(STATEMENT_EMITTERS)(emitter, scope);
  if (emitter.kernel.options.surplusBarriers && scope.isUniform && random.nextBoolean(0.3)) emitSurplusBarrier(emitter);
}

/** Emits statements until at most `remainingCount` of the budget is left. */
export function emitStatements(emitter: FunctionEmitter, scope: Scope, remainingCount = 0): void {
  while (emitter.statementBudget > remainingCount) emitStatement(emitter, scope);
}
