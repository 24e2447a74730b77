import { pathToFileURL } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import type { CheckCommandResult } from '../commands/check.ts';
import type { ReportContext, Reporter } from '../commands/command.ts';
import { formatJson } from '../terminal/text.ts';
import {
  type AnnotatedLocation,
  type Annotation,
  getRelativePath,
  INPUT_RULE,
  listAnnotations,
} from './annotations.ts';

const RULE_DESCRIPTIONS: Readonly<Record<string, string>> = {
  race: 'Two invocations access one location, at least one writes, and nothing orders them.',
  'divergent-barrier': 'Not all invocations of a workgroup execute the same barrier.',
  'uninitialized-read': 'An invocation reads memory that nothing has written.',
  'out-of-bounds': 'An index is outside its array.',
  'atomic-order': 'The result depends on the order of two atomic operations.',
  unknown: 'The shader could not be checked completely.',
};

function convertLocation({ file, line, column, message }: AnnotatedLocation): object {
  const uri = getRelativePath(file)?.split('/').map(encodeURIComponent).join('/') ?? pathToFileURL(file).href;
  return {
    // Code scanning services show no result without a region, so one for a whole file is on its first line.
    physicalLocation: { artifactLocation: { uri }, region: { startLine: line || 1, startColumn: column || undefined } },
    message: message === undefined ? undefined : { text: message },
  };
}

function convertResult({ rule, level, message, locations: [first, ...others], suppression }: Annotation): object {
  return {
    ruleId: rule,
    level,
    message: { text: message },
    locations: [convertLocation(first)],
    relatedLocations: others.map((location, index) => ({ id: index + 1, ...convertLocation(location) })),
    suppressions: suppression ? [{ kind: suppression }] : [],
  };
}

function createLog(annotations: readonly Annotation[]): object {
  const results = annotations.filter(({ rule }) => rule !== INPUT_RULE);
  const problems = annotations.filter(({ rule }) => rule === INPUT_RULE);
  const rules = [...new Set(results.map(({ rule }) => rule))].map((id) => ({
    id,
    shortDescription: { text: RULE_DESCRIPTIONS[id] ?? `The rule ${id}.` },
  }));
  const invocation = {
    executionSuccessful: problems.every(({ level }) => level !== 'error'),
    toolExecutionNotifications: problems.map(({ level, message, locations }) => ({
      level,
      message: { text: message },
      locations: locations.map(convertLocation),
    })),
  };
  const tool = { driver: { name: 'fenceline', version: manifest.version, rules } };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool, invocations: [invocation], columnKind: 'utf16CodeUnits', results: results.map(convertResult) }],
  };
}

/** Prints one SARIF 2.1.0 log for all inputs. */
export function createSarifReporter({ terminal }: ReportContext<object>): Reporter<CheckCommandResult> {
  const annotations: Annotation[] = [];
  return {
    addFile: (report) => void annotations.push(...listAnnotations(report)),
    finish: () => terminal.writeOutput(`${formatJson(createLog(annotations))}\n`),
  };
}
