/** Memory views. They exist only while lowering, because SPIR-V restricts where a pointer may be used. */
import type { Instruction, StorageClass } from '@fenceline/ir';
import type { Type } from '../semantics/types.ts';

export interface AccessStep {
  index: Instruction;
  /** A member index must stay a constant. */
  isMember: boolean;
}

/** A view of memory that is declared as an array of words, because SPIR-V cannot give it WGSL's layout or type. */
export interface ByteRange {
  /** The element type of the array: `vec4<u32>`, `u32` or `f16`. */
  unit: Type;
  offset: Instruction;
  /** The offset at which a buffer or view ends; undefined if it ends with its runtime-sized variable. */
  end: Instruction | undefined;
}

export interface Reference {
  /** A variable, or a pointer parameter that stands for one. */
  root: Instruction;
  storageClass: StorageClass;
  steps: AccessStep[];
  /** The store type. */
  type: Type;
  bytes: ByteRange | undefined;
  /** The components of a swizzle view, whose `steps` lead to the whole vector of type `vector`. */
  swizzle: { components: number[]; vector: Type } | undefined;
}

export function createReference(
  root: Instruction,
  storageClass: StorageClass,
  type: Type,
  steps: AccessStep[] = [],
  bytes?: ByteRange,
): Reference {
  return { root, storageClass, steps, type, bytes, swizzle: undefined };
}

/** Returns the view, of type `type`, of some `components` of `vector`. */
export function createSwizzleView(vector: Reference, type: Type, components: number[]): Reference {
  const { root, storageClass, steps, bytes } = vector;
  return { root, storageClass, steps, type, bytes, swizzle: { components, vector: vector.type } };
}

export function hasExplicitLayout(storageClass: StorageClass): boolean {
  return storageClass === 'StorageBuffer' || storageClass === 'Uniform' || storageClass === 'PushConstant';
}
