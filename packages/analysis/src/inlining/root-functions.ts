import type { ShaderFunction, ShaderModule } from '@fenceline/ir';

/** Returns the functions that are used from outside any function: entry points, exports and those that a global names. */
export function findRootFunctions(module: ShaderModule): Set<ShaderFunction> {
  const roots = new Set(module.entryPoints.map((entryPoint) => entryPoint.function));
  for (const target of module.functions) if (target.declaration.hasDecoration('LinkageAttributes')) roots.add(target);
  for (let declaration = module.sections.globals.first; declaration; declaration = declaration.next) {
    if (declaration.definition.category === 'Type-Declaration' || declaration.opcode === 'Constant') continue;
    for (const callee of declaration.getCallees()) roots.add(callee);
  }
  return roots;
}
