/**
 * A sparse, immutable vector clock. A key stands for a workgroup, a subgroup or an invocation, and its accesses before
 * the key's time are covered. A barrier therefore adds one entry, and its invocations share the result.
 */
export type Clock = ReadonlyMap<number, number>;

/** The clock that covers nothing. */
export const EMPTY_CLOCK: Clock = new Map();

/** The level of a key that stands for one invocation. */
export const INVOCATION_LEVEL = -1;

/** The keys and the operations of the clocks of one dispatch. Invocations are their indices in the dispatch. */
export class ClockSpace {
  private readonly keysPerWorkgroup: number;
  private lastJoin: readonly [Clock, Clock, Clock] = [EMPTY_CLOCK, EMPTY_CLOCK, EMPTY_CLOCK];

  constructor(
    readonly workgroupSize: number,
    readonly subgroupSize: number,
  ) {
    this.keysPerWorkgroup = 2 * workgroupSize + 1;
  }

  /** Returns the key of the scope instance at `level` that contains `invocation`. */
  getKey(invocation: number, level: number): number {
    if (level > 1) return -1;
    const localIndex = invocation % this.workgroupSize;
    const workgroupKey = ((invocation - localIndex) / this.workgroupSize) * this.keysPerWorkgroup;
    if (level === 1) return workgroupKey;
    return (
      workgroupKey + 1 + (level === 0 ? Math.floor(localIndex / this.subgroupSize) : this.workgroupSize + localIndex)
    );
  }

  /** Returns the narrowest level at which two invocations are in one scope instance. */
  getCommonLevel(left: number, right: number): number {
    if (this.getKey(left, 1) !== this.getKey(right, 1)) return 2;
    return this.getKey(left, 0) === this.getKey(right, 0) ? 0 : 1;
  }

  /** Whether `clock` covers an access of `invocation` at `time`. */
  covers(clock: Clock, invocation: number, time: number): boolean {
    for (let level = INVOCATION_LEVEL; level <= 1; level++) {
      if ((clock.get(this.getKey(invocation, level)) ?? 0) > time) return true;
    }
    return false;
  }

  /** Returns the clock that covers what either does. */
  join(left: Clock, right: Clock): Clock {
    if (left === right || right.size === 0) return left;
    if (left.size === 0) return right;
    const { lastJoin } = this;
    if (lastJoin[0] === left && lastJoin[1] === right) return lastJoin[2];
    const joined = this.isIncluded(left, right) ? right : this.isIncluded(right, left) ? left : this.merge(left, right);
    this.lastJoin = [left, right, joined];
    return joined;
  }

  private getWorkgroupTime(clock: Clock, key: number): number {
    return clock.get(key - (key % this.keysPerWorkgroup)) ?? 0;
  }

  private isIncluded(inner: Clock, outer: Clock): boolean {
    for (const [key, time] of inner) {
      if ((outer.get(key) ?? 0) < time && this.getWorkgroupTime(outer, key) < time) return false;
    }
    return true;
  }

  private merge(left: Clock, right: Clock): Clock {
    const merged = new Map<number, number>();
    for (const [key, time] of left) if (this.getWorkgroupTime(right, key) < time) merged.set(key, time);
    for (const [key, time] of right) {
      if ((merged.get(key) ?? 0) < time && this.getWorkgroupTime(left, key) <= time) merged.set(key, time);
    }
    return merged;
  }
}
