/**
 * Merges adjacent loads and stores.
 * @module @fenceline/pass-load-store-vectorize
 */
import { memoryAnalysis, OFFSET_POINTER } from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';
import { combineVectorStores } from '@fenceline/pass-combine-stores';
import { ExplicitVectorizer } from './explicit.ts';
import { describeVectorAccess, mergeComponentLoads } from './logical.ts';
import { componentAlignedPolicy, sizeAlignedPolicy, type VectorizePolicy } from './policies.ts';

export * from './policies.ts';

/** The options of {@link loadStoreVectorize}. */
export interface LoadStoreVectorizeOptions {
  /** Decides which sizes and alignments the target supports. */
  readonly policy: VectorizePolicy;
  /** Whether buffer accesses are bounds-checked, so that one out of bounds must not affect its neighbour at offset 0. */
  readonly robustBuffers: boolean;
}

/**
 * Merges the adjacent accesses of one block: loads upward, up to an acquire, and stores downward, down to a release.
 * A control barrier stops both. Through access chains it merges the components of a vector; after `lower-explicit-io`,
 * any adjacent numbers of one size.
 */
export const loadStoreVectorize: Pass<LoadStoreVectorizeOptions> = {
  name: 'load-store-vectorize',
  apiVersion: 1,
  description: 'Merges adjacent loads and stores.',
  options: {
    policy: {
      description: 'Which sizes and alignments the target supports.',
      default: componentAlignedPolicy,
      choices: { 'component-aligned': componentAlignedPolicy, 'size-aligned': sizeAlignedPolicy },
    },
    robustBuffers: { description: 'Merges no buffer accesses whose offsets may wrap around.', default: true },
  },
  preserves: ['control-flow'],
  intrinsics: [OFFSET_POINTER],
  run({ module, analyses, builder, options: { policy, robustBuffers } }) {
    const memory = analyses.get(memoryAnalysis);
    const explicitVectorizer = new ExplicitVectorizer(memory, builder, policy, robustBuffers);
    // Each step takes a new trace: a load and a store that both move could otherwise pass each other unnoticed.
    for (const target of module.functions) {
      mergeComponentLoads(target, memory, builder, policy);
      explicitVectorizer.mergeAccesses(target, 'load');
      combineVectorStores(target, memory, builder, (store, vector) =>
        policy(describeVectorAccess(memory, store, vector)),
      );
      explicitVectorizer.mergeAccesses(target, 'store');
    }
  },
};

export default loadStoreVectorize;
