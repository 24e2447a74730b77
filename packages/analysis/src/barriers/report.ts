import { type BarrierFields, type Diagnostic, getFencedModes } from '@fenceline/ir';
import { isBarrierChanged } from './apply-plan.ts';
import type { BarrierDecision } from './decisions.ts';

/** Lists differences rather than the result, since a neighbour may yet be merged into the barrier. */
function listChanges(original: BarrierFields, planned: BarrierFields): string[] {
  const [before, after] = [getFencedModes(original), getFencedModes(planned)];
  const [gained, lost] = [after.difference(before), before.difference(after)];
  const changes: string[] = [];
  if (!gained.isEmpty) changes.push(`takes over ${gained} from other barriers`);
  if (!lost.isEmpty) changes.push(`no longer fences ${lost}`);
  if (before.isEmpty || after.isEmpty) return changes;
  if (planned.memoryScope !== original.memoryScope)
    changes.push(`has ${planned.memoryScope} instead of ${original.memoryScope} memory scope`);
  if (!planned.semantics.equals(original.semantics))
    changes.push(`has ${planned.semantics} instead of ${original.semantics} semantics`);
  return changes;
}

function describeOutcome(decision: BarrierDecision): { rule: string; summary: string } {
  const { position, original, planned } = decision;
  // One line often holds both a fence and a control barrier.
  const subject = original?.executionScope === 'none' ? 'this fence' : 'this barrier';
  if (!planned) return { rule: 'removed', summary: `no conflicting pair of accesses depends on ${subject}` };
  if (!original)
    return {
      rule: 'inserted',
      summary: `a barrier ${position === 'after-loop' ? 'after' : 'before'} this loop takes over from those inside`,
    };
  if (!isBarrierChanged(decision)) return { rule: 'kept', summary: '' };
  const isStronger = !getFencedModes(original).hasAll(getFencedModes(planned));
  const changes = listChanges(original, planned).join(' and ') || 'loses fields that have no effect';
  return { rule: isStronger ? 'widened' : 'narrowed', summary: `${subject} ${changes}` };
}

/** Returns the remark that explains `decision`. Its rule is `removed`, `narrowed`, `widened`, `inserted` or `kept`. */
export function explainBarrierDecision(decision: BarrierDecision): Diagnostic {
  const { anchor, callPath, planned } = decision;
  const { rule, summary } = describeOutcome(decision);
  const lines = callPath.flatMap(({ location }) => location?.line ?? []);
  const context = lines.length > 0 ? ` (called from line ${lines.join(', then ')})` : '';
  const clauses = [summary, ...(planned ? decision.getReasons() : [])].filter(Boolean);
  return {
    severity: 'remark',
    rule,
    message: `${clauses.join('; ')}${context}`,
    instruction: anchor,
    location: anchor.location,
  };
}
