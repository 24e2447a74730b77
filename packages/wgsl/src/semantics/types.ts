/** WGSL's types with their memory layout. Types are interned, so identity is equality. */
import { getOrCreate } from '../get-or-create.ts';
import type { Expression } from '../syntax/ast.ts';
import type { InterfaceAttributes } from './interface.ts';

export type AddressSpace = 'function' | 'private' | 'workgroup' | 'uniform' | 'storage' | 'immediate' | 'handle';
export type AccessMode = 'read' | 'write' | 'read_write';

/** Properties that a composite inherits from any of its elements. */
export const TypeFlag = {
  Abstract: 1,
  Bool: 2,
  Atomic: 4,
  RuntimeSized: 8,
  OverrideSized: 16,
  /** A pointer, a texture, a sampler or the absence of a value. */
  NotStorable: 32,
  Buffer: 64,
  F16: 128,
  /** `atomic<vec2<u32>>`. */
  WideAtomic: 256,
} as const;

interface TypeBase {
  /** The spelling used in messages. */
  name: string;
  size: number;
  alignment: number;
  flags: number;
  /** The nesting depth of a composite. */
  depth: number;
  /** The component type of a scalar, vector or matrix. */
  scalar: ScalarType | undefined;
}

export interface ScalarType extends TypeBase {
  kind: 'scalar';
  isInteger: boolean;
  isFloat: boolean;
  /** Indexed by component count; index 1 is the scalar itself. */
  vectors: (VectorType | ScalarType)[];
}

export interface VectorType extends TypeBase {
  kind: 'vector';
  element: ScalarType;
  count: number;
  stride: number;
  /** The matrices with this column type, indexed by column count. */
  matrices: MatrixType[];
}

export interface MatrixType extends TypeBase {
  kind: 'matrix';
  element: VectorType;
  count: number;
  stride: number;
}

export interface ArrayType extends TypeBase {
  kind: 'array';
  element: Type;
  /** Zero unless the element count is a const-expression. */
  count: number;
  stride: number;
  overrideCount: Expression | undefined;
}

export interface StructMember {
  name: string;
  type: Type;
  offset: number;
  attributes: InterfaceAttributes | undefined;
}

export interface StructType extends TypeBase {
  kind: 'struct';
  members: StructMember[];
  memberIndices: Map<string, number>;
  /** For the abstract result of `frexp` or `modf`: the same structure with another float type. */
  withScalar?: (scalar: ScalarType) => StructType;
}

export interface AtomicType extends TypeBase {
  kind: 'atomic';
  element: ScalarType | VectorType;
}

/** The opaque `buffer` and `buffer<N>`; `size` is N when that is a const-expression. */
export interface BufferType extends TypeBase {
  kind: 'buffer';
  overrideCount: Expression | undefined;
}

export interface PointerType extends TypeBase {
  kind: 'pointer';
  space: AddressSpace;
  element: Type;
  access: AccessMode;
}

export interface TextureShape {
  category: 'sampled' | 'depth' | 'storage' | 'external';
  dimension: '1d' | '2d' | '3d' | 'cube';
  isArrayed: boolean;
  isMultisampled: boolean;
}

export interface TextureType extends TypeBase, TextureShape {
  kind: 'texture';
  channel: ScalarType;
  format: string | undefined;
  access: AccessMode;
}

export interface OpaqueType extends TypeBase {
  kind: 'sampler' | 'void';
}

export type IndexableType = VectorType | MatrixType | ArrayType;
export type Type =
  ScalarType | IndexableType | StructType | AtomicType | BufferType | PointerType | TextureType | OpaqueType;

export function roundUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

/** Every type has the properties of all kinds, so that V8 gives them one hidden class and accesses stay monomorphic. */
// prettier-ignore
function createType<T extends Type>(fields: Omit<T, 'flags' | 'depth' | 'scalar'> & Partial<TypeBase>): T {
  const type = {
    kind: '', name: '', size: 0, alignment: 1, flags: 0, depth: 0, scalar: undefined, element: undefined, count: 0,
    stride: 0, isInteger: false, isFloat: false, vectors: undefined, matrices: undefined, overrideCount: undefined,
    members: undefined, memberIndices: undefined, withScalar: undefined, space: undefined, access: undefined,
    category: undefined, dimension: undefined, isArrayed: false, isMultisampled: false, channel: undefined,
    format: undefined,
  };
  return Object.assign<object, unknown>(type, fields) as T;
}

const NOT_STORABLE = { size: 0, alignment: 1, flags: TypeFlag.NotStorable };

