/** Inserts and removes barrier statements, and keeps the layout of the surrounding text. */
import MagicString from 'magic-string';
import type { StatementPosition } from '../lowering/lower-statements.ts';
import { BYTE_ORDER_MARK, type SourceFile, type Span } from '../syntax/source-file.ts';

/** A version 3 source map. */
export interface SourceMap {
  /** Always 3. */
  version: number;
  /** The name of the input file. */
  sources: string[];
  /** The text of the input file. */
  sourcesContent?: string[];
  /** Always empty, since no identifier is renamed. */
  names: string[];
  /** The encoded positions. */
  mappings: string;
}

/** Edited WGSL. */
export interface WgslOutput {
  /** The text. */
  readonly code: string;
  /** Maps `code` to the input. It is computed on first use. */
  readonly map: SourceMap;
}

/** The barrier functions to call at one position. */
export interface Insertion {
  position: StatementPosition;
  names: string[];
}

const BLANKS = /[ \t]*/y;
const BLANK_LINE_END = /[ \t]*(\r\n?|\n)/y;
const COMMENT_LINE_END = /[ \t]*(?:\/\/[^\n\v\f\r\u0085\u2028\u2029]*)?(\r\n?|\n)/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function skipBlanksBackwards(text: string, offset: number): number {
  while (text[offset - 1] === ' ' || text[offset - 1] === '\t') offset--;
  return offset;
}

function isLineStart(text: string, offset: number): boolean {
  return (
    offset === 0 ||
    text[offset - 1] === '\n' ||
    text[offset - 1] === '\r' ||
    text.charCodeAt(offset - 1) === BYTE_ORDER_MARK
  );
}

/** Returns the indentation of the line that contains `offset`. */
function getIndentation(text: string, offset: number): string {
  while (!isLineStart(text, offset)) offset--;
  return matchAt(BLANKS, text, offset)![0];
}

/** Extends a statement over its whole line if nothing else is on it, and otherwise over the blanks on one side. */
function getRemovedSpan(text: string, { start, end }: Span): Span {
  const blankStart = skipBlanksBackwards(text, start);
  if (!isLineStart(text, blankStart)) return { start: blankStart, end };
  const lineEnd = matchAt(BLANK_LINE_END, text, end);
  if (lineEnd) return { start: blankStart, end: end + lineEnd[0].length };
  return { start, end: end + matchAt(BLANKS, text, end)![0].length };
}

function insertCalls(editor: MagicString, { position: { block, index }, names }: Insertion): void {
  const text = editor.original;
  const anchor = block.statements[index - 1]?.end ?? block.contentStart;
  const lineEnd = matchAt(COMMENT_LINE_END, text, anchor);
  if (!lineEnd) {
    editor.appendLeft(anchor, names.map((name) => ` ${name}();`).join(''));
    return;
  }
  const neighbor = block.statements[index] ?? block.statements[index - 1];
  const indentation = neighbor ? getIndentation(text, neighbor.start) : `${getIndentation(text, anchor)}  `;
  editor.appendLeft(anchor + lineEnd[0].length, names.map((name) => `${indentation}${name}();${lineEnd[1]}`).join(''));
}

/** Returns the text of `file` without the statements `removals` and with `insertions`. */
export function editSource(
  { text, name }: SourceFile,
  removals: Iterable<Span>,
  insertions: Iterable<Insertion>,
): WgslOutput {
  const editor = new MagicString(text);
  // Removing a range discards what was inserted in it, so the removals come first.
  for (const statement of removals) {
    const { start, end } = getRemovedSpan(text, statement);
    editor.remove(start, end);
  }
  for (const insertion of insertions) insertCalls(editor, insertion);
  let map: SourceMap | undefined;
  return {
    code: editor.toString(),
    get map() {
      return (map ??= { ...editor.generateMap({ hires: 'boundary' }), sources: [name], sourcesContent: [text] });
    },
  };
}
