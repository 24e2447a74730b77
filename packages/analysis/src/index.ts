/**
 * The analyses and transformations that several passes share.
 * @module @fenceline/analysis
 */
export * from './alias/index.ts';
export * from './evaluation/index.ts';
export * from './divergence/index.ts';
