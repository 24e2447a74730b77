/** Values of const-expressions and the conversions between them. */
import { decodeHalf, encodeHalf } from '@fenceline/ir';
import { BOOL, F16, F32, getElementType, I32, U32, type ScalarType, type Type } from './types.ts';

export type Scalar = boolean | number | bigint;

/** Integers are `bigint` and floats are `number`. `null` is the zero value of an array or structure of any size. */
export type Constant = Scalar | null | Constant[];

/** An error in a const-expression. The type checker adds the location. */
export class EvaluationError extends Error {}

const MAX_F16 = 65504;
const BITS = new DataView(new ArrayBuffer(8));

function getIntegerRange(type: ScalarType): [bigint, bigint] {
  if (type === U32) return [0n, 0xffff_ffffn];
  return type === I32 ? [-0x8000_0000n, 0x7fff_ffffn] : [-0x8000_0000_0000_0000n, 0x7fff_ffff_ffff_ffffn];
}

export function isInRange(value: bigint, type: ScalarType): boolean {
  const range = getIntegerRange(type);
  return value >= range[0] && value <= range[1];
}

export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Returns the exponent `e` for which `2 ** e <= |value| < 2 ** (e + 1)`. `value` is a normal double. */
export function getExponent(value: number): number {
  BITS.setFloat64(0, value);
  return ((BITS.getUint16(0) >> 4) & 0x7ff) - 1023;
}

/** Rounds to the nearest value of `type`; the result is infinite on overflow. */
export function roundFloat(value: number, type: ScalarType): number {
  if (type === F32) return Math.fround(value);
  return type === F16 ? decodeHalf(encodeHalf(value)) : value;
}

/** Returns the bit pattern of a concrete scalar. */
export function encodeScalar(value: Scalar, type: ScalarType): number {
  if (!type.isFloat) return Number(value) >>> 0;
  if (type === F16) return encodeHalf(value as number);
  BITS.setFloat32(0, value as number);
  return BITS.getUint32(0);
}

export function decodeScalar(bits: number, type: ScalarType): Scalar {
  if (type.isInteger) return normalizeScalar(BigInt(bits), type);
  BITS.setUint32(0, bits);
  return normalizeScalar(type === F16 ? decodeHalf(bits) : BITS.getFloat32(0), type);
}

function createRangeError(value: Scalar, type: ScalarType): EvaluationError {
  return new EvaluationError(`value ${value} cannot be represented as '${type.name}'`);
}

/** Brings the exact result of an operation into `type`: concrete integers wrap, and any other overflow is an error. */
export function normalizeScalar(value: Scalar, type: ScalarType): Scalar {
  if (typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    const rounded = roundFloat(value, type);
    if (Number.isFinite(rounded)) return rounded;
  } else if (type === U32) return BigInt.asUintN(32, value);
  else if (type === I32) return BigInt.asIntN(32, value);
  else if (isInRange(value, type)) return value;
  throw createRangeError(value, type);
}

export function clampValue<T extends number | bigint>(value: T, low: T, high: T): T {
  const raised = value < low ? low : value;
  return raised > high ? high : raised;
}

/** Returns the least and the greatest value of the integer type `to` that the float type `from` also has. */
export function getSaturationRange(from: ScalarType, to: ScalarType): [bigint, bigint] {
  const [low, high] = getIntegerRange(to);
  if (from === F16) return [to === U32 ? 0n : BigInt(-MAX_F16), BigInt(MAX_F16)];
  return [low, from === F32 ? high - (to === U32 ? 255n : 127n) : high];
}

/** Converts as the value constructor of `to` does. */
export function convertScalar(value: Scalar, from: ScalarType, to: ScalarType): Scalar {
  if (to === BOOL) return Number(value) !== 0;
  if (to.isFloat) return normalizeScalar(Number(value), to);
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'number') return clampValue(BigInt(Math.trunc(value)), ...getSaturationRange(from, to));
  if (from === I32 || from === U32) return normalizeScalar(value, to);
  if (!isInRange(value, to)) throw createRangeError(value, to);
  return value;
}

/** Converts each component of `value`. The two types have the same shape. */
export function convertConstant(value: Constant, from: Type, to: Type): Constant {
  if (from === to || value === null) return value;
  if (!Array.isArray(value)) return convertScalar(value, from as ScalarType, to as ScalarType);
  return value.map((element, index) =>
    convertConstant(element, getElementType(from, index), getElementType(to, index)),
  );
}

export function getZeroValue(type: Type): Constant {
  if (type.kind === 'scalar') return type.isFloat ? 0 : type.isInteger ? 0n : false;
  if (type.kind === 'vector' || type.kind === 'matrix') return new Array(type.count).fill(getZeroValue(type.element));
  return null;
}

export function getConstantElement(value: Constant, type: Type, index: number): Constant {
  return value === null ? getZeroValue(getElementType(type, index)) : (value as Constant[])[index]!;
}

/** Applies `operation` to corresponding components. A scalar operand is used for every component. */
export function mapComponents(operands: Constant[], operation: (...components: never[]) => Scalar): Constant {
  const composite = operands.find(Array.isArray);
  if (!composite) return operation(...(operands as never[]));
  return composite.map((_, index) =>
    mapComponents(
      operands.map((operand) => (Array.isArray(operand) ? operand[index]! : operand)),
      operation,
    ),
  );
}

/** Returns the scalars of a scalar, vector or matrix. */
export function getComponents<T extends Scalar = Scalar>(value: Constant): T[] {
  return (Array.isArray(value) ? value.flat() : [value]) as T[];
}
