import { addFindings } from './check.ts';
import type { CheckResult, Finding, FindingLocation } from './types.ts';

/** Returns the text of the source file `file`, if it is available. */
export type SourceReader = (file: string) => string | undefined;

/** The kind and the variable are optional. A reason follows `--`. */
const COMMENT =
  /\/[/*][ \t]*fenceline-ignore(?:[ \t]+(\w[\w/-]*)(?:[ \t]+([\p{L}_][\p{L}\p{N}_.]*))?)?[ \t]*(?:--|\*\/|$)/gu;

/** Returns `result` with other findings, and the verdict that follows. It is never `proved` if there were findings. */
export function replaceFindings(result: CheckResult, findings: readonly Finding[]): CheckResult {
  const verdict = result.reason ? 'unknown' : result.findings.length > 0 ? 'tested' : result.verdict;
  return addFindings({ ...result, verdict, findings: [] }, findings);
}

/** Lists the comments on `line`, and those that stand alone on the lines just above it. */
function listComments(lines: readonly string[], line: number): RegExpExecArray[] {
  let start = line - 1;
  while (/^\s*\/[/*][ \t]*fenceline-ignore\b(?!.*\*\/\s*\S)/.test(lines[start - 1] ?? '')) start--;
  return lines.slice(start, line).flatMap((text) => [...text.matchAll(COMMENT)]);
}

/** Moves each finding with a `fenceline-ignore` comment at one of its locations to `suppressed`. */
export function applySuppressions(result: CheckResult, readSource: SourceReader): CheckResult {
  const linesByFile = new Map<string, string[]>();
  const isSuppressedAt = ({ kind, variable }: Finding, { file, line }: FindingLocation): boolean => {
    if (file === undefined || !line) return false;
    if (!linesByFile.has(file)) linesByFile.set(file, readSource(file)?.split(/\r\n?|\n/) ?? []);
    return listComments(linesByFile.get(file)!, line).some(
      ([, namedKind = kind, name = variable]) => namedKind === kind && name === variable,
    );
  };
  const suppressed = new Set(
    result.findings.filter((finding) => finding.locations.some((location) => isSuppressedAt(finding, location))),
  );
  if (suppressed.size === 0) return result;
  const remaining = result.findings.filter((finding) => !suppressed.has(finding));
  return { ...replaceFindings(result, remaining), suppressed: [...(result.suppressed ?? []), ...suppressed] };
}
