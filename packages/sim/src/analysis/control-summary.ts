import type { BarrierFields, Construct, Instruction, ShaderFunction } from '@fenceline/ir';
import type { DependenceGraph } from './dependence-graph.ts';

const COLLECTIVE_PATTERN = /^(GroupNonUniform|Subgroup\w+KHR$|CooperativeMatrix(MulAdd|Reduce|Transpose))/;

/** Returns the fields of a scoped or a legacy barrier. */
export function getBarrierFields(instruction: Instruction): BarrierFields | undefined {
  return instruction.definition.intrinsic ? instruction.getEffects().barrier : undefined;
}

/** Whether the invocations of a subgroup or a workgroup exchange values at `instruction`. */
export function isCollective({ opcode }: Instruction): boolean {
  return COLLECTIVE_PATTERN.test(opcode);
}

/** Says where an invocation may be suspended: at barriers, at collective operations, and in loops that poll. */
export class ControlSummary {
  /** The functions and loops in which invocations wait for each other. */
  readonly waiting = new Set<ShaderFunction | Construct>();
  /** The loops whose exit depends on an atomic, coherent or volatile read, with the functions that run them. */
  readonly polling = new Set<ShaderFunction | Construct>();
  private readonly polledReads = new Set<Instruction>();

  constructor(
    private readonly graph: DependenceGraph,
    isLive: (instruction: Instruction) => boolean,
  ) {
    const flagReads = new Set<Instruction>();
    for (const [instruction, [access]] of graph.memory.accesses) {
      const isShared = access!.isRead && ['ssbo', 'global', 'shared', 'image'].includes(access!.mode);
      const isFlag =
        isShared && (access!.isAtomic || access!.isVolatile || (access!.mode !== 'shared' && access!.isCoherent));
      if (isFlag && graph.usedValues.has(instruction)) flagReads.add(instruction);
    }
    const flagReaders = new Set<ShaderFunction | Construct>();
    for (const target of graph.functions) {
      target.forEachInstruction((instruction) => {
        const callee = instruction.opcode === 'FunctionCall' ? instruction.getOperand(0).function! : undefined;
        const scope = getBarrierFields(instruction)?.executionScope ?? 'none';
        const waits = callee
          ? this.waiting.has(callee)
          : scope !== 'none' || (isLive(instruction) && isCollective(instruction));
        if (waits) this.addEnclosing(this.waiting, instruction);
        if (callee ? flagReaders.has(callee) : flagReads.has(instruction)) this.addEnclosing(flagReaders, instruction);
        if (callee && this.polling.has(callee)) this.polling.add(target);
      });
      for (const loop of graph.getStructure(target).constructs)
        if (flagReaders.has(loop)) this.inspectLoop(loop, flagReads);
    }
  }

  /** Whether the exit of a loop depends on the read `instruction`. */
  isPolled(instruction: Instruction): boolean {
    return this.polledReads.has(instruction);
  }

  /** Whether `target` must be a generator. */
  isSuspending(target: ShaderFunction): boolean {
    return this.waiting.has(target) || this.polling.has(target);
  }

  private inspectLoop(loop: Construct, flagReads: ReadonlySet<Instruction>): void {
    const target = loop.header.function;
    const structure = this.graph.getStructure(target);
    for (const node of this.graph.getDependencies(this.graph.getConditions(loop))) {
      if (!flagReads.has(node) || (node.function === target && !structure.contains(loop, node.block!))) continue;
      this.polledReads.add(node);
      this.polling.add(loop).add(target);
    }
  }

  private addEnclosing(set: Set<ShaderFunction | Construct>, { block }: Instruction): void {
    set.add(block!.function);
    let loop = this.graph.getStructure(block!.function).getLoop(block!);
    for (; loop && !set.has(loop); loop = loop.parent!.loop) set.add(loop);
  }
}
