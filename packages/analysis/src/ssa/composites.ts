import { getElementType, type Instruction } from '@fenceline/ir';

/** Returns the number of elements of a composite type, unless a specialisation constant or the device decides it. */
export function getElementCount(type: Instruction): number | undefined {
  const description = type.asType();
  switch (description.kind) {
    case 'struct':
      return description.members.length;
    case 'vector':
    case 'matrix':
      return description.length;
    case 'array':
      return description.length?.asInteger();
    default:
      return undefined;
  }
}

/** Returns the element at `index` of `composite` if a constant or a constructor gives it without an instruction. */
export function findElement(composite: Instruction, index: number): Instruction | undefined {
  const type = composite.type!;
  switch (composite.opcode) {
    case 'ConstantComposite':
    case 'SpecConstantComposite':
    case 'CompositeConstruct':
      return composite.operands.length === getElementCount(type)
        ? (composite.operands[index] as Instruction)
        : undefined;
    case 'ConstantNull':
    case 'Undef': {
      const { constants } = composite.parent!.module;
      const elementType = getElementType(type, index);
      if (!elementType) return undefined;
      return composite.opcode === 'Undef' ? constants.getUndefined(elementType) : constants.getNull(elementType);
    }
    default:
      return undefined;
  }
}
