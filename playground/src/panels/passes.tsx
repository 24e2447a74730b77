import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ShaderInput } from '../input.ts';
import { PIPELINE_NAMES, type PipelineName } from '../state.ts';
import { useTask } from '../use-task.ts';
import type { PassChange } from '../worker/passes.ts';
import { DiffView, TaskView } from './common.tsx';

interface PassesPanelProps {
  readonly input: ShaderInput;
  readonly pipeline: PipelineName;
  readonly onSelectPipeline: (pipeline: PipelineName) => void;
}

/** Renders its diff only while it is open, since a long pipeline has many. */
function PassDetails({ change, isInitiallyOpen }: { change: PassChange; isInitiallyOpen: boolean }): JSX.Element {
  const [isOpen, setIsOpen] = useState(isInitiallyOpen);
  const countLines = (sign: string): number | undefined =>
    change.diff.hunks?.flat().filter((line) => line[0] === sign).length;
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <code>{change.name}</code>
        {!!change.diff.hunks?.length && (
          <span class="line-counts">
            <span class="added">+{countLines('+')}</span> <span class="deleted">−{countLines('-')}</span>
          </span>
        )}
      </summary>
      <p class="note">{change.description}</p>
      {isOpen && <DiffView diff={change.diff} />}
    </details>
  );
}

/** The change to the IR after each pass of a pipeline. */
export function PassesPanel({ input, pipeline, onSelectPipeline }: PassesPanelProps): JSX.Element {
  const task = useTask('diffPasses', [input, pipeline]);
  return (
    <>
      <div class="toolbar">
        <label>
          Pipeline{' '}
          <select
            value={pipeline}
            onChange={({ currentTarget }) => onSelectPipeline(currentTarget.value as PipelineName)}
          >
            {PIPELINE_NAMES.map((name) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        </label>
      </div>
      <TaskView task={task}>
        {({ changes, idlePassNames }) => (
          <>
            {changes.map((change, index) => (
              <PassDetails
                key={`${index} ${change.name}`}
                change={change}
                isInitiallyOpen={index === changes.length - 1}
              />
            ))}
            {idlePassNames.length > 0 && <p class="note">No change: {idlePassNames.join(', ')}.</p>}
          </>
        )}
      </TaskView>
    </>
  );
}
