/** Orders and checks the module-scope declarations. */
import type * as ast from '../syntax/ast.ts';
import { findAttribute, Phase } from '../syntax/ast.ts';
import { AliasChecker } from './check-aliasing.ts';
import { checkStageRestrictions } from './check-call-graph.ts';
import { checkValue } from './check-expressions.ts';
import { checkFunctionBody } from './check-statements.ts';
import { checkConstAssert, checkVariable } from './check-variables.ts';
import { CheckContext } from './context.ts';
import { checkEntryPointInterface, checkInterfaceAttributes, INTERFACE_ATTRIBUTES } from './interface.ts';
import { OverrideTable, type OverrideValues } from './overrides.ts';
import { resolveType, validateTypeLimits } from './resolve-types.ts';
import {
  createStructType,
  findCommonType,
  isConstructible,
  isHandle,
  TypeFlag,
  VOID,
  type Type,
  type TypeTable,
} from './types.ts';

/** A module that has passed type checking. */
export interface Program {
  unit: ast.TranslationUnit;
  types: TypeTable;
  /** Callees come before their callers. */
  functions: ast.FunctionDeclaration[];
  /** Each override comes after those that its initializer uses. */
  overrideIds: Map<ast.Variable, number>;
}

type Declaration = ast.TranslationUnit['declarations'][number];

const STAGES: ast.Stage[] = ['vertex', 'fragment', 'compute'];
const FUNCTION_ATTRIBUTES = [...STAGES, 'workgroup_size', 'subgroup_size', 'must_use', 'diagnostic'];
const MEMBER_ATTRIBUTES = [...INTERFACE_ATTRIBUTES, 'size', 'align'];
const MAX_PARAMETER_COUNT = 255;

/** Checks `unit` and annotates its syntax tree. Throws an `InputError` at the first error. */
export function checkModule(unit: ast.TranslationUnit, overrideValues: OverrideValues = {}): Program {
  const context = new CheckContext(unit, checkValue);
  const overrides = new OverrideTable(context, overrideValues);
  const functions: ast.FunctionDeclaration[] = [];
  for (const declaration of sortDeclarations(context, unit.declarations)) {
    if (declaration.kind === 'fn') functions.push(checkFunction(context, declaration));
    else if (declaration.kind === 'struct') declaration.type = checkStruct(context, declaration);
    else if (declaration.kind === 'alias') declaration.type = resolveType(context, declaration.declaredType);
    else if (declaration.kind === 'const_assert') checkConstAssert(context, declaration);
    else checkVariable(context, declaration);
    if (declaration.kind === 'override') overrides.addOverride(declaration);
  }
  for (const declaration of functions) if (declaration.stage) checkStageRestrictions(context, declaration);
  new AliasChecker(context).checkFunctions(functions);
  return { unit, types: context.types, functions, overrideIds: overrides.assignIds() };
}

/** Resolves module-scope names and returns the declarations with each after those that it uses. */
function sortDeclarations(context: CheckContext, declarations: Declaration[]): Set<Declaration> {
  const sorted = new Set<Declaration>();
  const visited = new Set<Declaration>();
  for (const root of declarations) {
    if (visited.has(root)) continue;
    visited.add(root);
    const stack = [{ declaration: root, nextIndex: 0 }];
    while (stack.length > 0) {
      const frame = stack[stack.length - 1]!;
      const reference = frame.declaration.references[frame.nextIndex++];
      if (!reference) {
        sorted.add(stack.pop()!.declaration);
        continue;
      }
      const declaration = (reference.declaration = reference.name.global);
      if (!declaration || sorted.has(declaration)) continue;
      if (visited.has(declaration)) throw context.createError(reference, `'${reference.name.text}' depends on itself`);
      visited.add(declaration);
      stack.push({ declaration, nextIndex: 0 });
    }
  }
  return sorted;
}

