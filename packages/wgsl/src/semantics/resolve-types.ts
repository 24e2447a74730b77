/** Resolves type specifiers. */
import { Phase, type Expression, type Identifier } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import type { CheckContext } from './context.ts';
import { getChannelType, TEXEL_FORMATS, TEXTURE_SHAPES } from './textures.ts';
import {
  BOOL,
  F16,
  F32,
  getMatrixType,
  getVectorType,
  I32,
  SAMPLER,
  SAMPLER_COMPARISON,
  TypeFlag,
  U32,
} from './types.ts';
import type { AccessMode, AddressSpace, PointerType, ScalarType, Type, VectorType } from './types.ts';

/** Bounds every recursive walk of a type. The specification guarantees 15. */
const MAX_TYPE_DEPTH = 64;

const ADDRESS_SPACES: AddressSpace[] = ['function', 'private', 'workgroup', 'uniform', 'storage', 'immediate'];
const ACCESS_MODES: AccessMode[] = ['read', 'write', 'read_write'];

const PREDECLARED_TYPES = new Map<string, Type>(
  [BOOL, I32, U32, F32, F16, SAMPLER, SAMPLER_COMPARISON].map((type) => [type.name, type]),
);

/** The vector and matrix type generators. A vector has no `columnCount`. */
export const NUMERIC_GENERATORS = new Map<string, { rowCount: number; columnCount?: number }>();

for (const rowCount of [2, 3, 4]) {
  NUMERIC_GENERATORS.set(`vec${rowCount}`, { rowCount });
  for (const [suffix, scalar] of Object.entries({ i: I32, u: U32, f: F32, h: F16 })) {
    PREDECLARED_TYPES.set(`vec${rowCount}${suffix}`, getVectorType(scalar, rowCount));
    for (const columnCount of scalar.isFloat ? [2, 3, 4] : []) {
      NUMERIC_GENERATORS.set(`mat${columnCount}x${rowCount}`, { rowCount, columnCount });
      PREDECLARED_TYPES.set(`mat${columnCount}x${rowCount}${suffix}`, getMatrixType(scalar, columnCount, rowCount));
    }
  }
}

export function isPredeclaredType(name: string): boolean {
  return (
    PREDECLARED_TYPES.has(name) ||
    NUMERIC_GENERATORS.has(name) ||
    TEXTURE_SHAPES.has(name) ||
    /^(array|atomic|ptr|buffer)$/.test(name)
  );
}

export function resolveType(context: CheckContext, expression: Expression): Type {
  if (expression.kind !== 'identifier') throw context.createError(expression, 'expected a type');
  const { declaration } = expression;
  const name = expression.name.text;
  if (declaration && declaration.kind !== 'struct' && declaration.kind !== 'alias') {
    throw context.createError(expression, `expected a type, but '${name}' is declared as a '${declaration.kind}'`);
  }
  const type = declaration?.type ?? PREDECLARED_TYPES.get(name);
  if (!type) return resolveGenerator(context, expression);
  if (expression.templateArguments) throw context.createError(expression, `'${name}' takes no template arguments`);
  if (type.scalar === F16) context.requireExtension(expression, 'f16', name);
  return type;
}

export function getTemplateArguments(
  context: CheckContext,
  identifier: Identifier,
  minimum: number,
  maximum = minimum,
): Expression[] {
  const operands = identifier.templateArguments ?? [];
  if (operands.length >= minimum && operands.length <= maximum) return operands;
  const expected = minimum === maximum ? minimum : `${minimum} to ${maximum}`;
  const message = `'${identifier.name.text}' takes ${expected} template argument${expected === 1 ? '' : 's'}, found ${operands.length}`;
  throw context.createError(identifier, message);
}

function getAtomicElements({ extensions }: CheckContext): (ScalarType | VectorType)[] {
  return extensions.has('atomic_vec2u_min_max') ? [I32, U32, getVectorType(U32, 2)] : [I32, U32];
}

function resolveComponentType<T extends Type>(context: CheckContext, identifier: Identifier, allowed: T[]): T {
  const operand = getTemplateArguments(context, identifier, 1)[0]!;
  const type = resolveType(context, operand) as T;
  if (allowed.includes(type)) return type;
  const expected = allowed.map(({ name }) => name).join(' | ');
  throw context.createError(
    operand,
    `the component type of '${identifier.name.text}' must be ${expected}, found '${type.name}'`,
  );
}

function resolveGenerator(context: CheckContext, identifier: Identifier): Type {
  const name = identifier.name.text;
  const generator = NUMERIC_GENERATORS.get(name);
  if (generator) {
    const { rowCount, columnCount } = generator;
    if (columnCount) return getMatrixType(resolveComponentType(context, identifier, [F32, F16]), columnCount, rowCount);
    return getVectorType(resolveComponentType(context, identifier, [F32, I32, U32, F16, BOOL]), rowCount);
  }
  switch (name) {
    case 'array': {
      const [element, count] = getTemplateArguments(context, identifier, 1, 2);
      return createArrayType(
        context,
        identifier,
        resolveType(context, element!),
        resolveCount(context, count, 'the element count'),
      );
    }
    case 'atomic':
      return context.types.getAtomicType(resolveComponentType(context, identifier, getAtomicElements(context)));
    case 'ptr': {
      const [space, element, access] = getTemplateArguments(context, identifier, 2, 3);
      return createPointerType(
        context,
        identifier,
        resolveAddressSpace(context, space!),
        resolveType(context, element!),
        access,
      );
    }
    case 'buffer': {
      const size = resolveCount(context, getTemplateArguments(context, identifier, 0, 1)[0], 'the buffer size');
      const unit = context.extensions.has('f16') ? 2 : 4;
      if (typeof size === 'number' && size % unit)
        throw context.createError(identifier, `the buffer size must be a multiple of ${unit}`);
      return context.types.getBufferType(size);
    }
  }
  return resolveTexture(context, identifier);
}

