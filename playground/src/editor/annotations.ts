import type { Diagnostic } from '@codemirror/lint';
import { StateEffect, StateField, type Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import type { CheckResult } from '@fenceline/check';
import type { SourceLocation } from '@fenceline/ir';
import type { Explanation } from '@fenceline/presets';
import type { TaskOutcome } from '../worker/tasks.ts';

/** Returns the range of `location` in `text`: its span, or else its line without the indentation. */
export function getRange(text: Text, location: Partial<SourceLocation>): { from: number; to: number } {
  const { offset, length = 0, line = 1 } = location;
  if (offset !== undefined) return { from: Math.min(offset, text.length), to: Math.min(offset + length, text.length) };
  const { from, to, text: content } = text.line(Math.max(1, Math.min(line, text.lines)));
  return { from: from + content.length - content.trimStart().length, to };
}

/** Returns an underline for a compile error, or for each location of each finding. */
export function listDiagnostics(text: Text, { value, error }: TaskOutcome<CheckResult>): Diagnostic[] {
  if (error?.location) return [{ ...getRange(text, error.location), severity: 'error', message: error.message }];
  return (value?.findings ?? []).flatMap(({ kind, certainty, message, locations }) =>
    locations
      .filter(({ line }) => line !== undefined)
      .map((location): Diagnostic => {
        const severity = certainty === 'certain' ? 'error' : 'warning';
        return { ...getRange(text, location), severity, source: kind, message };
      }),
  );
}

/** Replaces the labels at the end of the lines of barriers. */
export const setExplanations = StateEffect.define<readonly Explanation[]>();

function createLabels(text: Text, explanations: readonly Explanation[]): DecorationSet {
  const outcomesByLine = new Map<number, Set<string>>();
  for (const { location, outcome } of explanations) {
    if (!location) continue;
    const lineStart = text.lineAt(getRange(text, location).from).from;
    outcomesByLine.set(lineStart, (outcomesByLine.get(lineStart) ?? new Set<string>()).add(outcome));
  }
  const labels = [...outcomesByLine].map(([lineStart, outcomes]) =>
    Decoration.line({ attributes: { 'data-outcome': [...outcomes].join(', ') } }).range(lineStart),
  );
  return Decoration.set(labels, true);
}

/** Labels each barrier with what the optimiser does to it. */
export const barrierLabels = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(labels, { effects, changes, newDoc }) {
    const effect = effects.find((candidate) => candidate.is(setExplanations));
    return effect ? createLabels(newDoc, effect.value) : labels.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
