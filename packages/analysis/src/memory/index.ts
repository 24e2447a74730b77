export type { BindingAccess } from './binding-access.ts';
export { ALIGNED_BIT, type MemoryEvent } from './events.ts';
export type { MemoryLocation } from './locations.ts';
export * from './memory-analysis.ts';
export type { MemoryTrace } from './trace.ts';
export * from './vector-access.ts';
