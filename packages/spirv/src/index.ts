/**
 * Reads and writes SPIR-V binaries.
 * @module @fenceline/spirv
 */
export { readSpirv } from './reader.ts';
export { writeSpirv } from './writer.ts';
