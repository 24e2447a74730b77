/**
 * Removes the control barriers that order nothing.
 * @module @fenceline/pass-remove-barriers
 */
import { applyBarrierPlan, explainBarrierDecision, planBarriers } from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';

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
    const decisions = planBarriers(module, analyses, { narrows: false });
    for (const decision of decisions) {
      if (decision.original?.executionScope !== 'none') report(explainBarrierDecision(decision));
    }
    applyBarrierPlan(module, analyses, decisions);
  },
};

export default removeBarriers;
