interface FlagUniverse<Flag extends string> {
  readonly bits: ReadonlyMap<Flag, number>;
  readonly sets: Map<number, FlagSet<Flag>>;
}

/** An immutable set of names. Every operation accepts another set or a plain array. */
export class FlagSet<Flag extends string> implements Iterable<Flag> {
  private constructor(
    private readonly universe: FlagUniverse<Flag>,
    private readonly mask: number,
  ) {}

  /** Creates the empty set from which all sets of `flags` (at most 30) derive. */
  static createEmpty<Flag extends string>(flags: readonly Flag[]): FlagSet<Flag> {
    const bits = new Map(flags.map((flag, index) => [flag, 1 << index]));
    return new FlagSet<Flag>({ bits, sets: new Map() }, 0).getInterned(0);
  }

  /** Whether the set has no members. */
  get isEmpty(): boolean {
    return this.mask === 0;
  }

  /** Whether `flag` is a member. */
  has(flag: Flag): boolean {
    return (this.mask & this.getBit(flag)) !== 0;
  }

  /** Whether any of `flags` is a member. */
  hasAny(flags: Iterable<Flag>): boolean {
    return (this.mask & this.getMask(flags)) !== 0;
  }

  /** Whether each of `flags` is a member. */
  hasAll(flags: Iterable<Flag>): boolean {
    return (this.getMask(flags) & ~this.mask) === 0;
  }

  /** Whether the members are exactly `flags`. */
  equals(flags: Iterable<Flag>): boolean {
    return this.mask === this.getMask(flags);
  }

  /** The members together with `flags`. */
  union(flags: Iterable<Flag>): FlagSet<Flag> {
    const mask = this.mask | this.getMask(flags);
    return mask === this.mask ? this : this.getInterned(mask);
  }

  /** The members that are also in `flags`. */
  intersection(flags: Iterable<Flag>): FlagSet<Flag> {
    return this.getInterned(this.mask & this.getMask(flags));
  }

  /** The members that are not in `flags`. */
  difference(flags: Iterable<Flag>): FlagSet<Flag> {
    return this.getInterned(this.mask & ~this.getMask(flags));
  }

  /** The members in declaration order. */
  toJSON(): Flag[] {
    return [...this.universe.bits.keys()].filter((flag) => this.has(flag));
  }

  /** The members joined by `|`, or `none`. */
  toString(): string {
    return this.toJSON().join('|') || 'none';
  }

  /** Iterates over the members in declaration order. */
  [Symbol.iterator](): Iterator<Flag> {
    return this.toJSON()[Symbol.iterator]();
  }

  private getBit(flag: Flag): number {
    const bit = this.universe.bits.get(flag);
    if (bit === undefined) throw new RangeError(`"${flag}" is not one of ${[...this.universe.bits.keys()].join(', ')}`);
    return bit;
  }

  private getMask(flags: Iterable<Flag>): number {
    const set = flags as FlagSet<Flag>;
    if (set.universe === this.universe) return set.mask;
    let mask = 0;
    for (const flag of flags) mask |= this.getBit(flag);
    return mask;
  }

  private getInterned(mask: number): FlagSet<Flag> {
    let set = this.universe.sets.get(mask);
    if (!set) this.universe.sets.set(mask, (set = new FlagSet(this.universe, mask)));
    return set;
  }
}
