import {
  type AnalysisProvider,
  type Instruction,
  type MemoryAccess,
  NO_MODES,
  type ModeSet,
  type ShaderFunction,
} from '@fenceline/ir';
import { type AccessPath, getAccessPath } from '../alias/access-path.ts';
import { type Channel, CONVERGENCE, MEMORY_CHANNELS } from './channels.ts';

/** Something that one invocation does and that a barrier may have to order against another invocation. */
export interface SharedEvent {
  /** The instruction in the entry function. */
  readonly instruction: Instruction;
  readonly channel: Channel;
  /** The memory, unless the event may touch anything in its channel. */
  readonly path: AccessPath | undefined;
  /** Whether it covers exactly what `path` designates, in the invocation that executes it. */
  readonly isPrecise: boolean;
  /** In the convergence channel: whether it is the divergent branch rather than the subgroup operation. */
  readonly isWrite: boolean;
  /** Whether other invocations may synchronise through it: an atomic, or a coherent or volatile device access. */
  readonly isFlag: boolean;
  /** The modes that it fences itself, as an atomic with ordering does. */
  readonly fencedModes: ModeSet;
}

function createAccessEvents(access: MemoryAccess): SharedEvent[] {
  const { mode, instruction } = access;
  const channel = mode === 'function' ? undefined : MEMORY_CHANNELS.find(({ modes }) => modes.has(mode));
  if (!channel) return [];
  const ordering = access.atomicOrdering;
  return [
    {
      instruction,
      channel,
      path: getAccessPath(access.pointer),
      isPrecise: access.extent === 'pointee',
      isWrite: access.isWrite,
      isFlag: access.isAtomic || (channel.isDeviceMemory && (access.isCoherent || access.isVolatile)),
      fencedModes: ordering && !ordering.semantics.isEmpty ? ordering.modes : NO_MODES,
    },
  ];
}

/** Creates an event without an address. */
export function createBlindEvent(instruction: Instruction, channel: Channel, isWrite: boolean): SharedEvent {
  const isFlag = channel !== CONVERGENCE;
  return { instruction, channel, path: undefined, isPrecise: false, isWrite, isFlag, fencedModes: NO_MODES };
}

/** Lists the events of instructions, with those of the functions that they call. */
export class EventCollector {
  /** Whether some instruction may synchronise in a way that no event or barrier describes. */
  hasUnknownSynchronization = false;
  private readonly eventsByFunction = new Map<ShaderFunction, SharedEvent[]>();

  constructor(private readonly analyses: AnalysisProvider) {}

  /** Returns the events of `instruction`, which is not a barrier of the entry function. */
  collectEvents(instruction: Instruction): SharedEvent[] {
    if (instruction.getEffects().isPure) return [];
    const calleeEvents = instruction.getCallees().flatMap((callee) => this.getFunctionEvents(callee));
    return [
      ...this.collectOwnEvents(instruction),
      ...calleeEvents.map((event) => ({ ...event, instruction, isPrecise: false })),
    ];
  }

  /** Returns the events of `instruction`, less those of its callees. */
  private collectOwnEvents(instruction: Instruction): SharedEvent[] {
    if (instruction.opcode === 'FunctionCall') return [];
    const accesses = instruction.getMemoryAccesses();
    const events = accesses.flatMap(createAccessEvents);
    // Only cooperative-matrix operations take a function as an operand.
    if (instruction.getCallees().length > 0) return [...events, createBlindEvent(instruction, CONVERGENCE, false)];
    const { reads, writes, acquires, releases, isControlBarrier, isConvergent, isOpaque } = instruction.getEffects();
    if (accesses.length === 0 && (isControlBarrier || !acquires.isEmpty || !releases.isEmpty)) {
      // What follows the last instruction of a task shader cannot be ordered against anything.
      this.hasUnknownSynchronization ||= instruction.opcode !== 'EmitMeshTasksEXT';
    }
    if (isConvergent) events.push(createBlindEvent(instruction, CONVERGENCE, false));
    for (const channel of isOpaque ? MEMORY_CHANNELS : []) {
      const isWrite = writes.hasAny(channel.modes);
      if (isWrite || reads.hasAny(channel.modes)) events.push(createBlindEvent(instruction, channel, isWrite));
    }
    return events;
  }

  /** Summarises a function that was not inlined: one event for each kind of access to each variable that it reaches. */
  private getFunctionEvents(root: ShaderFunction): SharedEvent[] {
    const known = this.eventsByFunction.get(root);
    if (known) return known;
    const events = new Map<string, SharedEvent>();
    for (const callee of this.analyses.get('call-graph').getReachableFunctions(root)) {
      this.hasUnknownSynchronization ||= callee.entryBlock === undefined;
      callee.forEachInstruction((instruction) => {
        const isBranch = instruction.opcode === 'BranchConditional' || instruction.opcode === 'Switch';
        for (const event of isBranch
          ? [createBlindEvent(instruction, CONVERGENCE, true)]
          : this.collectOwnEvents(instruction)) {
          events.set(
            `${event.channel.name} ${event.path?.root.id} ${event.isWrite} ${event.isFlag} ${event.fencedModes}`,
            event,
          );
        }
      });
    }
    this.eventsByFunction.set(root, [...events.values()]);
    return [...events.values()];
  }
}
