/**
 * Reads and writes SPIR-V binaries.
 * @module @fenceline/spirv
 */
export { liftSpecializedBarriers } from './barrier-decoding.ts';
export { readSpirv } from './reader.ts';
export { writeSpirv } from './writer.ts';
