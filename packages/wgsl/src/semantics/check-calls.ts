/** The type rules of calls. */
import { getRootVariable, Phase, type Call, type Expression, type FunctionDeclaration } from '../syntax/ast.ts';
import { BUILTINS, type Builtin } from './builtins.ts';
import { checkConstructor, formatOperandTypes } from './check-constructors.ts';
import { getComponents, type Constant } from './constants.ts';
import type { CheckContext } from './context.ts';
import { EVALUATORS, OPERAND_CONSTRAINTS } from './evaluate-builtins.ts';
import { formatSignature, resolveOverload } from './overloads.ts';
import { getTemplateArguments, isPredeclaredType, resolveType } from './resolve-types.ts';
import { getTextureParameterType, getTextureResultType, getTextureRoles } from './textures.ts';
import { ABSTRACT_INT, BOOL, F16, isConstructible, replaceScalar, TypeFlag, U32, type Type } from './types.ts';

export function checkCall(context: CheckContext, call: Call): void {
  const { callee, operands } = call;
  for (const operand of operands) {
    context.checkValue(operand);
    call.phase = Math.max(call.phase, operand.phase);
  }
  const name = callee.name.text;
  const target = callee.declaration ?? BUILTINS.get(name);
  if (target?.kind === 'fn') checkUserCall(context, call, target);
  else if (target?.kind === 'builtin') checkBuiltinCall(context, call, target);
  else if (target ? target.kind === 'struct' || target.kind === 'alias' : isPredeclaredType(name))
    checkConstructor(context, call);
  else
    throw context.createError(
      callee,
      target ? `cannot call '${name}', which is a '${target.kind}'` : `unknown function '${name}'`,
    );
}

function recordImpureCall(context: CheckContext, call: Call): FunctionDeclaration {
  const caller = context.currentFunction;
  if (!caller) throw context.createError(call, `'${call.callee.name.text}' cannot be called at module scope`);
  call.phase = Phase.Runtime;
  context.effectCount++;
  caller.calls.push(call);
  return caller;
}

/** A pointer to a buffer converts to a pointer to a smaller or runtime-sized buffer. */
function isBufferConversion(from: Type, to: Type): boolean {
  if (from.kind !== 'pointer' || to.kind !== 'pointer' || from.space !== to.space || from.access !== to.access)
    return false;
  return from.element.kind === 'buffer' && to.element.kind === 'buffer' && to.element.size <= from.element.size;
}

function checkUserCall(context: CheckContext, call: Call, callee: FunctionDeclaration): void {
  const { operands } = call;
  const { parameters, name } = callee;
  const caller = recordImpureCall(context, call);
  getTemplateArguments(context, call.callee, 0);
  if (callee.stage) throw context.createError(call, `entry point '${name.text}' cannot be called`);
  if (operands.length !== parameters.length) {
    const expected = `${parameters.length} argument${parameters.length === 1 ? '' : 's'}`;
    throw context.createError(call, `'${name.text}' takes ${expected}, found ${operands.length}`);
  }
  operands.forEach((operand, index) => {
    const { type, name: parameterName } = parameters[index]!;
    if (operand.type !== type && !isBufferConversion(operand.type, type)) {
      context.convertExpression(operand, type, `parameter '${parameterName.text}' of '${name.text}'`);
    }
    if (type.kind === 'pointer') caller.writes.push({ offset: call.end - 1, root: getRootVariable(operand), call });
  });
  call.target = callee;
  call.type = callee.type;
}

function createOverloadError(context: CheckContext, call: Call, expected: string): Error {
  return context.createError(
    call,
    `no matching overload for ${call.callee.name.text}${formatOperandTypes(call)}; expected ${expected}`,
  );
}

function checkBuiltinCall(context: CheckContext, call: Call, builtin: Builtin): void {
  const { name, category } = builtin;
  const { operands } = call;
  call.target = builtin;
  if (category !== 'pure') recordImpureCall(context, call);
  if (category === 'subgroup') context.requireExtension(call, 'subgroups', name);
  const [template] = getTemplateArguments(context, call.callee, name === 'bitcast' || name.endsWith('View') ? 1 : 0);
  if (builtin.signatures.length > 0) call.type = checkOverloadedCall(context, call, builtin);
  else if (category === 'texture') call.type = checkTextureCall(context, call, name);
  else if (name === 'bitcast') call.type = checkBitcast(context, call, resolveType(context, template!));
  else call.type = checkPointerCall(context, call, name, template && resolveType(context, template));

  if (name === 'subgroupBroadcast' || name === 'quadBroadcast')
    context.requirePhase(operands[1]!, Phase.Constant, "'id'");
  if (category === 'atomic' || name === 'workgroupUniformLoad') recordPointerAccess(context, operands[0]!, name);
  const validate = OPERAND_CONSTRAINTS[name];
  if (validate) context.validateConstants(call, () => validate(operands.map(getConstantValue)));
  if (call.phase === Phase.Runtime) return;
  const values = operands.map((operand) => operand.value as Constant);
  context.foldExpression(call, () => {
    validate?.(values);
    return EVALUATORS[name]!(values, operands[0]!.type.scalar!, call.type);
  });
}

function getConstantValue(expression: Expression): Constant | undefined {
  return expression.phase === Phase.Constant ? expression.value : undefined;
}

