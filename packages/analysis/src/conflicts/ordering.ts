// What the barriers on a path do for one channel. An ordering is the set of those subsequences of
// "release, wait, acquire" that occur on the path, as bits, so that two paths concatenate in constant time.

/** The ordering of a path. */
export type Ordering = number;

export const NO_ORDERING: Ordering = 0;
export const RELEASE: Ordering = 1;
/** A control barrier of the whole workgroup. */
export const WAIT: Ordering = 2;
export const ACQUIRE: Ordering = 4;
/** Suffices in the GLSL450 memory model. */
export const RELEASE_WAIT: Ordering = 8;
const WAIT_ACQUIRE: Ordering = 16;
/** Suffices in every memory model. */
export const RELEASE_WAIT_ACQUIRE: Ordering = 32;
/** Something fences the channel, at whatever scope and with whatever semantics. */
export const FENCE: Ordering = 64;

/** The number of distinct orderings. */
export const ORDERING_COUNT = 128;

/** Returns the ordering of the path `first` followed by the path `second`. */
export function concatenate(first: Ordering, second: Ordering): Ordering {
  let result = first | second;
  if (first & RELEASE && second & WAIT) result |= RELEASE_WAIT;
  if (first & WAIT && second & ACQUIRE) result |= WAIT_ACQUIRE;
  if ((first & RELEASE && second & WAIT_ACQUIRE) || (first & RELEASE_WAIT && second & ACQUIRE))
    result |= RELEASE_WAIT_ACQUIRE;
  return result;
}

/** Returns the ordering of one barrier, which releases, waits and acquires in that order. */
export function getBarrierOrdering(releases: boolean, waits: boolean, acquires: boolean): Ordering {
  return concatenate(concatenate(releases ? RELEASE : 0, waits ? WAIT : 0), acquires ? ACQUIRE : 0);
}
