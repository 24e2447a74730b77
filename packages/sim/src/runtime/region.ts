import { findFloatCodec } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';
import type { Layout } from '../analysis/layout.ts';
import type { MemoryClass } from '../analysis/memory-classes.ts';
import type { Binding, BufferInput, Fill, Triple } from '../types.ts';
import type { ReleaseSequence } from './happens-before.ts';

/** What the compiler knows about one buffer, image or workgroup variable. */
export interface Slot {
  readonly kind: 'workgroup' | 'buffer' | 'push-constant' | 'image';
  readonly memory: MemoryClass;
  readonly variable: Instruction | undefined;
  layout: Layout | undefined;
  readonly binding: Required<Binding> | undefined;
  /** The index of the channel that orders it. */
  readonly channel: number;
  /** Whether writes must be made available and visible, as under the Vulkan memory model. */
  readonly needsCoherence: boolean;
  /** Whether reading it before any write is a fault. */
  readonly needsInitialization: boolean;
}

const MIN_ALLOCATION_SIZE = 1024;
const EMPTY_VIEW = new DataView<ArrayBuffer>(new ArrayBuffer(0));
const EMPTY_PAGE_TABLE = new Int32Array(0);
const SINGLE = findFloatCodec({ kind: 'float', width: 32 })!;
const HALF = findFloatCodec({ kind: 'float', width: 16 })!;

/** Returns a well-mixed unsigned hash of two integers. */
export function hashIntegers(left: number, right: number): number {
  let hash = Math.imul(left ^ Math.imul(right + 1, 0x9e3779b1), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function generateWord({ pattern, choices, limit = 256, seed = 0, formats }: Fill, index: number): number {
  const format = formats?.[index % formats.length] ?? 'int';
  const hash = hashIntegers(index, seed);
  if (format === 'int') return pattern === 'random' ? (choices?.[hash % choices.length] ?? hash % limit) : index ^ 1;
  // Random floats are centred on zero, so that a test of the sign goes both ways.
  const getFloat = (bits: number): number =>
    pattern === 'random' ? (choices?.[bits % choices.length] ?? ((bits % 1024) / 1024 - 0.5) * limit) : index ^ 1;
  if (format === 'f32') return SINGLE.encode(getFloat(hash)) as number;
  return ((HALF.encode(getFloat(hash)) as number) & 0xffff) | ((HALF.encode(getFloat(hash >>> 16)) as number) << 16);
}

/** Returns `wordCount` words: those of `prefix`, and after them the initial contents of a buffer or an image. */
export function extendContents(
  prefix: Uint32Array,
  { data = [], fill }: Pick<BufferInput, 'data' | 'fill'>,
  wordCount: number,
): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(wordCount);
  words.set(prefix);
  let index = prefix.length;
  for (; index < Math.min(wordCount, data.length); index++) words[index] = data[index]!;
  if (fill) for (; index < wordCount; index++) words[index] = generateWord(fill, index - data.length);
  return words;
}

/** The bytes of one buffer, image or workgroup variable, allocated as they are touched. Other offsets read as zero. */
export class Region {
  /** The base-2 logarithm of the size of a shadow cell. */
  readonly cellShift: number;
  readonly channel: number;
  readonly needsCoherence: boolean;
  /** The position of each page of shadow cells, or 0. */
  pageTable: Int32Array = EMPTY_PAGE_TABLE;
  /** The release sequence of each atomic location, by offset. */
  releaseSequences: Map<number, ReleaseSequence> | undefined = undefined;
  /** The size of an image in texels. */
  extent: Triple = [0, 0, 0];
  private view = EMPTY_VIEW;
  private allocatedSize = 0;

  constructor(
    readonly slot: Slot,
    readonly size: number,
    private readonly contents?: Pick<BufferInput, 'data' | 'fill'>,
  ) {
    this.cellShift = Math.log2(slot.memory.granularity);
    this.channel = slot.channel;
    this.needsCoherence = slot.needsCoherence;
  }

  getInt8(offset: number): number {
    return this.prepare(offset, 1) ? this.view.getInt8(offset) : 0;
  }

  getInt16(offset: number): number {
    return this.prepare(offset, 2) ? this.view.getInt16(offset, true) : 0;
  }

  getInt32(offset: number): number {
    return this.prepare(offset, 4) ? this.view.getInt32(offset, true) : 0;
  }

  getInt64(offset: number): bigint {
    return this.prepare(offset, 8) ? this.view.getBigInt64(offset, true) : 0n;
  }

  setInt8(offset: number, value: number): void {
    if (this.prepare(offset, 1)) this.view.setInt8(offset, value);
  }

  setInt16(offset: number, value: number): void {
    if (this.prepare(offset, 2)) this.view.setInt16(offset, value, true);
  }

  setInt32(offset: number, value: number): void {
    if (this.prepare(offset, 4)) this.view.setInt32(offset, value, true);
  }

  setInt64(offset: number, value: bigint): void {
    if (this.prepare(offset, 8)) this.view.setBigInt64(offset, value, true);
  }

  /** Returns the offset of a texel of `texelSize` bytes, or `NaN` outside the image. */
  getTexelOffset(texelSize: number, x: number, y = 0, z = 0): number {
    const [width, height, depth] = this.extent;
    return x >>> 0 < width && y >>> 0 < height && z >>> 0 < depth ? ((z * height + y) * width + x) * texelSize : NaN;
  }

  /** Returns the given and the touched words. */
  getWords(): Uint32Array {
    this.prepare(0, Math.min(this.size, 4 * (this.contents?.data?.length ?? 0)));
    return new Uint32Array(this.view.buffer);
  }

  private prepare(offset: number, size: number): boolean {
    return offset >= 0 && (offset + size <= this.allocatedSize || this.grow(offset + size));
  }

  private grow(end: number): boolean {
    if (end > this.size) return false;
    this.allocatedSize = Math.min(this.size, Math.max(end + (-end & 3), 2 * this.allocatedSize, MIN_ALLOCATION_SIZE));
    const words = extendContents(
      new Uint32Array(this.view.buffer),
      this.contents ?? {},
      Math.ceil(this.allocatedSize / 4),
    );
    this.view = new DataView(words.buffer);
    return true;
  }
}
