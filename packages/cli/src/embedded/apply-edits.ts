import { diffArrays } from 'diff';
import type { EmbeddedShader } from './find-shaders.ts';
import type { HostFile } from './host-file.ts';

/** Text to insert into a host file. */
export interface HostEdit {
  readonly offset: number;
  readonly text: string;
}

/** A barrier statement is one token, so that a diff cannot split it. */
function splitTokens(text: string): string[] {
  return text.match(/\w+Barrier\(\);|\w+|[^]/g) ?? [];
}

function convertInsertion(
  file: HostFile,
  { source, location }: EmbeddedShader,
  offset: number,
  text: string,
): HostEdit | undefined {
  const [start, end] = [location.offset!, location.offset! + location.length!];
  // Text outside the expression may be shared with shaders for which the barrier is wrong.
  const target = source
    .findSegments(offset)
    .find(
      ({ segment, fileOffset }) =>
        segment.file === file && segment.kind !== 'computed' && start < fileOffset && fileOffset < end,
    );
  if (!target) return undefined;
  const lineBreak = target.segment.kind === 'string' ? '\\n' : file.text.includes('\r\n') ? '\r\n' : '\n';
  return { offset: target.fileOffset, text: text.replaceAll('\n', lineBreak) };
}

/** Returns the edits of `file` that give `shader` the text `fixedSource`, or `undefined` if its literals cannot hold them. */
export function listHostEdits(file: HostFile, shader: EmbeddedShader, fixedSource: string): HostEdit[] | undefined {
  const edits: HostEdit[] = [];
  let offset = 0;
  for (const { added, removed, value } of diffArrays(splitTokens(shader.source.text), splitTokens(fixedSource))) {
    const text = value.join('');
    const edit = added ? convertInsertion(file, shader, offset, text) : undefined;
    if (edit) edits.push(edit);
    else if (added || removed) return undefined;
    else offset += text.length;
  }
  return edits;
}

/** Returns the text of `file` with `edits`. */
export function applyHostEdits({ text }: HostFile, edits: readonly HostEdit[]): string {
  let start = 0;
  const parts = edits
    .toSorted((left, right) => left.offset - right.offset)
    .map((edit) => text.slice(start, (start = edit.offset)) + edit.text);
  return parts.join('') + text.slice(start);
}
