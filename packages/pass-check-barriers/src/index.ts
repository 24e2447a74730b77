/**
 * Rejects the barriers that no GPU backend can lower.
 * @module @fenceline/pass-check-barriers
 */
import {
  type BarrierFields,
  compareScopes,
  type EntryPoint,
  InputError,
  type Instruction,
  type Pass,
} from '@fenceline/ir';

/** Returns the fields of `instruction` if it is a scoped or legacy barrier. One that the hardware lacks is an error. */
export function getSupportedBarrier(instruction: Instruction, entryPoint: EntryPoint): BarrierFields | undefined {
  const { definition, location } = instruction;
  if (definition.category === 'Barrier') {
    const reason = 'it supports plain barriers whose scopes and semantics are constants that Vulkan allows';
    throw new InputError(`the backend cannot lower ${definition.name}: ${reason}`, location);
  }
  const barrier = definition.intrinsic && instruction.getEffects().barrier;
  if (!barrier || compareScopes(barrier.executionScope, 'subgroup') <= 0) return barrier;
  const { stage, hasSharedOutputs } = entryPoint;
  const hasWorkgroups = hasSharedOutputs || stage === 'compute' || stage === 'kernel';
  if (barrier.executionScope === 'workgroup' && hasWorkgroups) return barrier;
  throw new InputError(
    `the target has no barrier with execution scope ${barrier.executionScope} in a ${stage} shader`,
    location,
  );
}

/** Rejects what selection would reject, before an optimisation can delete it. */
export const checkBarriers: Pass = {
  name: 'check-barriers',
  apiVersion: 1,
  description: 'Rejects barriers with unknown scopes or an execution scope beyond the workgroup. For backends.',
  preserves: ['all'],
  acceptsUnknownInstructions: true,
  run({ module, analyses }) {
    for (const entryPoint of module.entryPoints) {
      for (const shaderFunction of analyses.get('call-graph').getReachableFunctions(entryPoint.function)) {
        shaderFunction.forEachInstruction((instruction) => getSupportedBarrier(instruction, entryPoint));
      }
    }
  },
};

export default checkBarriers;
