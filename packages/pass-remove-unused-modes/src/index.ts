/**
 * Removes from barriers the memory modes that a shader never accesses.
 * @module @fenceline/pass-remove-unused-modes
 */
import { type Barrier, BUFFER_MODES, getNarrowerScope, NO_MODES, type Pass } from '@fenceline/ir';

/** Other stages read the outputs and the task payload, so those always stay. */
const REMOVABLE_MODES = BUFFER_MODES.union(['image', 'shared']);

/**
 * For backends only. In the memory model such a fence can still relay the ordering of other shaders' accesses. On
 * hardware it has nothing to flush or invalidate: those shaders synchronise beyond the workgroup, with fences of their own.
 */
export const removeUnusedModes: Pass = {
  name: 'remove-unused-modes',
  apiVersion: 1,
  description: 'Removes from barriers the memory modes that the shader never accesses. For backends only.',
  isBackendOnly: true,
  preserves: ['control-flow'],
  acceptsUnknownInstructions: true,
  run({ module, report }) {
    const barriers: Barrier[] = [];
    module.forEachBarrier((barrier) => barrier.isPinned || barriers.push(barrier));
    let unusedModes = barriers
      .reduce((modes, barrier) => modes.union(barrier.modes), NO_MODES)
      .intersection(REMOVABLE_MODES);
    module.forEachInstruction((instruction) => {
      // The walk meets the instructions of the callee too.
      if (unusedModes.isEmpty || (instruction.opcode === 'FunctionCall' && instruction.getCallees()[0]?.entryBlock))
        return;
      const { reads, writes } = instruction.getEffects();
      const accessed = reads.union(writes);
      unusedModes = unusedModes.difference(accessed.hasAny(BUFFER_MODES) ? accessed.union(BUFFER_MODES) : accessed);
    });

    for (const barrier of barriers.filter(({ modes }) => modes.hasAny(unusedModes))) {
      const message = `the shader never accesses ${barrier.modes.intersection(unusedModes)}`;
      report({ severity: 'remark', rule: 'unused-mode', message, instruction: barrier.instruction });
      const modes = barrier.modes.difference(unusedModes);
      barrier.modes = modes;
      if (!modes.isEmpty) continue;
      if (barrier.isControlBarrier) barrier.clearMemoryPart();
      else barrier.remove();
    }
    // Workgroup memory is invisible outside the workgroup, so a wider scope only costs a cache flush.
    for (const barrier of barriers.filter(({ modes }) => modes.equals(['shared']))) {
      barrier.memoryScope = getNarrowerScope(barrier.memoryScope, 'workgroup');
    }
  },
};

export default removeUnusedModes;
