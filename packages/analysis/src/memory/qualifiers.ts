import type { Instruction, ShaderModule } from '@fenceline/ir';

/** Whether `module` decorates anything `Coherent` or `Volatile`. If not, no access needs its decorations looked up. */
export function hasCoherentOrVolatileMemory(module: ShaderModule): boolean {
  let isFound = false;
  const visit = ({ definition, operands }: Instruction): void => {
    isFound ||=
      definition.category === 'Annotation' && (operands.includes('Coherent') || operands.includes('Volatile'));
  };
  module.sections.decorations.forEach(visit);
  // A misplaced decoration stays among the declarations.
  module.sections.globals.forEach(visit);
  return isFound;
}
