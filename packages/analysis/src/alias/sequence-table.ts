interface Entry {
  readonly sequence: readonly number[];
  readonly index: number;
  /** The previous entry with the same hash. */
  readonly collision: Entry | undefined;
}

function areEqual(left: readonly number[], right: readonly number[]): boolean {
  return left.length === right.length && left.every((element, index) => element === right[index]);
}

/** Numbers sequences of integers, equal ones alike. It is several times faster than a map with joined strings as keys. */
export class SequenceTable {
  private readonly entries = new Map<number, Entry>();
  private count = 0;

  getIndex(sequence: readonly number[]): number {
    let hash = 0;
    for (const element of sequence) hash = Math.imul(hash ^ element, 0x9e3779b1) >> 2;
    const collision = this.entries.get(hash);
    for (let entry = collision; entry; entry = entry.collision)
      if (areEqual(entry.sequence, sequence)) return entry.index;
    this.entries.set(hash, { sequence, index: this.count, collision });
    return this.count++;
  }
}
