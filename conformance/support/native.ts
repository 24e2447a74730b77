import koffi from 'koffi';

/** A native address as koffi represents it. */
export type Pointer = bigint | null;

/** Returns a function that calls `create` on first use and returns the same value afterwards. */
export function createLazy<Value>(create: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= create());
}

/** Copies `byteCount` bytes of native memory into a new array. */
export function copyNativeBytes(address: Pointer, byteCount: number): Uint8Array {
  const bytes = new Uint8Array(byteCount);
  if (byteCount > 0) bytes.set(new Uint8Array(koffi.view(address, byteCount)));
  return bytes;
}

/** Returns the words of a SPIR-V module, copied if `bytes` is not aligned to four bytes. */
export function getWords(bytes: Uint8Array): Uint32Array {
  if (bytes.length % 4 !== 0) throw new Error(`The module has ${bytes.length} bytes, which is not a multiple of 4.`);
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : Uint8Array.from(bytes);
  return new Uint32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
}
