import { getPointeeType, getPostorder, type Instruction } from '@fenceline/ir';

/** A size is `NaN` when a specialisation constant decides it. */
interface TypeLayout {
  readonly size: number;
  readonly alignment: number;
}

const ADDRESS_LAYOUT: TypeLayout = { size: 8, alignment: 8 };
const UNKNOWN_LAYOUT: TypeLayout = { size: NaN, alignment: 1 };

function roundUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

function getNestedTypes(type: Instruction): readonly Instruction[] {
  const description = type.asType();
  return description.kind === 'struct' ? description.members : 'element' in description ? [description.element] : [];
}

/** Lays out `members` in order. `getOffset` returns the explicit offset of a member that has one. */
function computeStructLayout(members: readonly TypeLayout[], getOffset?: (index: number) => unknown): TypeLayout {
  let [size, alignment] = [0, 1];
  for (const [index, member] of members.entries()) {
    const offset = Number(getOffset?.(index) ?? roundUp(size, member.alignment));
    size = Math.max(size, offset + member.size);
    alignment = Math.max(alignment, member.alignment);
  }
  return { size, alignment };
}

/** Applies the standard storage buffer layout, by which Vulkan bounds workgroup memory, or the explicit one. */
function computeTypeLayout(type: Instruction, nested: readonly TypeLayout[]): TypeLayout {
  const description = type.asType();
  const element = nested[0] ?? UNKNOWN_LAYOUT;
  const stride = Number(type.getDecoration('ArrayStride')?.[0] ?? roundUp(element.size, element.alignment));
  switch (description.kind) {
    case 'bool':
      return { size: 4, alignment: 4 };
    case 'int':
    case 'float':
      return { size: description.width / 8, alignment: description.width / 8 };
    case 'vector':
      return { size: element.size * description.length, alignment: element.size * (description.length > 2 ? 4 : 2) };
    case 'matrix':
      return { size: stride * description.length, alignment: element.alignment };
    case 'array':
      return { size: stride * (description.length?.asInteger() ?? NaN), alignment: element.alignment };
    case 'struct': {
      const { size, alignment } = computeStructLayout(nested, (index) => type.getDecoration('Offset', index)?.[0]);
      return { size: type.hasDecoration('Block') ? size : roundUp(size, alignment), alignment };
    }
    case 'pointer':
      return ADDRESS_LAYOUT;
    default:
      return UNKNOWN_LAYOUT;
  }
}

/** Returns the size of the workgroup variables `variables`, or `null` if it is not a constant. */
export function computeSharedMemoryBytes(variables: readonly Instruction[]): number | null {
  // An untyped variable has its data type as an operand.
  const types = variables.flatMap((variable) => getPointeeType(variable) ?? variable.getIdOperands().slice(0, 1));
  const layouts = new Map<Instruction, TypeLayout>();
  const getLayout = (type: Instruction): TypeLayout => layouts.get(type) ?? UNKNOWN_LAYOUT;
  for (const type of getPostorder(types, getNestedTypes)) {
    layouts.set(type, computeTypeLayout(type, getNestedTypes(type).map(getLayout)));
  }
  // All `Block` variables start at offset 0.
  const blocksAlias = types.some((type) => type.hasDecoration('Block'));
  const { size } = computeStructLayout(types.map(getLayout), blocksAlias ? () => 0 : undefined);
  return Number.isNaN(size) ? null : size;
}
