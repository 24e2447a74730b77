import type { ScalarOperation } from './scalar.ts';

type FloatFunction = (a: number, b: number, c: number) => number | boolean;
type FloatPredicate = (a: number, b: number, c: number) => boolean;

const isNever = (): boolean => false;
const areNotOppositeZeros: FloatPredicate = (a, b) => a !== b || Object.is(a, b);
const isOrderedRange: FloatPredicate = (_a, low, high) => low <= high;

function defineExact(compute: FloatFunction, isExact?: FloatPredicate, isDefined?: FloatPredicate): ScalarOperation {
  return { compute, isExact, isDefined };
}

/** Defines an operation to which Vulkan allows an error. */
function defineApproximate(compute: FloatFunction, isDefined?: FloatPredicate): ScalarOperation {
  return { compute, isExact: isNever, isDefined };
}

/** Rounds to the nearest integer, with ties to even. */
export function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** Returns the exponent for which `value` is a number in [0.5, 1) times that power of two, or 0. */
export function getBinaryExponent(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  const estimate = Math.floor(Math.log2(Math.abs(value)));
  return Math.abs(value) >= 2 ** estimate ? estimate + 1 : estimate;
}

const getMinimum = (a: number, b: number): number => (b < a || a !== a ? b : a);
const getMaximum = (a: number, b: number): number => (b > a || a !== a ? b : a);
const isPowerOfTwo = (value: number): boolean => Math.abs(value) === 2 ** (getBinaryExponent(value) - 1);
const MINIMUM = defineExact(getMinimum, areNotOppositeZeros);
const MAXIMUM = defineExact(getMaximum, areNotOppositeZeros);
const CLAMP = defineExact(
  (a, low, high) => getMinimum(getMaximum(a, low), high),
  (a, low, high) => areNotOppositeZeros(a, low, 0) && areNotOppositeZeros(a, high, 0),
  isOrderedRange,
);

/** The float operations by opcode or GLSL.std.450 name, in double precision. The caller rounds the result. */
export const FLOAT_OPERATIONS: Readonly<Record<string, ScalarOperation>> = {
  FAdd: defineExact((a, b) => a + b),
  FSub: defineExact((a, b) => a - b),
  FMul: defineExact((a, b) => a * b),
  FNegate: defineExact((a) => -a),
  FDiv: defineExact(
    (a, b) => a / b,
    (_a, b) => isPowerOfTwo(b),
  ),
  FRem: defineApproximate(
    (a, b) => a % b,
    (_a, b) => b !== 0,
  ),
  FMod: defineApproximate(
    (a, b) => a - b * Math.floor(a / b),
    (_a, b) => b !== 0,
  ),
  IsNan: defineExact((a) => a !== a),
  IsInf: defineExact((a) => Math.abs(a) === Infinity),
  FOrdEqual: defineExact((a, b) => a === b),
  FOrdNotEqual: defineExact((a, b) => a < b || a > b),
  FOrdLessThan: defineExact((a, b) => a < b),
  FOrdLessThanEqual: defineExact((a, b) => a <= b),
  FOrdGreaterThan: defineExact((a, b) => a > b),
  FOrdGreaterThanEqual: defineExact((a, b) => a >= b),
  FUnordEqual: defineExact((a, b) => !(a < b || a > b)),
  FUnordNotEqual: defineExact((a, b) => a !== b),
  FUnordLessThan: defineExact((a, b) => !(a >= b)),
  FUnordLessThanEqual: defineExact((a, b) => !(a > b)),
  FUnordGreaterThan: defineExact((a, b) => !(a <= b)),
  FUnordGreaterThanEqual: defineExact((a, b) => !(a < b)),
  Round: defineExact(roundToEven, (a) => Math.abs(a % 1) !== 0.5),
  RoundEven: defineExact(roundToEven),
  Trunc: defineExact((a) => Math.trunc(a)),
  Floor: defineExact((a) => Math.floor(a)),
  Ceil: defineExact((a) => Math.ceil(a)),
  Fract: defineExact((a) => a - Math.floor(a)),
  FAbs: defineExact((a) => Math.abs(a)),
  FSign: defineExact(
    (a) => (a > 0 ? 1 : a < 0 ? -1 : 0),
    (a) => !Object.is(a, -0),
  ),
  Step: defineExact((edge, a) => (a < edge ? 0 : 1)),
  FMin: MINIMUM,
  NMin: MINIMUM,
  FMax: MAXIMUM,
  NMax: MAXIMUM,
  FClamp: CLAMP,
  NClamp: CLAMP,
  Ldexp: defineExact(
    (a, exponent) => a * 2 ** Number(exponent),
    (_a, exponent) => Math.abs(Number(exponent)) <= 14,
  ),
  Radians: defineApproximate((a) => a * (Math.PI / 180)),
  Degrees: defineApproximate((a) => a * (180 / Math.PI)),
  Sin: defineApproximate(Math.sin),
  Cos: defineApproximate(Math.cos),
  Tan: defineApproximate(Math.tan),
  Asin: defineApproximate(Math.asin, (a) => Math.abs(a) <= 1),
  Acos: defineApproximate(Math.acos, (a) => Math.abs(a) <= 1),
  Atan: defineApproximate(Math.atan),
  Sinh: defineApproximate(Math.sinh),
  Cosh: defineApproximate(Math.cosh),
  Tanh: defineApproximate(Math.tanh),
  Asinh: defineApproximate(Math.asinh),
  Acosh: defineApproximate(Math.acosh, (a) => a >= 1),
  Atanh: defineApproximate(Math.atanh, (a) => Math.abs(a) < 1),
  Atan2: defineApproximate(Math.atan2, (a, b) => a !== 0 || b !== 0),
  Pow: defineApproximate(Math.pow, (a, b) => a > 0 || (a === 0 && b > 0)),
  Exp: defineApproximate(Math.exp),
  Exp2: defineApproximate((a) => Math.pow(2, a)),
  Log: defineApproximate(Math.log, (a) => a > 0),
  Log2: defineApproximate(Math.log2, (a) => a > 0),
  Sqrt: defineApproximate(Math.sqrt, (a) => a >= 0),
  InverseSqrt: defineApproximate(
    (a) => 1 / Math.sqrt(a),
    (a) => a > 0,
  ),
  Fma: defineApproximate((a, b, c) => a * b + c),
  FmaKHR: defineApproximate((a, b, c) => a * b + c),
  FMix: defineApproximate((a, b, weight) => a * (1 - weight) + b * weight),
  SmoothStep: defineApproximate(
    (low, high, a) => {
      const ratio = Math.min(Math.max((a - low) / (high - low), 0), 1);
      return ratio * ratio * (3 - 2 * ratio);
    },
    (low, high) => low < high,
  ),
};

/** The boolean operations by opcode. */
export const LOGICAL_OPERATIONS: Readonly<Record<string, ScalarOperation>> = {
  LogicalAnd: { compute: (a: boolean, b: boolean) => a && b },
  LogicalOr: { compute: (a: boolean, b: boolean) => a || b },
  LogicalNot: { compute: (a: boolean) => !a },
  LogicalEqual: { compute: (a: boolean, b: boolean) => a === b },
  LogicalNotEqual: { compute: (a: boolean, b: boolean) => a !== b },
  Select: { compute: (a: boolean, b: number, c: number) => (a ? b : c) },
};