function checkStruct(context: CheckContext, declaration: ast.StructDeclaration): Type {
  const names = new Set<string>();
  const fields = declaration.members.map(({ name, nameSpan, attributes, declaredType }, index) => {
    const type = resolveType(context, declaredType);
    context.validateAttributes(attributes, MEMBER_ATTRIBUTES, 'a structure member');
    const size = context.checkIntegerAttribute(findAttribute(attributes, 'size'), type.size);
    const alignment = context.checkIntegerAttribute(findAttribute(attributes, 'align'), 1);
    const isRuntimeSized = type.flags & TypeFlag.RuntimeSized;
    let problem;
    if (names.has(name)) problem = `duplicate member '${name}'`;
    else if (
      type.flags & (TypeFlag.NotStorable | TypeFlag.OverrideSized | TypeFlag.Buffer) ||
      (isRuntimeSized && type.kind !== 'array')
    ) {
      problem = `'${type.name}' is not valid as the type of a structure member`;
    } else if (isRuntimeSized && (size ?? index < declaration.members.length - 1)) {
      problem = `runtime-sized member '${name}' must be last and cannot have '@size'`;
    } else if (alignment && (alignment & (alignment - 1) || alignment % type.alignment)) {
      problem = `'@align' of '${name}' must be a power of 2 and a multiple of ${type.alignment}, found ${alignment}`;
    }
    if (problem) throw context.createError(nameSpan, problem);
    names.add(name);
    return { name, type, size, alignment, attributes: checkInterfaceAttributes(context, attributes, type) };
  });
  return validateTypeLimits(context, declaration.nameSpan, createStructType(declaration.name.text, fields));
}

function checkFunction(context: CheckContext, declaration: ast.FunctionDeclaration): ast.FunctionDeclaration {
  const { attributes, parameters, declaredType, returnAttributes, nameSpan } = declaration;
  context.validateAttributes(attributes, FUNCTION_ATTRIBUTES, 'a function');
  const [stage, secondStage] = STAGES.filter((name) => findAttribute(attributes, name));
  if (secondStage) throw context.createError(nameSpan, `'@${stage}' and '@${secondStage}' cannot be combined`);
  if (parameters.length > MAX_PARAMETER_COUNT) {
    throw context.createError(nameSpan, `the parameter count exceeds the limit of ${MAX_PARAMETER_COUNT}`);
  }
  declaration.stage = stage;
  checkWorkgroupSize(context, declaration);
  const allowed = stage ? INTERFACE_ATTRIBUTES : [];
  const subject = stage ? 'an input or output' : 'a function that is not an entry point';
  declaration.parameterInterfaces = parameters.map((parameter) => {
    const type = (parameter.type = resolveType(context, parameter.declaredType!));
    if (!isConstructible(type) && type.kind !== 'pointer' && !isHandle(type)) {
      throw context.createError(parameter, `'${type.name}' is not valid as the type of a parameter`);
    }
    context.validateAttributes(parameter.attributes, allowed, subject);
    return checkInterfaceAttributes(context, parameter.attributes, type);
  });
  const type = (declaration.type = declaredType ? resolveType(context, declaredType) : VOID);
  if (declaredType && !isConstructible(type))
    throw context.createError(declaredType, `'${type.name}' is not valid as a return type`);
  if (!declaredType && findAttribute(attributes, 'must_use'))
    throw context.createError(nameSpan, "'@must_use' requires a return type");
  context.validateAttributes(returnAttributes, allowed, subject);
  declaration.returnInterface = checkInterfaceAttributes(context, returnAttributes, type);
  if (stage) checkEntryPointInterface(context, declaration, stage);
  context.currentFunction = declaration;
  checkFunctionBody(context, declaration);
  context.currentFunction = undefined;
  return declaration;
}

function checkWorkgroupSize(context: CheckContext, { attributes, stage, nameSpan }: ast.FunctionDeclaration): void {
  const attribute = findAttribute(attributes, 'workgroup_size');
  const subgroupSize = findAttribute(attributes, 'subgroup_size');
  if (stage !== 'compute') {
    const invalid = attribute ?? subgroupSize;
    if (invalid) throw context.createError(invalid, `'@${invalid.name}' requires '@compute'`);
    return;
  }
  if (!attribute) throw context.createError(nameSpan, "a compute entry point requires '@workgroup_size'");
  if (subgroupSize) {
    context.requireExtension(subgroupSize, 'subgroup_size_control', '@subgroup_size');
    context.checkInteger(subgroupSize.operands[0]!, "'@subgroup_size'", 1, Phase.Override);
  }
  for (const operand of attribute.operands) context.checkInteger(operand, "'@workgroup_size'", 1, Phase.Override);
  const common = attribute.operands
    .map(({ type }) => type)
    .reduce((first, second) => findCommonType(first, second) ?? first);
  const type = context.types.getConcreteType(common);
  for (const operand of attribute.operands) context.convertExpression(operand, type, "'@workgroup_size'");
}
