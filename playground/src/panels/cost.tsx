import type { JSX } from 'preact';
import type { ShaderInput } from '../input.ts';
import { useTask } from '../use-task.ts';
import type { TargetCost, TargetInstruction } from '../worker/costs.ts';
import { LocationLink, TaskView } from './common.tsx';

const MAX_LINE_COUNT = 500;

interface CostPanelProps {
  readonly input: ShaderInput;
  readonly target: string;
  readonly onSelectTarget: (target: string) => void;
}

/** Returns the first and the last value of `field` among the targets of `cost`. */
function formatRange({ targets }: TargetCost, field: 'name' | 'description'): string {
  return [...new Set([targets[0]![field], targets.at(-1)![field]])].join(' to ');
}

function CountCell({
  count,
  maxCount,
  className,
}: {
  count: number;
  maxCount: number;
  className: string;
}): JSX.Element {
  return (
    <td class={`count ${className}`}>
      <span>{count}</span>
      <span class="bar" style={{ width: `${(60 * count) / maxCount}%` }} />
    </td>
  );
}

/** The instructions of one target, by source line. */
function InstructionTable({ cost }: { cost: TargetCost }): JSX.Element {
  const { asWritten, optimized } = cost;
  const name = formatRange(cost, 'name');
  const locationsByLine = new Map([...asWritten, ...optimized].map(({ location }) => [location?.line ?? 0, location]));
  const lines = [...locationsByLine.keys()].sort((left, right) => left - right);
  const formatInstructions = (instructions: readonly TargetInstruction[], line: number): string =>
    instructions
      .filter(({ location }) => (location?.line ?? 0) === line)
      .map(({ text }) => text)
      .join('\n') || '–';
  if (lines.length === 0) return <p class="note">The shader needs no synchronisation instruction on {name}.</p>;
  return (
    <table class="instructions">
      <caption>
        Instructions on {name}
        {lines.length > MAX_LINE_COUNT && `, for the first ${MAX_LINE_COUNT} of ${lines.length} lines`}
      </caption>
      <thead>
        <tr>
          <th>Source</th>
          <th>As written</th>
          <th>Optimised</th>
        </tr>
      </thead>
      <tbody>
        {lines.slice(0, MAX_LINE_COUNT).map((line) => (
          <tr>
            <td>
              <LocationLink location={locationsByLine.get(line)} />
            </td>
            <td>
              <code>{formatInstructions(asWritten, line)}</code>
            </td>
            <td>
              <code>{formatInstructions(optimized, line)}</code>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The synchronisation instructions on each target, as written and optimised. */
export function CostPanel({ input, target, onSelectTarget }: CostPanelProps): JSX.Element {
  const renderCosts = (costs: readonly TargetCost[]): JSX.Element => {
    const selected = costs.find(({ targets }) => targets.some(({ name }) => name === target)) ?? costs[0]!;
    const maxCount = Math.max(1, ...costs.flatMap(({ asWritten, optimized }) => [asWritten.length, optimized.length]));
    const renderRow = (cost: TargetCost): JSX.Element => (
      <tr>
        <td>
          <label>
            <input
              type="radio"
              name="target"
              checked={cost === selected}
              onChange={() => onSelectTarget(cost.targets[0]!.name)}
            />
            <code>{formatRange(cost, 'name')}</code>
            <span class="note">{formatRange(cost, 'description')}</span>
          </label>
        </td>
        {cost.error ? (
          <td colSpan={2} class="note">
            {cost.error}
          </td>
        ) : (
          <>
            <CountCell count={cost.asWritten.length} maxCount={maxCount} className="as-written" />
            <CountCell count={cost.optimized.length} maxCount={maxCount} className="optimized" />
          </>
        )}
      </tr>
    );
    return (
      <>
        <p class="note">The number of synchronisation instructions. It is static: those of a loop count once.</p>
        <table class="targets">
          <thead>
            <tr>
              <th>Target</th>
              <th>As written</th>
              <th>Optimised</th>
            </tr>
          </thead>
          <tbody>{costs.map(renderRow)}</tbody>
        </table>
        {!selected.error && <InstructionTable cost={selected} />}
      </>
    );
  };
  return <TaskView task={useTask('computeCosts', [input])}>{renderCosts}</TaskView>;
}
