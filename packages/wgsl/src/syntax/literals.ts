import { isInRange, roundFloat } from '../semantics/constants.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, F16, F32, I32, U32, type ScalarType } from '../semantics/types.ts';

/** The type of a numeric literal, and its value unless that is out of the type's range. */
export interface ParsedNumber {
  type: ScalarType;
  value: number | bigint | undefined;
}

export function parseIntegerLiteral(text: string): ParsedNumber {
  const suffix = text[text.length - 1];
  const type = suffix === 'u' ? U32 : suffix === 'i' ? I32 : ABSTRACT_INT;
  const digits = type === ABSTRACT_INT ? text : text.slice(0, -1);
  if (digits.length < 10) return { type, value: BigInt(Number(digits)) };
  const value = Number(digits) <= 2 ** 63 ? BigInt(digits) : undefined;
  return { type, value: value !== undefined && isInRange(value, type) ? value : undefined };
}

export function parseFloatLiteral(text: string): ParsedNumber {
  const isHex = text[1] === 'x' || text[1] === 'X';
  // Without an exponent, a final `f` of a hexadecimal literal is a digit.
  const suffix = isHex && !/p/i.test(text) ? '' : text[text.length - 1];
  const type = suffix === 'f' ? F32 : suffix === 'h' ? F16 : ABSTRACT_FLOAT;
  const digits = type === ABSTRACT_FLOAT ? text : text.slice(0, -1);
  const value = roundFloat(isHex ? parseHexFloat(digits.slice(2)) : Number(digits), type);
  return { type, value: Number.isFinite(value) ? value : undefined };
}

function parseHexFloat(digits: string): number {
  const [mantissa = '', exponentDigits = '0'] = digits.split(/p/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const significant = (whole + fraction).replace(/^0+/, '');
  if (significant === '') return 0;
  const leading = significant.slice(0, 32);
  const exponent = Number(exponentDigits) + 4 * (significant.length - leading.length - fraction.length);
  // Two factors, because 2 ** exponent alone may underflow when the product does not.
  const half = Math.trunc(exponent / 2);
  return Number(BigInt(`0x${leading}`)) * 2 ** half * 2 ** (exponent - half);
}
