import {
  type AnalysisProvider,
  type Instruction,
  type MemoryAccess,
  type ModeSet,
  NO_MODES,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { type AccessPath, getAccessPath } from '../alias/access-path.ts';
import { hasCoherentOrVolatileMemory } from '../memory/qualifiers.ts';
import { type Channel, CONVERGENCE, findChannel, MEMORY_CHANNELS } from './channels.ts';

/** Something that one invocation does and that a barrier may have to order against another invocation. */
export class SharedEvent {
  private lazyPath: AccessPath | undefined = undefined;

  constructor(
    /** The instruction in the entry function. */
    readonly instruction: Instruction,
    readonly channel: Channel,
    /** In the convergence channel: whether it is the divergent branch rather than the subgroup operation. */
    readonly isWrite: boolean,
    /** Whether other invocations may synchronise through it: an atomic, or a coherent or volatile device access. */
    readonly isFlag = false,
    /** The access, which may be in a callee. Without one the event may touch anything in its channel. */
    readonly access: MemoryAccess | undefined = undefined,
  ) {}

  /** The memory, if it is known. */
  get path(): AccessPath | undefined {
    return this.access && (this.lazyPath ??= getAccessPath(this.access.pointer));
  }

  /** Whether it covers exactly what `path` designates, in the invocation that executes it. */
  get isPrecise(): boolean {
    return this.access?.extent === 'pointee' && this.access.instruction === this.instruction;
  }

  /** The modes that it fences itself, as an atomic with ordering does. */
  get fencedModes(): ModeSet {
    const ordering = this.isFlag ? this.access?.atomicOrdering : undefined;
    return ordering && !ordering.semantics.isEmpty ? ordering.modes : NO_MODES;
  }

  /** Returns the same event, attributed to `instruction` or in another channel. */
  copy(instruction: Instruction, channel = this.channel): SharedEvent {
    return new SharedEvent(instruction, channel, this.isWrite, this.isFlag, this.access);
  }
}

/** Lists the events of instructions, with those of the functions that they call. */
export class EventCollector {
  /** Whether some instruction may synchronise in a way that no event or barrier describes. */
  hasUnknownSynchronization = false;
  private readonly eventsByFunction = new Map<ShaderFunction, SharedEvent[]>();
  private readonly hasFlagDecorations: boolean;

  constructor(
    module: ShaderModule,
    private readonly analyses: AnalysisProvider,
  ) {
    this.hasFlagDecorations = hasCoherentOrVolatileMemory(module);
  }

  /** Appends the events of `instruction` to `events`. Returns false, and appends none, if it is a barrier. */
  collectEvents(instruction: Instruction, events: SharedEvent[]): boolean {
    const { opcode } = instruction;
    if (opcode === 'Load' || opcode === 'Store') {
      this.addAccess(instruction.asMemoryAccess()!, events);
      return true;
    }
    const effects = instruction.getEffects();
    if (effects.isPure || effects.barrier) return effects.isPure;
    this.collectOwnEvents(instruction, events);
    for (const callee of instruction.getCallees()) {
      for (const event of this.getFunctionEvents(callee)) events.push(event.copy(instruction));
    }
    return true;
  }

  /** Appends the events of `instruction`, less those of its callees. */
  private collectOwnEvents(instruction: Instruction, events: SharedEvent[]): void {
    const { opcode } = instruction;
    if (opcode === 'FunctionCall' || opcode === 'Branch') return;
    if (opcode === 'BranchConditional' || opcode === 'Switch')
      return void events.push(new SharedEvent(instruction, CONVERGENCE, true));
    const accesses = instruction.getMemoryAccesses();
    for (const access of accesses) this.addAccess(access, events);
    // Only cooperative-matrix operations take a function as an operand.
    if (instruction.getCallees().length > 0) return void events.push(new SharedEvent(instruction, CONVERGENCE, false));

    const { reads, writes, acquires, releases, isControlBarrier, isConvergent, isOpaque } = instruction.getEffects();
    if (accesses.length === 0 && (isControlBarrier || !acquires.isEmpty || !releases.isEmpty)) {
      // Nothing follows the last instruction of a task shader, so it cannot order anything.
      this.hasUnknownSynchronization ||= opcode !== 'EmitMeshTasksEXT';
    }
    if (isConvergent) events.push(new SharedEvent(instruction, CONVERGENCE, false));
    for (const channel of isOpaque ? MEMORY_CHANNELS : []) {
      const isWrite = writes.hasAny(channel.modes);
      if (isWrite || reads.hasAny(channel.modes)) events.push(new SharedEvent(instruction, channel, isWrite, true));
    }
  }

  private addAccess(access: MemoryAccess, events: SharedEvent[]): void {
    const channel = findChannel(access.mode);
    if (!channel) return;
    const { opcode, operands } = access.instruction;
    const hasNoMask = (opcode === 'Load' && operands.length === 1) || (opcode === 'Store' && operands.length === 2);
    const mayBeFlag = channel.isDeviceMemory && (this.hasFlagDecorations || !hasNoMask);
    const isFlag = access.isAtomic || (mayBeFlag && (access.isCoherent || access.isVolatile));
    events.push(new SharedEvent(access.instruction, channel, access.isWrite, isFlag, access));
  }

  /** Summarises a function that was not inlined: one event for each kind of access to each variable that it reaches. */
  private getFunctionEvents(root: ShaderFunction): SharedEvent[] {
    let summary = this.eventsByFunction.get(root);
    if (summary) return summary;
    const events: SharedEvent[] = [];
    for (const callee of this.analyses.get('call-graph').getReachableFunctions(root)) {
      this.hasUnknownSynchronization ||= callee.entryBlock === undefined;
      callee.forEachInstruction((instruction) => {
        if (!instruction.getEffects().isPure) this.collectOwnEvents(instruction, events);
      });
    }
    const getKey = ({ channel, path, isWrite, isFlag, fencedModes }: SharedEvent): string =>
      `${channel.name} ${path?.root.id} ${isWrite} ${isFlag} ${fencedModes}`;
    summary = [...new Map(events.map((event) => [getKey(event), event])).values()];
    this.eventsByFunction.set(root, summary);
    return summary;
  }
}
