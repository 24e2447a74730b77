/** Constant evaluation of operators. */
import type { BinaryOperator, UnaryOperator } from '../syntax/ast.ts';
import { EvaluationError, getComponents, isInRange, mapComponents, normalizeScalar } from './constants.ts';
import type { Constant, Scalar } from './constants.ts';
import { ABSTRACT_INT, type ScalarType, type Type } from './types.ts';

// The operands are both `number` or both `bigint`, for which the JavaScript operators have the required semantics.
const OPERATIONS: Record<BinaryOperator, (left: never, right: never) => Scalar> = {
  '+': (left: number, right: number) => left + right,
  '-': (left: number, right: number) => left - right,
  '*': (left: number, right: number) => left * right,
  '/': (left: number, right: number) => left / right,
  '%': (left: number, right: number) => left % right,
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '&': (left: bigint | boolean, right: bigint) => (typeof left === 'boolean' ? left && right : left & right),
  '|': (left: bigint | boolean, right: bigint) => (typeof left === 'boolean' ? left || right : left | right),
  '^': (left: bigint, right: bigint) => left ^ right,
  '<<': (left: bigint, right: bigint) => left << (right < 64n ? right : 64n),
  '>>': (left: bigint, right: bigint) => left >> right,
  '&&': (left, right) => left && right,
  '||': (left, right) => left || right,
};

export function evaluateUnary(operator: UnaryOperator, operand: Constant, type: ScalarType): Constant {
  return mapComponents([operand], (value: bigint) =>
    normalizeScalar(operator === '-' ? -value : operator === '~' ? ~value : !value, type),
  );
}

/** Rejects a constant right operand that is invalid whatever the left operand is. */
export function validateRightOperand(operator: BinaryOperator, right: Constant, leftType: ScalarType): void {
  if (operator === '/' || operator === '%') {
    if (leftType.isInteger && getComponents(right).includes(0n)) throw new EvaluationError('integer division by zero');
  } else if ((operator === '<<' || operator === '>>') && leftType !== ABSTRACT_INT) {
    const amount = getComponents<bigint>(right).find((component) => component >= 32n);
    if (amount) throw new EvaluationError(`shift amount ${amount} is not less than the bit width 32`);
  }
}

function evaluateScalars(operator: BinaryOperator, left: Scalar, right: Scalar, type: ScalarType): Scalar {
  const result = OPERATIONS[operator](left as never, right as never);
  if (type.isInteger && (operator === '<<' || operator === '/' || operator === '%')) {
    const exact = operator === '%' ? (left as bigint) / (right as bigint) : (result as bigint);
    if (!isInRange(exact, type)) throw new EvaluationError(`${left} ${operator} ${right} overflows '${type.name}'`);
  }
  return normalizeScalar(result, type);
}

/** Applies `operator` to each pair of components, which have the type `type`. */
export function evaluateComponentwise(
  operator: BinaryOperator,
  left: Constant,
  right: Constant,
  type: ScalarType,
): Constant {
  validateRightOperand(operator, right, type);
  if (typeof left !== 'object' && typeof right !== 'object') return evaluateScalars(operator, left, right, type);
  return mapComponents([left, right], (first, second) => evaluateScalars(operator, first, second, type));
}

export function evaluateDot(left: Constant, right: Constant, type: ScalarType): Scalar {
  const products = getComponents(evaluateComponentwise('*', left, right, type));
  return products.reduce((sum, product) => evaluateScalars('+', sum, product, type));
}

export function transposeMatrix(matrix: Constant): Constant[] {
  const columns = matrix as Constant[][];
  return columns[0]!.map((_, row) => columns.map((column) => column[row]!));
}

export function evaluateBinary(
  operator: BinaryOperator,
  left: Constant,
  leftType: Type,
  right: Constant,
  rightType: Type,
): Constant {
  const scalar = leftType.scalar!;
  const isLinearAlgebra =
    operator === '*' && leftType.depth > 0 && rightType.depth > 0 && leftType.depth + rightType.depth > 2;
  if (!isLinearAlgebra) return evaluateComponentwise(operator, left, right, scalar);
  if (leftType.kind === 'vector') return (right as Constant[]).map((column) => evaluateDot(left, column, scalar));
  const rows = transposeMatrix(left);
  const multiplyColumn = (column: Constant): Constant => rows.map((row) => evaluateDot(row, column, scalar));
  return rightType.kind === 'vector' ? multiplyColumn(right) : (right as Constant[]).map(multiplyColumn);
}
