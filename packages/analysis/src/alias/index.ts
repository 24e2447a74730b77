export * from './access-path.ts';
export * from './alias-analysis.ts';
export * from './layout.ts';
export * from './linear-forms.ts';
export * from './natural-layout.ts';
export * from './offset-pointer.ts';
export { DEVICE_MEMORY_MODES, getBlockType, hasBlockDecoration, type RootRelation } from './roots.ts';
