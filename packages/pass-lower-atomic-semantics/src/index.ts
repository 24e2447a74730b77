/**
 * Turns the ordering of atomics, and of accesses that make themselves available or visible, into fences.
 * @module @fenceline/pass-lower-atomic-semantics
 */
import {
  ACQUIRE_SIDE,
  BUFFER_MODES,
  type Builder,
  type MemoryAccess,
  type Pass,
  RELEASE_SIDE,
  SYNCHRONIZABLE_MODES,
} from '@fenceline/ir';

/** The options of {@link lowerAtomicSemantics}. */
export interface LowerAtomicSemanticsOptions {
  /**
   * Whether to lower loads and stores that make themselves visible or available too. They are then no longer marked as
   * coherent, so a pipeline does this after its barrier optimisations, or never if its target has coherent accesses.
   */
  readonly includeAccesses: boolean;
}

/** Puts the release half of an atomic's ordering before it, and the acquire half after it. */
function lowerAtomic(builder: Builder, access: MemoryAccess): void {
  const { instruction } = access;
  const { scope: memoryScope, semantics, modes } = access.atomicOrdering!;
  if (semantics.isEmpty || modes.isEmpty) return;
  const [release, acquire] = [semantics.intersection(RELEASE_SIDE), semantics.intersection(ACQUIRE_SIDE)];
  if (!release.isEmpty) builder.setCursorBefore(instruction).createBarrier({ memoryScope, modes, semantics: release });
  if (!acquire.isEmpty) builder.setCursorAfter(instruction).createBarrier({ memoryScope, modes, semantics: acquire });
  access.clearAtomicOrdering();
}

/** Puts a make-visible fence before a read, or a make-available fence after a write. */
function lowerAvailabilityAndVisibility(builder: Builder, access: MemoryAccess): void {
  const memoryScope = access.isWrite ? access.availableScope : access.visibleScope;
  if (memoryScope === 'none') return;
  const { instruction, mode } = access;
  // Workgroup memory has no cache to flush or invalidate.
  if (mode === 'shared' || !SYNCHRONIZABLE_MODES.has(mode)) return;
  const modes = BUFFER_MODES.has(mode) ? BUFFER_MODES : [mode];
  if (access.isWrite) builder.setCursorAfter(instruction);
  else builder.setCursorBefore(instruction);
  builder.createBarrier({ memoryScope, modes, semantics: [access.isWrite ? 'make-available' : 'make-visible'] });
  access.clearAvailabilityAndVisibility();
}

/** Leaves every atomic relaxed, between fences that give its ordering. */
export const lowerAtomicSemantics: Pass<LowerAtomicSemanticsOptions> = {
  name: 'lower-atomic-semantics',
  apiVersion: 1,
  description: 'Turns the ordering of atomics, and of available and visible accesses, into fences. For backends.',
  options: {
    includeAccesses: {
      description: 'Also lowers loads and stores that make themselves visible or available.',
      default: true,
    },
  },
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run({ module, builder, options }) {
    const lowersAccesses = module.usesVulkanMemoryModel && options.includeAccesses;
    module.forEachInstruction((instruction) => {
      if (!lowersAccesses && instruction.definition.category !== 'Atomic') return;
      for (const access of instruction.getMemoryAccesses()) {
        if (access.isAtomic) lowerAtomic(builder, access);
        else lowerAvailabilityAndVisibility(builder, access);
      }
    });
  },
};

export default lowerAtomicSemantics;
