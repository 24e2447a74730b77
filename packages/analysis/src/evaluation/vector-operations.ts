import type { Arithmetic } from './arithmetic.ts';
import { HALF } from './float-formats.ts';
import { getBinaryExponent, roundToEven } from './float-operations.ts';
import { INT32, type ScalarFormat, type ScalarOperation } from './scalar.ts';

/** The flattened operands of an operation with their formats. A matrix lists its columns in order. */
export interface VectorInput<Value> {
  readonly arithmetic: Arithmetic<Value>;
  readonly operands: readonly (readonly Value[])[];
  readonly formats: readonly ScalarFormat[];
  /** The format of the result's components; for a struct, that of its last member. */
  readonly resultFormat: ScalarFormat;
  readonly resultCount: number;
  /** The number of rows of the result, if it is a matrix, and otherwise its number of components. */
  readonly rowCount: number;
}

type VectorOperation = <Value>(input: VectorInput<Value>) => Value[];
type Vector = readonly number[];

const FLOAT32: ScalarFormat = { kind: 'float', width: 32 };
const FLOAT16: ScalarFormat = { kind: 'float', width: 16 };

const computeDot = (a: Vector, b: Vector): number => a.reduce((sum, value, index) => sum + value * b[index]!, 0);

function getMinor(matrix: Vector, column: number, row: number): number[] {
  const size = Math.sqrt(matrix.length);
  return matrix.filter((_, index) => index % size !== row && Math.floor(index / size) !== column);
}

function computeCofactor(matrix: Vector, column: number, row: number): number {
  return (-1) ** (column + row) * computeDeterminant(getMinor(matrix, column, row));
}

function computeDeterminant(matrix: Vector): number {
  if (matrix.length === 1) return matrix[0]!;
  return matrix
    .slice(0, Math.sqrt(matrix.length))
    .reduce((sum, a, row) => sum + a * computeCofactor(matrix, 0, row), 0);
}

/** Defines an approximate operation by the component at `index` of its result, in double precision. */
function defineGeometric(getComponent: (index: number, ...operands: Vector[]) => number): VectorOperation {
  return ({ arithmetic, operands, resultFormat, resultCount }) => {
    const lengths = operands.map(({ length }) => length);
    return Array.from({ length: resultCount }, (_, index) => {
      const compute = (...values: number[]): number => getComponent(index, ...lengths.map((n) => values.splice(0, n)));
      const component = arithmetic.domain.apply({ compute, isExact: () => false }, ...operands.flat());
      return arithmetic.round(component, resultFormat);
    });
  };
}

const MULTIPLY: ScalarOperation = { compute: (a: number, b: number) => a * b, isExact: () => false };
const MULTIPLY_ADD: ScalarOperation = { compute: (a: number, b: number, c: number) => a * b + c };

/** Multiplies a matrix of `rowCount` rows by another. A vector is a matrix of one row or one column. */
function multiplyMatrices<Value>(input: VectorInput<Value>, rowCount: number): Value[] {
  const { arithmetic, operands, resultFormat, resultCount } = input;
  const [left, right] = operands as Value[][];
  const innerCount = left!.length / rowCount;
  return Array.from({ length: resultCount }, (_, index) => {
    let sum: Value | undefined;
    for (let inner = 0; inner < innerCount; inner++) {
      const a = left![inner * rowCount + (index % rowCount)]!;
      const b = right![Math.floor(index / rowCount) * innerCount + inner]!;
      sum =
        sum === undefined ? arithmetic.domain.apply(MULTIPLY, a, b) : arithmetic.domain.apply(MULTIPLY_ADD, a, b, sum);
    }
    return arithmetic.round(sum!, resultFormat);
  });
}

const multiplyAndAccumulate: VectorOperation = (input) => {
  const { arithmetic, resultFormat } = input;
  const [sum] = multiplyMatrices(input, 1);
  return [arithmetic.compute('FAdd', resultFormat, sum!, input.operands[2]![0]!)];
};

