/**
 * The analyses and transformations that several passes share.
 * @module @fenceline/analysis
 */
export * from './alias/index.ts';
export * from './evaluation/index.ts';
export * from './divergence/index.ts';

export * from './inlining/continue-constructs.ts';
export * from './inlining/inlined-copy.ts';
export * from './inlining/inliner.ts';
export * from './inlining/root-functions.ts';
export * from './ssa/composites.ts';
export * from './ssa/constant-branches.ts';
export * from './ssa/promotion.ts';
export * from './ssa/value-replacements.ts';
export { promoteVariables, removeStaleReferences } from './ssa/variables.ts';
export * from './memory/index.ts';
export * from './barriers/index.ts';
