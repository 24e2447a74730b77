/** A call that is a statement of its own. */
export interface CallStatement {
  readonly name: string;
  readonly hasArguments: boolean;
  readonly start: number;
  /** The offset after the semicolon. */
  readonly end: number;
  /** Whether it is the whole body of an `if`, a loop or a last `case`, so that exactly one statement must replace it. */
  readonly isSoleBody: boolean;
}

/** The offsets of a statement. Those of a loop include its attributes. */
export interface TextRange {
  readonly start: number;
  readonly end: number;
}

/** A replacement of the text from `start` to `end`. */
export interface TextEdit extends TextRange {
  readonly text: string;
}

const COMMENT = /\/\*[^]*?(?:\*\/|$)|\/\/(?:\\\r?\n|.)*/g;
const DIRECTIVE = /^(?:\xef\xbb\xbf)?[ \t]*#(?:\\\r?\n|.)*/gm;
const INCLUDE_GUARD = /^#\s*ifndef\s+(\w+)\s*\n#\s*define\s+\1\s*(\n|$)/;
const STATEMENT_BOUNDARY = /([;{}]|\b(case\b[^;?:]*|default\s*):)$/;
/** The most characters that a match before or after an offset examines. */
const MAX_CONTEXT_LENGTH = 256;

function replaceWithSpaces(text: string): string {
  return text.replace(/[^\r\n]/g, ' ');
}

/** The text of a GLSL file, with just enough syntax to find statements. Offsets count bytes. */
export class GlslText {
  /** The preprocessor directives. */
  readonly directives: readonly string[];
  /** The text with its comments and directives replaced by spaces. */
  private readonly code: string;
  private readonly lineStarts: readonly number[];
  /** Latin-1 maps each byte to one character and back, so that text in any encoding survives an edit. */
  private readonly text: string;

