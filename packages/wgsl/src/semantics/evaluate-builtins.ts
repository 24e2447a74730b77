/** Constant evaluation of the built-in functions that are marked `@const`. */
import { decodeHalf, encodeHalf } from '@fenceline/ir';
import { clampValue, decodeScalar, encodeScalar, EvaluationError } from './constants.ts';
import { getComponents, getExponent, mapComponents, normalizeScalar, roundToEven } from './constants.ts';
import type { Constant, Scalar } from './constants.ts';
import { evaluateComponentwise, evaluateDot, transposeMatrix } from './evaluate-operators.ts';
import { F16, F32, U32, type ScalarType, type Type } from './types.ts';

/** `scalar` is the component type of the first operand. */
type Evaluator = (operands: Constant[], scalar: ScalarType, resultType: Type) => Constant;

function defineComponentwise(operation: (...components: never[]) => Scalar): Evaluator {
  return (operands, _, resultType) =>
    mapComponents(operands, (...components) => normalizeScalar(operation(...components), resultType.scalar!));
}

/** Defines an operation on the 32 bits of each component. */
function defineBitwise(operation: (bits: number) => number): Evaluator {
  return defineComponentwise((value: bigint) => BigInt(operation(Number(value) | 0)));
}

function definePack(width: number, encode: (component: number) => number): Evaluator {
  return ([vector]) =>
    getComponents(vector!).reduce<bigint>(
      (word, component, index) =>
        word | (BigInt.asUintN(width, BigInt(encode(Number(component)))) << BigInt(index * width)),
      0n,
    );
}

function splitWord(word: Constant, width: number, isSigned: boolean): bigint[] {
  const truncate = isSigned ? BigInt.asIntN : BigInt.asUintN;
  return Array.from({ length: 32 / width }, (_, index) => truncate(width, (word as bigint) >> BigInt(index * width)));
}

function defineUnpack(width: number, isSigned: boolean, decode: (field: number) => number): Evaluator {
  return ([word]) => splitWord(word!, width, isSigned).map((field) => normalizeScalar(decode(Number(field)), F32));
}

function computeLength(vector: Constant, scalar: ScalarType): number {
  return normalizeScalar(Math.hypot(...getComponents<number>(vector)), scalar) as number;
}

function computeDeterminant(columns: number[][]): number {
  if (columns.length === 1) return columns[0]![0]!;
  return columns.reduce((sum, column, index) => {
    const minor = columns.filter((_, other) => other !== index).map((other) => other.slice(1));
    return sum + (index % 2 ? -1 : 1) * column[0]! * computeDeterminant(minor);
  }, 0);
}

function computeFrexpExponent(value: number): number {
  if (value === 0) return 0;
  return Math.abs(value) < 2 ** -1000 ? getExponent(value * 2 ** 100) - 99 : getExponent(value) + 1;
}

function scaleByPowerOfTwo(value: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return value === 0 ? value : value * 2 ** half * 2 ** (exponent - half);
}

function splitBits(bits: number): string[] {
  return [...(bits >>> 0).toString(2).padStart(32, '0')];
}

function findFirstTrailingBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

function quantizeToF16(value: number): number {
  return normalizeScalar(value, F16) as number;
}

// prettier-ignore
const MATH_FUNCTIONS = [
  'acos', 'acosh', 'asin', 'asinh', 'atan', 'atanh', 'atan2', 'ceil', 'cos', 'cosh', 'exp', 'floor', 'log', 'log2',
  'pow', 'sin', 'sinh', 'sqrt', 'tan', 'tanh', 'trunc',
] as const;

