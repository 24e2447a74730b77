import type { Block, Construct, StructureTree } from '@fenceline/ir';
import { Fact, FactTable, type ModuleFacts } from './facts.ts';

interface ConstructState {
  /** Some branch in the construct is divergent, leaving aside nested constructs that no jump leaves. */
  readonly hasDivergentBranch: Fact;
  /** By target (`undefined` for the function's end): only some invocations jump there out of the construct. */
  readonly partialJumps: Map<Block | undefined, Fact>;
  /** For a loop: the invocations of an iteration have separated before the block that is being visited. */
  separation: Fact | undefined;
}

function indexByMergeBlock({ constructs }: StructureTree): Map<Block, Construct> {
  return new Map(constructs.map((construct) => [construct.mergeBlock!, construct]));
}

/** Whether every edge respects the merge instructions, as Vulkan requires. */
export function isStructured(structure: StructureTree): boolean {
  const visited = new Set<Block>();
  const constructsByMerge = indexByMergeBlock(structure);
  return structure.blocks.every((block) => {
    visited.add(block);
    const source = structure.getConstructOfHeader(block) ?? structure.getConstruct(block);
    return block.getSuccessors().every((target) => {
      if (visited.has(target)) return source.loop?.header === target;
      const owner = constructsByMerge.get(target) ?? getOuterConstruct(structure, target);
      return owner === source || structure.contains(owner, block);
    });
  });
}

/** Returns the innermost construct that a forward edge into `block` is in. */
function getOuterConstruct(structure: StructureTree, block: Block): Construct {
  const construct = structure.getConstruct(block);
  return block.continueTarget ? construct.parent! : construct;
}

/** Calls `visit` on the header of each loop that contains `definitionBlock` and not `useBlock`. */
export function forEachExitedLoop(
  structure: StructureTree,
  definitionBlock: Block,
  useBlock: Block,
  visit: (header: Block) => void,
): void {
  let loop = structure.getLoop(definitionBlock);
  for (let useLoop = loop && structure.getLoop(useBlock); loop; loop = loop.parent!.loop) {
    while (useLoop && useLoop.loopDepth > loop.loopDepth) useLoop = useLoop.parent!.loop;
    if (useLoop === loop) return;
    visit(loop.header);
  }
}

/**
 * Relates the branches of one structured function to its blocks, joins and loop exits. Invocations reconverge at merge
 * blocks and continue targets, as under maximal reconvergence.
 */
export class ControlFlowRules {
  private readonly states = new Map<Construct, ConstructState>();
  private readonly loopEntries = new FactTable();
  private readonly constructsByMerge: Map<Block, Construct>;

  constructor(
    private readonly facts: ModuleFacts,
    private readonly structure: StructureTree,
  ) {
    this.constructsByMerge = indexByMergeBlock(structure);
  }

  /** Adds the edges that leave `block`. Blocks must come in structured order. */
  addBlock(block: Block): void {
    const { facts, structure } = this;
    const outer = getOuterConstruct(structure, block);
    if (outer.continueTarget === block) this.getState(outer).separation = undefined;
    const construct = structure.getConstructOfHeader(block) ?? outer;
    const partialBlock = facts.partialBlocks.getFact(block.label);
    const successors = block.getSuccessors();
    const branch = successors.length > 1 ? facts.branches.getFact(block.label) : undefined;
    const partialEdge = branch ? new Fact(block.label) : partialBlock;
    if (branch) {
      partialEdge.addPremise(branch);
      partialEdge.addPremise(partialBlock);
      this.getState(construct).hasDivergentBranch.addPremise(branch);
    }
    // The invocations that enter a construct meet at its merge block, unless a jump takes some elsewhere.
    if (block.mergeBlock) this.getArrivalFact(block.mergeBlock).addPremise(this.getArrivalFact(block));
    if (block.continueTarget) {
      partialBlock.addPremise(this.getArrivalFact(block));
      this.getIterationEndFact(construct).addPremise(partialBlock);
    }

    let stayingCount = 0;
    for (const target of successors) {
      if (this.addEdge(construct, target, partialEdge, branch)) stayingCount++;
    }
    if (stayingCount > 1) this.addSplit(construct, branch!);
    if (successors.length === 0 && block.terminator?.opcode !== 'Unreachable') this.addFunctionExit(block);
  }

