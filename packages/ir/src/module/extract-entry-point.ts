import { cloneModule, cloneModuleParts } from './clone.ts';
import type { Instruction } from './instruction.ts';
import { SECTION_NAMES } from './layout.ts';
import type { ShaderModule } from './module.ts';

const SHARED_SECTION_NAMES = ['capabilities', 'extensions', 'imports', 'memoryModel'] as const;

/** Whether `instruction` affects every entry point although none refers to it. */
function isModuleWide({ opcode, operands }: Instruction): boolean {
  if (opcode === 'Decorate') return operands[1] === 'BuiltIn' && operands[2] === 'WorkgroupSize';
  return opcode === 'TypeForwardPointer' || opcode === 'SamplerImageAddressingModeNV';
}

/** Returns `roots` with all that they refer to, with its annotations, and with the contents of the functions among it. */
function collectDependencies(roots: readonly Instruction[]): Set<Instruction> {
  const found = new Set(roots);
  for (const instruction of found) {
    const { type, operands, annotations = [], function: owner } = instruction;
    if (type) found.add(type);
    for (const operand of operands) if (typeof operand === 'object') found.add(operand);
    for (const annotation of annotations) found.add(annotation);
    if (owner) found.add(owner.declaration);
    if (instruction !== owner?.declaration) continue;
    for (const parameter of owner.parameters) found.add(parameter);
    for (const block of owner.blocks) found.add(block.label);
    owner.forEachInstruction((inner) => void found.add(inner));
  }
  return found;
}

/** Raw words may hide any reference, so such a module keeps everything but its other entry points. */
function extractWithAllDefinitions(original: ShaderModule, entryPointIndex: number): ShaderModule {
  const module = cloneModule(original);
  const { entryPoints } = module;
  if (entryPoints.length === 1) return module;
  const kept = entryPoints[entryPointIndex]!;
  for (const entryPoint of entryPoints) if (entryPoint !== kept) entryPoint.instruction.remove();
  module.sections.executionModes.forEach((mode) => {
    if (mode.operands[0] !== kept.function.declaration) mode.remove();
  });
  return module;
}

/**
 * Returns a function that copies one entry point of `module`, given by its index, into a module of its own. With
 * several entry points the copy holds only what that one uses, so that its cost does not grow with their number.
 */
export function createEntryPointExtractor(module: ShaderModule): (entryPointIndex: number) => ShaderModule {
  const { entryPoints, sections } = module;
  if (entryPoints.length === 1 || module.hasUnknownInstructions)
    return (entryPointIndex) => extractWithAllDefinitions(module, entryPointIndex);

  const allParts = SECTION_NAMES.flatMap((name) => sections[name].toArray()).concat(
    module.functions.map(({ declaration }) => declaration),
  );
  const positions = new Map(allParts.map((part, position) => [part, position]));
  const sharedParts = SHARED_SECTION_NAMES.flatMap((name) => sections[name].toArray()).concat(
    allParts.filter(isModuleWide),
  );
  const modesByFunction = new Map<unknown, Instruction[]>();
  for (const mode of sections.executionModes)
    modesByFunction.set(mode.operands[0], [...(modesByFunction.get(mode.operands[0]) ?? []), mode]);

  return (entryPointIndex) => {
    const { instruction, function: target } = entryPoints[entryPointIndex]!;
    const roots = [...sharedParts, instruction, ...(modesByFunction.get(target.declaration) ?? [])];
    const parts = [...collectDependencies(roots)].filter((part) => positions.has(part));
    return cloneModuleParts(
      module,
      parts.sort((left, right) => positions.get(left)! - positions.get(right)!),
    );
  };
}