function createScalar(name: string, category: 'bool' | 'integer' | 'float', size: number, flags = 0): ScalarType {
  const [isInteger, isFloat] = [category === 'integer', category === 'float'];
  const scalar = createType<ScalarType>({
    kind: 'scalar',
    name,
    size,
    alignment: size,
    flags,
    isInteger,
    isFloat,
    vectors: [],
  });
  scalar.scalar = scalar;
  scalar.vectors = [scalar, scalar, ...[2, 3, 4].map((count) => createVector(scalar, count))];
  return scalar;
}

// prettier-ignore
function createVector(scalar: ScalarType, count: number): VectorType {
  const { name, size, flags } = scalar;
  const alignment = size * roundUp(count, 2);
  const vector = createType<VectorType>({
    kind: 'vector', name: `vec${count}<${name}>`, size: size * count, alignment, flags, depth: 1,
    scalar, element: scalar, count, stride: size, matrices: [],
  });
  for (let columnCount = 2; columnCount <= 4 && scalar.isFloat; columnCount++) {
    vector.matrices[columnCount] = createType<MatrixType>({
      kind: 'matrix', name: `mat${columnCount}x${count}<${name}>`, size: alignment * columnCount, alignment, flags,
      depth: 2, scalar, element: vector, count: columnCount, stride: alignment,
    });
  }
  return vector;
}

function createOpaque(kind: OpaqueType['kind'], name: string): OpaqueType {
  return createType<OpaqueType>({ kind, name, ...NOT_STORABLE });
}

export const BOOL = createScalar('bool', 'bool', 4, TypeFlag.Bool);
export const I32 = createScalar('i32', 'integer', 4);
export const U32 = createScalar('u32', 'integer', 4);
export const F32 = createScalar('f32', 'float', 4);
export const F16 = createScalar('f16', 'float', 2, TypeFlag.F16);
export const ABSTRACT_INT = createScalar('abstract-int', 'integer', 8, TypeFlag.Abstract);
export const ABSTRACT_FLOAT = createScalar('abstract-float', 'float', 8, TypeFlag.Abstract);
export const VOID = createOpaque('void', 'void');
export const SAMPLER = createOpaque('sampler', 'sampler');
export const SAMPLER_COMPARISON = createOpaque('sampler', 'sampler_comparison');

/** Returns `vecN<scalar>`, or `scalar` itself when `count` is 1. */
export function getVectorType(scalar: ScalarType, count: number): VectorType | ScalarType {
  return scalar.vectors[count]!;
}

export function getMatrixType(scalar: ScalarType, columnCount: number, rowCount: number): MatrixType {
  return (scalar.vectors[rowCount] as VectorType).matrices[columnCount]!;
}

/** Returns the number of components of a vector, and 1 for anything else. */
export function getComponentCount(type: Type): number {
  return type.kind === 'vector' ? type.count : 1;
}

/** Returns the scalar, vector or matrix of the same shape as `type` with components of type `scalar`. */
export function replaceScalar(type: Type, scalar: ScalarType): Type {
  if (type.kind === 'matrix') return getMatrixType(scalar, type.count, type.element.count);
  return getVectorType(scalar, getComponentCount(type));
}

export function getElementType(type: Type, index: number): Type {
  return type.kind === 'struct' ? type.members[index]!.type : (type as IndexableType).element;
}

/** Returns the number of members, elements, columns or components of a composite. */
export function getElementCount(type: Type): number {
  return type.kind === 'struct' ? type.members.length : (type as IndexableType).count;
}

export function isConstructible(type: Type): boolean {
  return (type.flags & ~(TypeFlag.Abstract | TypeFlag.Bool | TypeFlag.F16)) === 0;
}

export function isHandle(type: Type): boolean {
  return type.kind === 'texture' || type.kind === 'sampler';
}

/** Lays out a structure. `size` and `alignment` of a member default to those of its type. */
export function createStructType(
  name: string,
  fields: { name: string; type: Type; size?: number; alignment?: number; attributes?: InterfaceAttributes }[],
): StructType {
  const type = createType<StructType>({
    kind: 'struct',
    name,
    size: 0,
    alignment: 1,
    members: [],
    memberIndices: new Map(),
  });
  for (const field of fields) {
    const alignment = field.alignment ?? field.type.alignment;
    const offset = roundUp(type.size, alignment);
    type.memberIndices.set(field.name, type.members.length);
    type.members.push({ name: field.name, type: field.type, offset, attributes: field.attributes });
    type.size = offset + (field.size ?? field.type.size);
    type.alignment = Math.max(type.alignment, alignment);
    type.flags |= field.type.flags;
    type.depth = Math.max(type.depth, field.type.depth + 1);
  }
  type.size = roundUp(type.size, type.alignment);
  return type;
}

