import { memoize } from '../memoize.ts';
import type { ScalarOperation } from './scalar.ts';

/** An integer operation at every width. */
export interface IntegerDefinition {
  /** The operation on 32-bit operands. Narrower ones are extended first, and the result is truncated. */
  readonly narrow: (a: number, b: number, c: number, d: number) => number | boolean;
  /** The operation on 64-bit operands. The result is truncated. */
  readonly wide: (a: bigint, b: bigint, c: bigint, d: bigint) => bigint | boolean;
  /** Whether operands are zero-extended. */
  readonly isUnsigned?: boolean;
  /** Whether the result is defined for the extended `operands` of `width` bits. */
  readonly isDefined?: (width: bigint, ...operands: bigint[]) => boolean;
}

type Guard = NonNullable<IntegerDefinition['isDefined']>;

const hasDivisor: Guard = (_width, _a, b) => b !== 0n;
const hasQuotient: Guard = (width, a, b) => b !== 0n && !(b === -1n && a === -(1n << (width - 1n)));
// Vulkan leaves SRem and SMod undefined for negative operands.
const hasRemainder: Guard = (_width, a, b) => a! >= 0n && b! > 0n;
const isShiftInRange: Guard = (width, _a, b) => b! >= 0n && b! < width;
const isFieldInRange: Guard = (width, ...operands) => {
  const [offset, count] = operands.slice(-2) as [bigint, bigint];
  return offset >= 0n && count >= 0n && offset + count <= width;
};

