import { type ChildProcess, fork } from 'node:child_process';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE_DIRECTORY, REPOSITORY_ROOT, getToolEnvironment } from '../paths.ts';
import type { ComputeJob, ComputeOutcome, ComputeResult, DeviceDescription, DeviceOptions } from './types.ts';

/** Options of `runComputeJobs`. */
export interface RunOptions extends DeviceOptions {
  /** `system` uses the drivers that the Vulkan loader finds. The default is the installed lavapipe. */
  driver?: 'lavapipe' | 'system';
  /** lavapipe's subgroup size. The default is 8. */
  subgroupSize?: 4 | 8 | 16;
  /** The time limit of each job, compilation included. The default is 30,000. */
  timeoutMilliseconds?: number;
}

const DEFAULT_TIMEOUT_MILLISECONDS = 30_000;
const STARTUP_TIMEOUT_MILLISECONDS = 120_000;
const STDERR_TAIL_LENGTH = 2000;

function getDriverEnvironment(options: RunOptions): NodeJS.ProcessEnv {
  if (options.driver === 'system') return process.env;
  return {
    ...getToolEnvironment(),
    // With one thread the workgroups run in order, so the values that atomics return are reproducible.
    LP_NUM_THREADS: '1',
    LP_NATIVE_VECTOR_WIDTH: String((options.subgroupSize ?? 8) * 32),
    MESA_SHADER_CACHE_DIR: join(CACHE_DIRECTORY, 'mesa', `subgroup-${options.subgroupSize ?? 8}`),
  };
}

/** A child process that holds the device, so that a driver crash or hang fails one job only. */
class DriverProcess {
  private readonly child: ChildProcess;
  private stderrTail = '';

  constructor(options: RunOptions) {
    const path = fileURLToPath(import.meta.url);
    this.child = fork(join(dirname(path), `worker${extname(path)}`), {
      cwd: REPOSITORY_ROOT,
      env: getDriverEnvironment(options),
      execArgv: extname(path) === '.ts' ? ['--import', 'tsx'] : [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.child.stderr!.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-STDERR_TAIL_LENGTH);
    });
  }

  sendRequest<Reply>(message: object, timeoutMilliseconds: number): Promise<Reply | { error: string }> {
    return new Promise((resolve) => {
      const settle = (reply: Reply | { error: string }): void => {
        clearTimeout(timer);
        this.child.off('message', settle).off('close', handleClose);
        resolve(reply);
      };
      const handleClose = (status: number | null, signal: string | null): void =>
        settle({ error: `The driver process exited with ${signal ?? `status ${status}`}. ${this.stderrTail}`.trim() });
      const handleTimeout = (): void => settle({ error: `The job timed out after ${timeoutMilliseconds} ms.` });
      const timer = setTimeout(handleTimeout, timeoutMilliseconds);
      this.child.on('message', settle).on('close', handleClose);
      this.child.send(message, (error) => error && settle({ error: error.message }));
    });
  }

  terminate(): void {
    this.child.kill('SIGKILL');
  }
}

async function startDriver(options: RunOptions): Promise<{ driver: DriverProcess; description: DeviceDescription }> {
  const driver = new DriverProcess(options);
  const reply = await driver.sendRequest<DeviceDescription>(options, STARTUP_TIMEOUT_MILLISECONDS);
  if (!('error' in reply)) return { driver, description: reply };
  driver.terminate();
  throw new Error(`Cannot open a Vulkan device: ${reply.error}`);
}

/** Copies deserialised arrays, which are views of one message and, under jest, belong to another realm. */
function copyResult({ buffers, images, microseconds }: ComputeResult): ComputeResult {
  const copyWords = (words: Uint32Array): Uint32Array => new Uint32Array(words);
  return {
    buffers: Array.from(buffers, copyWords),
    images: Array.from(images, copyWords),
    microseconds: [...microseconds],
  };
}

/** Returns the device that `runComputeJobs` uses with the same options. */
export async function describeDevice(options: RunOptions = {}): Promise<DeviceDescription> {
  const { driver, description } = await startDriver(options);
  driver.terminate();
  return description;
}

/**
 * Runs the jobs in order and returns one outcome for each. Each call starts a process, so pass many jobs at once.
 * Rejects only if no device can be opened.
 */
export async function runComputeJobs(jobs: readonly ComputeJob[], options: RunOptions = {}): Promise<ComputeOutcome[]> {
  const timeout = options.timeoutMilliseconds ?? DEFAULT_TIMEOUT_MILLISECONDS;
  const outcomes: ComputeOutcome[] = [];
  let driver: DriverProcess | undefined;
  try {
    for (const job of jobs) {
      driver ??= (await startDriver(options)).driver;
      const outcome = await driver.sendRequest<ComputeResult>(job, timeout);
      outcomes.push(outcome.error === undefined ? copyResult(outcome) : { error: outcome.error });
      if (outcome.error === undefined) continue;
      driver.terminate();
      driver = undefined;
    }
  } finally {
    driver?.terminate();
  }
  return outcomes;
}

/** Runs the jobs like `runComputeJobs`, but rejects if one of them fails. */
export async function getComputeResults(jobs: readonly ComputeJob[], options?: RunOptions): Promise<ComputeResult[]> {
  return (await runComputeJobs(jobs, options)).map((outcome, index) => {
    if (outcome.error !== undefined) throw new Error(`Job ${index} failed: ${outcome.error}`);
    return outcome;
  });
}
