/**
 * Runs shaders on the CPU and tracks happens-before.
 * @module @fenceline/sim
 */
export { type DependenceGraph, getCondition, isInvocationId } from './analysis/dependence-graph.ts';
export { type ElementName, type Layout, listScalars, type MemberLayout, nameElement } from './analysis/layout.ts';
export { extendContents } from './runtime/region.ts';
export * from './shader.ts';
export * from './types.ts';
