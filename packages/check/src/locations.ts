import type { Instruction, ShaderModule } from '@fenceline/ir';
import type { FindingLocation } from './types.ts';

/** Numbers the instructions of a module in the order of its binary form, on first use. */
export class InstructionIndex {
  private instructions: Instruction[] | undefined;
  private indices: Map<Instruction, number> | undefined;

  constructor(private readonly module: ShaderModule) {}

  /** Returns the instruction with `index`. */
  getInstruction(index: number): Instruction | undefined {
    return this.listInstructions()[index];
  }

  /** Returns the index of `instruction`. */
  getIndex(instruction: Instruction): number {
    this.indices ??= new Map(this.listInstructions().map((current, index) => [current, index]));
    return this.indices.get(instruction) ?? -1;
  }

  /** Returns the location of `instruction` in a finding. */
  getLocation(instruction: Instruction, message?: string): FindingLocation {
    return { ...instruction.location, instruction: this.getIndex(instruction), ...(message ? { message } : {}) };
  }

  private listInstructions(): Instruction[] {
    if (!this.instructions) {
      const instructions: Instruction[] = (this.instructions = []);
      this.module.forEachInLayoutOrder((instruction) => instructions.push(instruction));
    }
    return this.instructions;
  }
}
