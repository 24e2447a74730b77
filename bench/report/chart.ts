import type { Comparison } from '../suite.ts';
import { formatValue } from './table.ts';

const WIDTH = 720;
const MARGIN = 16;
const ROW_HEIGHT = 24;
const BAR_LEFT = 250;
const MAXIMUM_BAR_WIDTH = 350;

function formatText(x: number, y: number, text: string, attributes = ''): string {
  const escaped = text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`).replaceAll('`', '');
  return `<text x="${x}" y="${y + 16}"${attributes}>${escaped}</text>`;
}

function formatGroup({ workload, unit, higherIsBetter, measurements }: Comparison, top: number): string[] {
  const maximum = Math.max(...measurements.map(({ value }) => value));
  const title = `${workload} (${higherIsBetter ? 'higher' : 'lower'} is better)`;
  const bars = measurements.flatMap(({ tool, value, isPeer }, index) => {
    const y = top + (index + 1) * ROW_HEIGHT;
    const width = Math.max(1, Math.round((value / (maximum || 1)) * MAXIMUM_BAR_WIDTH));
    return [
      formatText(BAR_LEFT - 8, y, tool, ' text-anchor="end"'),
      `<rect x="${BAR_LEFT}" y="${y + 3}" width="${width}" height="18" fill="${isPeer ? '#9aa4b1' : '#1f6feb'}"/>`,
      formatText(BAR_LEFT + width + 6, y, `${formatValue(value)} ${unit}`),
    ];
  });
  return [formatText(MARGIN, top, title, ' font-weight="bold"'), ...bars];
}

/** Draws one group of horizontal bars for each comparison, each group on its own scale from zero. */
export function formatChart(comparisons: readonly Comparison[]): string {
  const elements: string[] = [];
  let height = MARGIN;
  for (const comparison of comparisons) {
    elements.push(...formatGroup(comparison, height));
    height += (comparison.measurements.length + 1) * ROW_HEIGHT + MARGIN;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<rect width="${WIDTH}" height="${height}" fill="#ffffff"/>`,
    ...elements,
    '</svg>\n',
  ].join('\n');
}
