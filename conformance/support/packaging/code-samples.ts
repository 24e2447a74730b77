/** A fenced block of JavaScript or TypeScript in a Markdown page. */
export interface CodeSample {
  /** The line of the opening fence. */
  readonly line: number;
  /** The name that a first line such as `// src/index.ts` gives, or else one made of `line`. */
  readonly fileName: string;
  /** The text between the fences. */
  readonly code: string;
  /** False after the comment `<!-- compile-only: REASON -->`. */
  readonly isRunnable: boolean;
  /** The `text` block that follows the paragraph `Output:`. */
  readonly expectedOutput: string | undefined;
}

const SAMPLE_PATTERN =
  /^(?<marker><!-- compile-only: .+ -->\n\n)?```(?<language>ts|typescript|js|javascript)\n(?<code>[^]*?)^```\n(?:\nOutput:\n\n```text\n(?<output>[^]*?)^```)?/gm;

/** Returns the code samples of the page `markdown`. */
export function extractCodeSamples(markdown: string): CodeSample[] {
  return [...markdown.matchAll(SAMPLE_PATTERN)].map(({ groups, index }) => {
    const { marker = '', language, code, output } = groups!;
    const line = markdown.slice(0, index + marker.length).split('\n').length;
    const extension = language!.startsWith('t') ? 'ts' : 'js';
    const fileName = /^\/\/ (\w[\w./-]*\.[jt]s)\n/.exec(code!)?.[1] ?? `line-${line}.${extension}`;
    return { line, fileName, code: code!, isRunnable: marker === '', expectedOutput: output };
  });
}
