import type { SuggestedBarrier } from './types.ts';

const GLSL_FENCES: Readonly<Record<string, string>> = {
  ssbo: 'memoryBarrierBuffer();',
  global: 'memoryBarrierBuffer();',
  image: 'memoryBarrierImage();',
  shared: 'memoryBarrierShared();',
};
const WGSL_BARRIERS: Readonly<Record<string, string>> = { ssbo: 'storageBarrier();', image: 'textureBarrier();' };

/** Returns the statements that express `barrier` in `language`. With `isFence`, GLSL leaves the control barrier out. */
export function formatBarrierStatements(
  barrier: SuggestedBarrier & { readonly isFence?: boolean },
  language: 'glsl' | 'wgsl',
): string[] {
  const { scope, mode, isFence } = barrier;
  if (language === 'wgsl') return [WGSL_BARRIERS[mode] ?? 'workgroupBarrier();'];
  if (scope === 'subgroup') return ['subgroupBarrier();'];
  const fence = isFence || mode !== 'shared' ? GLSL_FENCES[mode] : undefined;
  return [...(fence ? [fence] : []), ...(isFence ? [] : ['barrier();'])];
}
