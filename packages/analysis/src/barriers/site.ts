import {
  type BarrierFields,
  compareScopes,
  createBarrierFields,
  getFencedModes,
  getNarrowerScope,
  getWiderScope,
  type Instruction,
  NO_MODES,
  NO_SEMANTICS,
  type Scope,
  type SemanticSet,
} from '@fenceline/ir';
import { type Channel, MEMORY_CHANNELS } from '../conflicts/channels.ts';
import type { BarrierPosition, SyncGraph, SyncNode } from '../conflicts/sync-graph.ts';

const NO_BARRIER = createBarrierFields({});

/** What a barrier does for the whole workgroup. */
export interface SiteState {
  /** Whether it has its execution scope. */
  readonly hasControl: boolean;
  /** Its semantics for each channel that it fences. */
  readonly semantics: ReadonlyMap<Channel, SemanticSet>;
}

/** The state of a barrier that is gone. */
export const REMOVED: SiteState = { hasControl: false, semantics: new Map() };

/** Returns `state` with other semantics for `channel`. */
export function withSemantics(state: SiteState, channel: Channel, semantics: SemanticSet): SiteState {
  const copy = new Map(state.semantics);
  if (semantics.isEmpty) copy.delete(channel);
  else copy.set(channel, semantics);
  return { ...state, semantics: copy };
}

/** One decision: a barrier, or a position for one, with all of its occurrences in the sync graphs. */
export class Site {
  readonly occurrences: { readonly graph: SyncGraph; readonly node: SyncNode }[] = [];
  /** The fields as written, all `none` for a position. */
  readonly fields: BarrierFields;
  readonly original: SiteState;
  /** The state that the planner proposes. */
  state: SiteState;
  /** The greatest loop depth among the occurrences. */
  loopDepth = 0;
  /** Whether nothing about it may change. */
  isFixed = false;
  /** Whether its execution scope must stay. */
  keepsControl = false;
  /** The channels whose modes must stay, with the scope and the semantics as written. */
  readonly keptChannels = new Set<Channel>();
  /** Why something stays, by channel or for the barrier as a whole. */
  readonly reasons = new Map<Channel | 'whole', () => string>();

  constructor(
    readonly position: BarrierPosition,
    readonly anchor: Instruction,
    readonly callPath: readonly Instruction[],
  ) {
    this.fields = (position === 'existing' && anchor.getEffects().barrier) || NO_BARRIER;
    const coversWorkgroup = compareScopes(this.fields.memoryScope, 'workgroup') >= 0;
    const channels = coversWorkgroup ? MEMORY_CHANNELS.filter((channel) => this.namesChannel(channel)) : [];
    const semantics = new Map(channels.map((channel) => [channel, this.fields.semantics]));
    this.state = this.original = { hasControl: this.fields.executionScope !== 'none', semantics };
  }

  /** The execution scope while the site has one. */
  get executionScope(): Scope {
    return this.position === 'existing' ? this.fields.executionScope : 'workgroup';
  }

  /** Whether the whole workgroup waits here while the site has its execution scope. */
  get isWorkgroupBarrier(): boolean {
    return compareScopes(this.executionScope, 'workgroup') >= 0;
  }

  /** Whether the proposed state differs from the one as written. */
  get isChanged(): boolean {
    const { original, state } = this;
    if (original.hasControl !== state.hasControl || original.semantics.size !== state.semantics.size) return true;
    return [...original.semantics].some(
      ([channel, semantics]) => state.semantics.get(channel)?.equals(semantics) !== true,
    );
  }

  /** Whether the barrier as written fences `channel`, at whatever scope. */
  namesChannel(channel: Channel): boolean {
    return getFencedModes(this.fields).hasAny(channel.modes);
  }

  /** Forbids any change. */
  forbidChanges(reason: string): void {
    if (!this.isFixed) this.reasons.set('whole', () => reason);
    this.isFixed = true;
  }

  /** Returns the fields for the proposed state. `narrowsScope` caps the scope of what no rule keeps at the workgroup. */
  getPlannedFields(narrowsScope: boolean): BarrierFields | undefined {
    const { fields, state } = this;
    if (this.isFixed || (!narrowsScope && state === this.original))
      return this.position === 'existing' ? fields : undefined;
    let [modes, semantics, memoryScope] = [NO_MODES, NO_SEMANTICS, 'none' as Scope];
    for (const channel of MEMORY_CHANNELS) {
      const writtenModes = getFencedModes(fields).intersection(channel.modes);
      if (this.keptChannels.has(channel)) {
        const scope = channel.isDeviceMemory ? fields.memoryScope : getNarrowerScope(fields.memoryScope, 'workgroup');
        [modes, semantics, memoryScope] = [
          modes.union(writtenModes),
          semantics.union(fields.semantics),
          getWiderScope(memoryScope, scope),
        ];
      }
      if (state.semantics.has(channel)) {
        modes = modes.union(writtenModes.isEmpty ? channel.modes : writtenModes);
        [semantics, memoryScope] = [
          semantics.union(state.semantics.get(channel)!),
          getWiderScope(memoryScope, 'workgroup'),
        ];
      }
    }
    if (!state.hasControl && modes.isEmpty) return undefined;
    // A control barrier that never had a memory part keeps its unused fields, and so its encoding.
    if (modes.isEmpty && this.position === 'existing' && getFencedModes(fields).isEmpty) return fields;
    return {
      executionScope: state.hasControl ? this.executionScope : 'none',
      memoryScope,
      semantics,
      modes,
      isPinned: false,
    };
  }
}
