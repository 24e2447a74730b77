/**
 * Deletes stores that are overwritten before anything can read them.
 * @module @fenceline/pass-dead-write-vars
 */
import {
  getVectorLength,
  type MemoryAnalysis,
  memoryAnalysis,
  type MemoryEvent,
  type MemoryLocation,
  type MemoryTrace,
} from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';
import { findUnreadWorkgroupStores } from './unread-variables.ts';

/** The options of {@link deadWriteVars}. */
export interface DeadWriteVarsOptions {
  /** Whether to delete, too, every store to a workgroup variable that nothing reads. */
  readonly unreadVariables: boolean;
}

/** The next store to each location, seen from the current position of a backward walk. */
type LaterStores = Map<MemoryLocation, MemoryEvent>;

/** Returns the nearest later store that covers `location`: one to it, or to a composite that holds it. */
function findCoveringStore(location: MemoryLocation | undefined, laterStores: LaterStores): MemoryEvent | undefined {
  let nearest: MemoryEvent | undefined;
  for (let current = location; current; current = current.parent) {
    const store = laterStores.get(current);
    if (store && store.position < (nearest?.position ?? Infinity)) nearest = store;
  }
  return nearest;
}

/** Returns later stores that together cover `location`. */
function findOverwrites(location: MemoryLocation, laterStores: LaterStores): MemoryEvent[] | undefined {
  const length = location.elements ? getVectorLength(location.type) : 0;
  const stores: MemoryEvent[] = [];
  for (let index = 0; index < Math.max(length, 1); index++) {
    const store = findCoveringStore((length > 0 && location.elements!.get(index)) || location, laterStores);
    if (!store) return undefined;
    stores.push(store);
  }
  return stores;
}

function isOverwritten(store: MemoryEvent, overwrites: readonly MemoryEvent[], trace: MemoryTrace): boolean {
  const { instruction, flags, position } = store;
  if (overwrites.some((later) => later.instruction.parent !== instruction.parent || later.flags !== flags))
    return false;
  const end = Math.max(...overwrites.map((later) => later.position));
  // Another plain store cannot observe the value.
  return !trace.isBlocked(store, position, end, (other) => other.kind === 'store');
}

function findOverwrittenStores(memory: MemoryAnalysis, trace: MemoryTrace): MemoryEvent[] {
  const deadStores: MemoryEvent[] = [];
  const laterStores: LaterStores = new Map();
  for (let position = trace.events.length - 1; position >= 0; position--) {
    const store = trace.events[position]!;
    if (store.kind !== 'store') continue;
    const location = memory.getLocation(store);
    const overwrites = findOverwrites(location, laterStores);
    if (overwrites && isOverwritten(store, overwrites, trace)) deadStores.push(store);
    laterStores.set(location, store);
  }
  return deadStores;
}

/**
 * Deletes a store when later stores of its block overwrite each of its components, with no read that may alias it, no
 * release and no control barrier in between.
 */
export const deadWriteVars: Pass<DeadWriteVarsOptions> = {
  name: 'dead-write-vars',
  apiVersion: 1,
  description: 'Deletes stores that are overwritten before anything can read them.',
  options: {
    unreadVariables: {
      description: 'Also deletes the stores to workgroup variables that nothing reads.',
      default: false,
    },
  },
  preserves: ['control-flow'],
  run({ module, analyses, options }) {
    if (options.unreadVariables) for (const store of findUnreadWorkgroupStores(module)) store.remove();
    const memory = analyses.get(memoryAnalysis);
    for (const target of module.functions) {
      for (const { instruction } of findOverwrittenStores(memory, memory.getTrace(target))) instruction.remove();
    }
  },
};

export default deadWriteVars;
