import type { CheckResult, Finding, Verdict } from '@fenceline/check';
import type { JSX } from 'preact';
import type { ShaderInput } from '../input.ts';
import { type TaskState, useTask } from '../use-task.ts';
import { LocationLink, TaskView } from './common.tsx';

const VERDICT_SUMMARIES: Readonly<Record<Verdict, string>> = {
  bug: 'The shader has a synchronisation fault.',
  suspect: 'Each finding rests on a guessed value.',
  proved: 'No fault for any buffer contents, at these sizes.',
  tested: 'No fault in the runs made, which do not cover every input.',
  unknown: 'The check is incomplete.',
};

interface FindingsProps {
  readonly input: ShaderInput;
  readonly check: TaskState<CheckResult>;
  readonly selectedFinding: Finding | undefined;
  readonly onShowAccesses: (findingIndex: number) => void;
  readonly onApply: (source: string) => void;
}

function FindingDetails({ finding: { locations, notes, guesses } }: { finding: Finding }): JSX.Element {
  return (
    <ul class="details">
      {locations.map((location) => (
        <li>
          <LocationLink location={location} /> {location.message}
        </li>
      ))}
      {guesses.length > 0 && <li>assumes: {guesses.join(', ')}</li>}
      {notes.map((note) => (
        <li>{note}</li>
      ))}
    </ul>
  );
}

/** Appears once the worker has found barriers that remove a race. */
function FixButton({ input, check, onApply }: Pick<FindingsProps, 'input' | 'check' | 'onApply'>): JSX.Element | null {
  const isFixable =
    input.kind === 'wgsl' && !check.isStale && check.value?.findings.some(({ suggestedBarrier }) => suggestedBarrier);
  const { value, isStale } = useTask('insertBarriers', isFixable ? [input] : undefined);
  if (!isFixable || isStale || value === undefined || value === input.source) return null;
  return (
    <button class="primary" onClick={() => onApply(value)}>
      Insert missing barriers
    </button>
  );
}

/** The verdict and the findings of the check. */
export function Findings({ input, check, selectedFinding, onShowAccesses, onApply }: FindingsProps): JSX.Element {
  const renderFinding = (finding: Finding, index: number): JSX.Element => (
    <li class={`finding ${finding.certainty}`} aria-current={finding === selectedFinding}>
      <div>
        <strong>{finding.certainty === 'possible' ? `possible ${finding.kind}` : finding.kind}</strong>{' '}
        {finding.message}
        <FindingDetails finding={finding} />
      </div>
      {finding.witness && <button onClick={() => onShowAccesses(index)}>Show accesses</button>}
    </li>
  );
  return (
    <section class="findings" aria-label="Findings">
      <TaskView task={check}>
        {({ verdict, reason, findings, assumptions }) => (
          <>
            <div class="verdict-row">
              <p role="status">
                <span class={`badge verdict ${verdict}`}>{verdict}</span> {VERDICT_SUMMARIES[verdict]}
              </p>
              <FixButton input={input} check={check} onApply={onApply} />
            </div>
            {reason && <p>{reason}</p>}
            <ul>{findings.map(renderFinding)}</ul>
            {assumptions.length > 0 && <p class="note">Checked with {assumptions.join('; ')}.</p>}
          </>
        )}
      </TaskView>
    </section>
  );
}
