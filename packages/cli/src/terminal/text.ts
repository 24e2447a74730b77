/** Replaces the control characters in a user's text, other than tab and line feed, so that no terminal obeys them. */
export function escapeControlCharacters(text: string): string {
  // eslint-disable-next-line no-control-regex -- These are the characters to replace.
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '\ufffd');
}

/** Returns `1 file` or `2 files`. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Formats `rows` as indented lines with aligned columns. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  const lines = rows.map((row) => `  ${row.map((cell, index) => cell.padEnd(widths[index]!)).join('  ')}`.trimEnd());
  return escapeControlCharacters(lines.map((line) => `${line}\n`).join(''));
}

/** Formats `value` as indented JSON. A `bigint` becomes a string. */
export function formatJson(value: unknown): string {
  return JSON.stringify(value, (_key, field: unknown) => (typeof field === 'bigint' ? String(field) : field), 2);
}
