import type { JSX } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import type { AccessCell, AccessInterval, AccessMap } from '../worker/accesses.ts';
import { SelectLocationContext } from './common.tsx';

/** The side of the plot, and the least side of a cell, in SVG units. */
const PLOT_SIZE = 200;
const MIN_CELL_SIZE = 1.5;
const AXIS_WIDTH = 28;
const AXIS_HEIGHT = 16;
const MARGIN = 6;
const MAX_GRID_LINE_COUNT = 64;

const VERBS: Partial<Record<AccessCell['action'], string>> = {
  read: 'reads',
  write: 'writes',
  atomic: 'atomically accesses',
};
const KEY_STEPS: Partial<Record<string, number>> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

interface AccessChartProps {
  readonly map: AccessMap;
  readonly interval: AccessInterval;
  readonly namesWorkgroup: boolean;
}

/** Converts between rows and columns, and SVG units. */
class Plot {
  readonly cellWidth: number;
  readonly cellHeight: number;

  constructor(private readonly map: AccessMap) {
    this.cellWidth = PLOT_SIZE / map.columns.length;
    this.cellHeight = PLOT_SIZE / map.rows.length;
  }

  getCenter({ row, column }: AccessCell): { x: number; y: number } {
    return { x: (column + 0.5) * this.cellWidth, y: (row + 0.5) * this.cellHeight };
  }

  /** Returns the path of `cells`. With `isTriangle` each covers half of its area, so that a read under it stays visible. */
  drawCells(cells: readonly AccessCell[], isTriangle: (cell: AccessCell) => boolean = () => false): string {
    const [width, height] = [Math.max(this.cellWidth, MIN_CELL_SIZE), Math.max(this.cellHeight, MIN_CELL_SIZE)];
    const drawCell = (cell: AccessCell): string =>
      `M${cell.column * this.cellWidth} ${cell.row * this.cellHeight}h${width}v${height}${isTriangle(cell) ? '' : `h${-width}`}z`;
    return cells.map(drawCell).join('');
  }

  drawGrid(): string {
    const listLines = (count: number, drawLine: (position: number) => string): string[] =>
      count > MAX_GRID_LINE_COUNT
        ? []
        : Array.from({ length: count }, (_, index) => drawLine((index * PLOT_SIZE) / count));
    return [
      ...listLines(this.map.columns.length, (x) => `M${x} 0v${PLOT_SIZE}`),
      ...listLines(this.map.rows.length, (y) => `M0 ${y}h${PLOT_SIZE}`),
    ].join('');
  }

  /** Returns the index of the cell that is nearest to a point. */
  findNearestCell(cells: readonly AccessCell[], x: number, y: number): number {
    const distances = cells.map((cell) => this.getCenter(cell)).map((center) => Math.hypot(center.x - x, center.y - y));
    return distances.indexOf(Math.min(...distances));
  }
}

function Marks({ plot, cells }: { plot: Plot; cells: readonly AccessCell[] }): JSX.Element {
  const selectCells = (action: string): AccessCell[] => cells.filter((cell) => cell.action === action);
  const readKeys = new Set(selectCells('read').map(({ row, column }) => `${row} ${column}`));
  const isAlsoRead = ({ row, column }: AccessCell): boolean => readKeys.has(`${row} ${column}`);
  const racingCenters = cells.filter(({ isRacing }) => isRacing).map((cell) => plot.getCenter(cell));
  const radius = Math.max(5, 0.75 * Math.min(plot.cellWidth, plot.cellHeight, 16));
  return (
    <>
      <rect class="plot" width={PLOT_SIZE} height={PLOT_SIZE} />
      {racingCenters.map(({ x }) => (
        <rect class="racing-column" x={x - radius} width={2 * radius} height={PLOT_SIZE} />
      ))}
      <path class="read" d={plot.drawCells(selectCells('read'))} />
      <path class="write" d={plot.drawCells(selectCells('write'), isAlsoRead)} />
      <path class="atomic" d={plot.drawCells(selectCells('atomic'), isAlsoRead)} />
      <path class="grid" d={plot.drawGrid()} />
      {racingCenters.map(({ x, y }) => (
        <circle class="racing" cx={x} cy={y} r={radius} />
      ))}
    </>
  );
}

