/** The first word of a module. */
export const MAGIC_NUMBER = 0x07230203;

/** The number of words before the first instruction. */
export const HEADER_WORD_COUNT = 5;

/** Reverses the bytes of `word`. */
export function swapBytes(word: number): number {
  return ((word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24)) >>> 0;
}
