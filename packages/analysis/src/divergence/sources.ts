import type { BuiltIn, Instruction } from '@fenceline/ir';
import type { DivergenceScope } from './facts.ts';

const WORKGROUP_UNIFORM_BUILT_INS: ReadonlySet<unknown> = new Set<BuiltIn>([
  'NumWorkgroups',
  'WorkgroupSize',
  'WorkgroupId',
  'NumSubgroups',
  'SubgroupSize',
  'DeviceIndex',
  'DrawIndex',
  'PatchVertices',
  'WarpsPerSMNV',
  'SMCountNV',
]);

/** Returns why the input `variable` differs within `scope`, unless it is uniform. */
export function describeDivergentInput(variable: Instruction, scope: DivergenceScope): string | undefined {
  const builtIn = variable.getDecoration('BuiltIn')?.[0] as string | undefined;
  if (WORKGROUP_UNIFORM_BUILT_INS.has(builtIn) || (builtIn === 'SubgroupId' && scope === 'subgroup')) return undefined;
  return builtIn ? `reads the built-in ${builtIn}` : 'reads an input of the invocation';
}

const SUBGROUP_WIDE =
  /^(GroupNonUniform(All|Any|AllEqual|Ballot|BroadcastFirst)|Subgroup(All|Any|AllEqual|Ballot|FirstInvocation)KHR)$/;

/**
 * Returns the operands that decide whether the convergent `instruction` is uniform in a subgroup, or `undefined` if its
 * result may differ whatever they are.
 */
export function getSubgroupDependencies(instruction: Instruction): Instruction[] | undefined {
  const { opcode, operands } = instruction;
  switch (opcode) {
    case 'GroupNonUniformBroadcast':
    case 'GroupNonUniformShuffle':
      return [instruction.getOperand(2)];
    case 'SubgroupReadInvocationKHR':
      return [instruction.getOperand(1)];
    case 'GroupNonUniformBallotBitExtract':
    case 'GroupNonUniformBallotFindLSB':
    case 'GroupNonUniformBallotFindMSB':
      return instruction.getIdOperands();
    case 'GroupNonUniformBallotBitCount':
      return operands[1] === 'Reduce' ? instruction.getIdOperands() : undefined;
    default:
      return SUBGROUP_WIDE.test(opcode) || (opcode.startsWith('Group') && operands[1] === 'Reduce') ? [] : undefined;
  }
}