/** One interval between barriers, with a row for each invocation and a column for each element. */
export function AccessChart({ map, interval, namesWorkgroup }: AccessChartProps): JSX.Element {
  const selectLocation = useContext(SelectLocationContext);
  const [cellIndex, setCellIndex] = useState<number>();
  const plot = useMemo(() => new Plot(map), [map]);
  const cells = useMemo(
    () => interval.cells.toSorted((left, right) => left.row - right.row || left.column - right.column),
    [interval],
  );
  const marks = useMemo(() => <Marks plot={plot} cells={cells} />, [plot, cells]);
  const cell = cells[cellIndex ?? -1];
  const title = interval.barrierCount === 0 ? 'Before any barrier' : `After barrier ${interval.barrierCount}`;

  const formatRow = (row: number): string =>
    `${namesWorkgroup ? `${map.rows[row]!.workgroup}:` : ''}${map.rows[row]!.invocation}`;
  const describeCell = ({ row, column }: AccessCell): string => {
    const accesses = cells.filter((other) => other.row === row && other.column === column);
    const verbs = accesses.map(
      ({ action, location }) => `${VERBS[action]}${location ? ` (line ${location.line})` : ''}`,
    );
    return `Invocation ${formatRow(row)} ${verbs.join(' and ')} ${map.columns[column]}`;
  };
  const selectCell = (): void => cell?.location && selectLocation(cell.location);
  const handlePointerMove = ({ currentTarget, clientX, clientY }: PointerEvent): void => {
    const matrix = (currentTarget as SVGSVGElement).getScreenCTM()!.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(matrix);
    setCellIndex(plot.findNearestCell(cells, x, y));
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    const step = KEY_STEPS[event.key];
    if (step) setCellIndex((index) => ((index ?? Math.min(0, -step)) + step + cells.length) % cells.length);
    else if (event.key === 'Enter') selectCell();
    else return;
    event.preventDefault();
  };

  return (
    <figure class="chart">
      <figcaption>
        {title} {cells.some(({ isRacing }) => isRacing) && <span class="badge bug">reported race</span>}
      </figcaption>
      <svg
        viewBox={`${-AXIS_WIDTH} ${-MARGIN} ${PLOT_SIZE + AXIS_WIDTH + MARGIN} ${PLOT_SIZE + AXIS_HEIGHT + MARGIN}`}
        tabindex={0}
        role="application"
        aria-label={`${title}: ${cells.length} accesses to ${map.variable}. The arrow keys step through them.`}
        onPointerMove={handlePointerMove}
        onPointerLeave={() => setCellIndex(undefined)}
        onBlur={() => setCellIndex(undefined)}
        onClick={selectCell}
        onKeyDown={handleKeyDown}
      >
        {marks}
        {cell && <path class="cursor" d={plot.drawCells([cell])} />}
        <text x={-4} y={9} text-anchor="end">
          {formatRow(0)}
        </text>
        <text x={-4} y={PLOT_SIZE - 2} text-anchor="end">
          {map.rows.length > 1 && formatRow(map.rows.length - 1)}
        </text>
        <text transform={`translate(-8 ${PLOT_SIZE / 2}) rotate(-90)`} text-anchor="middle">
          invocation
        </text>
        <text y={PLOT_SIZE + 13}>{map.columns[0]!.slice(-16)}</text>
        <text x={PLOT_SIZE} y={PLOT_SIZE + 13} text-anchor="end">
          {map.columns.length > 1 && map.columns.at(-1)!.slice(-16)}
        </text>
      </svg>
      <p class="readout" aria-live="polite">
        {cell && describeCell(cell)}
      </p>
    </figure>
  );
}
