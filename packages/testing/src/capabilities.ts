import { fail } from 'node:assert';
import type { Capability, Instruction, Opcode, ShaderModule } from '@fenceline/ir';

/** The operations that may use a value of 8 or 16 bits in a module that has only the storage capabilities. */
const STORAGE_OPERATIONS: readonly Opcode[] = ['Store', 'CopyObject', 'FConvert', 'UConvert', 'SConvert'];

/** The capabilities that a module lacks, by what needs each. */
export type MissingCapabilities = Map<string, Capability>;

function getArithmeticCapability(declaration: Instruction | undefined): Capability | undefined {
  const type = declaration?.asType();
  if (type?.kind === 'vector') return getArithmeticCapability(type.element);
  if (!type || !('width' in type) || type.width === 32 || (type.kind === 'float' && type.encoding)) return undefined;
  return `${type.kind === 'int' ? 'Int' : 'Float'}${type.width}` as Capability;
}

/** Finds the types and operations of `module` whose arithmetic capability, such as `Float16`, it does not declare. */
export function findMissingCapabilities(module: ShaderModule): MissingCapabilities {
  const missing: MissingCapabilities = new Map();
  const checkType = (type: Instruction | undefined, subject: string): void => {
    const capability = getArithmeticCapability(type);
    if (capability && !module.hasCapability(capability)) missing.set(`${subject} that needs ${capability}`, capability);
  };
  for (const declaration of module.sections.globals) checkType(declaration, 'a type');
  if (missing.size === 0) return missing;
  module.forEachInstruction((instruction) => {
    if (STORAGE_OPERATIONS.includes(instruction.opcode) || instruction.definition.intrinsic) return;
    for (const { type } of instruction.getIdOperands()) checkType(type, 'an operation');
  });
  return missing;
}

/** Fails if `module` lacks a capability for another reason than it did before the run, in `initiallyMissing`. */
export function checkCapabilities(module: ShaderModule, initiallyMissing: MissingCapabilities): void {
  for (const [reason, capability] of findMissingCapabilities(module)) {
    if (!initiallyMissing.has(reason)) fail(`the pipeline added ${reason}: call module.addCapability('${capability}')`);
  }
}
