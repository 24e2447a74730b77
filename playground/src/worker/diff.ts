import { structuredPatch } from 'diff';

/** The time of a diff grows with the square of this number. */
const MAX_CHANGED_LINE_COUNT = 2000;

/** A unified diff. */
export interface Diff {
  /** The lines of each hunk, which start with `+`, `-` or a space. Absent if too many lines changed. */
  readonly hunks?: readonly (readonly string[])[];
}

/** Compares two texts, with `context` unchanged lines around each change. */
export function diffTexts(before: string, after: string, context = 3): Diff {
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: MAX_CHANGED_LINE_COUNT });
  return { hunks: patch?.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith('\\'))) };
}
