/**
 * Merges neighbouring barriers under a policy.
 * @module @fenceline/pass-combine-barriers
 */
import { type Barrier, type Block, type Effects, type Pass, SYNCHRONIZABLE_MODES } from '@fenceline/ir';
import { type CombinePolicy, defaultPolicy, equalFencesPolicy, intelPolicy, nakPolicy } from './policies.ts';

export * from './policies.ts';

/** The options of {@link combineBarriers}. */
export interface CombineBarriersOptions {
  /** Decides which barriers merge, and into what. */
  readonly policy: CombinePolicy;
}

/** Whether a barrier may move across an instruction: no other invocation can observe the difference. */
function isTransparent({ reads, writes, hasSideEffects, isConvergent, isOpaque }: Effects): boolean {
  const accessed = reads.union(writes);
  if (isConvergent || isOpaque || accessed.hasAny(SYNCHRONIZABLE_MODES) || accessed.has('other')) return false;
  return !hasSideEffects || !writes.isEmpty;
}

/** Merges the barriers of `block`, each into the one before it. */
function combineInBlock(block: Block, policy: CombinePolicy, onMerge: (removed: Barrier) => void): void {
  let run: Barrier[] = [];
  for (let next = block.first; next;) {
    const instruction = next;
    next = instruction.next;
    const barrier = instruction.asBarrier();
    if (!barrier || barrier.isPinned) {
      if (run.length > 0 && !isTransparent(instruction.getEffects())) run = [];
      continue;
    }
    run.push(barrier);
    // A merged barrier may be acceptable to the one that refused its parts.
    while (run.length >= 2) {
      const [earlier, later] = run.slice(-2) as [Barrier, Barrier];
      const merged = policy(earlier.fields, later.fields, earlier.instruction.next === later.instruction);
      if (!merged) break;
      // The control barrier survives, so that its source line still names it.
      const [kept, removed] = later.isControlBarrier && !earlier.isControlBarrier ? [later, earlier] : [earlier, later];
      kept.update(merged);
      onMerge(removed);
      removed.remove();
      run.splice(-2, 2, kept);
    }
  }
}

/** Merges barriers of one block between which nothing accesses shared memory or involves other invocations. */
export const combineBarriers: Pass<CombineBarriersOptions> = {
  name: 'combine-barriers',
  apiVersion: 1,
  description: 'Merges neighbouring barriers.',
  options: {
    policy: {
      description: 'Which barriers merge.',
      default: defaultPolicy,
      choices: { default: defaultPolicy, 'equal-fences': equalFencesPolicy, intel: intelPolicy, nak: nakPolicy },
    },
  },
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run({ module, options, report }) {
    const onMerge = ({ instruction }: Barrier): void =>
      report({ severity: 'remark', rule: 'merged', message: 'the barrier next to it now does its work', instruction });
    for (const { blocks } of module.functions) {
      for (const block of blocks) combineInBlock(block, options.policy, onMerge);
    }
  },
};

export default combineBarriers;