export const EVALUATORS: Record<string, Evaluator | undefined> = {
  ...Object.fromEntries(MATH_FUNCTIONS.map((name) => [name, defineComponentwise(Math[name])])),
  abs: defineComponentwise((value: number) => (value <= 0 && value !== 0 ? -value : value)),
  all: ([value]) => getComponents(value!).every(Boolean),
  any: ([value]) => getComponents(value!).some(Boolean),
  bitcast: ([value], scalar, resultType) => {
    const target = resultType.scalar!;
    const halves = getComponents(value!).flatMap((component) => {
      const bits = encodeScalar(component, scalar);
      return scalar === F16 ? [bits] : [bits & 0xffff, bits >>> 16];
    });
    const words =
      target === F16 ? halves : halves.flatMap((low, index) => (index % 2 ? [] : [low + halves[index + 1]! * 0x10000]));
    const components = words.map((bits) => decodeScalar(bits, target));
    return resultType.kind === 'vector' ? components : components[0]!;
  },
  clamp: defineComponentwise(clampValue),
  countLeadingZeros: defineBitwise(Math.clz32),
  countOneBits: defineBitwise((bits) => splitBits(bits).filter((bit) => bit === '1').length),
  countTrailingZeros: defineBitwise((bits) => (bits ? findFirstTrailingBit(bits) : 32)),
  cross: (operands, scalar) => {
    const [left, right] = operands as [number[], number[]];
    return [1, 2, 0].map((first) => {
      const second = (first + 1) % 3;
      return normalizeScalar(left[first]! * right[second]! - left[second]! * right[first]!, scalar);
    });
  },
  degrees: defineComponentwise((value: number) => (value * 180) / Math.PI),
  determinant: ([matrix], scalar) => normalizeScalar(computeDeterminant(matrix as number[][]), scalar),
  distance: ([left, right], scalar) => computeLength(evaluateComponentwise('-', left!, right!, scalar), scalar),
  dot: ([left, right], scalar) => evaluateDot(left!, right!, scalar),
  dot4I8Packed: ([left, right], _, type) =>
    evaluateDot(splitWord(left!, 8, true), splitWord(right!, 8, true), type.scalar!),
  dot4U8Packed: ([left, right]) => evaluateDot(splitWord(left!, 8, false), splitWord(right!, 8, false), U32),
  exp2: defineComponentwise((value: number) => 2 ** value),
  extractBits: (operands, scalar) =>
    mapComponents(operands, (value: bigint, offset: bigint, count: bigint) =>
      (scalar === U32 ? BigInt.asUintN : BigInt.asIntN)(Number(count), value >> offset),
    ),
  faceForward: ([normal, incident, reference], scalar) =>
    evaluateComponentwise('*', normal!, (evaluateDot(incident!, reference!, scalar) as number) < 0 ? 1 : -1, scalar),
  firstLeadingBit: defineComponentwise((value: bigint) => BigInt(31 - Math.clz32(Number(value < 0n ? ~value : value)))),
  firstTrailingBit: defineBitwise(findFirstTrailingBit),
  fma: defineComponentwise((left: number, right: number, addend: number) => left * right + addend),
  fract: defineComponentwise((value: number) => value - Math.floor(value)),
  frexp: (operands) => [
    mapComponents(operands, (value: number) => scaleByPowerOfTwo(value, -computeFrexpExponent(value))),
    mapComponents(operands, (value: number) => BigInt(computeFrexpExponent(value))),
  ],
  insertBits: defineComponentwise((value: bigint, bits: bigint, offset: bigint, count: bigint) => {
    const mask = ((1n << count) - 1n) << offset;
    return (value & ~mask) | ((bits << offset) & mask);
  }),
  inverseSqrt: defineComponentwise((value: number) => 1 / Math.sqrt(value)),
  ldexp: defineComponentwise((value: number, exponent: bigint) => scaleByPowerOfTwo(value, Number(exponent))),
  length: ([value], scalar) => computeLength(value!, scalar),
  max: defineComponentwise((left, right) => (left < right ? right : left)),
  min: defineComponentwise((left, right) => (right < left ? right : left)),
  mix: defineComponentwise((from: number, to: number, weight: number) => from * (1 - weight) + to * weight),
  modf: (operands) => [
    mapComponents(operands, (value: number) => value - Math.trunc(value)),
    mapComponents(operands, Math.trunc),
  ],
  normalize: ([value], scalar) => evaluateComponentwise('/', value!, computeLength(value!, scalar), scalar),
  pack2x16float: definePack(16, (value) => encodeHalf(quantizeToF16(value))),
  pack2x16snorm: definePack(16, (value) => Math.round(32767 * clampValue(value, -1, 1))),
  pack2x16unorm: definePack(16, (value) => Math.round(65535 * clampValue(value, 0, 1))),
  pack4x8snorm: definePack(8, (value) => Math.round(127 * clampValue(value, -1, 1))),
  pack4x8unorm: definePack(8, (value) => Math.round(255 * clampValue(value, 0, 1))),
  pack4xI8: definePack(8, Number),
  pack4xI8Clamp: definePack(8, (value) => clampValue(value, -128, 127)),
  pack4xU8: definePack(8, Number),
  pack4xU8Clamp: definePack(8, (value) => Math.min(value, 255)),
  quantizeToF16: defineComponentwise(quantizeToF16),
  radians: defineComponentwise((value: number) => (value * Math.PI) / 180),
  reflect: ([incident, normal], scalar) => {
    const factor = 2 * (evaluateDot(normal!, incident!, scalar) as number);
    return evaluateComponentwise('-', incident!, evaluateComponentwise('*', factor, normal!, scalar), scalar);
  },
  refract: (operands, scalar) => {
    const cosine = evaluateDot(operands[0]!, operands[1]!, scalar) as number;
    return mapComponents(operands, (incident: number, normal: number, ratio: number) => {
      const square = 1 - ratio * ratio * (1 - cosine * cosine);
      return square < 0 ? 0 : normalizeScalar(ratio * incident - (ratio * cosine + Math.sqrt(square)) * normal, scalar);
    });
  },
  reverseBits: defineBitwise((bits) => parseInt(splitBits(bits).reverse().join(''), 2)),
  round: defineComponentwise(roundToEven),
  saturate: defineComponentwise((value: number) => clampValue(value, 0, 1)),
  select: defineComponentwise((ifFalse, ifTrue, condition) => (condition ? ifTrue : ifFalse)),
  sign: defineComponentwise((value: number | bigint) =>
    typeof value === 'number' ? Math.sign(value) : clampValue(value, -1n, 1n),
  ),
  smoothstep: defineComponentwise((low: number, high: number, value: number) => {
    const weight = clampValue((value - low) / (high - low), 0, 1);
    return weight * weight * (3 - 2 * weight);
  }),
  step: defineComponentwise((edge, value) => (edge <= value ? 1 : 0)),
  transpose: ([matrix]) => transposeMatrix(matrix!),
  unpack2x16float: defineUnpack(16, false, decodeHalf),
  unpack2x16snorm: defineUnpack(16, true, (field) => Math.max(field / 32767, -1)),
  unpack2x16unorm: defineUnpack(16, false, (field) => field / 65535),
  unpack4x8snorm: defineUnpack(8, true, (field) => Math.max(field / 127, -1)),
  unpack4x8unorm: defineUnpack(8, false, (field) => field / 255),
  unpack4xI8: ([word]) => splitWord(word!, 8, true),
  unpack4xU8: ([word]) => splitWord(word!, 8, false),
};

