/** The type rules and constant evaluation of value constructors. */
import { Phase, type Call } from '../syntax/ast.ts';
import { convertConstant, getComponents, getZeroValue, type Constant } from './constants.ts';
import type { CheckContext } from './context.ts';
import { createArrayType, NUMERIC_GENERATORS, resolveType } from './resolve-types.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, findCommonType, getComponentCount, getElementType } from './types.ts';
import { getMatrixType, getVectorType, isConstructible, replaceScalar } from './types.ts';
import type { MatrixType, Type, VectorType } from './types.ts';

export function formatOperandTypes(call: Call): string {
  const names = call.operands.slice(0, 17).map((operand, index) => (index < 16 ? operand.type.name : '...'));
  return `(${names.join(', ')})`;
}

function createMismatchError(context: CheckContext, call: Call): Error {
  return context.createError(
    call,
    `no matching constructor for ${context.file.getExcerpt(call.callee)}${formatOperandTypes(call)}`,
  );
}

/** Infers the template argument of `vecN(...)`, `matCxR(...)` or `array(...)`. */
function inferType(context: CheckContext, call: Call): Type | undefined {
  const { callee, operands } = call;
  if (callee.declaration || callee.templateArguments) return undefined;
  const generator = NUMERIC_GENERATORS.get(callee.name.text);
  if (!generator && callee.name.text !== 'array') return undefined;
  let common: Type | undefined = generator
    ? generator.columnCount
      ? ABSTRACT_FLOAT
      : ABSTRACT_INT
    : operands[0]?.type;
  for (const [index, { type }] of operands.entries()) {
    const element = generator ? type.scalar : type;
    common = index === 0 && !generator?.columnCount ? element : common && element && findCommonType(common, element);
  }
  if (!common || (operands.length === 0 && generator?.columnCount)) throw createMismatchError(context, call);
  if (!generator) return createArrayType(context, call, common, operands.length);
  const { rowCount, columnCount } = generator;
  return columnCount ? getMatrixType(common.scalar!, columnCount, rowCount) : getVectorType(common.scalar!, rowCount);
}

/** Whether the call converts one scalar, vector or matrix to another of the same shape. */
export function isConversion({ type, operands }: Call): boolean {
  if (operands.length !== 1 || !type.scalar) return false;
  const from = operands[0]!.type;
  return from.kind === type.kind && replaceScalar(from, type.scalar) === type;
}

function getVectorParameters({ operands }: Call, type: VectorType): Type[] | undefined {
  const counts = operands.map((operand) => getComponentCount(operand.type));
  const total = counts.reduce((sum, count) => sum + count);
  return total === type.count || total === 1 ? counts.map((count) => getVectorType(type.element, count)) : undefined;
}

function getMatrixParameters({ operands }: Call, { element, count }: MatrixType): Type[] | undefined {
  const parameter =
    operands.length === count ? element : operands.length === count * element.count ? element.element : undefined;
  return parameter && operands.map(() => parameter);
}

function getParameterTypes(call: Call): Type[] | undefined {
  const { type, operands } = call;
  if (type.kind === 'vector') return getVectorParameters(call, type);
  if (type.kind === 'matrix') return getMatrixParameters(call, type);
  const count = type.kind === 'struct' ? type.members.length : type.kind === 'array' ? type.count : 0;
  return operands.length === count ? operands.map((_, index) => getElementType(type, index)) : undefined;
}

function evaluateConstructor({ type, operands }: Call): Constant {
  const values = operands.map((operand) => operand.value as Constant);
  if (type.kind === 'vector') {
    if (values.length === type.count) return values;
    return values.length === 1 ? new Array(type.count).fill(values[0]) : getComponents(values);
  }
  if (type.kind !== 'matrix' || values.length === type.count) return values;
  const rowCount = type.element.count;
  return Array.from({ length: type.count }, (_, column) => values.slice(column * rowCount, (column + 1) * rowCount));
}

/** Checks a call of a type, whose operands are already checked. */
export function checkConstructor(context: CheckContext, call: Call): void {
  const { operands } = call;
  const type = (call.type = inferType(context, call) ?? resolveType(context, call.callee));
  if (!isConstructible(type)) throw context.createError(call, `'${type.name}' is not constructible`);
  if (operands.length === 0) {
    call.value = getZeroValue(type);
  } else if (isConversion(call)) {
    const operand = operands[0]!;
    if (call.phase !== Phase.Runtime)
      context.foldExpression(call, () => convertConstant(operand.value!, operand.type, type));
  } else {
    const parameters = getParameterTypes(call);
    if (!parameters) throw createMismatchError(context, call);
    operands.forEach((operand, index) =>
      context.convertExpression(operand, parameters[index]!, 'the constructor argument'),
    );
    if (call.phase !== Phase.Runtime) call.value = evaluateConstructor(call);
  }
}
