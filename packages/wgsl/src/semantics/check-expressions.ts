/** Type checks expressions, annotating each with its type, phase and constant value. */
import { flattenBinaryChain, getRootVariable, Phase } from '../syntax/ast.ts';
import type { Binary, Expression, Identifier, Index, Member, Unary } from '../syntax/ast.ts';
import { BUILTINS } from './builtins.ts';
import { checkCall } from './check-calls.ts';
import { checkBinaryOperator, checkUnaryOperator } from './check-operators.ts';
import { getConstantElement, getZeroValue, type Constant } from './constants.ts';
import type { CheckContext } from './context.ts';
import { evaluateBinary } from './evaluate-operators.ts';
import { isPredeclaredType } from './resolve-types.ts';
import { getVectorType, isConstructible, isHandle, VOID, type PointerType, type Type } from './types.ts';

/** Checks an expression whose value is used, applying the load rule to a reference. */
export function checkValue(context: CheckContext, expression: Expression): Type {
  checkExpression(context, expression);
  if (expression.view) checkLoad(context, expression);
  else if (expression.type === VOID) throw context.createError(expression, 'the function returns no value');
  return expression.type;
}

export function checkLoad(context: CheckContext, reference: Expression): void {
  const { type } = reference;
  if (!isConstructible(type)) {
    const hint = type.kind === 'atomic' ? "; use 'atomicLoad'" : '';
    throw context.createError(reference, `cannot load a value of type '${type.name}'${hint}`);
  }
  const root = getRootVariable(reference);
  if (root.isGlobal || root.kind === 'parameter') {
    context.effectCount++;
    context.currentFunction?.reads.add(root);
  }
}

/** Checks an expression that may remain a reference. */
export function checkExpression(context: CheckContext, expression: Expression): void {
  switch (expression.kind) {
    case 'identifier':
      return checkIdentifier(context, expression);
    case 'binary':
      return checkBinaryChain(context, expression);
    case 'call':
      return checkCall(context, expression);
    case 'member':
      return checkMember(context, expression);
    case 'index':
      return checkIndex(context, expression);
    case 'unary':
      return checkUnary(context, expression);
  }
}

function checkIdentifier(context: CheckContext, identifier: Identifier): void {
  const { declaration } = identifier;
  const name = identifier.name.text;
  if (!declaration || declaration.kind === 'fn' || declaration.kind === 'struct' || declaration.kind === 'alias') {
    const isKnown = declaration ?? (BUILTINS.has(name) || isPredeclaredType(name));
    throw context.createError(
      identifier,
      isKnown ? `expected a value, but '${name}' is a type or function` : `unknown identifier '${name}'`,
    );
  }
  if (identifier.templateArguments) throw context.createError(identifier, `'${name}' takes no template arguments`);
  const { kind, type } = declaration;
  identifier.type = type;
  identifier.view = isHandle(type) ? undefined : declaration.view;
  identifier.value = declaration.value;
  identifier.phase = kind === 'const' ? Phase.Constant : kind === 'override' ? Phase.Override : Phase.Runtime;
}

function checkUnary(context: CheckContext, expression: Unary): void {
  const { operator, operand } = expression;
  if (operator === '&') {
    checkExpression(context, operand);
    if (!operand.view) throw context.createError(operand, "the operand of '&' must be a reference");
    const isComponent =
      (operand.kind === 'member' || operand.kind === 'index') && getCompositeType(operand.base).kind === 'vector';
    if (isComponent) throw context.createError(operand, 'cannot take the address of a vector component');
    expression.type = operand.view;
    expression.phase = Phase.Runtime;
    return;
  }
  const type = checkValue(context, operand);
  if (operator !== '*') return checkUnaryOperator(context, expression);
  if (type.kind !== 'pointer') throw context.createError(operand, `cannot dereference a value of type '${type.name}'`);
  setView(context, expression, type, type.element);
}

function checkBinaryChain(context: CheckContext, outermost: Binary): void {
  const chain = flattenBinaryChain(outermost);
  checkValue(context, chain[0]!.left);
  for (const expression of chain) {
    const { operator, left, right } = expression;
    const { effectCount } = context;
    const isSkipped =
      left.phase === Phase.Constant && (operator === '&&' || operator === '||') && left.value === (operator === '||');
    if (isSkipped) context.unevaluatedDepth++;
    checkValue(context, right);
    if (isSkipped) context.unevaluatedDepth--;
    expression.hasRightEffects = context.effectCount !== effectCount;
    expression.type = checkBinaryOperator(context, expression, operator, left, right);
    expression.phase = Math.max(left.phase, right.phase);
    if (expression.phase === Phase.Runtime) continue;
    context.foldExpression(expression, () =>
      evaluateBinary(operator, left.value!, left.type, right.value!, right.type),
    );
  }
}

