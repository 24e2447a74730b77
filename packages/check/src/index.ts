/**
 * Finds races and divergent barriers in shaders without a GPU.
 * @module @fenceline/check
 */
export { addFindings, checkModule, chooseDispatch, combineResults, createUnknownResult } from './check.ts';
export { appendDispatchComment, type CapturedDispatch, type CapturedResource } from './dispatch-comments.ts';
export * from './suppressions.ts';
export { convertPassDiagnostics } from './findings.ts';
export * from './types.ts';
export * from './wgsl.ts';
export { parseWitness, type Replay, replayWitness } from './witness.ts';
export * from './fix.ts';
export * from './statements.ts';
export * from './notes.ts';