/** Requires `isValid` of corresponding components, when the operands at `indices` are all constant. */
function defineConstraint(indices: number[], message: string, isValid: (...components: never[]) => boolean) {
  return (operands: (Constant | undefined)[]): void => {
    const values = indices.map((index) => operands[index]);
    if (values.includes(undefined) || getComponents(mapComponents(values as Constant[], isValid)).every(Boolean))
      return;
    throw new EvaluationError(message);
  };
}

const BIT_RANGE_MESSAGE = "'offset' + 'count' must not exceed the bit width 32";
const validateSubgroupIndex = defineConstraint(
  [1],
  'argument 2 must be in the range [0, 128)',
  (index) => index >= 0n && index < 128n,
);

/** Constraints on constant operands that apply even when other operands are not constant. */
export const OPERAND_CONSTRAINTS: Record<string, ((operands: (Constant | undefined)[]) => void) | undefined> = {
  clamp: defineConstraint([1, 2], "'low' must not be greater than 'high'", (low, high) => low <= high),
  smoothstep: defineConstraint([0, 1], "'edge0' must not equal 'edge1'", (low, high) => low !== high),
  extractBits: defineConstraint([1, 2], BIT_RANGE_MESSAGE, (offset: bigint, count: bigint) => offset + count <= 32n),
  insertBits: defineConstraint([2, 3], BIT_RANGE_MESSAGE, (offset: bigint, count: bigint) => offset + count <= 32n),
  quadBroadcast: defineConstraint([1], "'id' must be in the range [0, 4)", (index) => index >= 0n && index < 4n),
  subgroupBroadcast: validateSubgroupIndex,
  subgroupShuffle: validateSubgroupIndex,
  subgroupShuffleDown: validateSubgroupIndex,
  subgroupShuffleUp: validateSubgroupIndex,
  subgroupShuffleXor: validateSubgroupIndex,
};
