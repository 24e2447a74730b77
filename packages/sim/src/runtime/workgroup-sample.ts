import type { Triple } from '../types.ts';

/**
 * Returns the ascending linear indices of at most `maxCount` workgroups: a block at the start of the grid and one at
 * its end. They hold neighbours along each axis, and the workgroups that bounds checks cut.
 */
export function sampleWorkgroups(grid: Triple, maxCount: number): number[] {
  const [width, height, depth] = grid;
  const block: [number, number, number] = [1, 1, 1];
  const getVolume = (): number => block[0] * block[1] * block[2];
  for (let previousVolume = 0; previousVolume < getVolume();) {
    previousVolume = getVolume();
    for (const axis of [0, 1, 2] as const) {
      if (block[axis] < grid[axis] && 2 * (getVolume() / block[axis]) * (block[axis] + 1) <= maxCount) block[axis]++;
    }
  }
  const first = Array.from({ length: getVolume() }, (_, index) => {
    const row = Math.floor(index / block[0]);
    return (index % block[0]) + width * ((row % block[1]) + height * Math.floor(row / block[1]));
  });
  const last = first.map((index) => width * height * depth - 1 - index);
  return [...new Set([...first, ...last])].sort((left, right) => left - right).slice(0, maxCount);
}
