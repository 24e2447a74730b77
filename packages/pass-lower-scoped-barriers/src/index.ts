/**
 * Splits scoped barriers into a fence and a control barrier.
 * @module @fenceline/pass-lower-scoped-barriers
 */
import { type Barrier, LEGACY_BARRIERS, type Pass, type PassContext } from '@fenceline/ir';

/** The options of {@link lowerScopedBarriers}. */
export interface LowerScopedBarriersOptions {
  /** Whether the target runs a subgroup in lockstep, so that subgroup execution scope needs no instruction. */
  readonly dropSubgroupBarriers: boolean;
}

/**
 * Moves the execution scope of `barrier` into a `control_barrier` after it, and deletes the barrier if it has no memory
 * half. A barrier stays whole if `control_barrier` cannot stand for its execution scope.
 */
export function splitBarrier(
  barrier: Barrier,
  { builder, options, report }: PassContext<LowerScopedBarriersOptions>,
): void {
  const { executionScope, instruction } = barrier;
  if (executionScope === 'subgroup' && !options.dropSubgroupBarriers) return;
  if (executionScope === 'workgroup') {
    builder.setCursorAfter(instruction).create(LEGACY_BARRIERS.control_barrier, undefined);
  } else if (executionScope !== 'none' && executionScope !== 'invocation' && executionScope !== 'subgroup') {
    const message = `control_barrier cannot express the execution scope ${executionScope}, so the barrier stays scoped`;
    return report({ severity: 'warning', rule: 'unsupported-execution-scope', message, instruction });
  }
  // A memory half without modes stays: on some targets its semantics alone cost an instruction.
  if (barrier.memoryScope === 'none' || barrier.semantics.isEmpty) barrier.remove();
  else barrier.executionScope = 'none';
}

/** Splits each barrier that has an execution scope into its memory part and, at workgroup scope, a `control_barrier`. */
export const lowerScopedBarriers: Pass<LowerScopedBarriersOptions> = {
  name: 'lower-scoped-barriers',
  apiVersion: 1,
  description: 'Splits each workgroup barrier into a fence and a control_barrier. For backends.',
  options: {
    dropSubgroupBarriers: {
      description: 'Clears subgroup execution scope, for a target whose subgroups run in lockstep.',
      default: false,
    },
  },
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run(context) {
    context.module.forEachBarrier((barrier) => splitBarrier(barrier, context));
  },
};

export default lowerScopedBarriers;
