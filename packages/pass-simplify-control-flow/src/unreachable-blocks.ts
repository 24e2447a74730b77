import { findContinueBlocks } from '@fenceline/analysis';
import {
  type AnalysisProvider,
  type Block,
  Builder,
  type ControlFlowGraph,
  getPostorder,
  type Instruction,
  type ShaderFunction,
} from '@fenceline/ir';

/** Returns the reachable blocks, and those that continue constructs need as their declared path to the back edge. */
function findKeptBlocks(target: ShaderFunction): Set<Block> {
  const continueBlocks = findContinueBlocks(target);
  const getSuccessors = (block: Block): Block[] =>
    block.mergeBlock && continueBlocks.has(block.mergeBlock)
      ? [...block.getSuccessors(), block.mergeBlock]
      : block.getSuccessors();
  return new Set(getPostorder([target.entryBlock!], getSuccessors));
}

/** Empties the unreachable `block`: it branches to `loopHeader` if it is a continue target, and is else `Unreachable`. */
function emptyBlock(block: Block, loopHeader: Block | undefined): void {
  const { first, module } = block;
  if (loopHeader ? first!.opcode === 'Branch' && first!.getBlock(0) === loopHeader : first!.opcode === 'Unreachable')
    return;
  block.setMerge(undefined);
  block.forEach((instruction) => instruction.remove());
  const builder = new Builder(module).setCursorAtEnd(block);
  if (!loopHeader) return void builder.create('Unreachable', undefined);
  builder.createBranch(loopHeader);
  loopHeader.removePredecessor(block);
  for (const phi of loopHeader.getPhis())
    phi.setOperands([...phi.operands, module.constants.getUndefined(phi.type!), block.label]);
}

/** Drops the phi sources whose edges are gone, and makes each other use of a removed value undefined. */
function removeStaleOperands(user: Instruction, predecessors: ReadonlySet<unknown> | undefined): void {
  const { constants } = user.parent!.module;
  if (predecessors && user.operands.length !== 2 * predecessors.size) {
    user.setOperands(user.operands.filter((_, index) => predecessors.has(user.operands[index | 1])));
  }
  user.operands.forEach((operand, index) => {
    if (typeof operand === 'object' && operand.isRemoved) user.setOperand(index, constants.getUndefined(operand.type!));
  });
}

/** Whether some block is unreachable, other than an empty merge block. */
function hasUnreachableCode(graph: ControlFlowGraph): boolean {
  const { blocks, reversePostorder } = graph;
  const isEmptyMerge = (block: Block | undefined): boolean =>
    block?.first!.opcode === 'Unreachable' && !graph.isReachable(block);
  if (reversePostorder.length === blocks.length) return false;
  return (
    reversePostorder.length + reversePostorder.filter(({ mergeBlock }) => isEmptyMerge(mergeBlock)).length <
    blocks.length
  );
}

/** Removes unreachable blocks. Those that a merge instruction names stay, empty. */
export function removeUnreachableBlocks(target: ShaderFunction, analyses: AnalysisProvider): void {
  if (!hasUnreachableCode(analyses.get('control-flow-graph', target))) return;
  const keptBlocks = findKeptBlocks(target);
  const mergeBlocks = new Set([...keptBlocks].map((block) => block.mergeBlock));
  const headersByContinueTarget = new Map([...keptBlocks].map((block) => [block.continueTarget, block]));
  const initialCount = target.mutationCount;
  for (const block of target.blocks) {
    if (keptBlocks.has(block)) continue;
    const loopHeader = headersByContinueTarget.get(block);
    if (loopHeader || mergeBlocks.has(block)) emptyBlock(block, loopHeader);
    else block.remove();
  }
  if (target.mutationCount === initialCount) return;

  const graph = analyses.get('control-flow-graph', target);
  for (const block of target.blocks) {
    const labels =
      block.first!.opcode === 'Phi' ? new Set(graph.getPredecessors(block).map(({ label }) => label)) : undefined;
    block.forEach((user) => removeStaleOperands(user, user.opcode === 'Phi' ? labels : undefined));
  }
}