function defineIntegerDot(isLeftSigned: boolean, isRightSigned: boolean): VectorOperation {
  return ({ arithmetic, operands, formats, resultFormat }) => {
    const [left, right] = [isLeftSigned, isRightSigned].map((isSigned, index) => {
      const isPacked = operands[index]!.length === 1;
      const format: ScalarFormat = isPacked ? { kind: 'int', width: 8 } : formats[index]!;
      const components = arithmetic.reinterpret(operands[index]!, formats[index]!, format);
      return components.map((component) => arithmetic.convert(component, format, resultFormat, isSigned));
    });
    const products = left!.map((a, index) => arithmetic.compute('IMul', resultFormat, a, right![index]!));
    const sum = products.reduce((a, b) => arithmetic.compute('IAdd', resultFormat, a, b));
    if (!operands[2]) return [sum];
    const { width } = resultFormat;
    const extend = isLeftSigned ? BigInt.asIntN : BigInt.asUintN;
    const low = isLeftSigned ? -(1n << BigInt(width - 1)) : 0n;
    const high = low + (1n << BigInt(width)) - 1n;
    const compute = (a: bigint, b: bigint): number | bigint => {
      const total = extend(width, BigInt(a)) + extend(width, BigInt(b));
      return toCanonical(total < low ? low : total > high ? high : total, width);
    };
    // The result is undefined if a product or a partial sum overflows, which is not tracked.
    return [arithmetic.domain.apply({ compute, isExact: () => false }, sum, operands[2][0]!)];
  };
}

function toCanonical(value: bigint, width: number): number | bigint {
  return width === 64 ? BigInt.asIntN(64, value) : Number(BigInt.asIntN(width, value));
}

/** Defines an operation whose result is a struct of the results of `lowName` and then those of `getHigh`. */
function defineExtended(
  lowName: string,
  isSigned: boolean,
  getHigh: (a: bigint, b: bigint, width: bigint) => bigint,
): VectorOperation {
  return ({ arithmetic, operands: [left, right], resultFormat }) => {
    const { width } = resultFormat;
    const extend = (value: bigint): bigint => (isSigned ? BigInt(value) : BigInt.asUintN(width, BigInt(value)));
    const compute = (a: bigint, b: bigint): number | bigint =>
      toCanonical(getHigh(extend(a), extend(b), BigInt(width)), width);
    const high = lowName === 'IMul' && !isSigned && width === 32 ? UNSIGNED_HIGH_PRODUCT : { compute };
    return [
      ...left!.map((a, index) => arithmetic.compute(lowName, resultFormat, a, right![index]!)),
      ...left!.map((a, index) => arithmetic.domain.apply(high, a, right![index]!)),
    ];
  };
}

/** The 32-bit case without `bigint`: index computations use it to divide by a constant. */
const UNSIGNED_HIGH_PRODUCT: ScalarOperation = {
  compute: (a: number, b: number) =>
    (((a >>> 16) * (b >>> 0) + Math.floor(((a & 65535) * (b >>> 0)) / 65536)) / 65536) | 0,
};

function definePacking(width: number, isSigned: boolean): Record<string, VectorOperation> {
  const format: ScalarFormat = { kind: 'int', width };
  const scale = 2 ** (isSigned ? width - 1 : width) - 1;
  const low = isSigned ? -1 : 0;
  const pack: ScalarOperation = {
    compute: (a: number) =>
      (roundToEven(Math.fround(Math.min(Math.max(a, low), 1) * scale)) << (32 - width)) >> (32 - width),
    isExact: (a: number) => a <= low || a >= 1 || a === 0,
  };
  const unpack: ScalarOperation = {
    compute: (a: number) => Math.fround(Math.max(a / scale, low)),
    isExact: () => false,
  };
  const suffix = `${isSigned ? 'S' : 'U'}norm${32 / width}x${width}`;
  return {
    [`Pack${suffix}`]: ({ arithmetic, operands }) =>
      arithmetic.reinterpret(
        operands[0]!.map((a) => arithmetic.domain.apply(pack, a)),
        format,
        INT32,
      ),
    [`Unpack${suffix}`]: ({ arithmetic, operands }) =>
      arithmetic
        .reinterpret(operands[0]!, INT32, format)
        .map((bits) => arithmetic.domain.apply(unpack, arithmetic.convert(bits, format, FLOAT32, isSigned))),
  };
}

