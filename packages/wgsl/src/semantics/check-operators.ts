/** The type rules of unary and binary operators. */
import { Phase, type BinaryOperator, type Expression, type Unary } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import type { CheckContext } from './context.ts';
import { evaluateUnary, validateRightOperand } from './evaluate-operators.ts';
import { BOOL, findCommonType, getComponentCount, getMatrixType } from './types.ts';
import { getVectorType, isConvertible, replaceScalar, U32, type ScalarType, type Type } from './types.ts';

/** Checks `-`, `!` or `~`, whose operand is already checked. */
export function checkUnaryOperator(context: CheckContext, expression: Unary): void {
  const { operator, operand } = expression;
  const { scalar, kind, name } = operand.type;
  const isValid =
    operator === '!' ? scalar === BOOL : operator === '~' ? scalar?.isInteger : scalar !== BOOL && scalar !== U32;
  if (!scalar || kind === 'matrix' || !isValid) {
    throw context.createError(expression, `no matching overload for operator ${operator} (${name})`);
  }
  expression.type = operand.type;
  expression.phase = operand.phase;
  if (operand.phase !== Phase.Runtime)
    context.foldExpression(expression, () => evaluateUnary(operator, operand.value!, scalar));
}

function getMatrixResultType(operator: BinaryOperator, left: Type, right: Type, scalar: ScalarType): Type | undefined {
  if (operator === '+' || operator === '-') return left === right ? left : undefined;
  if (operator !== '*') return undefined;
  if (left.kind === 'scalar') return right;
  if (right.kind === 'scalar') return left;
  if (left.kind === 'vector' && right.kind === 'matrix')
    return left === right.element ? getVectorType(scalar, right.count) : undefined;
  if (left.kind !== 'matrix') return undefined;
  if (right.kind === 'vector') return left.count === right.count ? left.element : undefined;
  const isValid = right.kind === 'matrix' && left.count === right.element.count;
  return isValid ? getMatrixType(scalar, right.count, left.element.count) : undefined;
}

/** Returns the result type for operands that both have the component type `scalar`. */
function getResultType(operator: BinaryOperator, left: Type, right: Type, scalar: ScalarType): Type | undefined {
  if (left.kind === 'matrix' || right.kind === 'matrix') return getMatrixResultType(operator, left, right, scalar);
  switch (operator) {
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      if (scalar === BOOL) return undefined;
      return left === right || right === scalar ? left : left === scalar ? right : undefined;
    case '&':
    case '|':
    case '^':
      return left === right && (scalar.isInteger || (scalar === BOOL && operator !== '^')) ? left : undefined;
    case '&&':
    case '||':
      return left === BOOL && right === BOOL ? BOOL : undefined;
    default:
      if (left !== right || (scalar === BOOL && operator !== '==' && operator !== '!=')) return undefined;
      return replaceScalar(left, BOOL);
  }
}

function checkShift(context: CheckContext, left: Expression, right: Expression): Type | undefined {
  const amountType = getVectorType(U32, getComponentCount(left.type));
  if (!left.type.scalar?.isInteger || !isConvertible(right.type, amountType)) return undefined;
  context.convertExpression(right, amountType);
  return right.phase === Phase.Constant ? left.type : context.concretizeExpression(left);
}

function checkOperands(
  context: CheckContext,
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
): Type | undefined {
  if (!left.type.scalar || !right.type.scalar) return undefined;
  const scalar = findCommonType(left.type.scalar, right.type.scalar);
  if (!scalar) return undefined;
  const leftType = replaceScalar(left.type, scalar);
  const rightType = replaceScalar(right.type, scalar);
  const result = getResultType(operator, leftType, rightType, scalar);
  if (result) {
    context.convertExpression(left, leftType);
    context.convertExpression(right, rightType);
  }
  return result;
}

/** Converts the already checked operands to the parameter types of `operator` and returns the result type. */
export function checkBinaryOperator(
  context: CheckContext,
  span: Span,
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
): Type {
  const isShift = operator === '<<' || operator === '>>';
  const result = isShift ? checkShift(context, left, right) : checkOperands(context, operator, left, right);
  if (!result) {
    throw context.createError(
      span,
      `no matching overload for operator ${operator} (${left.type.name}, ${right.type.name})`,
    );
  }
  if (isShift || operator === '/' || operator === '%') {
    if (right.phase !== Phase.Constant) context.effectCount++;
    else context.validateConstants(span, () => validateRightOperand(operator, right.value!, left.type.scalar!));
  }
  return result;
}
