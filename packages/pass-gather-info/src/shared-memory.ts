import { NaturalLayout } from '@fenceline/analysis';
import { getPointeeType, type Instruction } from '@fenceline/ir';

/** Returns the size of the workgroup variables `variables`, or `null` if it is not a constant. */
export function computeSharedMemoryBytes(variables: readonly Instruction[]): number | null {
  // An untyped variable has its data type as an operand.
  const types = variables.flatMap((variable) => getPointeeType(variable) ?? variable.getIdOperands().slice(0, 1));
  // Vulkan bounds workgroup memory by the standard storage buffer layout, unless it has an explicit one.
  const layout = new NaturalLayout({ usesDecorations: true });
  // All `Block` variables start at offset 0.
  const blocksAlias = types.some((type) => type.hasDecoration('Block'));
  const { size } = layout.getSequenceExtent(types, blocksAlias ? () => 0 : undefined);
  return Number.isNaN(size) ? null : size;
}
