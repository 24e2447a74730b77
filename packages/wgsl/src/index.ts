/**
 * The WGSL front end: text to IR, the uniformity analysis, and barrier edits back to text.
 * @module @fenceline/wgsl
 */
export { insertWgslBarrier, type InsertBarrierOptions } from './editing/insert-barrier.ts';
export type { SourceMap, WgslOutput } from './editing/source-editor.ts';
export { writeWgsl } from './editing/write.ts';
export { applyWgslGuarantees } from './guarantees/apply-guarantees.ts';
export { analyzeWgslUniformity, checkWgslSyntax, readWgsl, type ReadWgslOptions, type WgslOptions } from './read.ts';
export type { OverrideValues } from './semantics/overrides.ts';
export type { UniformityDiagnostic, UniformityStep } from './uniformity/analyze.ts';