  constructor(bytes: Uint8Array) {
    const text = (this.text = Buffer.from(bytes).toString('latin1'));
    const uncommented = text.replace(COMMENT, replaceWithSpaces);
    this.directives = (uncommented.match(DIRECTIVE) ?? []).map((directive) => directive.slice(directive.indexOf('#')));
    this.code = uncommented.replace(DIRECTIVE, replaceWithSpaces);
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1), text.length];
  }

  /** Whether other macro values would compile other code. An include guard does not count. */
  get hasConditionalCode(): boolean {
    const conditions = this.directives.filter((directive) => /^#\s*(if|elif|else)/.test(directive));
    return conditions.length > (INCLUDE_GUARD.test(this.directives.slice(0, 2).join('\n')) ? 1 : 0);
  }

  /** Whether a `#line` directive makes the compiler's line numbers differ from those of the text. */
  get renumbersLines(): boolean {
    return this.directives.some((directive) => /^#\s*line\b/.test(directive));
  }

  /**
   * Returns the offset of the first token on `line`, if a statement may be inserted before it. The caller must compile
   * the result: the `while` that ends a `do` loop is accepted too.
   */
  findStatementStart(line: number): number | undefined {
    const start = this.skipSpace(this.lineStarts[line - 1] ?? Infinity);
    if (start >= (this.lineStarts[line] ?? 0)) return undefined;
    const before = this.code.slice(0, start);
    const isInParentheses = before.split('(').length > before.split(')').length;
    const continuesStatement = /^(else|case|default)\b/.test(this.code.slice(start));
    return !isInParentheses && !continuesStatement && STATEMENT_BOUNDARY.test(this.getTextBefore(start))
      ? start
      : undefined;
  }

  /** Returns the calls on `line` of the functions that `names` matches: `undefined` for each that is no statement. */
  findCalls(line: number, names: RegExp): (CallStatement | undefined)[] {
    return this.findWords(line, names).map(({ word, start }) => {
      const open = this.skipSpace(start + word.length);
      const close = this.findClosing(open, '()');
      const semicolon = this.skipSpace(close);
      const previous = this.getTextBefore(start);
      if (this.code[semicolon] !== ';' || !/([;{}):]|\belse|\bdo)$/.test(previous)) return undefined;
      const endsSwitch = previous.endsWith(':') && this.code[this.skipSpace(semicolon + 1)] === '}';
      const isSoleBody = endsSwitch || !/[;{}:]$/.test(previous);
      return {
        name: word,
        hasArguments: this.skipSpace(open + 1) !== close - 1,
        start,
        end: semicolon + 1,
        isSoleBody,
      };
    });
  }

  /** Returns the only loop with a `for` or `while` on `line`, if it has braces and is directly in a block or a case. */
  findLoop(line: number): TextRange | undefined {
    const [keyword, ...others] = this.findWords(line, /^(for|while)$/);
    if (!keyword || others.length > 0) return undefined;
    const next = this.skipSpace(this.findClosing(this.skipSpace(keyword.start + keyword.word.length), '()'));
    const [first, end] =
      this.code[next] === ';' ? [this.findDo(keyword.start), next + 1] : [keyword.start, this.findClosing(next, '{}')];
    if (first === undefined || end > this.code.length) return undefined;
    const start = this.getTextBefore(first).endsWith(']]') ? this.code.lastIndexOf('[[', first) : first;
    return /[;{}:]$/.test(this.getTextBefore(start)) ? { start, end } : undefined;
  }

  /** Returns the edit that replaces `call` with `statements`. */
  replaceCall(call: CallStatement, statements: readonly string[]): TextEdit {
    const { start, end, isSoleBody } = call;
    if (isSoleBody && statements.length !== 1)
      return { start, end, text: `{${statements.map((text) => ` ${text} `).join('')}}` };
    if (statements.length > 0) return { start, end, text: statements.join(this.getSeparator(start)) };
    const [space, lineBreak] = this.matchSpace(end);
    return { start, end: lineBreak ? end : end + space.length, text: '' };
  }

  /** Returns the edit that adds `statements` before or after a statement, at its indentation. */
  insertStatements({ start, end }: TextRange, isBefore: boolean, statements: readonly string[]): TextEdit {
    const separator = this.getSeparator(start);
    const text = statements.join(separator);
    return isBefore ? { start, end: start, text: text + separator } : { start: end, end, text: separator + text };
  }

  /** Returns the bytes of the file after `edits`, which must not overlap. A line that they empty is removed. */
  applyEdits(edits: readonly TextEdit[]): Uint8Array {
    const joined: TextEdit[] = [];
    for (const edit of edits.toSorted((left, right) => left.start - right.start || left.end - right.end)) {
      const previous = joined.at(-1)?.end === edit.start ? joined.pop() : undefined;
      joined.push(previous ? { start: previous.start, end: edit.end, text: previous.text + edit.text } : edit);
    }
    let [result, offset] = ['', 0];
    for (const { start, end, text } of joined.map((edit) => this.extendToEmptyLine(edit))) {
      result += this.text.slice(offset, start) + text;
      offset = end;
    }
    return Buffer.from(result + this.text.slice(offset), 'latin1');
  }

  private extendToEmptyLine(edit: TextEdit): TextEdit {
    const [lineStart, [space, lineBreak]] = [this.getLineStart(edit.start), this.matchSpace(edit.end)];
    const isWholeLine = edit.text === '' && lineBreak && this.text.slice(lineStart, edit.start).trim() === '';
    return isWholeLine ? { start: lineStart, end: edit.end + space.length, text: '' } : edit;
  }

  /** Matches the blanks at `offset`, with the line break that directly follows them as a group. */
  private matchSpace(offset: number): RegExpExecArray {
    return /^[ \t]*(\r?\n)?/.exec(this.text.slice(offset, offset + MAX_CONTEXT_LENGTH))!;
  }

  /** Returns the offset of the `do` whose braced body ends before the `while` at `offset`. */
  private findDo(offset: number): number | undefined {
    if (!this.getTextBefore(offset).endsWith('}')) return undefined;
    let open = this.code.lastIndexOf('}', offset);
    for (let depth = 1; depth > 0 && --open > 0;) {
      if (this.code[open] === '}') depth++;
      else if (this.code[open] === '{') depth--;
    }
    return /\bdo$/.test(this.getTextBefore(open)) ? this.code.lastIndexOf('do', open) : undefined;
  }

  private findWords(line: number, pattern: RegExp): { word: string; start: number }[] {
    const start = this.lineStarts[line - 1] ?? this.code.length;
    const words = [...this.code.slice(start, this.lineStarts[line]).matchAll(/\w+/g)];
    return words
      .filter(([word]) => pattern.test(word))
      .map((match) => ({ word: match[0], start: start + match.index }));
  }

  /** Returns the end of the code before `offset`, without the space after them. */
  private getTextBefore(offset: number): string {
    let end = offset;
    while (end > 0 && /\s/.test(this.code[end - 1]!)) end--;
    return this.code.slice(Math.max(end - MAX_CONTEXT_LENGTH, 0), end);
  }

  private skipSpace(offset: number): number {
    let end = offset;
    while (/\s/.test(this.code[end] ?? '')) end++;
    return end;
  }

  /** Returns the offset after the bracket that closes the one at `offset`, or `Infinity`. */
  private findClosing(offset: number, [open, close]: '()' | '{}'): number {
    if (this.code[offset] !== open) return Infinity;
    for (let [end, depth] = [offset, 0]; end < this.code.length; end++) {
      if (this.code[end] === open) depth++;
      else if (this.code[end] === close && --depth === 0) return end + 1;
    }
    return Infinity;
  }

  private getLineStart(offset: number): number {
    return this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Returns a line break and the indentation if the statement at `offset` starts its line, and else a space. */
  private getSeparator(offset: number): string {
    const lineStart = this.getLineStart(offset);
    const indentation = this.text.slice(lineStart, offset);
    return indentation.trim() === '' ? (this.text[lineStart - 2] === '\r' ? '\r\n' : '\n') + indentation : ' ';
  }
}