/** Interns the types that one module derives from others. */
export class TypeTable {
  private readonly derivedTypes = new Map<Type, Map<unknown, Type>>();

  internType<T extends Type>(base: Type, key: unknown, create: () => T): T {
    const types = getOrCreate(this.derivedTypes, base, () => new Map<unknown, Type>());
    return getOrCreate(types, key, create) as T;
  }

  /** `count` is 0 for a runtime-sized array. */
  getArrayType(element: Type, count: number | Expression): ArrayType {
    return this.internType(element, getCountKey(count), () => {
      const { fixedCount, overrideCount, flags, label } = describeCount(count);
      const stride = roundUp(element.size, element.alignment);
      return createType<ArrayType>({
        kind: 'array',
        name: `array<${element.name}${label && ', '}${label}>`,
        size: stride * (fixedCount || 1),
        alignment: element.alignment,
        flags: element.flags | flags,
        depth: element.depth + 1,
        element,
        count: fixedCount,
        stride,
        overrideCount,
      });
    });
  }

  getBufferType(size: number | Expression): BufferType {
    return this.internType(VOID, getCountKey(size), () => {
      const { fixedCount, overrideCount, flags, label } = describeCount(size);
      const name = label ? `buffer<${label}>` : 'buffer';
      return createType<BufferType>({
        kind: 'buffer',
        name,
        size: fixedCount,
        alignment: 4,
        flags: flags | TypeFlag.Buffer,
        overrideCount,
      });
    });
  }

  getAtomicType(element: ScalarType | VectorType): AtomicType {
    const flags = TypeFlag.Atomic | (element.kind === 'vector' ? TypeFlag.WideAtomic : 0);
    const { name, size, alignment } = element;
    return this.internType(element, 'atomic', () =>
      createType<AtomicType>({ kind: 'atomic', name: `atomic<${name}>`, size, alignment, flags, element }),
    );
  }

  getPointerType(space: AddressSpace, element: Type, access: AccessMode): PointerType {
    const key = space === 'storage' ? access : space;
    return (
      (this.derivedTypes.get(element)?.get(key) as PointerType | undefined) ??
      this.internType(element, key, () => {
        const name = `ptr<${space}, ${element.name}${space === 'storage' ? `, ${access}` : ''}>`;
        return createType<PointerType>({ kind: 'pointer', name, space, element, access, ...NOT_STORABLE });
      })
    );
  }

  getTextureType(
    name: string,
    shape: TextureShape,
    channel: ScalarType,
    access: AccessMode,
    format?: string,
  ): TextureType {
    return this.internType(channel, name, () =>
      createType<TextureType>({ kind: 'texture', name, channel, format, access, ...shape, ...NOT_STORABLE }),
    );
  }

  /** Returns the type that an abstract type takes where nothing else determines it. */
  getConcreteType(type: Type): Type {
    if (!(type.flags & TypeFlag.Abstract)) return type;
    if (type.kind === 'array') return this.getArrayType(this.getConcreteType(type.element), type.count);
    if (type.kind === 'struct') return type.withScalar!(F32);
    return replaceScalar(type, type.scalar === ABSTRACT_INT ? I32 : F32);
  }
}

/** Override-sized types are equal only when their counts name the same override. */
function getCountKey(count: number | Expression): unknown {
  return typeof count !== 'number' && count.kind === 'identifier' ? count.declaration : count;
}

function describeCount(count: number | Expression): {
  fixedCount: number;
  overrideCount?: Expression;
  flags: number;
  label: string;
} {
  if (count === 0) return { fixedCount: 0, flags: TypeFlag.RuntimeSized, label: '' };
  if (typeof count === 'number') return { fixedCount: count, flags: 0, label: String(count) };
  const label = count.kind === 'identifier' ? count.name.text : '(override-expression)';
  return { fixedCount: 0, overrideCount: count, flags: TypeFlag.OverrideSized, label };
}

/** Whether the specification has a feasible automatic conversion. */
export function isConvertible(from: Type, to: Type): boolean {
  if (from === to) return true;
  if (!(from.flags & TypeFlag.Abstract) || from.kind !== to.kind) return false;
  if (from.kind === 'scalar') return from === ABSTRACT_INT ? to !== BOOL : (to as ScalarType).isFloat;
  if (from.kind === 'struct') return from.withScalar!(F32) === to || from.withScalar!(F16) === to;
  const [source, target] = [from as IndexableType, to as IndexableType];
  return source.count === target.count && isConvertible(source.element, target.element);
}

/** Returns whichever of the two types the other converts to. */
export function findCommonType<T extends Type>(first: T, second: T): T | undefined {
  return isConvertible(first, second) ? second : isConvertible(second, first) ? first : undefined;
}
