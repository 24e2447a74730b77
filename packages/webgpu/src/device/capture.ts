import { appendDispatchComment, type CapturedDispatch, type CapturedResource } from '@fenceline/check';
import type { SubmittedDispatch } from './commands.ts';
import type { Kernel } from './kernel.ts';
import type { BoundRange } from './resources.ts';

/** The contents of a larger binding are not captured. */
const MAX_CAPTURED_SIZE = 256 << 10;
/** A larger storage binding holds data, whose changes do not make a dispatch distinct. */
const MAX_PARAMETER_SIZE = 1 << 10;

/** One distinct dispatch. It is plain data, so it can be sent to a worker or a server. */
export interface Capture {
  /** A file name that no other capture of the device has, such as `MatMul-3.1.wgsl`. */
  readonly fileName: string;
  /** The WGSL as the application wrote it, then the dispatch in a comment. `checkWgsl` and `fenceline check` read it. */
  readonly code: string;
  /** The dispatch. */
  readonly dispatch: CapturedDispatch;
}

/** Returns the known words of `range` without trailing zeros. */
function readRange({ shadow, offset, size }: BoundRange): number[] | undefined {
  const words = offset === undefined || size > MAX_CAPTURED_SIZE ? undefined : shadow.readWords(offset, size);
  return words && Array.from(words.subarray(0, words.findLastIndex((word) => word !== 0) + 1));
}

function listResources(
  kernel: Kernel,
  { groups }: SubmittedDispatch,
  isRead: (range: BoundRange) => boolean,
): CapturedResource[] {
  return groups.flatMap((entries, set) =>
    entries
      .filter(({ binding }) => kernel.mayUseBinding(set, binding))
      .map(({ binding, range, extent }) => ({
        set,
        binding,
        size: range?.size,
        extent,
        data: range && isRead(range) ? readRange(range) : undefined,
      })),
  );
}

/** Returns a string that two dispatches of `kernel` share if their sizes and parameters are equal. */
export function getDispatchKey(kernel: Kernel, dispatch: SubmittedDispatch): string {
  const resources = listResources(
    kernel,
    dispatch,
    ({ shadow, size }) => !shadow.isStorage || size <= MAX_PARAMETER_SIZE,
  );
  return JSON.stringify([dispatch.workgroupCount, resources]);
}

/** Copies what `submitted` reads. `dispatchNumber` counts the captures of `kernel`. */
export function createCapture(kernel: Kernel, submitted: SubmittedDispatch, dispatchNumber: number): Capture {
  const { name, source, entryPoint, overrides } = kernel;
  const dispatch = {
    entryPoint,
    overrides,
    workgroupCount: submitted.workgroupCount,
    resources: listResources(kernel, submitted, () => true),
  };
  return { fileName: `${name}.${dispatchNumber}.wgsl`, code: appendDispatchComment(source, dispatch), dispatch };
}
