import type { MemoryMode } from '@fenceline/ir';

/** An access that would replace several narrower ones. */
export interface WideAccess {
  /** Whether it reads or writes. */
  readonly kind: 'load' | 'store';
  /** The kind of memory. */
  readonly mode: MemoryMode;
  /** The size of one component in bytes. */
  readonly componentSize: number;
  /** The number of components, from 2 to 4. */
  readonly componentCount: number;
  /** A power of two that divides the address, given that each buffer and variable starts at a multiple of 16. */
  readonly alignment: number;
}

/** Decides whether the target has an instruction for `access`. */
export type VectorizePolicy = (access: WideAccess) => boolean;

/** Accepts any vector whose components are aligned. */
export const componentAlignedPolicy: VectorizePolicy = ({ componentSize, alignment }) => alignment >= componentSize;

/** Accepts 2, 4, 8 or 16 bytes at a multiple of that size, as NVIDIA's loads and stores require. */
export const sizeAlignedPolicy: VectorizePolicy = ({ componentSize, componentCount, alignment }) => {
  const size = componentSize * componentCount;
  return componentCount !== 3 && size <= 16 && alignment >= size;
};
