import type { Insertion } from './fix.ts';
import { formatBarrierStatements } from './statements.ts';

const COMMENT_OR_DIRECTIVE_PATTERN = /\/\/(?:\\\r?\n|.)*|\/\*[^]*?(?:\*\/|$(?![^]))|^[ \t]*#(?:\\\r?\n|.)*/gm;

/** Whether a statement may be put between `before` and `after`, from which comments are removed. */
function isStatementBoundary(before: string, after: string): boolean {
  const isInParentheses = before.split('(').length > before.split(')').length;
  const endsStatement = /([;{}]|\b(case\b[^;?:]*|default\s*):)$/.test(before.trimEnd().slice(-256));
  return !isInParentheses && endsStatement && !/^\s*(else|case|default)\b/.test(after);
}

/**
 * Inserts a barrier on a new line before the line of `insertion`. Returns nothing unless that line starts a statement
 * of a block. The caller must compile the result: the text alone does not show the tail of a `do` loop.
 */
export function insertGlslBarrier(text: string, insertion: Insertion): string | undefined {
  const lines = text.split(/(?<=\n)/);
  const lineIndex = (insertion.location?.line ?? 0) - 1;
  const line = lines[lineIndex];
  // After #line, the positions of the compiler are not those of the text.
  if (line === undefined || /^[ \t]*#[ \t]*line\b/m.test(text)) return undefined;
  const offset = lines.slice(0, lineIndex).join('').length;
  let isInComment = false;
  const code = text.replace(COMMENT_OR_DIRECTIVE_PATTERN, (match, start: number) => {
    isInComment ||= start < offset && offset < start + match.length;
    return ' '.repeat(match.length);
  });
  if (isInComment || !isStatementBoundary(code.slice(0, offset), code.slice(offset))) return undefined;
  const [indentation] = /^[ \t]*/.exec(line)!;
  const lineEnd = lines[lineIndex - 1]!.endsWith('\r\n') ? '\r\n' : '\n';
  const added = formatBarrierStatements(insertion, 'glsl').map((statement) => indentation + statement + lineEnd);
  return text.slice(0, offset) + added.join('') + text.slice(offset);
}