function recordPointerAccess(context: CheckContext, pointer: Expression, name: string): void {
  const root = getRootVariable(pointer);
  if (name !== 'atomicStore') context.currentFunction!.reads.add(root);
  if (!name.endsWith('Load')) context.currentFunction!.writes.push({ offset: pointer.end, root, call: undefined });
}

function checkOverloadedCall(context: CheckContext, call: Call, { name, signatures }: Builtin): Type {
  const { operands } = call;
  const overload = resolveOverload(
    context.types,
    signatures,
    operands.map(({ type }) => type),
    call.phase === Phase.Constant,
  );
  if (!overload)
    throw createOverloadError(context, call, signatures.map((text) => formatSignature(name, text)).join(', or '));
  operands.forEach((operand, index) => context.convertExpression(operand, overload.parameters[index]!));
  return overload.result;
}

function checkBitcast(context: CheckContext, call: Call, type: Type): Type {
  const operand = call.operands[0];
  if (operand?.type.scalar === ABSTRACT_INT) {
    const isUnsigned = getComponents<bigint>(operand.value!).every((component) => component >= 0n);
    if (isUnsigned && type.scalar === U32) context.convertExpression(operand, replaceScalar(operand.type, U32));
  }
  if (operand && operand.type.flags & TypeFlag.Abstract && operand.type.kind === 'vector') {
    const halves = replaceScalar(operand.type, F16);
    if (halves.size === type.size && context.extensions.has('f16')) context.convertExpression(operand, halves);
  }
  const from = operand && context.concretizeExpression(operand);
  const isNumeric = (other: Type): boolean =>
    (other.kind === 'scalar' || other.kind === 'vector') && other.scalar !== BOOL;
  if (from && call.operands.length === 1 && isNumeric(from) && isNumeric(type) && from.size === type.size) return type;
  throw createOverloadError(context, call, `a numeric scalar or vector of the same size as '${type.name}'`);
}

function checkTextureCall(context: CheckContext, call: Call, name: string): Type {
  const { operands } = call;
  const texture = operands.map(({ type }) => type).find((type) => type.kind === 'texture');
  const roles = texture && getTextureRoles(name, texture, operands.length);
  if (!roles) throw createOverloadError(context, call, texture ? 'another type of texture' : 'a texture');
  const parameters = roles.map((role, index) => getTextureParameterType(role, texture, operands[index]?.type));
  if (roles.length !== operands.length) {
    throw createOverloadError(context, call, `${name}(${parameters.map((type) => type.name).join(', ')})`);
  }
  operands.forEach((operand, index) => {
    const role = roles[index]!;
    context.convertExpression(operand, parameters[index]!, `argument ${index + 1} of '${name}'`);
    if (role !== 'offset' && role !== 'component') return;
    context.requirePhase(operand, Phase.Constant, `'${role}'`);
    const [low, high] = role === 'offset' ? [-8n, 7n] : [0n, 3n];
    if (getComponents<bigint>(operand.value!).some((component) => component < low || component > high)) {
      throw context.createError(operand, `'${role}' must be in the range [${low}, ${high}]`);
    }
  });
  return getTextureResultType(name, texture);
}

/** Checks the functions that are generic over the store type of a pointer. */
function checkPointerCall(context: CheckContext, call: Call, name: string, viewType: Type | undefined): Type {
  const [first, ...integers] = call.operands;
  const pointer = first?.type.kind === 'pointer' ? first.type : undefined;
  const element = pointer?.element;
  if (name === 'workgroupUniformLoad') {
    const result = element?.kind === 'atomic' ? element.element : element;
    if (pointer?.space === 'workgroup' && integers.length === 0 && isConstructible(result!)) return result!;
    throw createOverloadError(context, call, "a 'workgroup' pointer to a constructible or atomic type");
  }
  if (name === 'arrayLength') {
    if (element?.kind === 'array' && element.flags & TypeFlag.RuntimeSized && integers.length === 0) return U32;
    throw createOverloadError(context, call, 'a pointer to a runtime-sized array');
  }
  const integerCount = name === 'bufferLength' ? 0 : name === 'bufferView' ? 1 : 2;
  if (!pointer || element?.kind !== 'buffer' || integers.length !== integerCount) {
    throw createOverloadError(context, call, `a pointer to a buffer and ${integerCount} integer arguments`);
  }
  for (const operand of integers) {
    const type = operand.type === ABSTRACT_INT || !operand.type.scalar?.isInteger ? U32 : operand.type.scalar;
    context.convertExpression(operand, type, `the offset or size of '${name}'`);
  }
  if (!viewType) return U32;
  const invalidFlags = ~(TypeFlag.RuntimeSized | TypeFlag.F16);
  if (viewType.flags & invalidFlags || (integerCount === 2 && !(viewType.flags & TypeFlag.RuntimeSized))) {
    throw context.createError(call.callee, `'${viewType.name}' is not valid as the template argument of '${name}'`);
  }
  const offset = Number(getConstantValue(integers[0]!) ?? 0);
  if (offset < 0 || offset % viewType.alignment) {
    throw context.createError(
      integers[0]!,
      `the offset must be a non-negative multiple of ${viewType.alignment}, found ${offset}`,
    );
  }
  return context.types.getPointerType(pointer.space, viewType, pointer.access);
}
