import type { Block, ShaderFunction } from '@fenceline/ir';

/** Returns the blocks of `target` that are in a continue construct. A loop of one block has none. */
export function findContinueBlocks(target: ShaderFunction): Set<Block> {
  const blocks = new Set<Block>();
  for (const header of target.blocks) {
    const { continueTarget } = header;
    if (!continueTarget || blocks.has(header)) continue;
    const { mergeBlock } = header;
    const worklist = continueTarget === header ? header.getSuccessors() : [continueTarget];
    for (let block = worklist.pop(); block; block = worklist.pop()) {
      if (block === header || block === mergeBlock || blocks.has(block)) continue;
      blocks.add(block);
      if (continueTarget === header) blocks.add(header);
      if (block.mergeBlock) worklist.push(block.mergeBlock);
      if (block.continueTarget) worklist.push(block.continueTarget);
      for (const successor of block.getSuccessors()) worklist.push(successor);
    }
  }
  return blocks;
}
