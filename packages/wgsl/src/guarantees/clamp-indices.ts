/** Keeps indices in bounds. A negative index compares as a large unsigned one. */
import type { Builder, Instruction } from '@fenceline/ir';
import { ImageOperand } from '../lowering/lower-textures.ts';
import { getLength, getMatchingType } from './shapes.ts';

/** Returns `index` limited to less than `count`. Both are scalars, or vectors of one length. */
function createClampedIndex(builder: Builder, index: Instruction, count: Instruction | number): Instruction {
  const type = getMatchingType(builder, index.type!, builder.types.getUint());
  const knownCount = typeof count === 'number' ? count : count.asInteger();
  if (knownCount === undefined) {
    const lastIndex = builder.create('ISub', type, [count, builder.constants.getSplat(type, 1)]);
    return builder.createGlsl('UMin', type, [index, lastIndex]);
  }
  const knownIndex = index.asInteger();
  if (knownIndex !== undefined && knownIndex >= 0 && knownIndex < knownCount) return index;
  const lastIndex = builder.constants.getUint(knownCount - 1);
  return knownIndex === undefined ? builder.createGlsl('UMin', type, [index, lastIndex]) : lastIndex;
}

export function clampAccessChain(builder: Builder, chain: Instruction): void {
  for (const step of chain.getAccessChainSteps()) {
    // A binding holds at least one element of a runtime-sized array.
    const count = step.index.asInteger() === 0 ? undefined : builder.createElementCount(step);
    if (count) chain.setOperand(step.operandIndex, createClampedIndex(builder, step.index, count));
  }
}

export function clampComponentIndex(builder: Builder, instruction: Instruction): void {
  const position = instruction.operands.length - 1;
  const count = getLength(instruction.getOperand(0).type!);
  instruction.setOperand(position, createClampedIndex(builder, instruction.getOperand(position), count));
}

/** Clamps the coordinates, layer, level and sample of a texel read. Vulkan itself discards an invalid write. */
export function clampTexelAddress(builder: Builder, read: Instruction): void {
  const image = read.getOperand(0);
  const coordinates = read.getOperand(1);
  const uint = builder.types.getUint();
  const hasLevel = read.operands[2] === ImageOperand.Lod;
  builder.module.addCapability('ImageQuery');
  if (read.operands.length > 3 && read.getOperand(3).asInteger() !== 0) {
    const count = builder.create(hasLevel ? 'ImageQueryLevels' : 'ImageQuerySamples', uint, [image]);
    read.setOperand(3, createClampedIndex(builder, read.getOperand(3), count));
  }
  const sizeType = getMatchingType(builder, coordinates.type!, uint);
  const size = hasLevel
    ? builder.create('ImageQuerySizeLod', sizeType, [image, read.getOperand(3)])
    : builder.create('ImageQuerySize', sizeType, [image]);
  read.setOperand(1, createClampedIndex(builder, coordinates, size));
}
