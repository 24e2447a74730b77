import type { ShaderFunction } from '../module/function.ts';
import type { Instruction } from '../module/instruction.ts';
import type { FunctionAnalysis } from './analysis.ts';

/** The position of each instruction of a function's blocks, in layout order. */
export class InstructionIndices {
  private readonly indices = new Map<Instruction, number>();

  /** Numbers the instructions. Passes request the analysis `instruction-indices`. */
  constructor(target: ShaderFunction) {
    target.forEachInstruction((instruction) => this.indices.set(instruction, this.indices.size));
  }

  /** The number of instructions. */
  get count(): number {
    return this.indices.size;
  }

  /** Returns the position of `instruction`, from 0. */
  getIndex(instruction: Instruction): number {
    const index = this.indices.get(instruction);
    if (index === undefined) throw new RangeError(`${instruction.describe()} is not in a block of this function`);
    return index;
  }
}

/** Computes {@link InstructionIndices}. */
export const instructionIndicesAnalysis: FunctionAnalysis<InstructionIndices> = {
  name: 'instruction-indices',
  scope: 'function',
  compute: (target) => new InstructionIndices(target),
};
