import { ALIGNED_BIT, getMemoryOperands, type LinearForm, type MemoryEvent } from '@fenceline/analysis';

const MAX_ALIGNMENT = 1 << 30;
/** The alignment assumed for the start of a buffer or a variable. */
const BASE_ALIGNMENT = 16;

function getLowestBit(bits: number): number {
  const bounded = bits | MAX_ALIGNMENT;
  return bounded & -bounded;
}

/** Returns the largest power of two that divides the non-constant part of `offset`. */
function getTermsAlignment(offset: LinearForm): number {
  return getLowestBit(offset.terms.reduce((bits, [, coefficient]) => bits | coefficient, 0));
}

/** Returns the largest power of two that divides both `offset` and the alignment of its base. */
export function getOffsetAlignment(offset: LinearForm): number {
  return getLowestBit(getTermsAlignment(offset) | offset.constant | BASE_ALIGNMENT);
}

/** Returns the value of the `Aligned` memory operand of `event`, or 1. */
export function getDeclaredAlignment(event: MemoryEvent): number {
  const [mask = 0, alignment] = getMemoryOperands(event) as number[];
  return mask & ALIGNED_BIT ? alignment! : 1;
}

/** Whether `size` bytes at `offset` may include both the highest 32-bit offset and offset 0. */
export function mayWrapAround(offset: LinearForm, size: number): boolean {
  const alignment = getTermsAlignment(offset);
  return (offset.constant & (alignment - 1)) + size > alignment;
}