function defineConversion(isSigned: boolean): VectorOperation {
  return ({ arithmetic, operands, formats, resultFormat }) =>
    operands[0]!.map((a) => arithmetic.convert(a, formats[0]!, resultFormat, isSigned));
}

function defineReduction(name: string): VectorOperation {
  return ({ arithmetic, operands, resultFormat }) => [
    operands[0]!.reduce((a, b) => arithmetic.compute(name, resultFormat, a, b)),
  ];
}

const reinterpret: VectorOperation = ({ arithmetic, operands, formats, resultFormat }) =>
  arithmetic.reinterpret(operands[0]!, formats[0]!, resultFormat);

const scale: VectorOperation = ({ arithmetic, operands: [values, factor], resultFormat }) =>
  values!.map((a) => arithmetic.compute(resultFormat.kind === 'int' ? 'IMul' : 'FMul', resultFormat, a, factor![0]!));

const SIGNIFICAND: ScalarOperation = { compute: (a: number) => a / 2 ** (getBinaryExponent(a) - 1) / 2 };
const EXPONENT: ScalarOperation = { compute: getBinaryExponent };
const FRACTION: ScalarOperation = { compute: (a: number) => (Math.abs(a) === Infinity ? 0 : a % 1) };
const ROUND_TO_HALF: ScalarOperation = { compute: HALF.round, isExact: (a: number) => HALF.round(a) === a };
const QUANTIZE: ScalarOperation = {
  compute: (a: number) => (Math.abs(HALF.round(a)) < HALF.minNormal ? a * 0 : HALF.round(a)),
  isExact: (a: number) => HALF.round(a) === a && Math.abs(a) >= HALF.minNormal,
};

const splitExponent: VectorOperation = ({ arithmetic, operands, resultFormat }) => [
  ...operands[0]!.map((a) => arithmetic.domain.apply(SIGNIFICAND, a)),
  ...operands[0]!.map((a) =>
    arithmetic.convert(
      arithmetic.domain.apply(EXPONENT, a),
      INT32,
      resultFormat.kind === 'int' ? resultFormat : INT32,
      true,
    ),
  ),
];

const splitFraction: VectorOperation = ({ arithmetic, operands, formats }) => [
  ...operands[0]!.map((a) => arithmetic.domain.apply(FRACTION, a)),
  ...operands[0]!.map((a) => arithmetic.compute('Trunc', formats[0]!, a)),
];