function countBits(value: number): number {
  const pairs = value - ((value >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function reverseBits(value: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((value >>> bit) & 1);
  return reversed;
}

const getLow = (a: bigint): number => Number(BigInt.asIntN(32, a));
const getMask = (count: number): number => (count >= 32 ? -1 : ~(-1 << count));
const getWideMask = (count: bigint): bigint => ~(-1n << (count & 127n));
const findWideMsb = (a: bigint): bigint => (a === 0n ? -1n : BigInt(a.toString(2).length - 1));
const getMinimum = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const getMaximum = (a: bigint, b: bigint): bigint => (a > b ? a : b);

/** The integer operations by opcode or GLSL.std.450 name. */
export const INTEGER_DEFINITIONS: Readonly<Record<string, IntegerDefinition>> = {
  IAdd: { narrow: (a, b) => (a + b) | 0, wide: (a, b) => a + b },
  ISub: { narrow: (a, b) => (a - b) | 0, wide: (a, b) => a - b },
  IMul: { narrow: (a, b) => Math.imul(a, b), wide: (a, b) => a * b },
  SNegate: { narrow: (a) => (0 - a) | 0, wide: (a) => -a },
  UDiv: {
    narrow: (a, b) => ((a >>> 0) / (b >>> 0)) | 0,
    wide: (a, b) => b && a / b,
    isUnsigned: true,
    isDefined: hasDivisor,
  },
  UMod: {
    narrow: (a, b) => ((a >>> 0) % (b >>> 0)) | 0,
    wide: (a, b) => b && a % b,
    isUnsigned: true,
    isDefined: hasDivisor,
  },
  SDiv: { narrow: (a, b) => (a / b) | 0, wide: (a, b) => b && a / b, isDefined: hasQuotient },
  SRem: { narrow: (a, b) => (a % b) | 0, wide: (a, b) => b && a % b, isDefined: hasRemainder },
  SMod: { narrow: (a, b) => (((a % b) + b) % b) | 0, wide: (a, b) => b && ((a % b) + b) % b, isDefined: hasRemainder },
  Not: { narrow: (a) => ~a, wide: (a) => ~a },
  BitwiseAnd: { narrow: (a, b) => a & b, wide: (a, b) => a & b },
  BitwiseOr: { narrow: (a, b) => a | b, wide: (a, b) => a | b },
  BitwiseXor: { narrow: (a, b) => a ^ b, wide: (a, b) => a ^ b },
  ShiftLeftLogical: { narrow: (a, b) => a << b, wide: (a, b) => a << (b & 63n), isDefined: isShiftInRange },
  ShiftRightArithmetic: { narrow: (a, b) => a >> b, wide: (a, b) => a >> (b & 63n), isDefined: isShiftInRange },
  ShiftRightLogical: {
    narrow: (a, b) => (a >>> b) | 0,
    wide: (a, b) => a >> (b & 63n),
    isUnsigned: true,
    isDefined: isShiftInRange,
  },
  BitFieldInsert: {
    narrow: (a, b, offset, count) => (a & ~(getMask(count) << offset)) | ((b & getMask(count)) << offset),
    wide: (a, b, offset, count) => a ^ ((a ^ (b << (offset & 63n))) & (getWideMask(count) << (offset & 63n))),
    isDefined: isFieldInRange,
  },
  BitFieldUExtract: {
    narrow: (a, offset, count) => (a >>> offset) & getMask(count),
    wide: (a, offset, count) => (a >> (offset & 63n)) & getWideMask(count),
    isDefined: isFieldInRange,
  },
  BitFieldSExtract: {
    narrow: (a, offset, count) => (count === 0 ? 0 : (a << (32 - offset - count)) >> (32 - count)),
    wide: (a, offset, count) => BigInt.asIntN(Number(count & 127n), a >> (offset & 63n)),
    isDefined: isFieldInRange,
  },
  BitCount: {
    narrow: countBits,
    wide: (a) => BigInt(countBits(getLow(a)) + countBits(getLow(a >> 32n))),
    isUnsigned: true,
  },
  BitReverse: {
    narrow: reverseBits,
    wide: (a) => (BigInt(reverseBits(getLow(a))) << 32n) | BigInt(reverseBits(getLow(a >> 32n)) >>> 0),
  },
  IEqual: { narrow: (a, b) => a === b, wide: (a, b) => a === b },
  INotEqual: { narrow: (a, b) => a !== b, wide: (a, b) => a !== b },
  SLessThan: { narrow: (a, b) => a < b, wide: (a, b) => a < b },
  SLessThanEqual: { narrow: (a, b) => a <= b, wide: (a, b) => a <= b },
  SGreaterThan: { narrow: (a, b) => a > b, wide: (a, b) => a > b },
  SGreaterThanEqual: { narrow: (a, b) => a >= b, wide: (a, b) => a >= b },
  ULessThan: { narrow: (a, b) => a >>> 0 < b >>> 0, wide: (a, b) => a < b, isUnsigned: true },
  ULessThanEqual: { narrow: (a, b) => a >>> 0 <= b >>> 0, wide: (a, b) => a <= b, isUnsigned: true },
  UGreaterThan: { narrow: (a, b) => a >>> 0 > b >>> 0, wide: (a, b) => a > b, isUnsigned: true },
  UGreaterThanEqual: { narrow: (a, b) => a >>> 0 >= b >>> 0, wide: (a, b) => a >= b, isUnsigned: true },
  SAbs: { narrow: (a) => Math.abs(a) | 0, wide: (a) => (a < 0n ? -a : a) },
  SSign: { narrow: (a) => Math.sign(a) | 0, wide: (a) => (a < 0n ? -1n : a && 1n) },
  SMin: { narrow: (a, b) => (a < b ? a : b), wide: getMinimum },
  SMax: { narrow: (a, b) => (a > b ? a : b), wide: getMaximum },
  UMin: { narrow: (a, b) => (a >>> 0 < b >>> 0 ? a : b), wide: getMinimum, isUnsigned: true },
  UMax: { narrow: (a, b) => (a >>> 0 > b >>> 0 ? a : b), wide: getMaximum, isUnsigned: true },
  SClamp: {
    narrow: (a, low, high) => Math.min(Math.max(a, low), high),
    wide: (a, low, high) => getMinimum(getMaximum(a, low), high),
    isDefined: (_width, _a, low, high) => low! <= high!,
  },
  UClamp: {
    narrow: (a, low, high) => Math.min(Math.max(a >>> 0, low >>> 0), high >>> 0) | 0,
    wide: (a, low, high) => getMinimum(getMaximum(a, low), high),
    isUnsigned: true,
    isDefined: (_width, _a, low, high) => low! <= high!,
  },
  FindILsb: { narrow: (a) => 31 - Math.clz32(a & (0 - a)), wide: (a) => findWideMsb(a & -a) },
  FindUMsb: { narrow: (a) => 31 - Math.clz32(a), wide: findWideMsb, isUnsigned: true },
  FindSMsb: { narrow: (a) => 31 - Math.clz32(a < 0 ? ~a : a), wide: (a) => findWideMsb(a < 0n ? ~a : a) },
};

const getOperationsOfWidth = memoize((width: number) =>
  memoize((definition: IntegerDefinition): ScalarOperation => {
    const { narrow, wide, isUnsigned, isDefined } = definition;
    const extend = (value: number | bigint): bigint => (isUnsigned ? BigInt.asUintN(64, BigInt(value)) : BigInt(value));
    return {
      compute: width === 64 ? wide : narrow,
      isDefined: isDefined && ((...operands: (number | bigint)[]) => isDefined(BigInt(width), ...operands.map(extend))),
    };
  }),
);

/** Returns the operation of `definition` on extended operands of `width` bits. */
export function getIntegerOperation(definition: IntegerDefinition, width: number): ScalarOperation {
  return getOperationsOfWidth(width)(definition);
}

/** Truncates an integer to each width but 32, and sign-extends the result. */
export const TRUNCATE: Readonly<Record<number, ScalarOperation>> = {
  8: { compute: (a: number) => (a << 24) >> 24 },
  16: { compute: (a: number) => (a << 16) >> 16 },
  64: { compute: (a: bigint) => BigInt.asIntN(64, a) },
};

/** Returns the unsigned value of a canonical integer of each width. */
export const ZERO_EXTEND: Readonly<Record<number, ScalarOperation>> = {
  8: { compute: (a: number) => a & 255 },
  16: { compute: (a: number) => a & 65535 },
  32: { compute: (a: number) => a >>> 0 },
  64: { compute: (a: bigint) => BigInt.asUintN(64, a) },
};

/** Turns a `number` into a `bigint`. */
export const WIDEN: ScalarOperation = { compute: (a: number) => BigInt(a) };

/** Returns the low 32 bits of a `bigint`. */
export const NARROW: ScalarOperation = { compute: getLow };
