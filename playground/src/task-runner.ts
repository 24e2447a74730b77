import type { TaskName, TaskOutcome, TaskRequest, TaskValue } from './worker/tasks.ts';

/** How long a superseded task may go on, in milliseconds. Most end sooner, and the worker keeps its compiled code. */
const STALE_TIMEOUT = 400;
/** How long any task may run, in milliseconds. */
const TASK_TIMEOUT = 60_000;

interface Job {
  readonly request: TaskRequest;
  readonly resolve: (outcome: TaskOutcome<unknown> | undefined) => void;
}

/** Runs tasks in one worker. Only the latest matters: a worker that is still busy with an earlier one is restarted. */
export class TaskRunner {
  private worker: Worker | undefined;
  private runningJob: Job | undefined;
  private pendingJob: Job | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly createWorker: () => Worker) {}

  /** Resolves to the outcome of `request`, or to `undefined` if a later request supersedes it. */
  run<Name extends TaskName>(request: TaskRequest<Name>): Promise<TaskOutcome<TaskValue<Name>> | undefined> {
    return new Promise((resolve) => {
      const job = { request, resolve } as Job;
      if (!this.runningJob) return this.startJob(job);
      if (!this.pendingJob) this.setTimeout(STALE_TIMEOUT);
      (this.pendingJob ?? this.runningJob).resolve(undefined);
      this.pendingJob = job;
    });
  }

  private startJob(job: Job): void {
    this.runningJob = job;
    this.worker ??= this.createWorker();
    this.worker.onmessage = ({ data }) => this.finishJob(data);
    this.worker.onerror = ({ message }) => this.abortJob(`the worker failed: ${message ?? 'it could not be loaded'}`);
    this.worker.postMessage(job.request);
    this.setTimeout(TASK_TIMEOUT);
  }

  private setTimeout(timeout: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.abortJob(`the analysis did not end within ${timeout} ms`), timeout);
  }

  private abortJob(message: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.finishJob({ error: { message } });
  }

  private finishJob(outcome: TaskOutcome<unknown>): void {
    const { runningJob, pendingJob } = this;
    clearTimeout(this.timer);
    this.runningJob = this.pendingJob = undefined;
    runningJob?.resolve(outcome);
    if (pendingJob) this.startJob(pendingJob);
  }
}
