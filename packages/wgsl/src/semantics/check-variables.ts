/** Checks `var`, `let`, `const` and `override` declarations, and const assertions. */
import { findAttribute, getRootVariable, Phase, type ConstAssert, type Variable } from '../syntax/ast.ts';
import type { CheckContext } from './context.ts';
import { createPointerType, resolveAddressSpace, resolveType } from './resolve-types.ts';
import { BOOL, isConstructible, isHandle, TypeFlag, type AddressSpace } from './types.ts';

const RESOURCE_SPACES: AddressSpace[] = ['uniform', 'storage', 'handle'];

export function checkConstAssert(context: CheckContext, { condition }: ConstAssert): void {
  context.checkValue(condition);
  context.convertExpression(condition, BOOL, 'the assertion');
  context.requirePhase(condition, Phase.Constant, 'the assertion');
  if (!condition.value) throw context.createError(condition, 'const assertion failed');
}

export function checkVariable(context: CheckContext, variable: Variable): void {
  const { kind, initializer, nameSpan } = variable;
  const declaredType = variable.declaredType && resolveType(context, variable.declaredType);
  if (initializer) {
    context.checkValue(initializer);
    if (declaredType)
      context.convertExpression(initializer, declaredType, `the initializer of '${variable.name.text}'`);
    else if (kind !== 'const') context.concretizeExpression(initializer);
    const phase = kind === 'const' ? Phase.Constant : variable.isGlobal ? Phase.Override : Phase.Runtime;
    context.requirePhase(initializer, phase, `the initializer of this '${kind}'`);
  }
  const type = declaredType ?? initializer?.type;
  if (!type) throw context.createError(nameSpan, `'${variable.name.text}' requires a type or an initializer`);
  variable.type = type;
  if (kind === 'var') return checkStorage(context, variable);
  context.validateAttributes(variable.attributes, kind === 'override' ? ['id'] : [], `'${kind}'`);
  const isReferenceLike = type.kind === 'pointer' || isHandle(type);
  if (kind === 'override' ? type.kind !== 'scalar' : !isConstructible(type) && !isReferenceLike) {
    throw context.createError(nameSpan, `'${type.name}' is not valid as the type of '${kind}'`);
  }
  if (isReferenceLike) variable.root = getRootVariable(initializer!);
  if (kind !== 'let') variable.value = initializer?.value;
}

function getAddressSpace(context: CheckContext, variable: Variable): AddressSpace {
  const { templateArguments, isGlobal, nameSpan } = variable;
  if (!templateArguments) {
    if (!isGlobal) return 'function';
    if (isHandle(variable.type)) return 'handle';
    throw context.createError(nameSpan, `module-scope variable '${variable.name.text}' requires an address space`);
  }
  if (templateArguments.length > 2)
    throw context.createError(templateArguments[2]!, "'var' takes at most 2 template arguments");
  const space = resolveAddressSpace(context, templateArguments[0]!);
  if ((space === 'function') !== isGlobal) return space;
  throw context.createError(
    templateArguments[0]!,
    `the '${space}' address space is not valid at ${isGlobal ? 'module' : 'function'} scope`,
  );
}

function checkStorage(context: CheckContext, variable: Variable): void {
  const { type, attributes, nameSpan } = variable;
  const space = getAddressSpace(context, variable);
  variable.view = createPointerType(context, nameSpan, space, type, variable.templateArguments?.[1]);
  if (!variable.isGlobal) return;
  if (type.flags & TypeFlag.RuntimeSized && space !== 'storage') {
    throw context.createError(nameSpan, `runtime-sized '${type.name}' is only valid in the 'storage' address space`);
  }
  if (variable.initializer && space !== 'private') {
    throw context.createError(
      variable.initializer,
      `a variable in the '${space}' address space cannot have an initializer`,
    );
  }
  const required = RESOURCE_SPACES.includes(space) ? ['group', 'binding'] : [];
  context.validateAttributes(attributes, required, `a variable in the '${space}' address space`);
  for (const name of required) {
    if (context.checkIntegerAttribute(findAttribute(attributes, name)) !== undefined) continue;
    throw context.createError(nameSpan, `resource variable '${variable.name.text}' requires '@${name}'`);
  }
}

/** Returns the value of an integer attribute that is already checked. */
export function getAttributeValue(variable: Variable, name: string): number | undefined {
  const attribute = findAttribute(variable.attributes, name);
  return attribute && Number(attribute.operands[0]!.value);
}
