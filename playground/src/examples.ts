import earlyReturn from '../examples/early-return.wgsl';
import histogram from '../examples/histogram.wgsl';
import prefixSum from '../examples/prefix-sum.wgsl';
import reduction from '../examples/reduction.wgsl';
import tiledMatmul from '../examples/tiled-matmul.wgsl';
import wrongBarrier from '../examples/wrong-barrier.wgsl';
import type { WgslInput } from './input.ts';
import type { TabName } from './state.ts';

/** A shader in the menu, with the tab that shows its point. */
export interface Example {
  readonly title: string;
  readonly input: WgslInput;
  readonly tab: TabName;
}

function createExample(title: string, name: string, source: string, tab: TabName): Example {
  return { title, input: { kind: 'wgsl', name, source }, tab };
}

/** The page opens with the first. */
export const EXAMPLES: readonly Example[] = [
  createExample('Race in a prefix sum', 'prefix-sum.wgsl', prefixSum, 'accesses'),
  createExample('Race between tiles', 'tiled-matmul.wgsl', tiledMatmul, 'accesses'),
  createExample('Wrong kind of barrier', 'wrong-barrier.wgsl', wrongBarrier, 'accesses'),
  createExample('Divergent barrier', 'early-return.wgsl', earlyReturn, 'graph'),
  createExample('Redundant barriers', 'reduction.wgsl', reduction, 'barriers'),
  createExample('Atomic histogram', 'histogram.wgsl', histogram, 'accesses'),
];
