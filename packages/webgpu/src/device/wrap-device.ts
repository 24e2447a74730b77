/* eslint no-restricted-globals: ['error', 'process', 'Buffer', 'require'] -- The default reporter prints on the console. */
import { type CheckOptions, type CheckResult, checkWgsl, createUnknownResult } from '@fenceline/check';
import { isInputError } from '@fenceline/ir';
import { formatFinding } from '../format-finding.ts';
import { optimizeWgsl } from '../optimize.ts';
import { type Capture, createCapture, getDispatchKey } from './capture.ts';
import { CommandTracker, type SubmittedDispatch } from './commands.ts';
import { Interceptor } from './interceptor.ts';
import { PipelineTracker } from './pipelines.ts';
import { ResourceTracker } from './resources.ts';

const DEFAULT_MAX_DISPATCH_COUNT = 32;

/** The outcome of the check of one distinct dispatch. */
export interface DispatchReport extends CheckResult {
  /** The dispatch. */
  readonly capture: Capture;
}

/** The options of {@link wrapDevice}. */
export interface DeviceOptions extends Pick<CheckOptions, 'maxWorkgroupCount' | 'subgroupSizes' | 'timeout'> {
  /** Whether to check each distinct dispatch. The default is true. */
  readonly check?: boolean;
  /** Whether to optimise the barriers of each shader module as it is created. The default is false. */
  readonly optimize?: boolean;
  /** The most distinct dispatches to capture for one kernel, since a uniform may change in each frame. The default is 32. */
  readonly maxDispatchesPerKernel?: number;
  /** Receives each distinct dispatch when it is submitted. */
  readonly onCapture?: (capture: Capture) => void;
  /** Receives the outcome of each check. The default prints each new finding, and each `unknown`, on the console. */
  readonly onReport?: (report: DispatchReport) => void;
  /** Receives what the wrapper or a callback throws. The default prints it on the console. */
  readonly onError?: (error: unknown) => void;
}

/** Controls the wrapper of one device. */
export interface DeviceChecker {
  /** The number of dispatches past `maxDispatchesPerKernel`, or of a module that predates the wrapper. */
  readonly skippedCount: number;
  /** Runs the pending checks at once, and returns the reports of all dispatches submitted so far. */
  flush(): DispatchReport[];
  /** Runs the pending checks, and makes the device behave as if it had not been wrapped. */
  detach(): void;
}

/** Prints each problem once for all dispatches of a kernel. */
function createConsoleReporter(): (report: DispatchReport) => void {
  const printedKeys = new Set<string>();
  return ({ capture: { fileName, code }, findings, reason }) => {
    const printOnce = (key: unknown, text: string): void => {
      const fullKey = JSON.stringify([fileName.split('.')[0], key]);
      if (!printedKeys.has(fullKey)) console.warn(`fenceline: ${text}`);
      printedKeys.add(fullKey);
    };
    for (const finding of findings) {
      printOnce(
        [finding.kind, finding.certainty, finding.locations.map(({ offset }) => offset)],
        formatFinding(finding, code),
      );
    }
    if (reason) printOnce('unknown', `${fileName}: unknown: ${reason}`);
  };
}

function checkCapture(capture: Capture, { maxWorkgroupCount, subgroupSizes, timeout }: DeviceOptions): DispatchReport {
  const { code, fileName } = capture;
  try {
    return { ...checkWgsl(code, { fileName, maxWorkgroupCount, subgroupSizes, timeout }), capture };
  } catch (error) {
    const prefix = !isInputError(error) ? 'internal error: ' : error.location ? `line ${error.location.line}: ` : '';
    return { ...createUnknownResult(prefix + (error as Error).message), capture };
  }
}

/** Returns `code` itself if it is invalid, so that the device reports the error as it otherwise would. */
function optimizeIfValid(code: string): string {
  try {
    return /Barrier\b/.test(code) ? optimizeWgsl(code).code : code;
  } catch (error) {
    if (isInputError(error)) return code;
    throw error;
  }
}

class DeviceWrapper implements DeviceChecker {
  skippedCount = 0;
  private readonly interceptor: Interceptor;
  private readonly onReport: (report: DispatchReport) => void;
  private readonly pendingCaptures: Capture[] = [];
  private readonly reports: DispatchReport[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    device: { readonly queue: object },
    private readonly options: DeviceOptions,
  ) {
    this.onReport = options.onReport ?? createConsoleReporter();
    this.interceptor = new Interceptor(options.onError ?? ((error) => console.error('fenceline:', error)));
    const pipelines = new PipelineTracker(device, this.interceptor, options.optimize ? optimizeIfValid : undefined);
    // Optimisation alone needs no record of the resources and the commands.
    if (options.check === false && !options.onCapture) return;
    const resources = new ResourceTracker(device, this.interceptor);
    new CommandTracker(device, this.interceptor, resources, pipelines, (dispatch) => this.addDispatch(dispatch));
  }

  flush(): DispatchReport[] {
    while (this.pendingCaptures.length > 0) this.checkNextCapture();
    clearTimeout(this.timer);
    this.timer = undefined;
    return [...this.reports];
  }

  detach(): void {
    this.interceptor.isActive = false;
    this.flush();
  }

  private addDispatch(dispatch: SubmittedDispatch): void {
    const { kernel, workgroupCount } = dispatch;
    const { check = true, maxDispatchesPerKernel = DEFAULT_MAX_DISPATCH_COUNT, onCapture } = this.options;
    if (workgroupCount?.includes(0)) return;
    if (!kernel) return void this.skippedCount++;
    const key = getDispatchKey(kernel, dispatch);
    if (kernel.dispatchKeys.has(key)) return;
    if (kernel.dispatchKeys.size >= maxDispatchesPerKernel) return void this.skippedCount++;
    const capture = createCapture(kernel, dispatch, kernel.dispatchKeys.add(key).size);
    if (check) this.pendingCaptures.push(capture);
    this.scheduleCheck();
    onCapture?.(capture);
  }

  /** Each check is a task of its own, so that the application runs between two of them. */
  private scheduleCheck(): void {
    if (this.pendingCaptures.length === 0) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.checkNextCapture();
      this.scheduleCheck();
    });
  }

  private checkNextCapture(): void {
    const report = checkCapture(this.pendingCaptures.shift()!, this.options);
    this.reports.push(report);
    this.interceptor.runGuarded(() => this.onReport(report));
  }
}

/**
 * Makes the `GPUDevice` `device` check each distinct dispatch with its real source, overrides, uniforms and sizes. The
 * device is changed in place, and receives no further commands. Call it before the application creates its shader modules.
 */
export function wrapDevice(
  device: { /** The `GPUQueue`. */ readonly queue: object },
  options: DeviceOptions = {},
): DeviceChecker {
  if (typeof (device as { createShaderModule?: unknown } | undefined)?.createShaderModule !== 'function') {
    throw new TypeError('device must be a GPUDevice');
  }
  return new DeviceWrapper(device, options);
}
