import type { ConstantEvaluator } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';
import type { CompiledShader } from '@fenceline/sim';

/** A comparison of a value with a constant, and the values that decide it. */
export interface Comparison {
  /** The operand that is not constant. */
  readonly operand: Instruction;
  readonly trueValue: number;
  readonly falseValue: number;
}

const MAX_COMPARISON_COUNT = 8;
/** For each relation, the distances from the constant on its right at which it is true and false. */
const DISTANCES: Record<string, readonly [number, number]> = {
  Equal: [0, 1],
  NotEqual: [1, 0],
  LessThan: [-1, 0],
  LessThanEqual: [0, 1],
  GreaterThan: [1, 0],
  GreaterThanEqual: [0, -1],
};
const RELATION_PATTERN = /^(?:[ISU]|FOrd|FUnord)(Equal|NotEqual|(?:Less|Greater)Than(?:Equal)?)$/;

/** Splits a binary `instruction` into its one constant operand and the other. */
export function splitConstantOperand(
  instruction: Instruction,
  constants: ConstantEvaluator,
): { operand: Instruction; constant: number; isConstantFirst: boolean } | undefined {
  const operands = instruction.getIdOperands();
  const values = operands.map((operand) => constants.getValue(operand));
  const index = values.findIndex((value) => typeof value === 'number');
  if (index < 0 || values[1 - index] !== undefined) return undefined;
  return { operand: operands[1 - index]!, constant: values[index] as number, isConstantFirst: index === 0 };
}

/** Returns the constant by which `value` divides its first operand, as when it extracts a bit field, or else 1. */
function findScale(value: Instruction, constants: ConstantEvaluator): number {
  if (!/^(ShiftRight|[SU]Div$)/.test(value.opcode)) return 1;
  const amount = constants.getValue(value.getOperand(1));
  if (typeof amount !== 'number') return 1;
  return value.opcode.startsWith('Shift') ? 2 ** amount : amount;
}

/** Solves `instruction`, if it compares a value or some of its bits with a constant. */
export function solveComparison(instruction: Instruction, constants: ConstantEvaluator): Comparison | undefined {
  const relation = RELATION_PATTERN.exec(instruction.opcode)?.[1];
  const split = relation && splitConstantOperand(instruction, constants);
  if (!split) return undefined;
  const { operand, constant, isConstantFirst } = split;
  const mask = operand.opcode === 'BitwiseAnd' ? splitConstantOperand(operand, constants)?.constant : undefined;
  const getValue = (distance: number): number =>
    mask !== undefined && distance !== 0 ? constant ^ mask : constant + (isConstantFirst ? -distance : distance);
  const [trueDistance, falseDistance] = DISTANCES[relation]!;
  const scale = findScale(mask === undefined ? operand : splitConstantOperand(operand, constants)!.operand, constants);
  return { operand, trueValue: scale * getValue(trueDistance), falseValue: scale * getValue(falseDistance) };
}

/** Lists the comparisons with constants that `conditions` are computed from, the nearest first. */
export function listComparisons(
  { dependences, constants }: CompiledShader,
  conditions: readonly Instruction[],
): Comparison[] {
  return dependences
    .getDependencies(conditions)
    .flatMap((instruction) => solveComparison(instruction, constants) ?? [])
    .slice(0, MAX_COMPARISON_COUNT);
}
