import {
  type AnalysisProvider,
  type Block,
  Builder,
  type Construct,
  type ControlFlowGraph,
  type Instruction,
  type ShaderFunction,
  type StructureTree,
} from '@fenceline/ir';
import { createTemporary, demotePhis, repairDominance } from './demotion.ts';

/** Whether `block` returns from its function. */
export function isReturnBlock({ last }: Block): boolean {
  return last?.opcode === 'Return' || last?.opcode === 'ReturnValue';
}

/** Returns the outermost construct that one branch can leave from within `construct`: its loop, or else a switch. */
function findBreakableConstruct(construct: Construct): Construct | undefined {
  let current: Construct | undefined = construct.loop ?? construct;
  while (current && current.kind !== 'loop' && current.kind !== 'switch') current = current.parent;
  return current;
}

/** Removes the debug records with the extended opcode `name` from `block`, and returns them. */
function takeDebugRecords(block: Block, name: string): Instruction[] {
  const taken: Instruction[] = [];
  const visit = (holder: Instruction): void => {
    for (const record of holder.debugRecords ?? []) if (record.operands[1] === name) taken.push(record);
    holder.debugRecords = holder.debugRecords?.filter((record) => record.operands[1] !== name);
  };
  block.forEach(visit);
  if (block.merge) visit(block.merge);
  return taken;
}

/**
 * Wraps a function's body in a switch with only a default case, so that a return becomes a break. One inside a loop or
 * a switch sets a flag and leaves that construct, and a test of the flag behind it continues outward.
 */
class ReturnMerger {
  private readonly builder: Builder;
  private readonly graph: ControlFlowGraph;
  private readonly structure: StructureTree;
  private readonly exitBlock: Block;
  /** For each construct that a return leaves, its merge block. */
  private readonly breakTargets = new Map<Construct, Block>();
  private flag: Instruction | undefined = undefined;

  constructor(
    private readonly target: ShaderFunction,
    private readonly analyses: AnalysisProvider,
  ) {
    this.builder = new Builder(target.module);
    this.graph = analyses.get('control-flow-graph', target);
    this.structure = analyses.get('structure', target);
    this.exitBlock = target.createBlock();
  }

  run(exitingBlocks: readonly Block[]): void {
    const { target, builder, exitBlock } = this;
    const returnType = target.declaration.type!;
    const result = returnType.opcode === 'TypeVoid' ? undefined : createTemporary(target, returnType);
    const structuredBlocks = new Set(this.structure.blocks);
    for (const block of exitingBlocks) {
      if (structuredBlocks.has(block)) this.replaceReturn(block, result);
      else block.last!.rewrite('Unreachable', []);
    }
    // Connecting a construct adds the one around it to the map, which the loop then visits too.
    for (const [construct, breakTarget] of this.breakTargets) this.connectBreakTarget(construct, breakTarget);
    builder.setCursorAtEnd(exitBlock);
    if (result) builder.create('ReturnValue', undefined, [builder.createLoad(result)]);
    else builder.create('Return', undefined);
    this.wrapBody();
    if (this.breakTargets.size > 0) this.restoreSsaForm();
  }

  private replaceReturn(block: Block, result: Instruction | undefined): void {
    const terminator = block.last!;
    const breakTarget = this.getBreakTarget(this.structure.getConstruct(block));
    const builder = this.builder.setCursorBefore(terminator);
    if (terminator.opcode === 'ReturnValue') builder.createStore(result!, terminator.getOperand(0));
    if (breakTarget !== this.exitBlock) builder.createStore(this.getFlag(), builder.constants.getBool(true));
    terminator.rewrite('Branch', [breakTarget.label]);
  }

  private getFlag(): Instruction {
    const { types, constants } = this.builder;
    return (this.flag ??= createTemporary(this.target, types.getBool(), constants.getBool(false)));
  }

  private getBreakTarget(inner: Construct): Block {
    const construct = findBreakableConstruct(inner);
    if (!construct) return this.exitBlock;
    let breakTarget = this.breakTargets.get(construct);
    if (!breakTarget) this.breakTargets.set(construct, (breakTarget = this.target.createBlock()));
    return breakTarget;
  }

  /** Makes `breakTarget` the merge block of `construct`. It goes on to the old one unless the function has returned. */
  private connectBreakTarget(construct: Construct, breakTarget: Block): void {
    const { header, parent } = construct;
    const mergeBlock = construct.mergeBlock!;
    const predecessors = this.graph.getPredecessors(mergeBlock);
    demotePhis(mergeBlock);
    for (const predecessor of predecessors) {
      if (predecessor !== header && !this.structure.contains(construct, predecessor)) continue;
      const branch = predecessor.last!;
      branch.setOperands(
        branch.operands.map((operand) => (operand === mergeBlock.label ? breakTarget.label : operand)),
      );
    }
    header.merge!.setOperand(0, breakTarget.label);
    const outerLabel = this.getBreakTarget(parent!).label;
    const builder = this.builder.setCursorAtEnd(breakTarget);
    if (predecessors.length === 0 && mergeBlock.first!.opcode === 'Unreachable') {
      builder.create('Branch', undefined, [outerLabel]);
      mergeBlock.remove();
    } else {
      builder.create('BranchConditional', undefined, [
        builder.createLoad(this.getFlag()),
        outerLabel,
        mergeBlock.label,
      ]);
    }
  }

  private wrapBody(): void {
    const entryBlock = this.target.entryBlock!;
    const body = entryBlock.splitBefore(entryBlock.firstStatement);
    const builder = this.builder.setCursorAtEnd(entryBlock);
    const merge = builder.create('SelectionMerge', undefined, [this.exitBlock.label, 0]);
    // This record must stay in the entry block.
    const definitions = takeDebugRecords(body, 'DebugFunctionDefinition');
    if (definitions.length > 0) merge.debugRecords = definitions;
    builder.create('Switch', undefined, [builder.constants.getUint(0), body.label]);
  }

  private restoreSsaForm(): void {
    const { target, analyses } = this;
    const { blocks } = analyses.get('structure', target);
    for (let index = 1; index < blocks.length; index++) target.moveBlock(blocks[index]!, blocks[index - 1]!);
    repairDominance(target, analyses);
    // The value of such a record may no longer dominate it.
    for (const block of blocks) takeDebugRecords(block, 'DebugValue');
  }
}

/**
 * Gives `target` at most one return, outside every construct. With `includesUnreachable`, an `Unreachable` terminator
 * counts as a return, since a continue construct may have no other exit than its back edge.
 */
export function mergeReturns(target: ShaderFunction, analyses: AnalysisProvider, includesUnreachable: boolean): void {
  const exitingBlocks = target.blocks.filter(
    (block) => isReturnBlock(block) || (includesUnreachable && block.last!.opcode === 'Unreachable'),
  );
  const [firstBlock] = exitingBlocks;
  if (!firstBlock) return;
  if (exitingBlocks.length === 1 && isReturnBlock(firstBlock) && firstBlock === findLastTopLevelBlock(target)) return;
  new ReturnMerger(target, analyses).run(exitingBlocks);
}

/** Follows the blocks that are outside every construct to their end. */
function findLastTopLevelBlock(target: ShaderFunction): Block {
  let block = target.entryBlock!;
  // The count bounds the walk on an unstructured cycle.
  for (let remainingCount = target.blocks.length; remainingCount > 0; remainingCount--) {
    const next = block.mergeBlock ?? (block.last!.opcode === 'Branch' ? block.last!.getBlock(0) : undefined);
    if (!next) break;
    block = next;
  }
  return block;
}
