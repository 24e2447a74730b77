import { type Finding, type FindingLocation, listFindingNotes } from '@fenceline/check';
import type { SourceLocation } from '@fenceline/ir';
import { formatLocation } from '../diagnostics.ts';
import { formatCodeFrame } from '../terminal/code-frame.ts';
import type { Colors } from '../terminal/terminal.ts';
import { escapeControlCharacters } from '../terminal/text.ts';

/** Returns `file:line:column`, or without debug information the index of the instruction in `label`. */
export function formatPosition(location: FindingLocation | undefined, label: string): string {
  if (location?.line) return formatLocation(location as SourceLocation);
  return location ? `${label}: instruction ${location.instruction}` : label;
}

/** Formats `finding` as compilers do, with a code frame for each of its locations. */
export function formatFinding(finding: Finding, label: string, language: 'glsl' | 'wgsl', colors: Colors): string {
  const { kind, certainty, message, locations } = finding;
  const title =
    certainty === 'certain'
      ? colors.red(escapeControlCharacters(kind))
      : colors.yellow(`possible ${escapeControlCharacters(kind)}`);
  const frames = locations.map((location, index) => {
    const position = escapeControlCharacters(formatPosition(location, label));
    const caption = location.message && escapeControlCharacters(location.message);
    const frame = location.line ? formatCodeFrame(location as SourceLocation, colors, caption) : '';
    if (!frame) return caption ? `  ${position}: ${caption}\n` : '';
    return index === 0 ? frame : `${location.file === locations[0]!.file ? '' : `  ${position}:`}\n${frame}`;
  });
  const heading = `${colors.bold(escapeControlCharacters(formatPosition(locations[0], label)))}: ${title}: ${escapeControlCharacters(message)}\n`;
  const notes = listFindingNotes(finding, language).map((note) => `  ${escapeControlCharacters(note)}\n`);
  return [heading, ...frames, ...notes, '\n'].join('');
}