function resolveCount(context: CheckContext, expression: Expression | undefined, subject: string): number | Expression {
  if (!expression) return 0;
  const count = context.checkInteger(expression, subject, 1, Phase.Override);
  return expression.phase === Phase.Constant ? count : expression;
}

export function validateTypeLimits(context: CheckContext, span: Span, type: Type): Type {
  if (type.depth > MAX_TYPE_DEPTH)
    throw context.createError(span, `type nesting exceeds the limit of ${MAX_TYPE_DEPTH}`);
  if (type.size >= 2 ** 32)
    throw context.createError(span, `the size of '${type.name}' exceeds the limit of 2^32 - 1 bytes`);
  return type;
}

export function createArrayType(context: CheckContext, span: Span, element: Type, count: number | Expression): Type {
  if (element.flags & (TypeFlag.NotStorable | TypeFlag.RuntimeSized | TypeFlag.OverrideSized | TypeFlag.Buffer)) {
    throw context.createError(span, `'${element.name}' is not valid as the element type of an array`);
  }
  return validateTypeLimits(context, span, context.types.getArrayType(element, count));
}

function resolveEnumerant<T extends string>(
  context: CheckContext,
  expression: Expression,
  allowed: T[],
  subject: string,
): T {
  if (expression.kind === 'identifier' && !expression.declaration && !expression.templateArguments) {
    const name = expression.name.text as T;
    if (allowed.includes(name)) return name;
  }
  const choices = allowed.length < 10 ? ` (${allowed.join(', ')})` : '';
  throw context.createError(
    expression,
    `expected ${subject}${choices}, found '${context.file.getExcerpt(expression)}'`,
  );
}

export function resolveAddressSpace(context: CheckContext, expression: Expression): AddressSpace {
  return resolveEnumerant(context, expression, ADDRESS_SPACES, 'an address space');
}

const UNSIZED = TypeFlag.RuntimeSized | TypeFlag.OverrideSized;

/** The type flags that each address space rejects. */
const INVALID_FLAGS: Record<AddressSpace, number> = {
  function: TypeFlag.NotStorable | TypeFlag.Atomic | TypeFlag.Buffer | UNSIZED,
  private: TypeFlag.NotStorable | TypeFlag.Atomic | TypeFlag.Buffer | UNSIZED,
  workgroup: TypeFlag.NotStorable | TypeFlag.WideAtomic,
  uniform: TypeFlag.NotStorable | TypeFlag.Atomic | TypeFlag.Bool | TypeFlag.OverrideSized,
  storage: TypeFlag.NotStorable | TypeFlag.Bool | TypeFlag.OverrideSized,
  immediate: TypeFlag.NotStorable | TypeFlag.Atomic | TypeFlag.Bool | TypeFlag.Buffer | UNSIZED,
  handle: 0,
};

/** Returns the type of a `ptr` specifier or of the address of a variable. */
export function createPointerType(
  context: CheckContext,
  span: Span,
  space: AddressSpace,
  element: Type,
  accessMode?: Expression,
): PointerType {
  if (element.flags & INVALID_FLAGS[space]) {
    throw context.createError(span, `'${element.name}' is not valid in the '${space}' address space`);
  }
  if (accessMode && space !== 'storage') {
    throw context.createError(accessMode, "only the 'storage' address space takes an access mode");
  }
  const isWritable = space === 'function' || space === 'private' || space === 'workgroup';
  const access = accessMode
    ? resolveEnumerant<AccessMode>(context, accessMode, ['read', 'read_write'], 'an access mode')
    : isWritable
      ? 'read_write'
      : 'read';
  if (element.flags & TypeFlag.Atomic && access === 'read') {
    throw context.createError(span, "atomic types in the 'storage' address space require the access mode 'read_write'");
  }
  return context.types.getPointerType(space, element, access);
}

function resolveTexture(context: CheckContext, identifier: Identifier): Type {
  const { types } = context;
  const name = identifier.name.text;
  const shape = TEXTURE_SHAPES.get(name);
  if (!shape) throw context.createError(identifier, `unknown type '${name}'`);
  if (shape.category === 'sampled') {
    const channel = resolveComponentType(context, identifier, [F32, I32, U32]);
    return types.getTextureType(`${name}<${channel.name}>`, shape, channel, 'read');
  }
  const operands = getTemplateArguments(context, identifier, shape.category === 'storage' ? 2 : 0);
  if (shape.category !== 'storage') return types.getTextureType(name, shape, F32, 'read');
  const format = resolveEnumerant(context, operands[0]!, [...TEXEL_FORMATS], 'a texel format');
  const access = resolveEnumerant(context, operands[1]!, ACCESS_MODES, 'an access mode');
  return types.getTextureType(`${name}<${format}, ${access}>`, shape, getChannelType(format), access, format);
}
