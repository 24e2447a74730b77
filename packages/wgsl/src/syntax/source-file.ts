import { InputError, type SourceLocation } from '@fenceline/ir';

/** A half-open range of UTF-16 offsets in the source text. */
export interface Span {
  start: number;
  end: number;
}

export const BYTE_ORDER_MARK = 0xfeff;
const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;

/** Source text with its file name. Converts offsets to lines and columns. */
export class SourceFile {
  readonly text: string;
  readonly name: string;
  private lineStarts: number[] | undefined;

  constructor(text: string, name = 'input.wgsl') {
    this.text = text;
    this.name = name;
  }

  getLocation({ start, end }: Span): SourceLocation {
    const lineStarts = (this.lineStarts ??= findLineStarts(this.text));
    let low = 0;
    for (let high = lineStarts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (lineStarts[middle]! <= start) low = middle;
      else high = middle - 1;
    }
    return { file: this.name, line: low + 1, column: start - lineStarts[low]! + 1, offset: start, length: end - start };
  }

  /** The inverse of `getLocation`. Column 0 stands for the first character of the line that is not blank. */
  getOffset(line: number, column: number): number {
    const lineStart = (this.lineStarts ??= findLineStarts(this.text))[line - 1] ?? this.text.length;
    return lineStart + (column > 0 ? column - 1 : Math.max(this.text.slice(lineStart).search(/\S/), 0));
  }

  /** Returns the text of `span`, truncated so that it fits in a message. */
  getExcerpt({ start, end }: Span): string {
    return end - start > 60 ? `${this.text.slice(start, start + 57)}...` : this.text.slice(start, end);
  }

  createError(span: Span, message: string): InputError {
    return new InputError(message, this.getLocation(span));
  }
}

function findLineStarts(text: string): number[] {
  const lineStarts = [text.charCodeAt(0) === BYTE_ORDER_MARK ? 1 : 0];
  while (LINE_BREAK.test(text)) lineStarts.push(LINE_BREAK.lastIndex);
  return lineStarts;
}