/** Returns the memory view that an access through `base`, a reference or a pointer, refines. */
function getBaseView(base: Expression): PointerType | undefined {
  return base.type.kind === 'pointer' ? base.type : base.view;
}

/** Returns the type that an index or member expression with this `base` decomposes. */
export function getCompositeType(base: Expression): Type {
  return base.type.kind === 'pointer' ? base.type.element : base.type;
}

/** Whether the expression selects several components of a vector in memory. It is assignable but has no address. */
export function isSwizzleView(expression: Expression): expression is Member & { view: PointerType } {
  return expression.kind === 'member' && expression.indices.length > 1 && expression.view !== undefined;
}

function setView(context: CheckContext, expression: Expression, { space, access }: PointerType, type: Type): void {
  expression.type = type;
  expression.view = context.types.getPointerType(space, type, access);
  expression.phase = Phase.Runtime;
}

function checkIndex(context: CheckContext, expression: Index): void {
  const { base, index } = expression;
  checkExpression(context, base);
  const indexType = checkValue(context, index);
  if (indexType.kind !== 'scalar' || !indexType.isInteger) {
    throw context.createError(index, `expected an integer for the index, found '${indexType.name}'`);
  }
  context.concretizeExpression(index);
  if (index.phase !== Phase.Constant) context.concretizeExpression(base);
  const type = getCompositeType(base);
  if (type.kind !== 'array' && type.kind !== 'vector' && type.kind !== 'matrix') {
    throw context.createError(base, `cannot index a value of type '${type.name}'`);
  }
  const position = Number(index.value);
  const isInBounds = position >= 0 && position < (type.count || Infinity);
  if (index.phase !== Phase.Constant) context.effectCount++;
  else if (!isInBounds && context.unevaluatedDepth === 0) {
    throw context.createError(index, `index ${position} is out of bounds for '${type.name}'`);
  }
  const view = getBaseView(base);
  if (view) return setView(context, expression, view, type.element);
  expression.type = type.element;
  expression.phase = Math.max(base.phase, index.phase);
  if (expression.phase === Phase.Runtime) return;
  expression.value = isInBounds
    ? getConstantElement(base.value as Constant, type, position)
    : getZeroValue(type.element);
}

function parseSwizzle(member: string, componentCount: number): number[] | undefined {
  const letters = 'xyzw'.includes(member[0]!) ? 'xyzw' : 'rgba';
  const indices: number[] = [];
  for (let position = 0; position < member.length; position++) {
    const index = letters.indexOf(member[position]!);
    if (index < 0 || index >= componentCount || position > 3) return undefined;
    indices.push(index);
  }
  return indices;
}

function checkMember(context: CheckContext, expression: Member): void {
  const { base, member } = expression;
  checkExpression(context, base);
  const composite = getCompositeType(base);
  const memberIndex = composite.kind === 'struct' ? composite.memberIndices.get(member) : undefined;
  const indices =
    composite.kind === 'vector'
      ? parseSwizzle(member, composite.count)
      : memberIndex === undefined
        ? undefined
        : [memberIndex];
  if (!indices) {
    const span = { start: expression.end - member.length, end: expression.end };
    throw context.createError(span, `'${composite.name}' has no member '${member}'`);
  }
  expression.indices = indices;
  const type =
    composite.kind === 'struct'
      ? composite.members[memberIndex!]!.type
      : getVectorType(composite.scalar!, indices.length);
  if (isSwizzleView(base)) {
    expression.base = base.base;
    expression.indices = indices.map((index) => base.indices[index]!);
  }
  const view = getBaseView(base);
  if (view) return setView(context, expression, view, type);
  expression.type = type;
  expression.phase = base.phase;
  if (base.phase === Phase.Runtime) return;
  const elements = indices.map((index) => getConstantElement(base.value as Constant, composite, index));
  expression.value = elements.length === 1 ? elements[0] : elements;
}
