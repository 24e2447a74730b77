import { getTableRange, type Range } from './atoms.ts';

const WORD_MODULUS = 2 ** 32;

/** `coefficient * x` for any `x` in `range`. */
export interface FreeTerm {
  readonly coefficient: number;
  readonly range: Range;
}

/** One value for each invocation, of which those with a zero in `mask` take no part. */
export interface InvocationColumn {
  readonly values: Int32Array;
  readonly mask: Int32Array | undefined;
}

/** Asks whether `first[i] - second[j] + constant + terms` can lie in `target` modulo 2^32, for some `i` other than `j`. */
export interface Congruence {
  /** Absent when the invocations are among `terms` instead. */
  readonly columns: readonly [first: InvocationColumn, second: InvocationColumn] | undefined;
  readonly constant: number;
  readonly terms: readonly FreeTerm[];
  readonly target: Range;
}

function getGreatestCommonDivisor(left: number, right: number): number {
  return right === 0 ? Math.abs(left) : getGreatestCommonDivisor(right, left % right);
}

function reduce(value: number, modulus: number): number {
  return ((value % modulus) + modulus) % modulus;
}

function findLowerBound(sorted: Float64Array, key: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Whether `first[i] - second[j]` lies in `window` modulo `modulus`, for some `i` other than `j`. */
function hasPairInWindow(columns: Congruence['columns'], [low, high]: Range, modulus: number): boolean {
  const width = Math.min(high - low, modulus);
  const [start, end] = width === modulus ? [0, modulus] : [low, high];
  if (!columns) return reduce(-start, modulus) <= width;
  const [first, second] = columns;
  const count = second.values.length;
  // Each key holds a residue and, below it, the invocation.
  const keys = Float64Array.from(second.values, (value, index) => reduce(value, modulus) * count + index)
    .filter((_, index) => second.mask?.[index] !== 0)
    .sort();
  return first.values.some((value, invocation) => {
    if (first.mask?.[invocation] === 0) return false;
    const least = reduce(value - end, modulus);
    const position = findLowerBound(keys, least * count);
    // At most one of the next two keys is this invocation's own.
    for (let offset = 0; offset < Math.min(2, keys.length); offset++) {
      const key = keys[(position + offset) % keys.length]!;
      if (key % count !== invocation && reduce(Math.floor(key / count) - least, modulus) <= width) return true;
    }
    return false;
  });
}

/**
 * Returns false only if `congruence` has no solution. For each way to split the terms by magnitude, the small ones form
 * an interval and the large ones a modulus; one split without a solution is a proof.
 */
export function maySolve({ columns, constant, terms, target }: Congruence): boolean {
  // Each term is shifted to start at 0, so that a constant term vanishes and no product exceeds a double's precision.
  const offset = terms.reduce((sum, { coefficient, range }) => (sum + Math.imul(coefficient, range[0])) | 0, constant);
  const spans = terms
    .map(({ coefficient, range }) => ({ coefficient, span: coefficient * (range[1] - range[0]) }))
    .filter(({ span }) => span !== 0)
    .sort((left, right) => Math.abs(left.coefficient) - Math.abs(right.coefficient));
  const columnRanges = columns?.flatMap(({ values }) => getTableRange(values)) ?? [];
  const magnitudes = [offset, ...target, ...columnRanges, ...spans.map(({ span }) => span)];
  const mayWrap = magnitudes.reduce((sum, value) => sum + Math.abs(value), 0) >= WORD_MODULUS;

  for (let split = spans.length; split >= 0; split--) {
    const divisor = spans
      .slice(split)
      .reduce((common, { coefficient }) => getGreatestCommonDivisor(common, coefficient), 0);
    const modulus = mayWrap || divisor === 0 ? getGreatestCommonDivisor(WORD_MODULUS, divisor) : divisor;
    let [low, high] = [target[0] - offset, target[1] - offset];
    for (const { span } of spans.slice(0, split)) [low, high] = span > 0 ? [low - span, high] : [low, high - span];
    const isInformative = high - low < modulus || (split === 0 && columns?.some(({ mask }) => mask));
    if (isInformative && !hasPairInWindow(columns, [low, high], modulus)) return false;
  }
  return true;
}
