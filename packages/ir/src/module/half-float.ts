/** Returns the value of the IEEE 754 half-precision number `bits`. */
export function decodeHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (0x400 + fraction) * 2 ** (exponent - 25);
}

/** Returns the bits of the half-precision number nearest to `value`, with ties to even. */
export function encodeHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= 65520) return sign | 0x7c00;
  const exponent = Math.max(-14, 31 - Math.clz32(magnitude * 2 ** 14) - 14);
  const scaled = magnitude * 2 ** (10 - exponent);
  const rounded = scaled % 1 === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled);
  // The implicit leading bit of `rounded` carries into the exponent field.
  return sign | (((exponent + 14) << 10) + rounded);
}
