import type { Builder, Instruction } from '@fenceline/ir';

/** Returns the number of components of a vector type, and 1 for a scalar type. */
export function getLength(type: Instruction): number {
  return type.opcode === 'TypeVector' ? type.getLiteral(1) : 1;
}

/** Returns the scalar or vector type that has the shape of `type` and components of type `scalar`. */
export function getMatchingType({ types }: Builder, type: Instruction, scalar: Instruction): Instruction {
  return getLength(type) === 1 ? scalar : types.getVector(scalar, getLength(type));
}
