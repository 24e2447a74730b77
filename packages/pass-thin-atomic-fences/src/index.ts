/**
 * Removes the fences between successive atomics whose results are unused.
 * @module @fenceline/pass-thin-atomic-fences
 */
import {
  areBarriersEqual,
  type Barrier,
  type Block,
  BUFFER_MODES,
  compareScopes,
  type Instruction,
  type MemorySemantic,
  type ModeSet,
  NO_MODES,
  type Pass,
  type Scope,
  SCOPES,
} from '@fenceline/ir';

/** The options of {@link thinAtomicFences}. */
export interface ThinAtomicFencesOptions {
  /** The widest memory scope at which the target performs one invocation's atomics in order. */
  readonly maxScope: Scope;
}

/** A release fence, an atomic whose result is unused, and an acquire fence, with nothing in between. */
interface FencedAtomic {
  readonly release: Barrier;
  readonly acquire: Barrier;
  /** The memory that the atomic may alias. */
  readonly modes: ModeSet;
}

/** Returns `instruction` if it is a plain fence with only `semantic`. A control barrier also orders execution. */
function matchFence(instruction: Instruction | undefined, semantic: MemorySemantic): Barrier | undefined {
  const barrier = instruction?.asBarrier();
  const isPlainFence = barrier && !barrier.isControlBarrier && !barrier.isPinned && barrier.hasMemoryPart;
  return isPlainFence && barrier.semantics.equals([semantic]) ? barrier : undefined;
}

/** Matches the three instructions from `first` on. */
function matchFencedAtomic(first: Instruction, maxScope: Scope): FencedAtomic | undefined {
  const release = matchFence(first, 'release');
  const acquire = release && matchFence(first.next?.next, 'acquire');
  if (!release || !acquire) return undefined;
  const access = first.next!.asMemoryAccess();
  if (!access?.isAtomic || !access.isRead || !access.isWrite || access.instruction.hasUsers()) return undefined;
  if (!access.atomicOrdering!.semantics.isEmpty) return undefined;

  const modes = BUFFER_MODES.has(access.mode) ? BUFFER_MODES : NO_MODES.union([access.mode]);
  const hasOwnMode = release.modes.has(access.mode) && modes.hasAll(release.modes);
  const areSymmetric = release.modes.equals(acquire.modes) && release.memoryScope === acquire.memoryScope;
  const isWithinLimit = compareScopes(release.memoryScope, maxScope) <= 0;
  return hasOwnMode && areSymmetric && isWithinLimit ? { release, acquire, modes } : undefined;
}

/** Whether `instruction` may depend on the fences for `modes` around it. */
function endsChain(instruction: Instruction, modes: ModeSet): boolean {
  const { reads, writes, acquires, releases, isControlBarrier, mayDiscard } = instruction.getEffects();
  const synchronizes = isControlBarrier || !acquires.isEmpty || !releases.isEmpty;
  const isAtomic = instruction.definition.category === 'Atomic';
  return synchronizes || isAtomic || mayDiscard || reads.hasAny(modes) || writes.hasAny(modes);
}

/** Returns the fences of `block` that lie between two atomics of one chain. */
function findInnerFences(block: Block, maxScope: Scope): Barrier[] {
  const innerFences: Barrier[] = [];
  let previous: FencedAtomic | undefined;
  for (let instruction = block.first; instruction; instruction = instruction.next) {
    const current = matchFencedAtomic(instruction, maxScope);
    if (current) {
      if (previous && areBarriersEqual(previous.release, current.release)) {
        innerFences.push(previous.acquire, current.release);
      }
      previous = current;
      instruction = current.acquire.instruction;
    } else if (previous && endsChain(instruction, previous.modes)) {
      previous = undefined;
    }
  }
  return innerFences;
}

/** Keeps only the first release and the last acquire of a chain of fenced atomics. It weakens SPIR-V and WGSL output. */
export const thinAtomicFences: Pass<ThinAtomicFencesOptions> = {
  name: 'thin-atomic-fences',
  apiVersion: 1,
  description: 'Removes the fences between successive atomics whose results are unused. For backends only.',
  isBackendOnly: true,
  options: {
    maxScope: { description: 'The widest memory scope to thin.', default: 'queue-family', choices: SCOPES },
  },
  preserves: ['control-flow'],
  run({ module, options, report }) {
    const message = 'removed between two atomics whose results are unused';
    for (const { blocks } of module.functions) {
      for (const fence of blocks.flatMap((block) => findInnerFences(block, options.maxScope))) {
        report({ severity: 'remark', rule: 'thinned', message, instruction: fence.instruction });
        fence.remove();
      }
    }
  },
};

export default thinAtomicFences;
