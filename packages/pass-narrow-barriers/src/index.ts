/**
 * Keeps each memory mode on the cheapest barriers that still order every conflict.
 * @module @fenceline/pass-narrow-barriers
 */
import {
  applyBarrierPlan,
  barrierPlanAnalysis,
  type BarrierDecision,
  explainBarrierDecision,
  isBarrierChanged,
} from '@fenceline/analysis';
import { ACQUIRE_RELEASE, type BarrierFields, createBarrierFields, getFencedModes, type Pass } from '@fenceline/ir';

/** Returns `decision`, except that a control barrier that can go only loses its fence. */
function keepExecutionScope(decision: BarrierDecision): BarrierDecision {
  const { original, planned } = decision;
  if (planned || !original || original.executionScope === 'none') return decision;
  // In the stages that share outputs, every control barrier orders them.
  const modes = original.modes.intersection(['output', 'task-payload']);
  const fence = modes.isEmpty ? ({ memoryScope: 'none', semantics: [], modes } as const) : { modes };
  return { ...decision, planned: createBarrierFields(fence, original) };
}

/** Whether `barrier` orders its modes by itself, rather than together with a control barrier elsewhere. */
function isSelfContained(barrier: BarrierFields | undefined): boolean {
  if (!barrier || getFencedModes(barrier).isEmpty) return true;
  return barrier.executionScope === 'workgroup' && barrier.semantics.hasAll(ACQUIRE_RELEASE);
}

/**
 * Narrows modes, memory scopes and semantics, and deletes the fences left empty. A mode moves out of a loop to a control
 * barrier before or after it, which may be a new one. No execution scope changes.
 */
export const narrowBarriers: Pass = {
  name: 'narrow-barriers',
  apiVersion: 1,
  description: 'Keeps each memory mode on the cheapest barriers that still order every conflict.',
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run({ module, analyses, preserve, report }) {
    const plan = analyses.get(barrierPlanAnalysis);
    // The barriers that a new control-only one would replace all stay, so it is needed only to complete some fence.
    const needsNewWaits = !plan.every(({ planned }) => isSelfContained(planned));
    const decisions = plan.filter(({ original, planned }) => original ?? (needsNewWaits || !planned!.modes.isEmpty));
    for (const decision of decisions) {
      // Why a control barrier goes or stays is for the pass that removes them to report.
      const isFence = decision.original?.executionScope === 'none';
      if (isFence || (decision.planned && isBarrierChanged(decision))) report(explainBarrierDecision(decision));
    }
    const changes = decisions.map(keepExecutionScope).filter(isBarrierChanged);
    // The conflicts depend on where the barriers are, and not on their fences.
    if (changes.every(({ original, planned, callPath }) => original && planned && callPath.length === 0))
      preserve('conflicts');
    applyBarrierPlan(module, analyses, changes);
  },
};

export default narrowBarriers;
