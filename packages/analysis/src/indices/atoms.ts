import type { Construct } from '@fenceline/ir';

/** The least and the greatest value of an integer. Only their residues modulo 2^32 matter. */
export type Range = readonly [minimum: number, maximum: number];

export const FULL_RANGE: Range = [0, 2 ** 32 - 1];

/** A loop's phase is its iteration number modulo this period, which covers rotation among 2, 3, 4 or 6 buffers. */
export const PHASE_COUNT = 12;

/** The values of an integer or a boolean for each invocation of the workgroup, or for each phase of a loop. */
export interface Table {
  readonly source: 'invocation' | Construct;
  readonly values: Int32Array;
}

/** An unknown of a linear form. */
export interface Atom {
  readonly range: Range;
  /** The depth of the innermost loop in whose iterations it may change, or 0. */
  readonly loopDepth: number;
  /** Whether all invocations of a workgroup see one value. It is a function because the answer may be costly. */
  readonly isUniform: () => boolean;
  readonly table?: Table;
  /** The loop whose completed iterations it counts. */
  readonly countedLoop?: Construct;
  /** Whether it differs between any two invocations of a workgroup. */
  readonly isInvocationIdentity?: boolean;
}

/** An atom about which nothing is known. */
export const UNKNOWN_ATOM: Atom = { range: FULL_RANGE, loopDepth: Infinity, isUniform: () => false };

/** Whether the range of `atom` says nothing. */
export function isUnbounded({ range }: Atom): boolean {
  return range[1] === FULL_RANGE[1];
}

/** Returns the range of `values`, or of those that `mask` selects. */
export function getTableRange(values: Int32Array, mask?: Int32Array): Range {
  let [minimum, maximum] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    if (mask && !mask[index]) continue;
    minimum = Math.min(minimum, values[index]!);
    maximum = Math.max(maximum, values[index]!);
  }
  return minimum > maximum ? [0, 0] : [minimum, maximum];
}

/** Returns the range of `sum + coefficient * term`. */
export function addRanges(sum: Range, term: Range, coefficient: number): Range {
  const [first, second] = [coefficient * term[0], coefficient * term[1]];
  // Beyond this magnitude a double is no longer exact, and the sum wraps anyway.
  if (Math.max(Math.abs(first), Math.abs(second)) > 2 ** 48) return [-Infinity, Infinity];
  return [sum[0] + Math.min(first, second), sum[1] + Math.max(first, second)];
}

/** Whether every value of `range` means the same as a signed and as an unsigned integer. */
export function isNonNegative([minimum, maximum]: Range): boolean {
  return minimum >= 0 && maximum < 2 ** 31;
}
