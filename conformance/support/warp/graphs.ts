import { type Block, Builder, type Instruction, type ShaderFunction, ShaderModule } from '@fenceline/ir';
import { Random } from '../random.ts';

/** The blocks to which a statement may jump. */
interface JumpTargets {
  readonly blocks: readonly Block[];
  readonly loopMerge?: Block;
  readonly continueTarget?: Block;
  /** A continue construct may not return or terminate. */
  readonly mayExit: boolean;
}

/** Generates the structured control flow of one function over a few local variables. */
class FunctionGenerator {
  private readonly builder: Builder;
  private readonly uint: Instruction;
  private readonly variables: Instruction[] = [];
  private remainingCount: number;

  constructor(
    private readonly target: ShaderFunction,
    private readonly random: Random,
    private readonly laneInput: Instruction,
    private readonly callees: readonly ShaderFunction[],
  ) {
    this.builder = new Builder(target.module);
    this.uint = this.builder.types.getUint();
    this.remainingCount = random.nextInteger(2, 12);
  }

  generateBody(): void {
    const { builder } = this;
    builder.setCursorAtEnd(this.target.createBlock());
    for (let index = 0; index < 3; index++) {
      const variable = builder.createVariable(this.uint);
      builder.createStore(variable, this.target.parameters.toArray()[index] ?? builder.constants.getUint(index));
      this.variables.push(variable);
    }
    this.generateStatements({ blocks: [], mayExit: true }, 0, 4);
    this.generateReturn();
  }

  private generateStatements(targets: JumpTargets, depth: number, maxCount = 2): void {
    for (let count = this.random.nextInteger(depth === 0 ? 2 : 0, maxCount); count > 0; count--) {
      const kind = depth < 4 && this.remainingCount-- > 0 ? this.random.nextInteger(0, 9) : 9;
      if (kind < 3) this.generateIf(targets, depth + 1);
      else if (kind < 4) this.generateSwitch(targets, depth + 1);
      else if (kind < 6) this.generateLoop(targets, depth + 1);
      else if (kind < 7 && targets.blocks.length > 0)
        this.generateConditionalJump(this.random.pickItem(targets.blocks));
      else this.generateAssignment(targets);
    }
  }

  /** Generates statements in `block`, then a jump, an exit or a branch to `next`. */
  private generateArm(block: Block, next: Block, targets: JumpTargets, depth: number): void {
    const { builder, random } = this;
    this.startBlock(block);
    this.generateStatements(targets, depth);
    const kind = random.nextInteger(0, 19);
    if (kind < 5 && targets.blocks.length > 0) builder.createBranch(random.pickItem(targets.blocks));
    else if (kind >= 18 && targets.mayExit) this.generateReturn();
    else if (kind === 17 && targets.mayExit) builder.create('Kill', undefined);
    else builder.createBranch(next);
  }

  private generateIf(outer: JumpTargets, depth: number): void {
    const { builder, random } = this;
    const [thenBlock, merge] = [this.target.createBlock(), this.target.createBlock()];
    const elseBlock = random.nextBoolean() ? this.target.createBlock() : merge;
    const condition = this.generateCondition();
    builder.create('SelectionMerge', undefined, [merge.label, 0]);
    builder.create('BranchConditional', undefined, [condition, thenBlock.label, elseBlock.label]);
    // The arms may meet before the merge block, and the then arm may leave early.
    const join = elseBlock !== merge && random.nextBoolean(0.15) ? this.target.createBlock() : merge;
    if (random.nextBoolean(0.15)) {
      this.startBlock(thenBlock);
      this.generateConditionalJump(merge);
      this.generateArm(builder.block, join, outer, depth);
    } else this.generateArm(thenBlock, join, outer, depth);
    if (elseBlock !== merge) this.generateArm(elseBlock, join, outer, depth);
    if (join !== merge) this.generateArm(join, merge, outer, depth);
    this.startBlock(merge);
  }

  private generateSwitch(outer: JumpTargets, depth: number): void {
    const { builder, random } = this;
    const merge = this.target.createBlock();
    const cases = Array.from({ length: random.nextInteger(1, 3) }, () => this.target.createBlock());
    const labels = [...(random.nextBoolean() ? [merge] : []), ...cases].map(({ label }) => label);
    const selector = this.generateValue();
    builder.create('SelectionMerge', undefined, [merge.label, 0]);
    builder.create('Switch', undefined, [
      selector,
      ...labels.flatMap((label, index) => (index ? [index, label] : [label])),
    ]);
    const blocks = [merge, outer.loopMerge, outer.continueTarget].filter((block) => block !== undefined);
    cases.forEach((block, index) => {
      const next = random.nextBoolean() ? (cases[index + 1] ?? merge) : merge;
      this.generateArm(block, next, { ...outer, blocks }, depth);
    });
    this.startBlock(merge);
  }

