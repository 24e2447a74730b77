/**
 * Removes the control barriers that order nothing.
 * @module @fenceline/pass-remove-barriers
 */
import {
  applyBarrierPlan,
  type BarrierDecision,
  barrierPlanAnalysis,
  explainBarrierDecision,
  isBarrierChanged,
  planBarriers,
} from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';

function changesFence(decision: BarrierDecision): boolean {
  const { original, planned } = decision;
  return (
    original !== undefined &&
    isBarrierChanged(decision) &&
    (planned !== undefined || original.executionScope === 'none')
  );
}

/**
 * Removes each control barrier without which every conflicting pair of accesses is still ordered. Where a pair needs
 * only one of a loop's barriers, a new one next to the loop takes over. It reports why each barrier stays.
 */
export const removeBarriers: Pass = {
  name: 'remove-barriers',
  apiVersion: 1,
  description: 'Removes the control barriers that order nothing.',
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run({ module, analyses, report }) {
    // After narrowing, the full plan holds nothing but removals, and it is often cached.
    const fullPlan = analyses.get(barrierPlanAnalysis);
    const decisions = fullPlan.some(changesFence) ? planBarriers(module, analyses, { narrows: false }) : fullPlan;
    for (const decision of decisions) {
      if (decision.original?.executionScope !== 'none') report(explainBarrierDecision(decision));
    }
    applyBarrierPlan(module, analyses, decisions);
  },
};

export default removeBarriers;
