import { type FileDiagnostic, formatLocation } from '../diagnostics.ts';
import type { Terminal } from './terminal.ts';
import { escapeControlCharacters } from './text.ts';

const SEVERITY_COLORS = { error: 'red', warning: 'yellow', remark: 'cyan' } as const;

/** Formats `diagnostic` for standard error as compilers do. `label` names the input, and `variant` its variant. */
export async function formatDiagnostic(
  { severity, message, location, passName, rule, notes = [] }: FileDiagnostic,
  { errorColors: colors }: Terminal,
  label = 'fenceline',
  variant?: string,
): Promise<string> {
  const position = escapeControlCharacters(location ? formatLocation(location) : label);
  const tags = [passName && [passName, rule].filter(Boolean).join('/'), location && variant && `variant ${variant}`];
  const suffix = tags.map((tag) => (tag ? colors.dim(` [${escapeControlCharacters(tag)}]`) : '')).join('');
  const heading = `${colors.bold(position)}: ${colors[SEVERITY_COLORS[severity]](severity)}`;
  const frame = location ? (await import('./code-frame.ts')).formatCodeFrame(location, colors) : '';
  const noteLines = notes.map((note) => `  ${escapeControlCharacters(note)}\n`).join('');
  return `${heading}: ${escapeControlCharacters(message)}${suffix}\n${frame}${noteLines}`;
}
