import type { Block, Builder, Instruction, StructureTree } from '@fenceline/ir';
import { createRegister, createRegisterLoad, createRegisterStore } from '@fenceline/pass-regs-to-ssa';
import { BAR_BREAK_NV, BAR_SET_NV, BAR_SYNC_NV } from './intrinsics.ts';
import type { BarrierPlan, Jump, Region } from './plan.ts';

function replaceTarget(user: Instruction, target: Block, replacement: Block): void {
  user.operands.forEach((operand, index) => {
    if (operand === target.label) user.setOperand(index, replacement.label);
  });
}

/** Inserts the instructions of a plan. A barrier that some jump breaks lives in a register until `regs-to-ssa`. */
export class BarrierEmitter {
  private readonly registers = new Map<Region, Instruction>();
  private readonly preheaders = new Map<Block, Block>();

  /** `structure` describes the function before the first change. */
  constructor(
    private readonly builder: Builder,
    private readonly structure: StructureTree,
  ) {}

  emitPlan({ regions, jumps, calls }: BarrierPlan): void {
    const { builder } = this;
    for (const jump of jumps) this.emitBreaks(jump);
    for (const region of regions) this.emitRegion(region);
    for (const call of calls) {
      const barrier = builder.setCursorBefore(call).create(BAR_SET_NV, builder.types.getUint());
      builder.setCursorAfter(call).create(BAR_SYNC_NV, undefined, [barrier]);
    }
  }

  private emitBreaks({ source, target, regions }: Jump): void {
    const { builder } = this;
    const isConditional = target && source.terminator!.opcode !== 'Branch';
    builder.setCursorAtEnd(isConditional ? this.splitEdge(source, target) : source);
    for (const region of regions) {
      const register = this.registers.get(region) ?? createRegister(builder, builder.types.getUint());
      this.registers.set(region, register);
      const remaining = builder.create(BAR_BREAK_NV, register.type, [createRegisterLoad(builder, register)]);
      createRegisterStore(builder, register, remaining);
    }
  }

  private emitRegion(region: Region): void {
    const { builder } = this;
    const { kind, firstBlock, syncBlock } = region;
    const register = this.registers.get(region);
    const { location } = firstBlock.terminator!;
    builder.setCursorAtEnd(kind === 'loop' ? this.getPreheader(firstBlock) : firstBlock).location = location;
    const barrier = builder.create(BAR_SET_NV, builder.types.getUint());
    if (register) createRegisterStore(builder, register, barrier);

    // In a loop header, the sync would run again in each iteration.
    builder.setCursorAtStart(syncBlock.continueTarget ? this.getPreheader(syncBlock) : syncBlock).location = location;
    builder.create(BAR_SYNC_NV, undefined, [register ? createRegisterLoad(builder, register) : barrier]);
  }

  private splitEdge(source: Block, target: Block): Block {
    const block = source.function.createBlock(source);
    this.builder.setCursorAtEnd(block).location = source.terminator!.location;
    this.builder.createBranch(target);
    replaceTarget(source.terminator!, target, block);
    target.replacePredecessor(source, block);
    return block;
  }

  /** Returns a new block through which every edge into the loop of `header` leads. */
  private getPreheader(header: Block): Block {
    const { builder } = this;
    let preheader = this.preheaders.get(header);
    if (preheader) return preheader;
    this.preheaders.set(header, (preheader = header.function.createBlock(header.previousBlock)));
    const entries = new Set<unknown>();
    const loop = this.structure.getConstruct(header);
    for (const user of header.label.getUsers()) {
      const { block } = user;
      if (!block || user.opcode === 'Phi' || this.structure.contains(loop, block)) continue;
      if (user.definition.isTerminator) entries.add(block.label);
      replaceTarget(user, header, preheader);
    }
    builder.setCursorAtEnd(preheader).location = header.terminator!.location;
    builder.createBranch(header);
    for (const phi of header.getPhis()) this.splitPhi(phi, entries, preheader);
    return preheader;
  }

  /** Moves the sources that `phi` receives from the blocks with the labels `entries` into `preheader`. */
  private splitPhi(phi: Instruction, entries: ReadonlySet<unknown>, preheader: Block): void {
    const sources: [Instruction, Block][] = [];
    for (let index = 0; index < phi.operands.length; index += 2) {
      sources.push([phi.getOperand(index), phi.getBlock(index + 1)]);
    }
    const entering = sources.filter(([, block]) => entries.has(block.label));
    const value = entering.length === 1 ? entering[0]![0] : this.builder.createPhi(phi.type!, entering);
    const kept = sources.filter(([, block]) => !entries.has(block.label));
    phi.setOperands([value, preheader.label, ...kept.flatMap(([source, block]) => [source, block.label])]);
  }
}
