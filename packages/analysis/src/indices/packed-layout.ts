import type { Instruction } from '@fenceline/ir';
import { getScalarSize, type LayoutRules } from '../alias/layout.ts';

const MAX_TYPE_DEPTH = 32;

/** Creates the layout without padding, for memory that has no explicit one. Any layout tells elements apart equally well. */
export function createPackedLayout(): LayoutRules {
  const offsetsByType = new Map<Instruction, number[]>();

  /** Returns the offset of each member of `struct`, then its size: `NaN` from the first one that is not constant. */
  const getOffsets = (struct: Instruction, depth: number): number[] => {
    let offsets = offsetsByType.get(struct);
    if (!offsets) {
      offsets = [0];
      for (const member of struct.getIdOperands()) offsets.push(offsets.at(-1)! + getSize(member, depth + 1));
      offsetsByType.set(struct, offsets);
    }
    return offsets;
  };
  const getSize = (type: Instruction, depth = 0): number => {
    const description = type.asType();
    if (depth > MAX_TYPE_DEPTH) return NaN;
    if (description.kind === 'struct') return getOffsets(type, depth).at(-1)!;
    if (!('length' in description)) return getScalarSize(type) ?? NaN;
    const length = typeof description.length === 'number' ? description.length : description.length?.asInteger();
    return (length ?? NaN) * getSize(description.element, depth + 1);
  };
  const keepIfExact = (size: number): number | undefined => (size < 2 ** 31 ? size : undefined);

  return {
    getMemberOffset: (struct, memberIndex) => keepIfExact(getOffsets(struct, 0)[memberIndex]!),
    getArrayStride: (array) => keepIfExact(getSize(array.getOperand(0))),
    getMatrixLayout: () => undefined,
    getDefaultMatrixLayout: (matrix) => ({ stride: getSize(matrix.getOperand(0)), isRowMajor: false }),
  };
}