  /** The exit test is in the header, in the body or on the back edge. */
  private generateLoop({ mayExit }: JumpTargets, depth: number): void {
    const { builder, random, target } = this;
    const counter = builder.createVariable(this.uint);
    // An empty merge block or continue target can be the header itself.
    const isReused = builder.block.first === undefined && random.nextBoolean();
    const header = isReused ? builder.block : target.createBlock();
    if (!isReused) {
      builder.createStore(counter, builder.constants.getUint(0));
      builder.createBranch(header);
      this.startBlock(header);
    }
    const iteration = builder.create('IAdd', this.uint, [builder.createLoad(counter), builder.constants.getUint(1)]);
    builder.createStore(counter, iteration);
    const merge = target.createBlock();
    const testPosition = random.nextInteger(0, 6);
    if (testPosition === 6) {
      const condition = this.generateCondition(iteration);
      builder.create('LoopMerge', undefined, [merge.label, header.label, 0]);
      builder.create('BranchConditional', undefined, [condition, header.label, merge.label]);
      return this.startBlock(merge);
    }

    const continueTarget = target.createBlock();
    builder.create('LoopMerge', undefined, [merge.label, continueTarget.label, 0]);
    if (testPosition < 2) this.generateConditionalJump(merge, iteration);
    const body = target.createBlock();
    builder.createBranch(body);
    this.startBlock(body);
    if (testPosition === 2 || testPosition === 3) this.generateConditionalJump(merge, iteration);
    const targets = { blocks: [merge, continueTarget], loopMerge: merge, continueTarget, mayExit };
    this.generateArm(builder.block, continueTarget, targets, depth);
    this.startBlock(continueTarget);
    this.generateStatements({ blocks: [], mayExit: false }, depth + 1, 1);
    if (testPosition < 4) builder.createBranch(header);
    else builder.create('BranchConditional', undefined, [this.generateCondition(iteration), header.label, merge.label]);
    this.startBlock(merge);
  }

  private generateConditionalJump(destination: Block, operand?: Instruction): void {
    const next = this.target.createBlock();
    this.builder.create('BranchConditional', undefined, [
      this.generateCondition(operand),
      destination.label,
      next.label,
    ]);
    this.startBlock(next);
  }

  private generateAssignment({ mayExit }: JumpTargets): void {
    const { builder, random } = this;
    const isCall = mayExit && this.callees.length > 0 && random.nextBoolean(0.4);
    const value = this.generateValue();
    const result = isCall ? builder.createCall(random.pickItem(this.callees), [value]) : value;
    builder.createStore(random.pickItem(this.variables), result);
  }

  private generateReturn(): void {
    const isEntryPoint = this.target.parameters.first === undefined;
    if (isEntryPoint && this.random.nextBoolean(0.8)) this.generateValue();
    if (isEntryPoint) this.builder.create('Return', undefined);
    else this.builder.create('ReturnValue', undefined, [this.generateValue()]);
  }

  private generateValue(): Instruction {
    const { builder, random } = this;
    const pointer = random.nextBoolean(0.3) ? this.laneInput : random.pickItem(this.variables);
    return builder.create('Not', this.uint, [builder.createLoad(pointer)]);
  }

  private generateCondition(operand = this.builder.constants.getUint(0)): Instruction {
    return this.builder.create('ULessThan', this.builder.types.getBool(), [this.generateValue(), operand]);
  }

  /** Moving each block to the end when it starts keeps it after its dominators. */
  private startBlock(block: Block): void {
    this.target.moveBlock(block, this.target.lastBlock!);
    this.builder.setCursorAtEnd(block);
  }
}

/**
 * Generates a fragment shader with ifs, switches that fall through, loops, breaks, continues, early returns, discards
 * and calls. Its conditions are a mix of uniform and divergent values in local variables.
 */
export function generateControlFlow(seed: number): ShaderModule {
  const random = new Random(seed);
  const module = new ShaderModule();
  const uint = module.types.getUint();
  module.addCapability('Shader');
  module.addGlobal('MemoryModel', undefined, ['Logical', 'GLSL450']);
  const laneInput = module.addGlobal('Variable', module.types.getPointer('Input', uint), ['Input']);
  const callees: ShaderFunction[] = [];
  while (callees.length < 2 && random.nextBoolean(0.35)) {
    const callee = module.createFunction(uint, [uint]);
    new FunctionGenerator(callee, random, laneInput, callees).generateBody();
    callees.push(callee);
  }
  const main = module.createFunction(module.types.getVoid());
  new FunctionGenerator(main, random, laneInput, callees).generateBody();
  module.addGlobal('EntryPoint', undefined, ['Fragment', main.declaration, 'main', laneInput]);
  return module;
}
