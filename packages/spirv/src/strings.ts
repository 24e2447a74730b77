import { InputError } from '@fenceline/ir';

// Debug strings hold source text in any encoding, and a continued source may be cut inside a character. To return such
// a string unchanged, each of its bytes above 0x7f is kept as the lone surrogate 0xdc00 + byte.
const BYTE_ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /[\udc80-\udcff]/u;
const NON_ASCII_CHARACTER = /[\u0080-\uffff]/;

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

/** Returns the index of the word that holds the terminator of the string at `start`. Padding makes its top byte 0. */
export function findStringEnd(words: Uint32Array, start: number, end: number): number {
  for (let index = start; index < end; index++) if (words[index]! >>> 24 === 0) return index;
  throw new InputError('a string has no terminator');
}

/** Decodes the literal string in the words from `start` to `lastIndex`. */
export function decodeString(words: Uint32Array, start: number, lastIndex: number): string {
  const bytes: number[] = [];
  let allBits = 0;
  for (let index = start; index <= lastIndex; index++) {
    let word = words[index]!;
    allBits |= word;
    for (; (word & 0xff) !== 0; word >>>= 8) bytes.push(word & 0xff);
    if (word !== 0) throw new InputError('a string has bytes after its terminator');
  }
  // Most strings are short ASCII names, for which a call of the decoder costs more than the whole instruction.
  if ((allBits & 0x80808080) === 0 && bytes.length < 256) return String.fromCharCode(...bytes);
  try {
    return decoder.decode(Uint8Array.from(bytes));
  } catch {
    return bytes.map((byte) => String.fromCharCode(byte < 0x80 ? byte : BYTE_ESCAPE_BASE + byte)).join('');
  }
}

/** Encodes a literal string into the words from `start`, and returns their number: at most `text.length + 1`. */
export function encodeString(text: string, words: Uint32Array, start: number): number {
  const bytes = NON_ASCII_CHARACTER.test(text) && !ESCAPED_BYTE.test(text) ? encoder.encode(text) : undefined;
  const byteCount = (bytes ?? text).length;
  let word = 0;
  for (let index = 0; index < byteCount; index++) {
    word |= (bytes ? bytes[index]! : text.charCodeAt(index) & 0xff) << (8 * (index & 3));
    if ((index & 3) !== 3) continue;
    words[start + (index >>> 2)] = word;
    word = 0;
  }
  words[start + (byteCount >>> 2)] = word;
  return (byteCount >>> 2) + 1;
}
