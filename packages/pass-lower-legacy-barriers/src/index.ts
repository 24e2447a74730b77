/**
 * Lowers scoped barriers to the legacy barrier intrinsics.
 * @module @fenceline/pass-lower-legacy-barriers
 */
import {
  type BarrierFields,
  BUFFER_MODES,
  getFencedModes,
  LEGACY_BARRIERS,
  type MemoryMode,
  NO_MODES,
  type Pass,
  type Stage,
} from '@fenceline/ir';
import { splitBarrier } from '@fenceline/pass-lower-scoped-barriers';

/** The options of {@link lowerLegacyBarriers}. */
export interface LowerLegacyBarriersOptions {
  /** Whether the target needs no instruction for subgroup execution scope or subgroup memory scope. */
  readonly dropSubgroupBarriers: boolean;
}

type LegacyOpcode = keyof typeof LEGACY_BARRIERS;

const NARROW_FENCES: readonly (readonly [LegacyOpcode, Iterable<MemoryMode>])[] = [
  ['memory_barrier_buffer', BUFFER_MODES],
  ['memory_barrier_shared', ['shared']],
  ['memory_barrier_image', ['image']],
  ['memory_barrier_atomic_counter', ['atomic-counter']],
];

/** Returns the legacy fences that order at least what `fence` does, in a module with entry points of `stages`. */
function selectLegacyFences(fence: BarrierFields, stages: ReadonlySet<Stage>): LegacyOpcode[] {
  const modes = getFencedModes(fence);
  if (modes.isEmpty || fence.memoryScope === 'subgroup') return [];
  if (fence.memoryScope === 'workgroup') return ['group_memory_barrier'];
  if (modes.equals(['output'])) {
    if (stages.has('task') || stages.has('mesh')) return ['memory_barrier'];
    return stages.has('tessellation-control') ? ['memory_barrier_tcs_patch'] : [];
  }
  const narrowFence = NARROW_FENCES.find(([, fenced]) => NO_MODES.union(fenced).hasAll(modes));
  if (narrowFence) return [narrowFence[0]];
  // Accesses could move between two narrow fences, so several modes take the full one, on both sides of the patch fence.
  return modes.has('output') && stages.has('tessellation-control')
    ? ['memory_barrier', 'memory_barrier_tcs_patch', 'memory_barrier']
    : ['memory_barrier'];
}

/** Replaces scoped barriers by `memory_barrier`, `group_memory_barrier`, the per-mode fences and `control_barrier`. */
export const lowerLegacyBarriers: Pass<LowerLegacyBarriersOptions> = {
  name: 'lower-legacy-barriers',
  apiVersion: 1,
  description: 'Replaces scoped barriers by the legacy intrinsics. For backends.',
  options: {
    dropSubgroupBarriers: {
      description: 'Drops subgroup execution and memory scopes, which otherwise stay scoped barriers.',
      default: false,
    },
  },
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run(context) {
    const { module, builder, options } = context;
    const stages = new Set(module.entryPoints.map(({ stage }) => stage));
    module.forEachBarrier((barrier) => {
      splitBarrier(barrier, context);
      if (barrier.instruction.isRemoved || barrier.isControlBarrier) return;
      if (barrier.memoryScope === 'subgroup' && !options.dropSubgroupBarriers) return;
      builder.setCursorBefore(barrier.instruction);
      for (const opcode of selectLegacyFences(barrier, stages)) builder.create(LEGACY_BARRIERS[opcode], undefined);
      barrier.remove();
    });
  },
};

export default lowerLegacyBarriers;
