import { getPointerMode, getPointeeType, type Instruction, type MemoryAccess, type MemoryMode } from '@fenceline/ir';
import type { Layout } from '../analysis/layout.ts';
import type { MemoryClass } from '../analysis/memory-classes.ts';
import type { Slot } from '../runtime/region.ts';
import { type Channel, getLevel, Level } from '../runtime/sites.ts';
import type { Program } from './program.ts';

/** The number of descriptors that a runtime array of them has. */
const RUNTIME_DESCRIPTOR_COUNT = 16;
const MAX_DESCRIPTOR_COUNT = 1024;
const MODE_GROUPS: readonly (readonly MemoryMode[])[] = [
  ['ssbo', 'global'],
  ['shared'],
  ['image'],
  ['output', 'task-payload'],
];

/** The slots of one variable: several for an array of descriptors. */
export interface Resource {
  readonly firstSlot: number;
  /** The number of descriptors, or 0 if the variable is not an array of them. */
  readonly descriptorCount: number;
  /** The layout of one descriptor's memory. */
  readonly layout: Layout;
}

/** Returns the level at which `access` is atomic, or makes itself available or visible. */
export function getAccessLevel(access: MemoryAccess): number {
  return getLevel(access.atomicOrdering?.scope ?? (access.isWrite ? access.availableScope : access.visibleScope));
}

/** Assigns slots to the variables that invocations share, and channels to the kinds of memory that they write. */
export class ResourceTable {
  readonly slots: Slot[] = [];
  readonly channels: Channel[] = [{ modes: [], isAvailability: false }];
  /** Describes the buffers that are reached by device address. */
  readonly addressSlot: Slot;
  private readonly resources = new Map<Instruction, Resource>();
  private readonly resourcesByAlias = new Map<string, Resource>();

  constructor(private readonly program: Program) {
    const { memory } = program.graph;
    this.addressSlot = this.createSlot('buffer', memory.getAddressedClass(), undefined, undefined);
    for (const variable of program.module.variables)
      if (this.isInRegion(getPointerMode(variable))) this.addVariable(variable);
  }

  /** Whether memory of `mode` is held in regions, and not in the cells of each invocation. */
  isInRegion(mode: MemoryMode): boolean {
    return mode !== 'function' && mode !== 'private' && mode !== 'input';
  }

  /** Whether the accesses to `memory` are checked. Memory that nothing writes cannot race. */
  isTracked(memory: MemoryClass): boolean {
    const { detectViolations = true, trace } = this.program.options;
    if (!(detectViolations || trace) || !MODE_GROUPS.some((modes) => modes.includes(memory.mode))) return false;
    return trace === true || memory.writes.length > 0 || memory.mode === 'shared';
  }

  /** Returns the slots of the global variable `variable`. */
  getResource(variable: Instruction): Resource {
    return this.resources.get(variable)!;
  }

  private addVariable(variable: Instruction): void {
    const { graph, byteLayouts } = this.program;
    const mode = getPointerMode(variable);
    const [binding] = (variable.getDecoration('Binding') ?? []) as number[];
    const [set = 0] = (variable.getDecoration('DescriptorSet') ?? []) as number[];
    const whole = byteLayouts.getLayout(getPointeeType(variable)!);
    const isBlock = (layout: Layout): boolean =>
      layout.type.hasDecoration('Block') || layout.type.hasDecoration('BufferBlock');
    const isArray =
      binding !== undefined && whole.element !== undefined && (mode === 'constant' || isBlock(whole.element));
    const layout = isArray ? whole.element! : whole;
    const descriptorCount = isArray
      ? Math.min(whole.length === Infinity ? RUNTIME_DESCRIPTOR_COUNT : whole.length, MAX_DESCRIPTOR_COUNT)
      : 0;
    const kind =
      mode === 'constant'
        ? 'image'
        : mode === 'push-constant'
          ? mode
          : mode === 'ssbo' || mode === 'ubo'
            ? 'buffer'
            : 'workgroup';
    const alias =
      binding !== undefined
        ? `${kind} ${set} ${binding}`
        : mode === 'shared' && isBlock(whole)
          ? 'block'
          : `%${variable.id}`;
    const aliased = this.resourcesByAlias.get(alias);
    const isShared = aliased !== undefined && aliased.descriptorCount >= descriptorCount;
    const resource = { firstSlot: isShared ? aliased.firstSlot : this.slots.length, descriptorCount, layout };
    this.resources.set(variable, resource);
    if (isShared) {
      const slot = this.slots[aliased.firstSlot]!;
      if (kind === 'workgroup' && layout.size > slot.layout!.size) slot.layout = layout;
      return;
    }
    this.resourcesByAlias.set(alias, resource);
    const slot = this.createSlot(kind, graph.memory.getClass(variable), variable, layout);
    for (let element = 0; element < Math.max(1, descriptorCount); element++) {
      this.slots.push({ ...slot, binding: binding === undefined ? undefined : { set, binding, element } });
    }
  }

  private createSlot(
    kind: Slot['kind'],
    memory: MemoryClass,
    variable: Instruction | undefined,
    layout: Layout | undefined,
  ): Slot {
    const { module } = this.program;
    const isTracked = this.isTracked(memory);
    const needsInitialization =
      memory.mode === 'shared' && module.sourceLanguage !== 'wgsl' && variable!.operands.length < 2;
    const needsCoherence = isTracked && module.usesVulkanMemoryModel && !this.isCoherent(memory);
    const channel = isTracked ? this.getChannel(memory.mode) : 0;
    return { kind, memory, variable, layout, binding: undefined, channel, needsCoherence, needsInitialization };
  }

  /** Whether every access to `memory` makes itself available or visible to all invocations that can access it. */
  private isCoherent(memory: MemoryClass): boolean {
    // The outputs of a workgroup or a patch have no coherence qualifiers; their barriers make them visible.
    if (memory.mode === 'output' || memory.mode === 'task-payload') return true;
    const classes = this.program.graph.memory;
    const level = memory.mode === 'shared' ? Level.workgroup : Level.device;
    const accesses = [...memory.reads, ...memory.writes].flatMap((instruction) => classes.accesses.get(instruction)!);
    return accesses.every(
      (access) =>
        classes.getClass(access.pointer) !== memory || (access.isNonPrivate && getAccessLevel(access) >= level),
    );
  }

  private getChannel(mode: MemoryMode): number {
    const index = this.channels.findIndex(({ modes }) => modes.includes(mode));
    if (index >= 0) return index;
    const modes = MODE_GROUPS.find((group) => group.includes(mode))!;
    const added = this.channels.push({ modes, isAvailability: false }) - 1;
    if (this.program.module.usesVulkanMemoryModel) this.channels.push({ modes, isAvailability: true });
    return added;
  }
}
