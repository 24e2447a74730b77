import { formatBarrierStatements } from './statements.ts';
import type { Finding } from './types.ts';

const MAX_GUESS_COUNT = 6;

/** Returns the lines that follow the message of a finding in a report: its guesses, notes and suggested barrier. */
export function listFindingNotes({ guesses, notes, suggestedBarrier }: Finding, language: 'glsl' | 'wgsl'): string[] {
  const omittedCount = guesses.length - MAX_GUESS_COUNT;
  const listed = guesses.slice(0, MAX_GUESS_COUNT).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
  const statements = suggestedBarrier && formatBarrierStatements(suggestedBarrier, language).join(' ');
  return [
    ...(guesses.length > 0 ? [`assumes: ${listed}`] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(statements ? [`fix: put \`${statements}\` between the accesses, in uniform control flow`] : []),
  ];
}
