import { getElementLayout, getScalarSize, type LaidOutType, type LayoutRules } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';

/** The most pieces, and the deepest nesting, into which one access is split. A larger aggregate keeps its access chain. */
const MAX_PIECE_COUNT = 256;

/** A part of an accessed value. One without `elements` is a scalar or a contiguous vector. */
export interface Piece {
  readonly type: Instruction;
  /** The byte offset from the start of the access. */
  readonly offset: number;
  readonly elements?: readonly Piece[];
}

function getElementCount(type: Instruction): number | undefined {
  const description = type.asType();
  if (description.kind === 'struct') return description.members.length;
  if (description.kind === 'array') return description.length?.asInteger();
  return 'length' in description ? description.length : undefined;
}

/** Splits a value of `root` into the scalars and vectors that are contiguous in memory. */
export function splitIntoPieces(root: LaidOutType, rules: LayoutRules): Piece | undefined {
  let pieceCount = 0;
  const split = (laidOutType: LaidOutType, offset: number): Piece | undefined => {
    const { type, componentStride } = laidOutType;
    if (++pieceCount > MAX_PIECE_COUNT) return undefined;
    const isContiguousVector = type.opcode === 'TypeVector' && componentStride === undefined;
    if (isContiguousVector || getScalarSize(type) !== undefined) return { type, offset };
    const count = getElementCount(type);
    if (count === undefined) return undefined;
    const elements: Piece[] = [];
    for (let index = 0; index < count; index++) {
      const element = getElementLayout(laidOutType, index, rules);
      const piece = element && split(element, offset + element.offset + element.stride * index);
      if (!piece) return undefined;
      elements.push(piece);
    }
    return { type, offset, elements };
  };
  return split(root, 0);
}
