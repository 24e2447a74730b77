import type { ScalarFormat, ScalarOperation } from './scalar.ts';

/** Converts between numbers and one floating-point format. */
export interface FloatCodec {
  /** Rounds a number to the format, with ties to even. */
  readonly round: (value: number) => number;
  /** Returns the value of the integer `bits`, a `bigint` at 64 bits. */
  readonly decode: (bits: never) => number;
  /** Returns the canonical integer with the bits of the rounded `value`. */
  readonly encode: (value: number) => number | bigint;
  /** The smallest positive normal number. */
  readonly minNormal: number;
}

const scratch = new ArrayBuffer(8);
const [int32, float32] = [new Int32Array(scratch), new Float32Array(scratch)];
const [int64, float64] = [new BigInt64Array(scratch), new Float64Array(scratch)];

const SINGLE: FloatCodec = {
  round: Math.fround,
  decode: (bits: number) => ((int32[0] = bits), float32[0]!),
  encode: (value) => ((float32[0] = value), int32[0]!),
  minNormal: 2 ** -126,
};

const DOUBLE: FloatCodec = {
  round: (value) => value,
  decode: (bits: bigint) => ((int64[0] = bits), float64[0]!),
  encode: (value) => ((float64[0] = value), int64[0]!),
  minNormal: 2 ** -1022,
};

/** Creates the codec of a format of at most 16 bits. Without infinities, only the all-ones pattern is a NaN. */
function createNarrowCodec(exponentWidth: number, fractionWidth: number, hasInfinity: boolean): FloatCodec {
  const bias = (1 << (exponentWidth - 1)) - 1;
  const signBit = 1 << (exponentWidth + fractionWidth);
  const implicitBit = 1 << fractionWidth;
  const overflowBits = hasInfinity ? signBit - implicitBit : signBit - 1;
  const steps = Float64Array.from({ length: 1 << exponentWidth }, (_, field) => {
    return 2 ** (Math.max(field, 1) - bias - fractionWidth);
  });
  const decode = (bits: number): number => {
    const magnitudeBits = bits & (signBit - 1);
    const field = magnitudeBits >> fractionWidth;
    let magnitude = ((bits & (implicitBit - 1)) + (field ? implicitBit : 0)) * steps[field]!;
    if (magnitudeBits >= overflowBits) magnitude = hasInfinity && magnitudeBits === overflowBits ? Infinity : NaN;
    return bits & signBit ? -magnitude : magnitude;
  };
  const encode = (value: number): number => {
    if (Number.isNaN(value)) return overflowBits | (implicitBit >> 1);
    float64[0] = value;
    const highWord = int32[1]!;
    const field = Math.max(((highWord >> 20) & 0x7ff) - 1023 + bias, 1);
    // Adding 2 ** 52 rounds to an integer with ties to even. A carry moves into the exponent field.
    const significand = Math.abs(value) / (steps[field] ?? 1) + 2 ** 52 - 2 ** 52;
    const magnitudeBits = Math.min((field - 1) * implicitBit + significand, overflowBits);
    return highWord < 0 ? magnitudeBits - signBit : magnitudeBits;
  };
  return { round: (value) => decode(encode(value)), decode, encode, minNormal: 2 ** (1 - bias) };
}

/** IEEE 754 half precision. */
export const HALF = createNarrowCodec(5, 10, true);

const CODECS = new Map<number | string, FloatCodec>([
  [16, HALF],
  [32, SINGLE],
  [64, DOUBLE],
  ['BFloat16KHR', createNarrowCodec(8, 7, true)],
  ['Float8E4M3EXT', createNarrowCodec(4, 3, false)],
  ['Float8E5M2EXT', createNarrowCodec(5, 2, true)],
]);

/** Returns the codec of the float format `format`, if it is known. */
export function findFloatCodec(format: ScalarFormat): FloatCodec | undefined {
  return CODECS.get(format.encoding ?? format.width);
}

/** Whether `value` is zero or normal. Implementations may flush denormals and need not preserve NaN or infinity. */
export function isOrdinaryFloat(value: number, codec: FloatCodec): boolean {
  return value === 0 || (Number.isFinite(value) && Math.abs(value) >= codec.minNormal);
}

/** The operations that round to a float format and reinterpret its bits. */
export type FloatOperations = Readonly<Record<'round' | 'decode' | 'encode', ScalarOperation>>;

const OPERATIONS = new Map<FloatCodec | undefined, FloatOperations>(
  [...CODECS.values()].map((codec) => {
    const isOrdinary = (value: number): boolean => isOrdinaryFloat(value, codec);
    const isRoundingExact = (value: number): boolean =>
      isOrdinary(codec.round(value)) && (value === 0 || codec.round(value) !== 0);
    return [
      codec,
      {
        round: { compute: codec.round, isExact: isRoundingExact },
        decode: { compute: codec.decode, isExact: (bits: never) => !Number.isNaN(codec.decode(bits)) },
        encode: { compute: codec.encode, isExact: (value: number) => !Number.isNaN(value) },
      },
    ];
  }),
);

/** Returns the operations of the float format `format`, which must be known. */
export function getFloatOperations(format: ScalarFormat): FloatOperations {
  return OPERATIONS.get(findFloatCodec(format))!;
}