  /** Records that the invocations that execute `block` may return or terminate in it. */
  addFunctionExit(block: Block): void {
    const partialBlock = this.facts.partialBlocks.getFact(block.label);
    const exit = new Fact(block.label, 'lets only some invocations return or terminate');
    exit.addPremise(partialBlock);
    this.addJump(this.structure.getConstruct(block), this.structure.root, undefined, exit);
  }

  /** Returns the fact that invocations that execute `block` together arrived by different edges. */
  getJoinFact(block: Block): Fact {
    const { facts, structure } = this;
    const closed = this.constructsByMerge.get(block);
    if (closed) return (closed.kind === 'loop' ? facts.loopExits : facts.splits).getFact(closed.header.label);
    return facts.splits.getFact(getOuterConstruct(structure, block).header.label);
  }

  /** Returns whether the edge stays in `source`, or ends an if or a switch normally. */
  private addEdge(source: Construct, target: Block, partialEdge: Fact, branch: Fact | undefined): boolean {
    const { facts } = this;
    const isBackEdge = source.loop?.header === target;
    const closed = isBackEdge ? undefined : this.constructsByMerge.get(target);
    const owner = isBackEdge ? source.loop! : (closed ?? getOuterConstruct(this.structure, target));
    if (isBackEdge) facts.partialBlocks.getFact(target.label).addPremise(partialEdge);
    else if (!closed && owner.continueTarget !== target) this.getArrivalFact(target).addPremise(partialEdge);

    const outermost = this.addJump(source, owner, target, partialEdge);
    const divergentJump = outermost ? this.getState(outermost).hasDivergentBranch : branch;
    if (closed?.kind === 'loop') {
      this.addLoopExit(closed, divergentJump);
      this.getIterationEndFact(closed).addPremise(partialEdge);
      return false;
    }
    if (outermost) this.addSplit(owner, divergentJump!);
    return !outermost;
  }

  /** Returns the fact that only some invocations arrive at `block`, leaving aside a back edge into it. */
  private getArrivalFact(block: Block): Fact {
    return (block.continueTarget ? this.loopEntries : this.facts.partialBlocks).getFact(block.label);
  }

  private getIterationEndFact({ header, continueTarget }: Construct): Fact {
    return continueTarget === header
      ? this.facts.partialBlocks.getFact(header.label)
      : this.getArrivalFact(continueTarget!);
  }

  /** Records a jump out of each construct from `source` up to `owner`, exclusive, and returns the outermost of them. */
  private addJump(source: Construct, owner: Construct, target: Block | undefined, cause: Fact): Construct | undefined {
    let outermost: Construct | undefined;
    let premise: Fact | undefined = cause;
    for (let construct = source; construct !== owner; construct = construct.parent!) {
      outermost = construct;
      if (!premise && !target) break;
      if (!premise) continue;
      const state = this.getState(construct);
      const known = state.partialJumps.get(target);
      const jump = known ?? new Fact(construct.header.label);
      jump.addPremise(premise);
      premise = known ? undefined : jump;
      if (known) continue;
      state.partialJumps.set(target, jump);
      this.getArrivalFact(construct.mergeBlock!).addPremise(jump);
      if (construct.kind === 'loop') this.getIterationEndFact(construct).addPremise(jump);
      if (!target) continue;
      this.getState(construct.parent!).hasDivergentBranch.addPremise(state.hasDivergentBranch);
      if (construct.kind === 'loop') this.addLoopExit(construct, state.hasDivergentBranch);
    }
    return outermost;
  }

  private addLoopExit(loop: Construct, divergentJump: Fact | undefined): void {
    const exit = this.facts.loopExits.getFact(loop.header.label);
    exit.addPremise(divergentJump);
    exit.addPremise(this.getState(loop).separation);
  }

  private addSplit(construct: Construct, cause: Fact): void {
    this.facts.splits.getFact(construct.header.label).addPremise(cause);
    if (construct.kind !== 'loop') return;
    const state = this.getState(construct);
    const separation = new Fact(construct.header.label);
    separation.addPremise(cause);
    separation.addPremise(state.separation);
    state.separation = separation;
  }

  private getState(construct: Construct): ConstructState {
    let state = this.states.get(construct);
    if (!state) {
      state = { hasDivergentBranch: new Fact(construct.header.label), partialJumps: new Map(), separation: undefined };
      this.states.set(construct, state);
    }
    return state;
  }
}
