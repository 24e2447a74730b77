import { MEMORY_MODES, type MemoryMode } from '@fenceline/ir';
import type { AliasAnalysis } from '../alias/alias-analysis.ts';
import { DEVICE_MEMORY_MODES } from '../alias/roots.ts';
import type { MemoryEvent } from './events.ts';

/** The most events that one query examines before it assumes interference. It keeps the passes linear. */
const MAX_EXAMINED_EVENTS = 256;

/** The modes that may alias each other have one class. */
const ALIAS_CLASSES = new Map(
  MEMORY_MODES.map((mode) => [mode, DEVICE_MEMORY_MODES.has(mode) ? 'ssbo' : mode] as const),
);

/** Returns the index of the first of `events` whose position is above `position`. */
function findFirstAfter(events: readonly MemoryEvent[], position: number): number {
  let low = 0;
  for (let high = events.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (events[middle]!.position <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The memory events of one function in layout order, and which of them a plain load or store cannot cross. */
export class MemoryTrace {
  private readonly loadObstacles = new Map<MemoryMode, MemoryEvent[]>();
  private readonly storeObstacles = new Map<MemoryMode, MemoryEvent[]>();

  /** @internal */
  constructor(
    /** The events. An event's position is its index here. */
    readonly events: readonly MemoryEvent[],
    /** The position of each block's first event, in layout order, followed by the event count. */
    readonly blockStarts: readonly number[],
    private readonly alias: AliasAnalysis,
    private readonly isReorderable: (load: MemoryEvent) => boolean,
  ) {}

  /**
   * Whether the plain load or store `event` cannot cross some event whose position lies strictly between `start` and
   * `end`. An event for which `isExempt` holds does not count.
   */
  isBlocked(event: MemoryEvent, start: number, end: number, isExempt?: (other: MemoryEvent) => boolean): boolean {
    return this.hasInterference(event, event.kind === 'store', start, end, isExempt);
  }

  /** Whether the value at the pointer of `event` may change strictly between the positions `start` and `end`. */
  mayChange(event: MemoryEvent, start: number, end: number, isExempt?: (other: MemoryEvent) => boolean): boolean {
    return this.hasInterference(event, false, start, end, isExempt);
  }

  /**
   * Groups the plain loads or stores of each block by `getKey`, and returns the groups of two or more in layout order.
   * Each load of a group can move up to the first, and each store down to the last. Only with `allowsOverlap` may the
   * stores of a group overlap, and the caller then merges all of them or none.
   */
  collectGroups(
    kind: 'load' | 'store',
    getKey: (event: MemoryEvent) => unknown,
    allowsOverlap = false,
  ): MemoryEvent[][] {
    const groups: MemoryEvent[][] = [];
    const openGroups = new Map<unknown, MemoryEvent[]>();
    const { events } = this;
    for (let step = 0; step < events.length; step++) {
      const event = events[kind === 'load' ? step : events.length - 1 - step]!;
      const key = event.kind === kind ? getKey(event) : undefined;
      if (key === undefined) continue;
      const group = openGroups.get(key);
      if (!group || !this.canJoin(event, group, allowsOverlap)) openGroups.set(key, [event]);
      else if (group.push(event) === 2) groups.push(group);
    }
    return kind === 'load' ? groups : groups.map((group) => group.reverse()).reverse();
  }

  private canJoin(event: MemoryEvent, group: readonly MemoryEvent[], allowsOverlap: boolean): boolean {
    const { instruction, flags, position } = group[0]!;
    if (instruction.parent !== event.instruction.parent || flags !== event.flags) return false;
    if (event.kind === 'load') return !this.isBlocked(event, position, event.position);
    // The range includes the last store, which `event` may overlap too.
    return !this.isBlocked(event, event.position, position + 1, (other) => allowsOverlap && group.includes(other));
  }

  private hasInterference(
    event: MemoryEvent,
    isStore: boolean,
    start: number,
    end: number,
    isExempt: ((other: MemoryEvent) => boolean) | undefined,
  ): boolean {
    if (end - start <= 1) return false;
    const obstacles = this.getObstacles(event.mode, isStore);
    const firstIndex = findFirstAfter(obstacles, start);
    for (let index = firstIndex; index < obstacles.length && obstacles[index]!.position < end; index++) {
      if (index - firstIndex >= MAX_EXAMINED_EVENTS) return true;
      const other = obstacles[index]!;
      if (this.interferes(event, isStore, other) && !isExempt?.(other)) return true;
    }
    return false;
  }

  private interferes(event: MemoryEvent, isStore: boolean, other: MemoryEvent): boolean {
    if (other.kind === 'fence') return isStore || !this.isReorderable(event);
    const path = this.alias.getPath(event.pointer!);
    const otherPath = this.alias.getPath(other.pointer!);
    if (other.access?.extent === 'unbounded') return this.alias.mayShareMemory(path, otherPath);
    return this.alias.comparePaths(path, otherPath) !== 'disjoint';
  }

  /** Returns the events that may interfere with a load, or a store, of `mode`. */
  private getObstacles(mode: MemoryMode, isStore: boolean): readonly MemoryEvent[] {
    const lists = isStore ? this.storeObstacles : this.loadObstacles;
    let obstacles = lists.get(mode);
    if (obstacles) return obstacles;
    const aliasClass = ALIAS_CLASSES.get(mode);
    obstacles = this.events.filter(({ kind, access, stopsLoads, stopsStores, mode: otherMode }) => {
      if (kind === 'fence') return (isStore ? stopsStores : stopsLoads).has(mode);
      if (ALIAS_CLASSES.get(otherMode) !== aliasClass) return false;
      if (isStore || !access) return isStore || kind === 'store';
      // A read that may observe another invocation's write outdates the value known before it.
      return access.isWrite || access.isAtomic || access.isVolatile || access.isCoherent;
    });
    lists.set(mode, obstacles);
    return obstacles;
  }
}
