import { BUFFER_USAGE, type GpuBuffer } from './api.ts';

/** The contents of a larger buffer are unknown, unless it holds uniforms. */
const MAX_SHADOW_SIZE = 4 << 20;
const RELEVANT_USAGES = BUFFER_USAGE.uniform | BUFFER_USAGE.storage | BUFFER_USAGE.indirect | BUFFER_USAGE.copySource;

/** A copy of the words of a buffer that the host has written and no shader has changed since. */
export class BufferShadow {
  readonly isStorage: boolean;
  private readonly isTracked: boolean;
  private memory: { readonly words: Uint32Array; readonly isUnknown: Uint8Array } | undefined;
  private readonly size: number;

  /** @param isZeroed Whether the buffer is new. Nothing is known about one that predates the wrapper. */
  constructor(
    { size, usage }: GpuBuffer,
    private isZeroed: boolean,
  ) {
    this.size = size;
    this.isStorage = (usage & BUFFER_USAGE.storage) !== 0;
    this.isTracked =
      (usage & BUFFER_USAGE.uniform) !== 0 || ((usage & RELEVANT_USAGES) !== 0 && size <= MAX_SHADOW_SIZE);
  }

  /** Returns a view of the words in a byte range, or `undefined` if one of them is unknown. */
  readWords(offset: number, size: number): Uint32Array | undefined {
    if (!this.isTracked || offset + size > this.size || !(this.memory || this.isZeroed)) return undefined;
    const { words, isUnknown } = this.getMemory();
    const [start, end] = [offset / 4, Math.ceil((offset + size) / 4)];
    return isUnknown.subarray(start, end).includes(1) ? undefined : words.subarray(start, end);
  }

  /** Records a write. One that WebGPU's validation rejects has no effect. */
  writeBytes(offset: number, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    if (!this.isTracked || offset % 4 !== 0 || byteLength % 4 !== 0 || offset + byteLength > this.size) return;
    const { words, isUnknown } = this.getMemory();
    new Uint8Array(words.buffer).set(new Uint8Array(buffer, byteOffset, byteLength), offset);
    isUnknown.fill(0, offset / 4, (offset + byteLength) / 4);
  }

  /** Records that a byte range is zeroed. */
  clearRange(offset = 0, size = this.size - offset): void {
    if (this.isTracked && offset + size <= this.size) this.writeBytes(offset, new Uint8Array(size));
  }

  /** Records that a byte range has unknown contents. */
  invalidateRange(offset = 0, size = this.size - offset): void {
    if (size < this.size && this.isTracked) {
      this.getMemory().isUnknown.fill(1, offset / 4, Math.ceil((offset + size) / 4));
    } else {
      this.memory = undefined;
      this.isZeroed = false;
    }
  }

  private getMemory(): NonNullable<BufferShadow['memory']> {
    const wordCount = Math.ceil(this.size / 4);
    return (this.memory ??= {
      words: new Uint32Array(wordCount),
      isUnknown: new Uint8Array(wordCount).fill(this.isZeroed ? 0 : 1),
    });
  }
}
