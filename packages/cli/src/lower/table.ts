import { basename } from 'node:path';
import { diffArrays } from 'diff';
import { readLines } from '../terminal/code-frame.ts';
import { formatTable } from '../terminal/text.ts';
import type { Cost, EntryPointResult } from './result.ts';

const MAX_SOURCE_LENGTH = 56;
/** Past this many differences the columns stay in order but are not aligned, which bounds the time. */
const MAX_EDIT_LENGTH = 2000;

/** One cause, with the instructions that it costs by the index of the target. */
interface Row {
  readonly label: string;
  readonly cells: (readonly string[] | undefined)[];
}

function formatLabel({ location, operation }: Cost): string {
  if (!location) return operation;
  const source = readLines(location.file)[location.line - 1]?.trim().replace(/\s+/g, ' ') || operation;
  const excerpt = source.length > MAX_SOURCE_LENGTH ? `${source.slice(0, MAX_SOURCE_LENGTH - 3)}...` : source;
  return `${basename(location.file)}:${location.line}  ${excerpt}`;
}

/** Adds `costs` as the column `columnIndex`. A cost shares the row of an equal label where the order allows it. */
function addColumn(rows: readonly Row[], costs: readonly Cost[], columnIndex: number): Row[] {
  const added = costs.map((cost): Row => {
    const row: Row = { label: formatLabel(cost), cells: [] };
    row.cells[columnIndex] = cost.instructions;
    return row;
  });
  const listLabels = (list: readonly Row[]): string[] => list.map(({ label }) => label);
  const changes = diffArrays(listLabels(rows), listLabels(added), { maxEditLength: MAX_EDIT_LENGTH });
  if (!changes) return [...rows, ...added];
  let [rowIndex, addedIndex] = [0, 0];
  return changes.flatMap((change) =>
    change.value.map(() => {
      if (change.added) return added[addedIndex++]!;
      const row = rows[rowIndex++]!;
      if (!change.removed) row.cells[columnIndex] = added[addedIndex++]!.cells[columnIndex];
      return row;
    }),
  );
}

/** Returns one line of the table for each instruction of the longest cell. */
function expandRow({ label, cells }: Row, columnCount: number): string[][] {
  const columns = Array.from({ length: columnCount }, (_, index) => cells[index] ?? ['-']);
  const lineCount = Math.max(...columns.map(({ length }) => length));
  return Array.from({ length: lineCount }, (_, index) => [
    index === 0 ? label : '',
    ...columns.map((column) => column[index] ?? ''),
  ]);
}

/** Formats one entry point with a column for each target: source lines with their costs, then the statistics. */
export function formatCostTable(targetNames: readonly string[], columns: readonly EntryPointResult[]): string {
  const rows = columns.reduce<Row[]>((merged, { costs }, index) => addColumn(merged, costs, index), []);
  const countInstructions = ({ costs }: EntryPointResult): number =>
    costs.reduce((count, { instructions }) => count + instructions.length, 0);
  const statisticNames = new Set(columns.flatMap(({ statistics }) => Object.keys(statistics)));
  return formatTable([
    ['source', ...targetNames],
    ...rows.flatMap((row) => expandRow(row, columns.length)),
    [],
    ['instructions', ...columns.map((column) => String(countInstructions(column)))],
    ...[...statisticNames].map((name) => [name, ...columns.map(({ statistics }) => String(statistics[name] ?? '-'))]),
  ]);
}
