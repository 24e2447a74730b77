/** The kind of memory that a fence orders. */
export type MemoryMode = 'workgroup' | 'buffer';

/** An access that every invocation may perform. */
export interface Access {
  region: { mode: MemoryMode };
  kind: 'read' | 'write' | 'atomic';
  /**
   * For a read or write, names a partition of the region that gives each element to at most one invocation; without it
   * any element may be accessed. For an atomic, names a commutative operation whose result is unused.
   */
  key?: string;
}

/** Collects the accesses of one mode that are reachable from a program point without crossing a barrier. */
interface Probe {
  mode: MemoryMode;
  exposed: Access[];
}

/** What is unordered at a program point. It is immutable, so that branches can share it. */
export type HazardState = readonly (Access | Probe)[];

/** How a function or an idiom interacts with the code around it. */
export interface HazardSummary {
  /** The accesses that may execute before its first barrier of their mode. */
  exposed: Access[];
  /** The accesses that may execute after its last barrier of their mode. */
  pending: Access[];
  /** The modes that it orders on every path. */
  orderedModes: MemoryMode[];
}

/** Every memory mode. */
export const ALL_MODES: readonly MemoryMode[] = ['workgroup', 'buffer'];

function isAccess(entry: Access | Probe): entry is Access {
  return 'region' in entry;
}

function getMode(entry: Access | Probe): MemoryMode {
  return isAccess(entry) ? entry.region.mode : entry.mode;
}

function isConflict(first: Access, second: Access): boolean {
  if (first.region !== second.region || (first.kind === 'read' && second.kind === 'read')) return false;
  return first.key === undefined || first.key !== second.key;
}

/** Tracks which accesses no barrier has ordered yet, as the generator emits one function from top to bottom. */
export class HazardTracker {
  state: HazardState = [];

  /** Returns the modes that a barrier must order before `accesses` can execute. */
  findConflictingModes(accesses: readonly Access[]): MemoryMode[] {
    const conflicts = accesses.filter((access) =>
      this.state.some((entry) => isAccess(entry) && isConflict(entry, access)),
    );
    return [...new Set(conflicts.map(getMode))];
  }

  recordAccess(access: Access): void {
    this.exposeAccess(access);
    this.state = [...this.state, access];
  }

  recordBarrier(modes: readonly MemoryMode[]): void {
    this.state = this.state.filter((entry) => !modes.includes(getMode(entry)));
  }

  recordSummary(summary: HazardSummary): void {
    for (const access of summary.exposed) this.exposeAccess(access);
    this.recordBarrier(summary.orderedModes);
    this.mergeStates(summary.pending);
  }

  /** Joins the control-flow paths that end in `states` with the current one. */
  mergeStates(...states: HazardState[]): void {
    this.state = [...new Set([...this.state, ...states.flat()])];
  }

  /** Summarises the code that `emit` generates. `pending` includes earlier accesses that are still unordered. */
  summarizeCode(emit: () => void): HazardSummary {
    const probes: Probe[] = ALL_MODES.map((mode) => ({ mode, exposed: [] }));
    this.mergeStates(probes);
    emit();
    return {
      exposed: probes.flatMap((probe) => probe.exposed),
      pending: this.state.filter(isAccess),
      orderedModes: probes.filter((probe) => !this.state.includes(probe)).map(getMode),
    };
  }

  private exposeAccess(access: Access): void {
    for (const entry of this.state) {
      if (!isAccess(entry) && entry.mode === access.region.mode) entry.exposed.push(access);
    }
  }
}
