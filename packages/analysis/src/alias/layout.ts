import { getPointeeType, type Instruction } from '@fenceline/ir';
import type { AccessPath } from './access-path.ts';
import { countDescriptorIndices } from './roots.ts';

/** The distances in bytes between the elements of a matrix. */
export interface MatrixLayout {
  /** The distance between columns or, if `isRowMajor`, between rows. */
  readonly stride: number;
  /** Whether the elements of a row are contiguous. */
  readonly isRowMajor: boolean;
}

/** Gives types their layout. Each method returns `undefined` for a type without one. */
export interface LayoutRules {
  /** Returns the byte offset of the member `memberIndex` of `struct`. */
  getMemberOffset(struct: Instruction, memberIndex: number): number | undefined;
  /** Returns the distance in bytes between the elements of `array`. */
  getArrayStride(array: Instruction): number | undefined;
  /** Returns the layout of the matrices in the member `memberIndex` of `struct`. */
  getMatrixLayout(struct: Instruction, memberIndex: number): MatrixLayout | undefined;
  /** Returns the layout of `matrix` where no struct gives it one. */
  getDefaultMatrixLayout?(matrix: Instruction): MatrixLayout | undefined;
}

/** The layout that `Offset`, `ArrayStride`, `MatrixStride` and `RowMajor` give. */
export const DECORATED_LAYOUT: LayoutRules = {
  getMemberOffset: (struct, memberIndex) => struct.getDecoration('Offset', memberIndex)?.[0] as number | undefined,
  getArrayStride: (array) => array.getDecoration('ArrayStride')?.[0] as number | undefined,
  getMatrixLayout(struct, memberIndex) {
    const stride = struct.getDecoration('MatrixStride', memberIndex)?.[0] as number | undefined;
    return stride === undefined ? undefined : { stride, isRowMajor: struct.hasDecoration('RowMajor', memberIndex) };
  },
};

/** A type as it is laid out at one position in memory. */
export interface LaidOutType {
  /** The type. */
  readonly type: Instruction;
  /** The layout that the enclosing struct gives the matrices in `type`. */
  readonly matrixLayout?: MatrixLayout;
  /** For a column of a row-major matrix, the distance in bytes between its components. */
  readonly componentStride?: number;
}

/** An element of a composite. It starts at `offset + stride * index`. */
export interface LaidOutElement extends LaidOutType {
  /** The byte offset of a struct member, else 0. */
  readonly offset: number;
  /** The distance in bytes between elements, or 0 for a struct member. */
  readonly stride: number;
}

/** A non-constant part of a byte offset: `index * stride`. */
export interface OffsetTerm {
  /** The index value. */
  readonly index: Instruction;
  /** The distance in bytes between consecutive indices. */
  readonly stride: number;
}

/** The bytes that a path covers, counted from its base: `size` bytes at `offset` plus the sum of `terms`. */
export interface ExplicitLayout extends LaidOutType {
  /** The indices that select one buffer from an array of descriptors. */
  readonly descriptorIndices: readonly Instruction[];
  /** The constant part of the byte offset. */
  readonly offset: number;
  /** The non-constant parts of the byte offset. */
  readonly terms: readonly OffsetTerm[];
  /** The distance from the first byte to the end of the last, padding included. `undefined` if it is not constant. */
  readonly size: number | undefined;
}

/** Returns the size in bytes of a scalar or pointer type. A boolean counts as 32 bits. */
export function getScalarSize(type: Instruction): number | undefined {
  const description = type.asType();
  if (description.kind === 'int' || description.kind === 'float') return description.width / 8;
  if (description.kind === 'bool') return 4;
  return description.kind === 'pointer' && description.storageClass === 'PhysicalStorageBuffer' ? 8 : undefined;
}

/** Returns the layout of the element `index` of `composite`. Only a struct needs the index. */
export function getElementLayout(
  composite: LaidOutType,
  index: number | undefined,
  rules = DECORATED_LAYOUT,
): LaidOutElement | undefined {
  const description = composite.type.asType();
  switch (description.kind) {
    case 'struct': {
      const offset = index === undefined ? undefined : rules.getMemberOffset(composite.type, index);
      if (index === undefined || offset === undefined) return undefined;
      const matrixLayout = rules.getMatrixLayout(composite.type, index);
      return { type: description.members[index]!, matrixLayout, offset, stride: 0 };
    }
    case 'array': {
      const stride = rules.getArrayStride(composite.type);
      if (stride === undefined) return undefined;
      return { type: description.element, matrixLayout: composite.matrixLayout, offset: 0, stride };
    }
    case 'matrix': {
      const layout = composite.matrixLayout ?? rules.getDefaultMatrixLayout?.(composite.type);
      if (!layout?.isRowMajor) return layout && { type: description.element, offset: 0, stride: layout.stride };
      const stride = getScalarSize(description.element.getOperand(0))!;
      return { type: description.element, componentStride: layout.stride, offset: 0, stride };
    }
    case 'vector': {
      const stride = composite.componentStride ?? getScalarSize(description.element);
      return stride === undefined ? undefined : { type: description.element, offset: 0, stride };
    }
    default:
      return undefined;
  }
}

/** Returns the index of the element of `type` that has the highest offset. */
function findLastElement(type: Instruction, rules: LayoutRules): number | undefined {
  const description = type.asType();
  if (description.kind === 'vector' || description.kind === 'matrix') return description.length - 1;
  if (description.kind === 'array') {
    const length = description.length?.asInteger();
    return length === undefined ? undefined : length - 1;
  }
  if (description.kind !== 'struct' || description.members.length === 0) return undefined;
  const offsets = description.members.map((_, index) => rules.getMemberOffset(type, index) ?? Infinity);
  return offsets.indexOf(offsets.reduce((left, right) => Math.max(left, right)));
}

function computeSize(laidOutType: LaidOutType, rules: LayoutRules): number | undefined {
  let offset = 0;
  for (let current = laidOutType; ;) {
    const scalarSize = getScalarSize(current.type);
    if (scalarSize !== undefined) return offset + scalarSize;
    const index = findLastElement(current.type, rules);
    const element = index === undefined ? undefined : getElementLayout(current, index, rules);
    if (!element) return undefined;
    offset += element.offset + element.stride * index!;
    current = element;
  }
}

/** Returns the bytes that `path` covers, or `undefined` if `rules` give one of its steps no layout. */
export function getExplicitLayout(path: AccessPath, rules = DECORATED_LAYOUT): ExplicitLayout | undefined {
  const descriptorCount = countDescriptorIndices(path.base);
  let type = getPointeeType(path.base);
  if (!type || path.mode === 'image' || path.indices.length < descriptorCount) return undefined;
  for (let level = 0; level < descriptorCount; level++) type = type.getOperand(0);

  let current: LaidOutType = { type };
  let offset = 0;
  const terms: OffsetTerm[] = [];
  for (let level = descriptorCount; level < path.indices.length; level++) {
    const index = path.indices[level]!;
    const constant = index.asInteger();
    const element = getElementLayout(current, constant, rules);
    if (!element) return undefined;
    offset += element.offset + element.stride * (constant ?? 0);
    if (constant === undefined) terms.push({ index, stride: element.stride });
    current = element;
  }
  return {
    type: current.type,
    matrixLayout: current.matrixLayout,
    componentStride: current.componentStride,
    descriptorIndices: path.indices.slice(0, descriptorCount),
    offset,
    terms,
    size: computeSize(current, rules),
  };
}
