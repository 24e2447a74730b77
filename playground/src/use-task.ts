import { useEffect, useMemo, useState } from 'preact/hooks';
import { TaskRunner } from './task-runner.ts';
import type { TaskArguments, TaskName, TaskOutcome, TaskRequest, TaskValue } from './worker/tasks.ts';

/** The pause in typing after which a task starts, in milliseconds. */
const DEBOUNCE_DELAY = 150;

const createRunner = (): TaskRunner =>
  new TaskRunner(() => new Worker(new URL('worker.js', import.meta.url), { type: 'module' }));

const PANEL_RUNNER = createRunner();

/** Tasks that are never needed at the same time share a worker. A worker starts with its first task. */
const RUNNERS: Readonly<Record<TaskName, TaskRunner>> = {
  checkShader: createRunner(),
  insertBarriers: createRunner(),
  listSpirv: createRunner(),
  optimizeBarriers: createRunner(),
  computeCosts: PANEL_RUNNER,
  diffPasses: PANEL_RUNNER,
  drawGraph: PANEL_RUNNER,
  optimizeSpirv: PANEL_RUNNER,
  traceAccesses: PANEL_RUNNER,
};

/** The latest outcome of a task. Before the first, it has neither a value nor an error. */
export interface TaskState<Value> extends TaskOutcome<Value> {
  /** Whether the arguments have changed since. */
  readonly isStale: boolean;
}

/** Runs the task `name` in a worker. */
export function runTask<Name extends TaskName>(
  name: Name,
  ...taskArguments: TaskArguments<Name>
): Promise<TaskOutcome<TaskValue<Name>> | undefined> {
  return RUNNERS[name].run({ name, taskArguments } as TaskRequest<Name>);
}

/** Runs the task `name` whenever one of `taskArguments` changes identity. Without arguments it runs nothing. */
export function useTask<Name extends TaskName>(
  name: Name,
  taskArguments: TaskArguments<Name> | undefined,
): TaskState<TaskValue<Name>> {
  const requestKey = useMemo(() => ({}), [!taskArguments, ...(taskArguments ?? [])]);
  const [latest, setLatest] = useState<{ requestKey: object; outcome: TaskOutcome<TaskValue<Name>> }>();
  useEffect(() => {
    if (!taskArguments) return;
    let isCurrent = true;
    const startTask = async (): Promise<void> => {
      const outcome = await runTask(name, ...taskArguments);
      if (outcome && isCurrent) setLatest({ requestKey, outcome });
    };
    const timer = setTimeout(startTask, latest ? DEBOUNCE_DELAY : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [requestKey]);
  return { ...latest?.outcome, isStale: latest?.requestKey !== requestKey };
}
