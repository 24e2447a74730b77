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

/** A replacement of the text from `start` to `end`. */
export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const COMMENT = /\/\*[^]*?(?:\*\/|$)|\/\/(?:\\\r?\n|.)*/g;
const DIRECTIVE = /^(?:\xef\xbb\xbf)?[ \t]*#(?:\\\r?\n|.)*/gm;
const INCLUDE_GUARD = /^#\s*ifndef\s+(\w+)\s*\n#\s*define\s+\1\s*(\n|$)/;

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, ' ');
}

/** The text of a GLSL file, one character per byte, with just enough syntax to find statements. */
export class GlslText {
  /** The preprocessor directives. */
  readonly directives: readonly string[];
  /** The text with its comments and directives replaced by spaces. */
  private readonly code: string;
  private readonly lineStarts: readonly number[];

  constructor(private readonly text: string) {
    const uncommented = text.replace(COMMENT, blank);
    this.directives = (uncommented.match(DIRECTIVE) ?? []).map((directive) => directive.slice(directive.indexOf('#')));
    this.code = uncommented.replace(DIRECTIVE, blank);
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1), text.length];
  }

  /** Whether other macro values would compile other code. An include guard does not count. */
  get hasConditionalCode(): boolean {
    const conditions = this.directives.filter((directive) => /^#\s*(if|elif|else)/.test(directive));
    return conditions.length > (INCLUDE_GUARD.test(this.directives.slice(0, 2).join('\n')) ? 1 : 0);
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

  /** Returns the extent of the only loop that starts on `line`, if it has braces and is directly inside a block. */
  findLoop(line: number): { start: number; end: number } | undefined {
    const [keyword, ...others] = this.findWords(line, /^(for|while|do)$/);
    if (!keyword || others.length > 0 || !/[;{}\]]$/.test(this.getTextBefore(keyword.start))) return undefined;
    const conditionEnd = this.findClosing(this.skipSpace(keyword.start + keyword.word.length), '()');
    const end = this.findClosing(this.skipSpace(conditionEnd), '{}');
    return end <= this.code.length ? { start: keyword.start, end } : undefined;
  }

  /** Returns the edit that replaces `call` with `statements`. */
  replaceCall(call: CallStatement, statements: readonly string[]): TextEdit {
    const { start, end, isSoleBody } = call;
    if (isSoleBody && statements.length !== 1)
      return { start, end, text: `{${statements.map((text) => ` ${text} `).join('')}}` };
    if (statements.length > 0) return { start, end, text: statements.join(this.getSeparator(start)) };
    const [lineStart, rest] = [this.getLineStart(start), /^[ \t]*(\r?\n)?/.exec(this.text.slice(end, end + 256))!];
    const isWholeLine = rest[1] !== undefined && this.text.slice(lineStart, start).trim() === '';
    return isWholeLine
      ? { start: lineStart, end: end + rest[0].length, text: '' }
      : { start, end: rest[1] ? end : end + rest[0].length, text: '' };
  }

  /** Returns the edit that adds `statements` after `loop`, at its indentation. */
  appendStatements(loop: { start: number; end: number }, statements: readonly string[]): TextEdit {
    const separator = this.getSeparator(loop.start);
    return { start: loop.end, end: loop.end, text: statements.map((statement) => separator + statement).join('') };
  }

  /** Returns the text after `edits`, which must not overlap. */
  applyEdits(edits: readonly TextEdit[]): string {
    let [result, offset] = ['', 0];
    for (const { start, end, text } of edits.toSorted(
      (left, right) => left.start - right.start || left.end - right.end,
    )) {
      result += this.text.slice(offset, start) + text;
      offset = end;
    }
    return result + this.text.slice(offset);
  }

  private findWords(line: number, pattern: RegExp): { word: string; start: number }[] {
    const start = this.lineStarts[line - 1] ?? this.code.length;
    const words = [...this.code.slice(start, this.lineStarts[line]).matchAll(/\w+/g)];
    return words
      .filter(([word]) => pattern.test(word))
      .map((match) => ({ word: match[0], start: start + match.index }));
  }

  /** Returns the last few characters of code before `offset`, without the space after them. */
  private getTextBefore(offset: number): string {
    let end = offset;
    while (end > 0 && /\s/.test(this.code[end - 1]!)) end--;
    return this.code.slice(Math.max(end - 8, 0), end);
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