/** The operations that change formats or combine components, by opcode or GLSL.std.450 name. */
export const VECTOR_OPERATIONS: Readonly<Record<string, VectorOperation>> = {
  UConvert: defineConversion(false),
  ConvertFToU: defineConversion(false),
  ConvertUToF: defineConversion(false),
  SConvert: defineConversion(true),
  ConvertFToS: defineConversion(true),
  ConvertSToF: defineConversion(true),
  FConvert: defineConversion(true),
  Bitcast: reinterpret,
  PackDouble2x32: reinterpret,
  UnpackDouble2x32: reinterpret,
  QuantizeToF16: ({ arithmetic, operands }) => operands[0]!.map((a) => arithmetic.domain.apply(QUANTIZE, a)),
  PackHalf2x16: ({ arithmetic, operands }) =>
    arithmetic.reinterpret(
      operands[0]!.map((a) => arithmetic.domain.apply(ROUND_TO_HALF, a)),
      FLOAT16,
      INT32,
    ),
  UnpackHalf2x16: ({ arithmetic, operands }) =>
    arithmetic.reinterpret(operands[0]!, INT32, FLOAT16).map((a) => arithmetic.round(a, FLOAT16)),
  ...definePacking(8, true),
  ...definePacking(8, false),
  ...definePacking(16, true),
  ...definePacking(16, false),
  All: defineReduction('LogicalAnd'),
  Any: defineReduction('LogicalOr'),
  VectorTimesScalar: scale,
  MatrixTimesScalar: scale,
  Dot: (input) => multiplyMatrices(input, 1),
  FDot2MixAcc32VALVE: multiplyAndAccumulate,
  FDot2MixAcc16VALVE: multiplyAndAccumulate,
  FDot4MixAcc32VALVE: multiplyAndAccumulate,
  VectorTimesMatrix: (input) => multiplyMatrices(input, 1),
  MatrixTimesVector: (input) => multiplyMatrices(input, input.rowCount),
  MatrixTimesMatrix: (input) => multiplyMatrices(input, input.rowCount),
  OuterProduct: (input) => multiplyMatrices(input, input.rowCount),
  Transpose: ({ operands, rowCount, resultCount }) =>
    operands[0]!.map(
      (_, index, all) => all[(index % rowCount) * (resultCount / rowCount) + Math.floor(index / rowCount)]!,
    ),
  SDot: defineIntegerDot(true, true),
  UDot: defineIntegerDot(false, false),
  SUDot: defineIntegerDot(true, false),
  SDotAccSat: defineIntegerDot(true, true),
  UDotAccSat: defineIntegerDot(false, false),
  SUDotAccSat: defineIntegerDot(true, false),
  IAddCarry: defineExtended('IAdd', false, (a, b, width) => (a + b) >> width),
  ISubBorrow: defineExtended('ISub', false, (a, b) => (a < b ? 1n : 0n)),
  UMulExtended: defineExtended('IMul', false, (a, b, width) => (a * b) >> width),
  SMulExtended: defineExtended('IMul', true, (a, b, width) => (a * b) >> width),
  Frexp: splitExponent,
  FrexpStruct: splitExponent,
  Modf: splitFraction,
  ModfStruct: splitFraction,
  Length: defineGeometric((_, a) => Math.sqrt(computeDot(a!, a!))),
  Distance: defineGeometric((_, a, b) => Math.hypot(...a!.map((value, index) => value - b![index]!))),
  Normalize: defineGeometric((index, a) => a![index]! / Math.sqrt(computeDot(a!, a!))),
  Cross: defineGeometric(
    (index, a, b) => a![(index + 1) % 3]! * b![(index + 2) % 3]! - a![(index + 2) % 3]! * b![(index + 1) % 3]!,
  ),
  FaceForward: defineGeometric(
    (index, normal, incident, reference) => (computeDot(reference!, incident!) < 0 ? 1 : -1) * normal![index]!,
  ),
  Reflect: defineGeometric(
    (index, incident, normal) => incident![index]! - 2 * computeDot(normal!, incident!) * normal![index]!,
  ),
  Refract: defineGeometric((index, incident, normal, ratios) => {
    const [cosine, ratio] = [computeDot(normal!, incident!), ratios![0]!];
    const discriminant = 1 - ratio * ratio * (1 - cosine * cosine);
    return discriminant < 0
      ? 0
      : ratio * incident![index]! - (ratio * cosine + Math.sqrt(discriminant)) * normal![index]!;
  }),
  Determinant: defineGeometric((_, matrix) => computeDeterminant(matrix!)),
  MatrixInverse: defineGeometric((index, matrix) => {
    const size = Math.sqrt(matrix!.length);
    return computeCofactor(matrix!, index % size, Math.floor(index / size)) / computeDeterminant(matrix!);
  }),
};
