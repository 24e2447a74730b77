import { findContinueBlocks, findTakenTarget } from '@fenceline/analysis';
import type { AnalysisProvider, Block, ControlFlowGraph, ShaderFunction, StructureTree } from '@fenceline/ir';

/** Whether a branch inside the selection of `header` leaves it early, and so needs the merge instruction. */
function hasEarlyExit(header: Block, graph: ControlFlowGraph, structure: StructureTree): boolean {
  const construct = structure.getConstructOfHeader(header);
  return graph
    .getPredecessors(header.mergeBlock!)
    .some(
      (block) =>
        block !== header &&
        graph.isReachable(block) &&
        (block.last!.opcode !== 'Branch' || structure.getConstruct(block) !== construct),
    );
}

/** Whether `block` heads a switch that has only a default case and several breaks, as early returns leave it. */
function isBreakableScope(block: Block, graph: ControlFlowGraph): boolean {
  if (block.last!.operands.length !== 2 || !block.mergeBlock) return false;
  return graph.getPredecessors(block.mergeBlock).filter((predecessor) => graph.isReachable(predecessor)).length > 1;
}

/** Removes the edges that constant conditions never take. Blocks may become unreachable. */
export function foldBranches(target: ShaderFunction, analyses: AnalysisProvider): void {
  const graph = analyses.get('control-flow-graph', target);
  const blocks = target.blocks.filter((block) => findTakenTarget(block.last!) && !isBreakableScope(block, graph));
  if (blocks.length === 0) return;
  const structure = analyses.get('structure', target);
  const continueBlocks = findContinueBlocks(target);
  const headersWithEarlyExit = new Set(
    blocks.filter((block) => block.merge?.opcode === 'SelectionMerge' && hasEarlyExit(block, graph, structure)),
  );

  for (const block of blocks) {
    const terminator = block.last!;
    const taken = findTakenTarget(terminator)!;
    const isSelection = block.merge?.opcode === 'SelectionMerge';
    // A loop must keep its back edge, and a continue construct must reach it.
    if (!graph.isReachable(block) || (!isSelection && (continueBlocks.has(block) || block.continueTarget === block)))
      continue;
    if (!headersWithEarlyExit.has(block)) {
      if (isSelection) block.setMerge(undefined);
      terminator.rewrite('Branch', [taken.label]);
    } else if (terminator.opcode === 'Switch' && terminator.operands.length > 2) {
      terminator.setOperands([terminator.getOperand(0), taken.label]);
    } else {
      continue;
    }
    for (const successor of graph.getSuccessors(block)) if (successor !== taken) successor.removePredecessor(block);
  }
}
