import type { Block } from '../module/block.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { FunctionAnalysis } from './analysis.ts';
import { getPostorder } from './depth-first.ts';

/** A function body, an if, a switch or a loop. */
export interface Construct {
  /** The kind of construct. */
  readonly kind: 'function' | 'if' | 'switch' | 'loop';
  /** The block whose merge instruction opens it; the entry block for a function. Only a loop contains its header. */
  readonly header: Block;
  /** The block that follows it. */
  readonly mergeBlock: Block | undefined;
  /** The continue target of a loop. */
  readonly continueTarget: Block | undefined;
  /** The construct that directly contains it. */
  readonly parent: Construct | undefined;
  /** The constructs that it directly contains, in structured order. */
  readonly children: readonly Construct[];
  /** The blocks that it contains outside those children, in structured order. */
  readonly blocks: readonly Block[];
  /** The innermost loop that it is, or is in. */
  readonly loop: Construct | undefined;
  /** The number of loops that it is, or is in. */
  readonly loopDepth: number;
}

interface MutableConstruct extends Construct {
  loop: Construct | undefined;
  readonly children: Construct[];
  readonly blocks: Block[];
}

function createConstruct(kind: Construct['kind'], header: Block, parent?: MutableConstruct): MutableConstruct {
  const construct: MutableConstruct = {
    kind,
    header,
    mergeBlock: parent && header.mergeBlock,
    continueTarget: parent && header.continueTarget,
    parent,
    children: [],
    blocks: [],
    loop: parent?.loop,
    loopDepth: (parent?.loopDepth ?? 0) + (kind === 'loop' ? 1 : 0),
  };
  if (kind === 'loop') construct.loop = construct;
  parent?.children.push(construct);
  return construct;
}

/** Visiting the merge block first and the continue target next puts them last in reverse postorder. */
function getStructuralSuccessors(block: Block): Block[] {
  const successors = block.getSuccessors().reverse();
  if (block.continueTarget) successors.unshift(block.continueTarget);
  if (block.mergeBlock) successors.unshift(block.mergeBlock);
  return successors;
}

/** The nesting of a function's ifs, switches and loops, as their merge instructions declare it. */
export class StructureTree {
  /** The function body. */
  readonly root: Construct;
  /**
   * The blocks in structured order: a header, the construct's body, its continue blocks, its merge block. Unreachable
   * merge blocks and continue targets are included, and other unreachable blocks are not.
   */
  readonly blocks: readonly Block[];
  /** All constructs but the root, each before those that it contains. */
  readonly constructs: readonly Construct[];
  private readonly containers = new Map<Block, MutableConstruct>();
  private readonly constructsByHeader = new Map<Block, Construct>();

  /** Computes the tree. Passes request the analysis `structure`. */
  constructor(target: ShaderFunction) {
    const root = createConstruct('function', target.entryBlock!);
    this.root = root;
    this.blocks = getPostorder(target.blocks.slice(0, 1), getStructuralSuccessors).reverse();
    for (const block of this.blocks) this.addBlock(block, this.containers.get(block) ?? root);
    this.constructs = [...this.constructsByHeader.values()];
  }

  /** Returns the innermost construct that contains `block`. */
  getConstruct(block: Block): Construct {
    return this.containers.get(block) ?? this.root;
  }

  /** Returns the construct that `header` opens. */
  getConstructOfHeader(header: Block): Construct | undefined {
    return this.constructsByHeader.get(header);
  }

  /** Returns the innermost loop that contains `block`. */
  getLoop(block: Block): Construct | undefined {
    return this.getConstruct(block).loop;
  }

  /** Returns the number of loops that contain `block`. */
  getLoopDepth(block: Block): number {
    return this.getConstruct(block).loopDepth;
  }

  /** Whether `construct` contains `block`, at any depth. */
  contains(construct: Construct, block: Block): boolean {
    let current: Construct | undefined = this.getConstruct(block);
    while (current && current !== construct) current = current.parent;
    return current !== undefined;
  }

  private addBlock(block: Block, outer: MutableConstruct): void {
    let inner = outer;
    if (block.merge) {
      const kind = block.continueTarget ? 'loop' : block.terminator?.opcode === 'Switch' ? 'switch' : 'if';
      inner = createConstruct(kind, block, outer);
      this.constructsByHeader.set(block, inner);
      // Claiming these first keeps a break or a continue from pulling them into a nested construct.
      this.claimBlock(block.mergeBlock!, outer);
      if (block.continueTarget) this.claimBlock(block.continueTarget, inner);
    }
    const container = block.continueTarget ? inner : outer;
    this.containers.set(block, container);
    container.blocks.push(block);
    for (const successor of block.getSuccessors()) this.claimBlock(successor, inner);
  }

  private claimBlock(block: Block, container: MutableConstruct): void {
    if (!this.containers.has(block)) this.containers.set(block, container);
  }
}

/** Computes {@link StructureTree}. */
export const structureAnalysis: FunctionAnalysis<StructureTree> = {
  name: 'structure',
  scope: 'function',
  groups: ['control-flow'],
  compute: (target) => new StructureTree(target),
};
