/** A seeded pseudo-random number generator: a Weyl sequence passed through an integer hash. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed ^ 0x5bd1e995, 0x2c1b3c6d);
  }

  /** Returns an unsigned 32-bit integer. */
  nextUint32(): number {
    let value = (this.state = (this.state + 0x9e3779b9) | 0);
    value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
    return (value ^ (value >>> 16)) >>> 0;
  }

  /** Returns an integer from `minimum` to `maximum`, both included. */
  nextInteger(minimum: number, maximum: number): number {
    return minimum + (this.nextUint32() % (maximum - minimum + 1));
  }

  /** Returns true with the given probability. */
  nextBoolean(probability = 0.5): boolean {
    return this.nextUint32() < probability * 2 ** 32;
  }

  /** Returns one element of a non-empty array. */
  pickItem<Item>(items: readonly Item[]): Item {
    return items[this.nextInteger(0, items.length - 1)]!;
  }
}
