import { codeFrameColumns } from '@babel/code-frame';
import type { SourceLocation } from '@fenceline/ir';
import { readSourceFile } from '../files/read.ts';
import type { Colors } from './terminal.ts';
import { escapeControlCharacters } from './text.ts';

const MAX_LINE_LENGTH = 160;
const WINDOW_MARGIN = 40;

let cachedSource: { file: string; lines: string[] } | undefined;

/** Returns the lines of the source file `file`, or none if it is unavailable. */
export function readLines(file: string): string[] {
  if (cachedSource?.file !== file) cachedSource = { file, lines: readSourceFile(file)?.split(/\r?\n/) ?? [] };
  return cachedSource.lines;
}

/** Returns the part of a line from `start` that fits in a frame. An ellipsis replaces the characters at each cut. */
function cropLine(text: string, start: number): string {
  const part = text.slice(start, start + MAX_LINE_LENGTH);
  const head = start > 0 && part !== '' ? `...${part.slice(3)}` : part;
  return text.length > start + MAX_LINE_LENGTH ? `${head.slice(0, -3)}...` : head;
}

/** Returns the source lines around `location`, with `message` under the span, or nothing if the file is unavailable. */
export function formatCodeFrame(location: SourceLocation, colors: Colors, message?: string): string {
  const { file, line, column, length = 1 } = location;
  const lines = readLines(file);
  const text = lines[line - 1];
  if (!text) return '';
  // Without a column, the span is the whole line.
  const spanStart = column > 0 ? column : Math.max(text.search(/\S/), 0) + 1;
  const windowStart = text.length > MAX_LINE_LENGTH ? Math.max(spanStart - 1 - WINDOW_MARGIN, 0) : 0;
  const start = spanStart - windowStart;
  const end = Math.min(column > 0 ? start + length : Infinity, cropLine(text, windowStart).trimEnd().length + 1);
  const startLine = Math.max(line - 1, 1);
  const excerpt = lines.slice(startLine - 1, line + 1).map((content) => cropLine(content, windowStart));
  const frame = codeFrameColumns(
    '\n'.repeat(startLine - 1) + escapeControlCharacters(excerpt.join('\n')),
    { start: { line, column: start }, end: { line, column: Math.max(end, start + 1) } },
    { linesAbove: 1, linesBelow: 1, message },
  );
  return `${frame.replace(/^( +\|[ \t]+)(\^.*)$/m, (_match, gutter: string, marker: string) => gutter + colors.red(marker))}\n`;
}
