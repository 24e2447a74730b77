import { isAbsolute, relative, sep } from 'node:path';
import { type Finding, type FindingLocation, listFindingNotes } from '@fenceline/check';
import type { CheckCommandResult } from '../commands/check.ts';
import type { FileReport } from '../commands/command.ts';
import type { Input } from '../files/inputs.ts';

/** A location that always has a file. */
export type AnnotatedLocation = FindingLocation & { readonly file: string };

/** A finding, an incomplete check or bad input, as code review tools show it. */
export interface Annotation {
  readonly rule: string;
  readonly level: 'error' | 'warning';
  readonly message: string;
  /** The first is the primary one. */
  readonly locations: readonly [AnnotatedLocation, ...AnnotatedLocation[]];
  /** What excludes it from the verdict: a comment or the baseline. */
  readonly suppression?: 'inSource' | 'external';
}

/** The rule of the annotations for bad input. */
export const INPUT_RULE = 'input';

/** Returns `file` relative to the working directory with forward slashes, or `undefined` if it is outside. */
export function getRelativePath(file: string): string | undefined {
  const path = relative('', file).replaceAll(sep, '/');
  return path.startsWith('../') || isAbsolute(path) ? undefined : path;
}

function convertFinding(finding: Finding, input: Input, { language }: CheckCommandResult): Annotation {
  const [first = { file: input.file }, ...others] = finding.locations.map((location) => ({
    ...location,
    file: location.file ?? input.file,
  }));
  const indices = finding.locations.flatMap(({ line, instruction }) => (line ? [] : (instruction ?? [])));
  const lines = [
    finding.message,
    ...(indices.length > 0 ? [`at instruction ${indices.join(' and ')}`] : []),
    ...listFindingNotes(finding, language),
  ];
  return {
    rule: finding.kind,
    level: finding.certainty === 'certain' ? 'error' : 'warning',
    message: lines.join('\n'),
    locations: [first, ...others],
  };
}

function listResultAnnotations(input: Input, result: CheckCommandResult): Annotation[] {
  const { findings, suppressed = [], baselined = [], reason, shaders, isUnknownBaselined } = result;
  const convertAll = (list: readonly Finding[], suppression?: Annotation['suppression']): Annotation[] =>
    list.map((finding) => ({ ...convertFinding(finding, input, result), suppression }));
  const parts = shaders?.length ? shaders : [{ reason, location: { file: input.file } }];
  const incomplete = parts.flatMap(({ reason: message, location }): Annotation[] =>
    message
      ? [
          {
            rule: 'unknown',
            level: 'warning',
            message,
            locations: [location],
            suppression: isUnknownBaselined ? 'external' : undefined,
          },
        ]
      : [],
  );
  return [
    ...convertAll(findings),
    ...incomplete,
    ...convertAll(suppressed, 'inSource'),
    ...convertAll(baselined, 'external'),
  ];
}

/** Returns all that the report of one input has to show. */
export function listAnnotations({ input, result, diagnostics }: FileReport<CheckCommandResult>): Annotation[] {
  const problems = diagnostics.flatMap(({ severity, message, location = { file: input.file } }): Annotation[] =>
    severity === 'remark' ? [] : [{ rule: INPUT_RULE, level: severity, message, locations: [location] }],
  );
  const prefix = input.variant ? `(${input.variant.name}) ` : '';
  return [...problems, ...(result ? listResultAnnotations(input, result) : [])].map((annotation) => ({
    ...annotation,
    message: prefix + annotation.message,
  }));
}
