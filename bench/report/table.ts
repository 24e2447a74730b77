import { type Comparison, computeSpeedup } from '../suite.ts';

/** Formats a figure with three significant digits, or as a whole number from 100 upward. */
export function formatValue(value: number): string {
  return value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function createRows(comparison: Comparison): string[][] {
  return comparison.measurements.map((measurement, index) => {
    const speedup = measurement.isPeer ? undefined : computeSpeedup(comparison, measurement);
    return [
      index === 0 ? comparison.workload : '',
      measurement.tool,
      `${formatValue(measurement.value)} ${comparison.unit}`,
      speedup === undefined ? '' : `${speedup.toFixed(2)}x`,
    ];
  });
}

/** Formats a Markdown table whose columns also line up in a terminal. */
export function formatTable(comparisons: readonly Comparison[]): string {
  const header = ['Workload', 'Tool', 'Result', 'Against the best peer'];
  const rows = comparisons.flatMap(createRows).map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]!.length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`)
    .join('\n');
}
