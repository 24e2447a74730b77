import {
  type BarrierFields,
  BUFFER_MODES,
  compareScopes,
  type Instruction,
  type ModeSet,
  type Scope,
  type SelectionContext,
} from '@fenceline/ir';
import type { EntryPointInfo, ShaderInfo } from '@fenceline/pass-gather-info';
import { getSupportedBarrier } from '@fenceline/pass-check-barriers';
import { chooseDispatch, type Dispatch } from './dispatch.ts';
import type { FenceMessage, IntelTarget, MemoryUnit } from './targets.ts';

/** What selection knows about the entry point. */
interface Shader extends Dispatch {
  readonly target: IntelTarget;
  readonly info: EntryPointInfo;
  readonly hasSharedOutputs: boolean;
}

function getRequiredUnits(modes: ModeSet, { info, isSingleThread, hasSharedOutputs }: Shader): MemoryUnit[] {
  const units: MemoryUnit[] = [];
  if (modes.hasAny(BUFFER_MODES) || modes.has('atomic-counter')) units.push('ugm');
  if (modes.has('image')) units.push('tgm');
  // The accesses of one thread to shared local memory are already in order.
  if (modes.has('shared') && info.sharedMemoryBytes !== 0 && !isSingleThread) units.push('slm');
  if (modes.hasAny(['output', 'task-payload']) && hasSharedOutputs) units.push('urb');
  return units;
}

function formatFence({ name, isLsc }: FenceMessage, scope: Scope, hasReply: boolean): string {
  if (!isLsc) return hasReply ? `fence:${name}:commit` : `fence:${name}`;
  if (compareScopes(scope, 'workgroup') > 0) return `fence:${name}:tile:evict`;
  return `fence:${name}:${scope === 'workgroup' ? 'threadgroup' : 'local'}:none`;
}

/** Returns the instructions for the memory half of a barrier. */
function selectFences({ memoryScope, semantics, modes }: BarrierFields, shader: Shader): string[] {
  if (memoryScope === 'none' || semantics.isEmpty) return [];
  if (shader.simdWidth === 'vec4') return ['fence:data'];
  const { target } = shader;
  const requiredUnits = getRequiredUnits(modes, shader);
  const fences = target.fences.filter(({ units }) => units.some((unit) => requiredUnits.includes(unit)));
  const stalls = fences.length >= target.minStallFenceCount;

  const texts = target.waitsBeforeAcquire && semantics.has('acquire') ? ['wait-all'] : [];
  for (const fence of fences) {
    if (fence.needsWaitAll) texts.push('wait-all');
    texts.push(formatFence(fence, memoryScope, stalls || target.alwaysReplies));
  }
  return stalls ? [...texts, 'stall'] : texts;
}

/** Emits the fences, stalls and barrier messages of each scoped or legacy barrier. */
export function selectInstructions(context: SelectionContext<IntelTarget>): void {
  const { entryPoint, target, analyses, outputs, statistics, emit } = context;
  const info = (outputs['shader-info'] as ShaderInfo).entryPoints[0]!;
  const dispatch = chooseDispatch(target, info, context.simdWidth);
  const shader = { ...dispatch, target, info, hasSharedOutputs: entryPoint.hasSharedOutputs };
  statistics.simdWidth = dispatch.simdWidth;

  const selectInstruction = (instruction: Instruction): void => {
    const barrier = getSupportedBarrier(instruction, entryPoint);
    if (!barrier) return;
    emit(instruction, ...selectFences(barrier, shader));
    // A subgroup is one thread, and needs no message.
    if (barrier.executionScope === 'workgroup' && !dispatch.isSingleThread) emit(instruction, 'barrier');
  };
  for (const shaderFunction of analyses.get('call-graph').getReachableFunctions(entryPoint.function)) {
    shaderFunction.forEachInstruction(selectInstruction);
  }
}
