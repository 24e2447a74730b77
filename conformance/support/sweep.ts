import { Random } from './random.ts';

/** Returns whether `FENCELINE_SWEEP=full` requests every input instead of a sample. */
export function isFullSweep(): boolean {
  return process.env.FENCELINE_SWEEP === 'full';
}

/** Returns `count` of `items` in their original order. The same `seed` gives the same sample. */
export function sampleItems<Item>(items: readonly Item[], count: number, seed = 1): Item[] {
  const random = new Random(seed);
  const sample: Item[] = [];
  items.forEach((item, index) => {
    if (random.nextInteger(0, items.length - index - 1) < count - sample.length) sample.push(item);
  });
  return sample;
}

/** Returns a seeded sample of `count` items, or all of them under `FENCELINE_SWEEP=full`. */
export function sampleSweep<Item>(items: readonly Item[], count: number, seed = 1): Item[] {
  return isFullSweep() ? [...items] : sampleItems(items, count, seed);
}

/** Returns the seeds from 0 below `count`, or below `fullCount` under `FENCELINE_SWEEP=full`. */
export function listSeeds(count: number, fullCount: number): number[] {
  return Array.from({ length: isFullSweep() ? fullCount : count }, (_, seed) => seed);
}
