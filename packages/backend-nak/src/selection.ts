import {
  type BarrierFields,
  BUFFER_MODES,
  compareScopes,
  type EntryPoint,
  type Instruction,
  type SelectionContext,
} from '@fenceline/ir';
import { getSupportedBarrier } from '@fenceline/pass-check-barriers';
import { BAR_BREAK_NV, BAR_SET_NV, BAR_SYNC_NV, type ConvergenceBarrierInfo } from '@fenceline/pass-nak-add-barriers';
import type { NakTarget } from './targets.ts';

const CONVERGENCE_INSTRUCTIONS = new Map<string, string>([
  [BAR_SET_NV.name, 'bssy'],
  [BAR_SYNC_NV.name, 'bsync'],
  [BAR_BREAK_NV.name, 'break'],
]);

/** The memory outside the multiprocessor. Ordering it for a workgroup takes a fence of the whole GPU. */
const DEVICE_MODES = BUFFER_MODES.union(['image', 'atomic-counter']);

function selectFence({ executionScope, memoryScope, modes }: BarrierFields): string {
  if (compareScopes(memoryScope, 'subgroup') <= 0) return 'membar.sc.cta';
  if (memoryScope === 'workgroup') return modes.hasAny(DEVICE_MODES) ? 'membar.sc.gpu' : 'membar.sc.cta';
  // The driver caps a plain fence on workgroup memory at workgroup scope, and leaves a control barrier as it is.
  return executionScope === 'none' && modes.equals(['shared']) ? 'membar.sc.cta' : 'membar.sc.gpu';
}

function selectInstruction(instruction: Instruction, entryPoint: EntryPoint): string[] | undefined {
  const text = instruction.definition.intrinsic && CONVERGENCE_INSTRUCTIONS.get(instruction.opcode);
  if (text) return [text];
  const barrier = getSupportedBarrier(instruction, entryPoint);
  if (!barrier) return undefined;
  const texts = barrier.executionScope === 'workgroup' ? ['bar.sync'] : [];
  return barrier.memoryScope === 'none' ? texts : [...texts, selectFence(barrier)];
}

/** Selects the convergence barriers, workgroup barriers and fences of the module. */
export function selectInstructions(context: SelectionContext<NakTarget>): void {
  const { analyses, entryPoint, target, outputs, statistics, emit } = context;
  for (const shaderFunction of analyses.get('call-graph').getReachableFunctions(entryPoint.function)) {
    shaderFunction.forEachInstruction((instruction) => {
      const texts = selectInstruction(instruction, entryPoint);
      if (texts) emit(instruction, ...texts);
    });
  }
  const { count, peakLiveCount } = outputs['convergence-barriers'] as ConvergenceBarrierInfo;
  statistics.convergenceBarriers = count;
  statistics.peakLiveConvergenceBarriers = peakLiveCount;
  statistics.convergenceBarrierRegisters = target.barrierRegisterCount;
}
