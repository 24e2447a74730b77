import { findFloatCodec } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';
import type { Region } from './region.ts';

/** How the texels of a storage image are stored. */
export class TexelFormat {
  /** The number of bytes in a texel. */
  readonly size: number;
  private readonly channelCount: number;
  private readonly width: number;
  private readonly encoding: string;

  /** Reads the format of the image type `type`. Packed and unknown formats are stored as four 32-bit channels. */
  constructor(type: Instruction) {
    const isFloat = type.getOperand(0).opcode === 'TypeFloat';
    const match = /^(R|Rg|Rgba)(8|16|32|64)(f|i|ui|Snorm|)$/.exec(String(type.operands[6]));
    this.channelCount = match?.[1]!.length ?? 4;
    this.width = Number(match?.[2] ?? 32);
    this.encoding = match?.[3] ?? (isFloat ? 'f' : 'i');
    this.size = (this.channelCount * this.width) / 8;
  }

  /** Returns the four components of the texel at `offset`. */
  readTexel(region: Region, offset: number): (number | bigint)[] {
    const { width, encoding } = this;
    return [0, 1, 2, 3].map((channel) => {
      if (channel >= this.channelCount) return width === 64 ? 0n : Number(channel === 3);
      const bits = region[`getInt${width as 8}`](offset + (channel * width) / 8);
      if (encoding === 'f') return findFloatCodec({ kind: 'float', width })!.decode(bits as never);
      if (encoding === 'i' || width >= 32) return bits;
      if (encoding === 'Snorm') return Math.fround(Math.max(bits / (2 ** (width - 1) - 1), -1));
      const unsigned = bits & (2 ** width - 1);
      return encoding === 'ui' ? unsigned : Math.fround(unsigned / (2 ** width - 1));
    });
  }

  /** Stores `components` in the texel at `offset`. */
  writeTexel(region: Region, offset: number, components: readonly number[]): void {
    const { width, encoding } = this;
    components.slice(0, this.channelCount).forEach((value, channel) => {
      let bits = value;
      if (encoding === 'f') bits = findFloatCodec({ kind: 'float', width })!.encode(value) as number;
      else if (encoding === 'Snorm') bits = Math.round(Math.min(Math.max(value, -1), 1) * (2 ** (width - 1) - 1));
      else if (encoding === '') bits = Math.round(Math.min(Math.max(value, 0), 1) * (2 ** width - 1));
      region[`setInt${width as 8}`](offset + (channel * width) / 8, bits);
    });
  }
}
