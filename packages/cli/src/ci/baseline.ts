import { dirname, relative, resolve, sep } from 'node:path';
import {
  type CheckResult,
  type Finding,
  type FindingLocation,
  replaceFindings,
  type SourceReader,
} from '@fenceline/check';
import { InputError } from '@fenceline/ir';
import type { Reporter } from '../commands/command.ts';
import { writeFileAtomically } from '../files/atomic-write.ts';
import { getFileStatus, type Input } from '../files/inputs.ts';
import { decodeText, readInputFile } from '../files/read.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { formatCount, formatJson } from '../terminal/text.ts';

/** The options of the baseline file. */
export interface BaselineOptions {
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
}

/** One accepted finding, or an accepted `unknown`. It has no line number, so it survives edits elsewhere in the file. */
export interface BaselineEntry {
  /** The input, relative to the baseline file. */
  readonly file: string;
  readonly variant?: string;
  readonly kind: string;
  readonly certainty?: string;
  readonly variable?: string;
  /** The text of the finding's lines. */
  readonly code?: readonly string[];
}

/** What the baseline adds to the result of a check. */
export interface BaselineResult {
  /** The findings that the baseline accepts. */
  readonly baselined?: readonly Finding[];
  /** Whether the baseline accepts that the check is incomplete. */
  readonly isUnknownBaselined?: boolean;
  /** The entries that `--update-baseline` writes. */
  readonly baselineEntries?: readonly BaselineEntry[];
}

const VERSION = 1;
/** Of a longer line, as in minified text, an entry has only the part at the finding. */
const MAX_CODE_LENGTH = 160;

const entriesByPath = new Map<string, readonly BaselineEntry[]>();

function isEntry(value: Partial<BaselineEntry> | null): boolean {
  return typeof value?.file === 'string' && typeof value.kind === 'string';
}

/** Reads the baseline file at `path`, once for each thread. */
function readBaseline(path: string): readonly BaselineEntry[] {
  if (entriesByPath.has(path)) return entriesByPath.get(path)!;
  if (!getFileStatus(path))
    throw new InputError(`the baseline ${path} does not exist: create it with --update-baseline`);
  try {
    const { version, entries } = Object(JSON.parse(decodeText(readInputFile(path))));
    if (version !== VERSION) throw new Error(`"version" must be ${VERSION}, not ${JSON.stringify(version)}`);
    if (!Array.isArray(entries) || !entries.every(isEntry))
      throw new Error('"entries" must be a list of objects with "file" and "kind"');
    entriesByPath.set(path, entries);
    return entries;
  } catch (error) {
    throw new InputError(`the baseline ${path} is invalid: ${(error as Error).message}`);
  }
}

/** Reports a faulty baseline once, before any input is processed or the file is replaced. */
export function checkBaselineOptions({ baseline, updateBaseline }: BaselineOptions): void {
  if (baseline === undefined && updateBaseline) throw new InputError('--update-baseline needs --baseline FILE');
  if (baseline !== undefined && (!updateBaseline || getFileStatus(baseline))) readBaseline(baseline);
}

function identifyInput(path: string, { file, variant }: Input): Pick<BaselineEntry, 'file' | 'variant'> {
  return { file: relative(dirname(path), file).replaceAll(sep, '/'), variant: variant?.name };
}

function quoteLine({ file, line, column = 1 }: FindingLocation, readSource: SourceReader): string[] {
  const text = file === undefined || !line ? undefined : readSource(file)?.split(/\r\n?|\n/, line)[line - 1];
  if (text === undefined) return [];
  const start = text.length > MAX_CODE_LENGTH ? Math.max(column - 1, 0) : 0;
  return [
    text
      .slice(start, start + MAX_CODE_LENGTH)
      .replace(/\/\/.*/, '')
      .trim()
      .replace(/\s+/g, ' '),
  ];
}

function getEntryKey({ file, variant, kind, certainty, variable, code }: BaselineEntry): string {
  return JSON.stringify([file, variant, kind, certainty, variable, code]);
}

/** Moves the findings that the baseline accepts to `baselined`. Each entry accepts one. */
export function applyBaseline(
  result: CheckResult,
  input: Input,
  { baseline, updateBaseline }: BaselineOptions,
  readSource: SourceReader,
): CheckResult & BaselineResult {
  if (baseline === undefined) return result;
  const identity = identifyInput(baseline, input);
  const entries = result.findings.map(({ kind, certainty, variable, locations }): BaselineEntry => {
    const code = [...new Set(locations.flatMap((location) => quoteLine(location, readSource)))].sort();
    // An unnamed variable is called by its id, which changes with any edit.
    return {
      ...identity,
      kind,
      certainty,
      variable: variable?.startsWith('%') ? undefined : (variable ?? undefined),
      code,
    };
  });
  if (result.reason) entries.push({ ...identity, kind: 'unknown' });
  const unusedKeys = (
    updateBaseline ? entries : readBaseline(baseline).filter(({ file }) => file === identity.file)
  ).map(getEntryKey);
  const isAccepted = entries.map((entry) => {
    const index = unusedKeys.indexOf(getEntryKey(entry));
    return index >= 0 && unusedKeys.splice(index, 1).length > 0;
  });
  return {
    ...replaceFindings(
      result,
      result.findings.filter((_, index) => !isAccepted[index]),
    ),
    baselined: result.findings.filter((_, index) => isAccepted[index]),
    isUnknownBaselined: isAccepted[result.findings.length],
    baselineEntries: updateBaseline ? entries : undefined,
  };
}

/** Writes the baseline file. It keeps the entries of existing files that this run has not checked. */
export function createBaselineWriter(path: string, terminal: Terminal): Reporter<BaselineResult> {
  const checkedInputs = new Set<string>();
  const entries: BaselineEntry[] = [];
  const getInputKey = ({ file, variant }: Pick<BaselineEntry, 'file' | 'variant'>): string =>
    JSON.stringify([file, variant]);
  let hasFailed = false;
  return {
    addFile({ input, result }) {
      hasFailed ||= !result;
      checkedInputs.add(getInputKey(identifyInput(path, input)));
      entries.push(...(result?.baselineEntries ?? []));
    },
    finish() {
      if (hasFailed) return terminal.writeError(`${path} is unchanged, because an input has an error\n`);
      const previous = getFileStatus(path) ? readBaseline(path) : [];
      const kept = previous.filter(
        (entry) => !checkedInputs.has(getInputKey(entry)) && getFileStatus(resolve(dirname(path), entry.file)),
      );
      const sorted = [...kept, ...entries].sort((left, right) => (getEntryKey(left) < getEntryKey(right) ? -1 : 1));
      writeFileAtomically(path, `${formatJson({ version: VERSION, entries: sorted })}\n`);
      terminal.writeError(`${path} accepts ${formatCount(sorted.length, 'finding')}\n`);
    },
  };
}
