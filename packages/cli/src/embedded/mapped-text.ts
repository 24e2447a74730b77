import type { SourceLocation } from '@fenceline/ir';
import type { HostFile } from './host-file.ts';

/** A run of characters with its origin. */
export interface Segment {
  readonly text: string;
  readonly file: HostFile;
  /** The offset in `file`. */
  readonly offset: number;
  /**
   * `template` and `string` text stands in the file as it is, in such a literal. `computed` text comes from an escape
   * sequence or a number. A `dynamic` segment is empty, and stands for an expression that is not constant.
   */
  readonly kind: 'template' | 'string' | 'computed' | 'dynamic';
}

const ESCAPE_SEQUENCE = /(\\(?:u\{\w+\}|u\w{4}|x\w{2}|[0-3][0-7]{0,2}|[4-7][0-7]?|\r\n|[^])|\r\n?)/;

function getCookedLength(escape: string): number {
  if (/^\\[\r\n\u2028\u2029]/.test(escape)) return 0;
  return escape.startsWith('\\u{') && parseInt(escape.slice(3), 16) > 0xffff ? 2 : 1;
}

/** Returns the segments of the literal text between `start` and `end` of `file`, whose value is `cooked`. */
export function splitLiteral(
  file: HostFile,
  start: number,
  end: number,
  cooked: string,
  kind: 'template' | 'string',
): Segment[] {
  let [offset, cookedOffset] = [start, 0];
  return file.text
    .slice(start, end)
    .split(ESCAPE_SEQUENCE)
    .map((raw, index) => {
      const isEscape = index % 2 === 1;
      const text = cooked.slice(cookedOffset, (cookedOffset += isEscape ? getCookedLength(raw) : raw.length));
      const segment = { text, file, offset, kind: isEscape ? 'computed' : kind } as const;
      offset += raw.length;
      return segment;
    });
}

/** A string that is assembled from pieces of files. */
export class MappedText {
  readonly text: string;

  constructor(readonly segments: readonly Segment[]) {
    this.text = segments.map(({ text }) => text).join('');
  }

  /** Returns the segments that contain or adjoin `offset`, each with the offset in its file. */
  findSegments(offset: number): { segment: Segment; fileOffset: number }[] {
    let end = 0;
    return this.segments.flatMap((segment) => {
      const start = end;
      end += segment.text.length;
      if (offset < start || offset > end) return [];
      return [{ segment, fileOffset: segment.offset + (segment.kind === 'computed' ? 0 : offset - start) }];
    });
  }

  /** Converts a span of the text to one of a file. It ends with the segment if the next comes from elsewhere. */
  mapLocation({ offset = 0, length = 0 }: Partial<SourceLocation>): SourceLocation {
    const { segment, fileOffset } = this.findSegments(offset).at(-1)!;
    const end = this.findSegments(offset + length).find(
      (other) => other.segment.file === segment.file && other.fileOffset >= fileOffset,
    );
    return segment.file.getLocation(fileOffset, (end?.fileOffset ?? segment.offset + segment.text.length) - fileOffset);
  }
}
