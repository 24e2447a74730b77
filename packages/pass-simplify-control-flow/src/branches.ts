import { findContinueBlocks } from '@fenceline/analysis';
import type {
  AnalysisProvider,
  Block,
  ControlFlowGraph,
  Instruction,
  ShaderFunction,
  StructureTree,
} from '@fenceline/ir';

/** Returns the target that the conditional branch or switch `terminator` always takes. */
function findTakenTarget(terminator: Instruction): Block | undefined {
  const { opcode, operands } = terminator;
  if (opcode !== 'BranchConditional' && opcode !== 'Switch') return undefined;
  const selector = terminator.getOperand(0);
  if (opcode === 'BranchConditional') {
    const condition = operands[1] === operands[2] || selector.asConstant();
    return condition === undefined ? undefined : terminator.getBlock(condition ? 1 : 2);
  }
  if (operands.length === 2) return terminator.getBlock(1);
  if (selector.asConstant() === undefined) return undefined;
  const wordCount = selector.type!.getLiteral(0) > 32 ? 2 : 1;
  for (let index = 2; index < operands.length; index += wordCount + 1) {
    const words = operands.slice(index, index + wordCount);
    if (words.every((word, position) => word === (selector.operands[position] ?? 0)))
      return terminator.getBlock(index + wordCount);
  }
  return terminator.getBlock(1);
}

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

/** Removes the edges that constant conditions never take. Blocks may become unreachable. */
export function foldBranches(target: ShaderFunction, analyses: AnalysisProvider): void {
  const blocks = target.blocks.filter((block) => findTakenTarget(block.last!));
  if (blocks.length === 0) return;
  const graph = analyses.get('control-flow-graph', target);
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
