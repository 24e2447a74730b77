import {
  ACQUIRE_SIDE,
  ALL_MODES,
  type BarrierDescription,
  type BarrierFields,
  createBarrierFields,
  getFencedModes,
  type MemoryMode,
  type ModeSet,
  NO_MODES,
  RELEASE_SIDE,
} from './model.ts';

/** What executing an instruction may do, besides computing its result. */
export interface Effects {
  /** The memory that it may read. */
  readonly reads: ModeSet;
  /** The memory that it may write. */
  readonly writes: ModeSet;
  /** The memory for which it acquires or makes visible: known values do not survive it. */
  readonly acquires: ModeSet;
  /** The memory for which it releases or makes available: earlier stores must have happened. */
  readonly releases: ModeSet;
  /** Whether it may wait for other invocations. */
  readonly isControlBarrier: boolean;
  /** Whether it depends on which other invocations execute it, as a subgroup operation or a derivative does. */
  readonly isConvergent: boolean;
  /** Whether it may end the invocation or turn it into a helper. */
  readonly mayDiscard: boolean;
  /** Whether it must stay even if its result is unused. */
  readonly hasSideEffects: boolean;
  /** Whether `reads` and `writes` may cover any address, and not only the instruction's memory accesses. */
  readonly isOpaque: boolean;
  /** Whether it has none of these effects. */
  readonly isPure: boolean;
  /** Its fields, if it is a scoped or a legacy barrier. */
  readonly barrier: BarrierFields | undefined;
}

/** Effects as an intrinsic declares them. What is absent does not happen, so `{}` is a pure operation. */
export interface EffectsDescription {
  /** See {@link Effects.reads}. */
  readonly reads?: Iterable<MemoryMode>;
  /** See {@link Effects.writes}. */
  readonly writes?: Iterable<MemoryMode>;
  /** See {@link Effects.acquires}. */
  readonly acquires?: Iterable<MemoryMode>;
  /** See {@link Effects.releases}. */
  readonly releases?: Iterable<MemoryMode>;
  /** See {@link Effects.isControlBarrier}. */
  readonly isControlBarrier?: boolean;
  /** See {@link Effects.isConvergent}. */
  readonly isConvergent?: boolean;
  /** See {@link Effects.mayDiscard}. */
  readonly mayDiscard?: boolean;
  /** See {@link Effects.hasSideEffects}. Writing, synchronising and discarding imply it. */
  readonly hasSideEffects?: boolean;
  /** The barrier that the operation amounts to. It implies the acquires, the releases and the waiting. */
  readonly barrier?: BarrierDescription;
}

/** Completes `description`. `hasKnownAccesses` says that the instruction's memory accesses cover its reads and writes. */
export function createEffects(description: EffectsDescription, hasKnownAccesses = false): Effects {
  const barrier = description.barrier && createBarrierFields(description.barrier);
  const reads = NO_MODES.union(description.reads ?? NO_MODES);
  const writes = NO_MODES.union(description.writes ?? NO_MODES);
  let acquires = NO_MODES.union(description.acquires ?? NO_MODES);
  let releases = NO_MODES.union(description.releases ?? NO_MODES);
  if (barrier?.semantics.hasAny(ACQUIRE_SIDE)) acquires = acquires.union(getFencedModes(barrier));
  if (barrier?.semantics.hasAny(RELEASE_SIDE)) releases = releases.union(getFencedModes(barrier));

  const isControlBarrier = description.isControlBarrier === true || (barrier?.executionScope ?? 'none') !== 'none';
  const isConvergent = description.isConvergent === true || isControlBarrier;
  const mayDiscard = description.mayDiscard === true;
  const synchronizes = barrier !== undefined || isControlBarrier || !acquires.isEmpty || !releases.isEmpty;
  const hasSideEffects = description.hasSideEffects === true || synchronizes || mayDiscard || !writes.isEmpty;
  return {
    reads,
    writes,
    acquires,
    releases,
    isControlBarrier,
    isConvergent,
    mayDiscard,
    hasSideEffects,
    isOpaque: !hasKnownAccesses && !(reads.isEmpty && writes.isEmpty),
    isPure: !hasSideEffects && !isConvergent && reads.isEmpty,
    barrier,
  };
}

/** The effects of a pure operation. */
export const NO_EFFECTS: Effects = createEffects({});

/** The effects of an operation about which nothing is known. */
export const UNKNOWN_EFFECTS: Effects = createEffects({
  reads: ALL_MODES,
  writes: ALL_MODES,
  acquires: ALL_MODES,
  releases: ALL_MODES,
  isControlBarrier: true,
  mayDiscard: true,
});

/** Returns the effects of executing both. The result is not a barrier, and its accesses are not known. */
export function mergeEffects(left: Effects, right: Effects): Effects {
  return createEffects({
    reads: left.reads.union(right.reads),
    writes: left.writes.union(right.writes),
    acquires: left.acquires.union(right.acquires),
    releases: left.releases.union(right.releases),
    isControlBarrier: left.isControlBarrier || right.isControlBarrier,
    isConvergent: left.isConvergent || right.isConvergent,
    mayDiscard: left.mayDiscard || right.mayDiscard,
    hasSideEffects: left.hasSideEffects || right.hasSideEffects,
  });
}
