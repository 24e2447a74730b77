// Debug strings hold source text in any encoding, and a continued source may be cut inside a character. To return such
// a string unchanged, each of its bytes above 0x7f is kept as the lone surrogate 0xdc00 + byte.
const BYTE_ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /[\udc80-\udcff]/u;

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

/** Decodes the bytes of a literal string, without its terminator. */
export function decodeString(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : BYTE_ESCAPE_BASE + byte)).join('');
  }
}

/** Encodes a literal string at the start of `destination`, without its terminator. Returns the number of bytes. */
export function encodeString(text: string, destination: Uint8Array): number {
  if (!ESCAPED_BYTE.test(text)) return encoder.encodeInto(text, destination).written;
  for (let index = 0; index < text.length; index++) destination[index] = text.charCodeAt(index) & 0xff;
  return text.length;
}
