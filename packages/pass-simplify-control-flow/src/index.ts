/**
 * Folds constant branches, removes unreachable blocks and merges blocks.
 * @module @fenceline/pass-simplify-control-flow
 */
import { ValueReplacements } from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';
import { BlockMerger } from './blocks.ts';
import { foldBranches } from './branches.ts';
import { removeUnreachableBlocks } from './unreachable-blocks.ts';

/**
 * Folds branches on constants, removes unreachable blocks, turns empty ifs into selects and joins straight-line blocks.
 * Control flow stays structured, and each instruction runs in the same invocations as before.
 */
export const simplifyControlFlow: Pass = {
  name: 'simplify-control-flow',
  apiVersion: 1,
  description: 'Folds constant branches, removes unreachable blocks and merges blocks.',
  run({ module, analyses }) {
    const replacements = new ValueReplacements(module);
    for (const target of module.functions) {
      if (target.blocks.length <= 1) continue;
      foldBranches(target, analyses);
      removeUnreachableBlocks(target, analyses);
      new BlockMerger(target, analyses.get('control-flow-graph', target), replacements).run();
    }
  },
};

export default simplifyControlFlow;
