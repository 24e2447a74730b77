import type { BarrierFields, Instruction } from '@fenceline/ir';
import type { BarrierPosition } from '../conflicts/sync-graph.ts';

/** What the optimiser may do. Each restriction leaves a result that is still sound. */
export interface BarrierPlanOptions {
  /** Whether modes, scopes and semantics may be narrowed. Otherwise barriers are only removed whole. The default is true. */
  readonly narrows?: boolean;
  /** Whether a control barrier may take over a mode that it does not name. The default is true. */
  readonly addsModes?: boolean;
  /** Whether each call of a function may get barriers of its own, by cloning. The default is true. */
  readonly clonesFunctions?: boolean;
  /** Whether a barrier may change, or may be put next to a loop, given as its `LoopMerge`. The default is always. */
  readonly isEditable?: (anchor: Instruction, position: BarrierPosition) => boolean;
}

/** The decision for one barrier, or for a new barrier next to a loop. */
export interface BarrierDecision {
  /** Where the barrier is. */
  readonly position: BarrierPosition;
  /** The barrier or, for a new one, the loop's `LoopMerge`. */
  readonly anchor: Instruction;
  /** The calls that lead to it, outermost first. It is empty if the decision holds for every call. */
  readonly callPath: readonly Instruction[];
  /** The fields as written. A new barrier has none. */
  readonly original: BarrierFields | undefined;
  /** The fields that it needs. A barrier that can go has none. */
  readonly planned: BarrierFields | undefined;
  /** Returns why what remains must stay, as clauses such as "it orders the write of tile at line 8 before ...". */
  readonly getReasons: () => readonly string[];
}
