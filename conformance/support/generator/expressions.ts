import type { FunctionEmitter, Scope } from './emitter.ts';

/** The number of words in the `source` buffer. */
export const SOURCE_WORD_COUNT = 256;

const EDGE_CONSTANTS = [0, 1, 2, 31, 255, 0x7fffffff, 0x80000000, 0xffffffff];

/** Each operation is defined for all operands. */
const OPERATIONS: ((left: string, right: string) => string)[] = [
  ...['+', '+', '-', '^', '^', '*', '&', '|'].map(
    (operator) => (left: string, right: string) => `(${left} ${operator} ${right})`,
  ),
  (left, right) => `(${left} << (${right} & 7u))`,
  (left, right) => `(${left} >> (${right} & 7u))`,
  (left, right) => `uint(int(${left}) >> (${right} & 31u))`,
  (left, right) => `(${left} / (${right} | 1u))`,
  (left, right) => `(${left} % (${right} | 1u))`,
  (left, right) => `min(${left}, ${right})`,
  (left, right) => `uint(max(int(${left}), int(${right})))`,
  (left, right) => `(~${left} + uint(bitCount(${right})))`,
  (left, right) => `(${left} + source[${right} & ${SOURCE_WORD_COUNT - 1}u])`,
];

function generateOperand(emitter: FunctionEmitter, scope: Scope): string {
  const { random } = emitter;
  if (random.nextBoolean(0.6)) return random.pickItem(emitter.variables);
  if (random.nextBoolean(0.6)) return random.pickItem([...scope.values, ...scope.uniformValues]);
  return `${random.nextBoolean() ? random.pickItem(EDGE_CONSTANTS) : random.nextInteger(3, 1000)}u`;
}

/** Returns a `uint` expression without side effects that reads only private and read-only memory. */
export function generateExpression(emitter: FunctionEmitter, scope: Scope, depth = 2): string {
  const { random } = emitter;
  if (depth === 0 || random.nextBoolean(0.3)) return generateOperand(emitter, scope);
  const left = generateExpression(emitter, scope, depth - 1);
  const right = generateExpression(emitter, scope, depth - 1);
  if (random.nextBoolean(0.08)) return `(${generateDivergentCondition(emitter, scope)} ? ${left} : ${right})`;
  return random.pickItem(OPERATIONS)(left, right);
}

/** Returns an expression whose value differs between invocations and between evaluations, with high probability. */
export function generateStoredValue(emitter: FunctionEmitter, scope: Scope): string {
  const { random } = emitter;
  const operand = generateExpression(emitter, scope, 1);
  return `${random.pickItem(emitter.variables)} * ${2 * random.nextInteger(1, 50) + 1}u + ${operand}`;
}

/** Returns a `uint` expression that is equal in all invocations of a workgroup. */
export function generateUniformExpression({ random }: FunctionEmitter, scope: Scope): string {
  const value = random.pickItem(scope.uniformValues);
  return random.nextBoolean() ? value : `(${value} + ${random.pickItem(scope.uniformValues)})`;
}

/** Returns a condition that is equal in all invocations of a workgroup. */
export function generateUniformCondition(emitter: FunctionEmitter, scope: Scope): string {
  const { random } = emitter;
  return `(${generateUniformExpression(emitter, scope)} & ${random.nextInteger(1, 3)}u) ${random.pickItem(['==', '!='])} 0u`;
}

/** Returns a condition that may differ between invocations. */
export function generateDivergentCondition(emitter: FunctionEmitter, scope: Scope): string {
  const { random } = emitter;
  const generateComparison = (): string =>
    random.pickItem([
      () => `lid < ${random.nextInteger(1, emitter.kernel.workgroupSize - 1)}u`,
      () => `(${generateOperand(emitter, scope)} & ${1 << random.nextInteger(0, 4)}u) != 0u`,
      () => `int(${random.pickItem(emitter.variables)}) < int(${generateOperand(emitter, scope)})`,
    ])();
  if (random.nextBoolean(0.75)) return generateComparison();
  return `(${generateComparison()} ${random.pickItem(['&&', '||'])} ${generateComparison()})`;
}

/** Returns the index of a slot that may belong to any invocation. */
export function generateForeignSlot(emitter: FunctionEmitter, scope: Scope): string {
  const { random, kernel } = emitter;
  const mask = kernel.workgroupSize - 1;
  return random.pickItem([
    () => `((lid + ${random.nextInteger(1, mask)}u) & ${mask}u)`,
    () => `(lid ^ ${random.nextInteger(1, mask)}u)`,
    () => `(${mask}u - lid)`,
    () => `((lid + ${generateUniformExpression(emitter, scope)}) % ${kernel.workgroupSize}u)`,
    () => `(${generateOperand(emitter, scope)} & ${mask}u)`,
    () => `${random.nextInteger(0, mask)}u`,
  ])();
}

/** Returns a statement that combines `value` with a variable so that neither loses information. */
export function generateAccumulation({ random, variables }: FunctionEmitter, value: string): string {
  const variable = random.pickItem(variables);
  return `${variable} = ${variable} * ${2 * random.nextInteger(1, 20) + 1}u + ${value};`;
}
