import { type Finding, type FindingLocation, listFindingNotes } from '@fenceline/check';

const MAX_EXCERPT_LENGTH = 120;
const EXCERPT_MARGIN = 40;

/** Returns the line of `source` at `location`, cropped if it is long, with a marker and the message under the span. */
export function formatExcerpt(
  source: string,
  { line, column = 1, offset, length = 1, message }: FindingLocation,
): string {
  if (line === undefined || offset === undefined) return '';
  const indent = column - 1 + length > MAX_EXCERPT_LENGTH ? Math.min(column - 1, EXCERPT_MARGIN) : column - 1;
  const [text] = source.slice(offset - indent, offset - indent + MAX_EXCERPT_LENGTH).split(/[\r\n]/) as [string];
  const marker =
    text.slice(0, indent).replace(/[^\t]/g, ' ') + '^'.repeat(Math.max(1, Math.min(length, text.length - indent)));
  return `${line} | ${text}\n${' '.repeat(String(line).length)} | ${marker}${message ? ` ${message}` : ''}`;
}

/** Returns a plain-text description of `finding`. With the WGSL `source`, it quotes the lines. */
export function formatFinding(finding: Finding, source?: string): string {
  const { kind, certainty, message, locations } = finding;
  const positions = locations.map(({ file, line, column }) => `${file}:${line}:${column}`);
  return [
    `${[...new Set(positions)].join(' and ')}: ${certainty === 'possible' ? 'possible ' : ''}${kind}: ${message}`,
    ...(source === undefined ? [] : locations.map((location) => formatExcerpt(source, location))),
    ...listFindingNotes(finding, 'wgsl'),
  ].join('\n');
}
