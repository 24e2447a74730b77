import type { Explanation } from '@fenceline/presets';
import { formatLocation } from '../diagnostics.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { escapeControlCharacters } from '../terminal/text.ts';

/** Formats one line for each explanation. `label` names the input. */
export function formatExplanations(label: string, explanations: readonly Explanation[], { colors }: Terminal): string {
  const lines = explanations.map(({ outcome, reason, location, barrierNumber }) => {
    const position = location
      ? formatLocation(location)
      : `${label}: barrier${barrierNumber ? ` ${barrierNumber}` : ''}`;
    const coloredOutcome = outcome === 'kept' ? colors.dim(outcome) : colors.green(outcome);
    return `${colors.bold(escapeControlCharacters(position))}: ${coloredOutcome}: ${escapeControlCharacters(reason)}\n`;
  });
  return lines.join('');
}
