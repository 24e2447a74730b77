import {
  ALL_MODES,
  BUFFER_MODES,
  type Effects,
  getPointerMode,
  getStorageClass,
  type Instruction,
  type MemoryAccess,
  type MemoryMode,
  type ModeSet,
  NO_MODES,
  type OpcodeDefinition,
  type ShaderFunction,
  type ShaderModule,
  SYNCHRONIZABLE_MODES,
} from '@fenceline/ir';
import { DEVICE_MEMORY_MODES } from '../alias/roots.ts';
import { hasCoherentOrVolatileMemory } from './qualifiers.ts';

/** One access through a pointer, or one instruction that other accesses cannot cross. */
export interface MemoryEvent {
  /**
   * A `load` or `store` is plain, so a pass may move, merge or delete it. An `access` stays as it is: it is atomic,
   * volatile or coherent, or no `Load` or `Store`. A `fence` has no pointer.
   */
  readonly kind: 'load' | 'store' | 'access' | 'fence';
  /** The instruction. It may have several events. */
  readonly instruction: Instruction;
  /** The index of the event in its function, in layout order. */
  readonly position: number;
  /** The pointer or the image. */
  readonly pointer: Instruction | undefined;
  /** The kind of memory behind `pointer`. */
  readonly mode: MemoryMode;
  /** The view of an `access`. */
  readonly access: MemoryAccess | undefined;
  /** The `Nontemporal` and `NonPrivatePointer` bits of a `load` or `store`. */
  readonly flags: number;
  /** The memory whose loads cannot cross a `fence`. */
  readonly stopsLoads: ModeSet;
  /** The memory whose stores cannot cross a `fence`. */
  readonly stopsStores: ModeSet;
}

/** The bit of a `MemoryAccess` mask whose parameter is the alignment. */
export const ALIGNED_BIT = 0x2;
const NONTEMPORAL_BIT = 0x4;
/** The bit of {@link MemoryEvent.flags} that lets barriers order the access under the Vulkan memory model. */
export const NON_PRIVATE_BIT = 0x20;
const IMMUTABLE_MODES = NO_MODES.union(['ubo', 'push-constant', 'constant']);

/** Opcodes from this number on belong to extensions, whose arithmetic may call a function. */
const FIRST_EXTENSION_OPCODE = 4096;

/** Recognises the most frequent operations that touch no memory, which is cheaper than asking for their effects. */
function isEventFree({ name, category, code }: OpcodeDefinition): boolean {
  switch (category) {
    case 'Arithmetic':
    case 'Composite':
    case 'Bit':
    case 'Conversion':
    case 'Relational_and_Logical':
      return code < FIRST_EXTENSION_OPCODE;
    default:
      return name === 'AccessChain' || name === 'Phi' || name === 'Branch' || name === 'BranchConditional';
  }
}

/** Returns `modes` with all of `group` if it has one of them. */
function includeGroup(modes: ModeSet, group: ModeSet): ModeSet {
  return modes.hasAny(group) ? modes.union(group) : modes;
}

/** Returns the modes that several invocations of `module` can access. */
function getSharedModes(module: ShaderModule): ModeSet {
  const { entryPoints } = module;
  const hasSharedOutputs = entryPoints.length === 0 || entryPoints.some((entryPoint) => entryPoint.hasSharedOutputs);
  return hasSharedOutputs ? SYNCHRONIZABLE_MODES : SYNCHRONIZABLE_MODES.difference(['output']);
}

/** Turns the instructions of a module into events. This is where effects become the rules for crossing a barrier. */
export class MemoryEventCollector {
  /** The modes that several invocations can access. */
  readonly sharedModes: ModeSet;
  private readonly hasQualifiers: boolean;
  private events: MemoryEvent[] = [];

  constructor(
    module: ShaderModule,
    private readonly getEffects: (instruction: Instruction) => Effects,
  ) {
    this.sharedModes = getSharedModes(module);
    this.hasQualifiers = hasCoherentOrVolatileMemory(module);
  }

  /** Returns the events of `target`, and the position of each block's first event followed by the event count. */
  collect(target: ShaderFunction): { events: MemoryEvent[]; blockStarts: number[] } {
    const events = (this.events = []);
    const blockStarts: number[] = [];
    for (const block of target.blocks) {
      blockStarts.push(events.length);
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        const { name } = instruction.definition;
        if (isEventFree(instruction.definition)) continue;
        if ((name !== 'Load' && name !== 'Store') || !this.addPlainAccess(instruction)) this.addEffects(instruction);
      }
    }
    blockStarts.push(events.length);
    return { events, blockStarts };
  }

  private addPlainAccess(instruction: Instruction): boolean {
    const isLoad = instruction.opcode === 'Load';
    const flags = ((instruction.operands[isLoad ? 1 : 2] ?? 0) as number) & ~ALIGNED_BIT;
    const pointer = instruction.getOperand(0);
    const mode = getPointerMode(pointer);
    if ((flags & ~(NONTEMPORAL_BIT | NON_PRIVATE_BIT)) !== 0 || mode === 'other' || mode === 'image') return false;
    if (this.hasQualifiers) {
      const access = instruction.asMemoryAccess()!;
      // The qualifiers of an image variable concern its texels, not its handle.
      if (mode !== 'constant' && (access.isVolatile || access.isCoherent)) return false;
    }
    this.addEvent(isLoad ? 'load' : 'store', instruction, pointer, mode, undefined, flags);
    return true;
  }

  private addEffects(instruction: Instruction): void {
    const effects = this.getEffects(instruction);
    if (effects.isPure) return;
    let stopsLoads = includeGroup(effects.acquires, BUFFER_MODES);
    let stopsStores = includeGroup(effects.releases, BUFFER_MODES);
    let stopsBoth = effects.isControlBarrier ? this.sharedModes : NO_MODES;
    if (effects.mayDiscard) stopsBoth = stopsBoth.union(SYNCHRONIZABLE_MODES).union(['input']);
    if (effects.isOpaque) {
      stopsBoth = stopsBoth.union(includeGroup(effects.writes, DEVICE_MEMORY_MODES));
      stopsStores = stopsStores.union(includeGroup(effects.reads, DEVICE_MEMORY_MODES));
    }
    if (!effects.reads.isEmpty || !effects.writes.isEmpty) {
      for (const access of instruction.getMemoryAccesses()) {
        if (getStorageClass(access.pointer) === 'Generic') stopsBoth = ALL_MODES;
        this.addEvent('access', instruction, access.pointer, access.mode, access, 0);
      }
    }
    stopsLoads = stopsLoads.union(stopsBoth).difference(IMMUTABLE_MODES);
    stopsStores = stopsStores.union(stopsBoth).difference(IMMUTABLE_MODES);
    if (stopsLoads.isEmpty && stopsStores.isEmpty) return;
    this.addEvent('fence', instruction, undefined, 'other', undefined, 0, stopsLoads, stopsStores);
  }

  private addEvent(
    kind: MemoryEvent['kind'],
    instruction: Instruction,
    pointer: Instruction | undefined,
    mode: MemoryMode,
    access: MemoryAccess | undefined,
    flags: number,
    stopsLoads = NO_MODES,
    stopsStores = NO_MODES,
  ): void {
    const position = this.events.length;
    this.events.push({ kind, instruction, position, pointer, mode, access, flags, stopsLoads, stopsStores });
  }
}
