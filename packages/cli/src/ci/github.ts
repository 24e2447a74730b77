import type { CheckCommandResult } from '../commands/check.ts';
import type { ReportContext, Reporter } from '../commands/command.ts';
import { escapeControlCharacters } from '../terminal/text.ts';
import { type AnnotatedLocation, type Annotation, getRelativePath, listAnnotations } from './annotations.ts';

const getPath = ({ file }: AnnotatedLocation): string => getRelativePath(file) ?? file;

/** A line break in a user's text would start another workflow command. */
function formatCommand({ rule, level, message, locations: [first, ...others] }: Annotation): string {
  const properties = Object.entries({
    file: getPath(first),
    line: first.line,
    col: first.column,
    title: `fenceline ${rule}`,
  })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const related = others
    .filter(({ line }) => line)
    .map((other) => `${getPath(other)}:${other.line}: ${other.message ?? 'see also'}`);
  const text = [message, ...related].join('\n').replace(/[%\r\n]/g, encodeURIComponent);
  return escapeControlCharacters(`::${level} ${properties.join(',')}::${text}\n`);
}

/** Prints the workflow commands that GitHub Actions turns into annotations. */
export function createGithubReporter({ terminal }: ReportContext<object>): Reporter<CheckCommandResult> {
  return {
    addFile(report) {
      terminal.writeOutput(
        listAnnotations(report)
          .filter(({ suppression }) => !suppression)
          .map(formatCommand)
          .join(''),
      );
    },
  };
}
