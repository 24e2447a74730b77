import { type BarrierFields, type Diagnostic, getFencedModes } from '@fenceline/ir';
import { isBarrierChanged } from './apply-plan.ts';
import type { BarrierDecision } from './decisions.ts';

function describeMemoryPart(fields: BarrierFields): string {
  const modes = getFencedModes(fields);
  return modes.isEmpty ? 'no memory' : `${modes} at ${fields.memoryScope} scope`;
}

function describeOutcome(decision: BarrierDecision): { rule: string; summary: string } {
  const { position, original, planned } = decision;
  if (!planned) return { rule: 'removed', summary: 'no conflicting pair of accesses depends on it' };
  if (!original)
    return {
      rule: 'inserted',
      summary: `a barrier ${position === 'after-loop' ? 'after' : 'before'} this loop takes over from those inside`,
    };
  if (!isBarrierChanged(decision)) return { rule: 'kept', summary: '' };
  const isStronger = !getFencedModes(original).hasAll(getFencedModes(planned));
  const semantics =
    planned.semantics.isEmpty || planned.semantics.equals(original.semantics) ? '' : ` (${planned.semantics})`;
  return {
    rule: isStronger ? 'widened' : 'narrowed',
    summary: `it fences ${describeMemoryPart(planned)}${semantics} instead of ${describeMemoryPart(original)}`,
  };
}

/** Returns the remark that explains `decision`. Its rule is `removed`, `narrowed`, `widened`, `inserted` or `kept`. */
export function explainBarrierDecision(decision: BarrierDecision): Diagnostic {
  const { anchor, callPath, planned } = decision;
  const { rule, summary } = describeOutcome(decision);
  const lines = callPath.flatMap(({ location }) => location?.line ?? []);
  const context = lines.length > 0 ? ` (called from line ${lines.join(', then ')})` : '';
  const clauses = [summary, ...(planned ? decision.reasons : [])].filter(Boolean);
  return {
    severity: 'remark',
    rule,
    message: `${clauses.join('; ')}${context}`,
    instruction: anchor,
    location: anchor.location,
  };
}
