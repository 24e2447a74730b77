/**
 * Finds races and divergent barriers in shaders without a GPU.
 * @module @fenceline/check
 */
export { addFindings, checkModule, chooseDispatch } from './check.ts';
export { convertPassDiagnostics } from './findings.ts';
export * from './types.ts';
export * from './uniformity.ts';
export * from './wgsl.ts';
export { parseWitness, type Replay, replayWitness } from './witness.ts';
export * from './fix.ts';
export * from './glsl.ts';
export * from './statements.ts';
