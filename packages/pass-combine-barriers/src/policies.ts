import {
  areBarriersEqual,
  type BarrierFields,
  compareScopes,
  getFencedModes,
  getNarrowerScope,
  getWiderScope,
  type Scope,
} from '@fenceline/ir';

/**
 * Returns the barrier that replaces `earlier` and `later`, or `undefined` to keep both. `areAdjacent` is false when
 * other instructions lie between them; those neither access memory nor involve other invocations.
 */
export type CombinePolicy = (
  earlier: BarrierFields,
  later: BarrierFields,
  areAdjacent: boolean,
) => BarrierFields | undefined;

/** Returns the weakest barrier that is at least as strong as both. */
export function mergeBarriers(earlier: BarrierFields, later: BarrierFields): BarrierFields {
  const executionScope = getWiderScope(earlier.executionScope, later.executionScope);
  if (getFencedModes(later).isEmpty) return { ...earlier, executionScope };
  if (getFencedModes(earlier).isEmpty) return { ...later, executionScope };
  return {
    ...earlier,
    executionScope,
    memoryScope: getWiderScope(earlier.memoryScope, later.memoryScope),
    semantics: earlier.semantics.union(later.semantics),
    modes: earlier.modes.union(later.modes),
  };
}

/** Intel's policy: merges adjacent plain fences into the union of their modes and semantics, at the wider scope. */
export const intelPolicy: CombinePolicy = (earlier, later, areAdjacent) => {
  const arePlainFences = earlier.executionScope === 'none' && later.executionScope === 'none';
  return areAdjacent && arePlainFences ? mergeBarriers(earlier, later) : undefined;
};

/** Merges barriers whose memory parts are equal, control barriers too, so that no fence changes. */
export const equalFencesPolicy: CombinePolicy = (earlier, later) => {
  const areFencesEqual = areBarriersEqual(earlier, { ...later, executionScope: earlier.executionScope });
  return areFencesEqual ? mergeBarriers(earlier, later) : undefined;
};

/** Workgroup memory is invisible outside the workgroup, so a wider scope on it means no more than workgroup scope. */
function getNeededScope(barrier: BarrierFields): Scope {
  return barrier.modes.equals(['shared']) ? getNarrowerScope(barrier.memoryScope, 'workgroup') : barrier.memoryScope;
}

/** Whether `merged` fences some mode of `part` at a wider scope than `part` or `other` did. */
function widensScope(merged: BarrierFields, part: BarrierFields, other: BarrierFields): boolean {
  return [...getFencedModes(part)].some((mode) => {
    const original = getFencedModes(other).has(mode)
      ? getWiderScope(part.memoryScope, other.memoryScope)
      : part.memoryScope;
    const scope = mode === 'shared' ? getNarrowerScope(merged.memoryScope, 'workgroup') : merged.memoryScope;
    return compareScopes(scope, original) > 0;
  });
}

/** The default policy: merges any two barriers, control barriers too, unless the scope of some mode would widen. */
export const defaultPolicy: CombinePolicy = (earlier, later) => {
  const capScope = (barrier: BarrierFields): BarrierFields => ({ ...barrier, memoryScope: getNeededScope(barrier) });
  const merged = mergeBarriers(capScope(earlier), capScope(later));
  return widensScope(merged, earlier, later) || widensScope(merged, later, earlier) ? undefined : merged;
};

/** NVIDIA's policy: as the default one, but adjacent barriers merge even if the scope of some mode widens. */
export const nakPolicy: CombinePolicy = (earlier, later, areAdjacent) =>
  defaultPolicy(earlier, later, areAdjacent) ?? (areAdjacent ? mergeBarriers(earlier, later) : undefined);
