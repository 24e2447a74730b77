import type { CheckResult, Finding } from '@fenceline/check';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ShaderInput } from '../input.ts';
import { type TaskState, useTask } from '../use-task.ts';
import type { AccessReport } from '../worker/accesses.ts';
import { AccessChart } from './access-chart.tsx';
import { TaskView } from './common.tsx';

interface AccessesPanelProps {
  readonly input: ShaderInput;
  readonly check: TaskState<CheckResult>;
  readonly finding: Finding | undefined;
}

function Legend(): JSX.Element {
  return (
    <ul class="legend">
      {['read', 'write', 'atomic', 'racing'].map((name) => (
        <li>
          <span class={`swatch ${name}`} /> {name}
        </li>
      ))}
    </ul>
  );
}

function AccessCharts({ report: { maps, workgroups, reason } }: { report: AccessReport }): JSX.Element {
  const [variable, setVariable] = useState<string>();
  const map = maps.find((candidate) => candidate.variable === variable) ?? maps[0];
  const charts = useMemo(
    () =>
      map?.intervals.map((interval) => (
        <AccessChart map={map} interval={interval} namesWorkgroup={workgroups.length > 1} />
      )),
    [map],
  );
  if (!map) return <p class="note">{reason ?? 'The run accessed no memory that invocations share.'}</p>;
  return (
    <>
      <div class="toolbar">
        <label>
          Variable{' '}
          <select value={map.variable} onChange={({ currentTarget }) => setVariable(currentTarget.value)}>
            {maps.map((candidate) => (
              <option value={candidate.variable}>{candidate.variable}</option>
            ))}
          </select>
        </label>
        <Legend />
      </div>
      <p class="note">
        Which invocation of workgroup {workgroups.join(' and ')} accesses which element, from one executed barrier to
        the next, in one simulated dispatch. Circles mark one race for each pair of statements.{' '}
        {map.isTruncated && 'Not all accesses are drawn. '}
        {reason && `The run ended early: ${reason}.`}
      </p>
      <div class="charts">{charts}</div>
    </>
  );
}

/** The accesses of the dispatch that shows `finding`. It waits for the check, which supplies that dispatch. */
export function AccessesPanel({ input, check, finding }: AccessesPanelProps): JSX.Element {
  const task = useTask('traceAccesses', check.isStale ? undefined : [input, finding]);
  return <TaskView task={task}>{(report) => <AccessCharts key={report.maps[0]?.variable} report={report} />}</TaskView>;
}
