import type { Instruction, ShaderModule } from '@fenceline/ir';

export const wrapBody = (body: string) => `@compute @workgroup_size(1) fn main() { ${body} }`;

export function getError(run: () => unknown) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('expected an error');
}

export function findInstructions(module: ShaderModule, opcode: string): Instruction[] {
  const found: Instruction[] = [];
  module.forEachInstruction((instruction) => {
    if (instruction.opcode === opcode || instruction.glslOpcode === opcode) found.push(instruction);
  });
  return found;
}

export const getBarriers = (module: ShaderModule) =>
  findInstructions(module, 'barrier').map((barrier) => barrier.asBarrier()!);
