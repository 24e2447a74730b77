import type { Stage } from '@fenceline/ir';
import type { EntryPointInfo } from '@fenceline/pass-gather-info';
import type { IntelTarget } from './targets.ts';

/** How the invocations of an entry point map to hardware threads. */
export interface Dispatch {
  /** The invocations of one scalar thread, or `vec4`. */
  readonly simdWidth: number | 'vec4';
  /** Whether a workgroup or patch is known to take one thread, whose invocations run in lockstep. */
  readonly isSingleThread: boolean;
}

const VEC4_STAGES: readonly Stage[] = ['vertex', 'tessellation-control', 'tessellation-evaluation', 'geometry'];

/** Chooses the dispatch. A workgroup whose size is a specialisation constant may take several threads. */
export function chooseDispatch(
  target: IntelTarget,
  { stage, workgroupSize }: EntryPointInfo,
  requestedWidth: number | undefined,
): Dispatch {
  const invocationCount = workgroupSize?.reduce<number>((count, size) => count * (size ?? Infinity), 1) ?? Infinity;
  const [narrowest, widest] = target.defaultSimdRange;
  if (VEC4_STAGES.includes(stage)) {
    if (target.usesVec4) return { simdWidth: 'vec4', isSingleThread: false };
    return { simdWidth: narrowest, isSingleThread: invocationCount <= target.patchVerticesPerThread };
  }
  const simdWidth = requestedWidth ?? (invocationCount <= narrowest ? narrowest : widest);
  return { simdWidth, isSingleThread: invocationCount <= simdWidth };
}
