/**
 * Draws control-flow graphs as SVG, with barriers and divergence marked.
 * @module @fenceline/graph
 */
export * from './render.ts';
