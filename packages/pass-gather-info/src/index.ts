/**
 * Gathers the facts that a driver needs about each entry point.
 * @module @fenceline/pass-gather-info
 */
import type { Pass } from '@fenceline/ir';
import { gatherShaderInfo } from './gather.ts';

export { gatherShaderInfo } from './gather.ts';
export type * from './shader-info.ts';

/** Publishes a {@link ShaderInfo} as `outputs['shader-info']`, recomputed on each run. It changes nothing. */
export const gatherInfo: Pass = {
  name: 'gather-info',
  apiVersion: 1,
  description: 'Gathers the barriers, resources and interface that each entry point uses.',
  preserves: ['all'],
  acceptsUnknownInstructions: true,
  run({ module, analyses, outputs }) {
    outputs['shader-info'] = gatherShaderInfo(module, analyses);
  },
};

export default gatherInfo;
