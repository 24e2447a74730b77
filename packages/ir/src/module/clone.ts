import { UNKNOWN_DEFINITION } from '../grammar/opcodes.ts';
import { attachAnnotation, isAnnotation } from './annotations.ts';
import type { ShaderFunction } from './function.ts';
import { Instruction, type Operand } from './instruction.ts';
import type { InstructionList } from './instruction-list.ts';
import { SECTION_NAMES } from './layout.ts';
import { ShaderModule } from './module.ts';

/** Called with each instruction that is cloned, and its copy. */
export type CloneObserver = (original: Instruction, copy: Instruction) => void;

/** Copies instructions, and redirects their operands through `mapValue`. */
class Cloner {
  constructor(
    /** Returns the counterpart of a value, which may still be an empty placeholder. */
    private readonly mapValue: (value: Instruction) => Instruction,
    private readonly copiesDebugRecords: boolean,
    private readonly observe: CloneObserver | undefined,
  ) {}

  cloneInstruction(original: Instruction, recordParent: InstructionList): Instruction {
    const { definition } = original;
    const copy =
      original.id === 0 ? new Instruction(definition, 0, undefined, original.operands) : this.mapValue(original);
    const operands: Operand[] = original.operands.slice();
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (typeof operand === 'object') operands[index] = this.mapValue(operand);
    }
    copy.definition = definition;
    copy.type = original.type && this.mapValue(original.type);
    copy.operands = operands;
    copy.location = original.location;
    if (definition.name === 'barrier') copy.attributes = original.attributes;
    if (original.debugRecords && this.copiesDebugRecords) {
      copy.debugRecords = this.cloneRecords(original.debugRecords, recordParent);
    }
    this.observe?.(original, copy);
    return copy;
  }

  cloneRecords(records: readonly Instruction[], parent: InstructionList): Instruction[] {
    return records.map((record) => Object.assign(this.cloneInstruction(record, parent), { parent }));
  }

  cloneList(source: InstructionList, destination: InstructionList): void {
    const recordParent = destination.function?.parameters ?? destination;
    for (let instruction = source.first; instruction !== undefined; instruction = instruction.next) {
      destination.insert(this.cloneInstruction(instruction, recordParent));
    }
  }

  cloneFunction(original: ShaderFunction, module: ShaderModule): ShaderFunction {
    const copy = module.addFunction(this.cloneInstruction(original.declaration, module.sections.globals));
    this.cloneList(original.parameters, copy.parameters);
    for (const block of original.blocks) {
      const blockCopy = copy.createBlock(copy.lastBlock, this.cloneInstruction(block.label, copy.parameters));
      if (block.merge) blockCopy.setMerge(this.cloneInstruction(block.merge, copy.parameters));
      this.cloneList(block, blockCopy);
    }
    copy.end = this.cloneInstruction(original.end, copy.parameters);
    return copy;
  }
}

/** Returns a detached copy of `original` with a new id, and without annotations. `mapValue` redirects its operands. */
export function cloneInstruction(original: Instruction, mapValue?: (value: Instruction) => Instruction): Instruction {
  const operands: Operand[] = original.operands.slice();
  for (let index = 0; mapValue && index < operands.length; index++) {
    const operand = operands[index];
    if (typeof operand === 'object') operands[index] = mapValue(operand);
  }
  const id = original.id === 0 ? 0 : original.parent!.module.idBound++;
  const copy = new Instruction(original.definition, id, original.type, operands);
  copy.location = original.location;
  if (original.opcode === 'barrier') copy.attributes = original.attributes;
  return copy;
}

/** Returns an empty module with the header of `module`, and a cloner that keeps ids. */
function startModuleCopy(
  module: ShaderModule,
  includeDebugRecords: boolean,
  observe?: CloneObserver,
): { copy: ShaderModule; cloner: Cloner } {
  const { version, generator, schema, isBigEndian, idBound, sourceLanguage, hasUnknownInstructions } = module;
  const header = { version, generator, schema, isBigEndian, idBound, sourceLanguage, hasUnknownInstructions };
  const copy = Object.assign(new ShaderModule(), header);
  const values = new Array<Instruction | undefined>(idBound);
  const mapValue = ({ id, operands }: Instruction): Instruction =>
    (values[id] ??= new Instruction(UNKNOWN_DEFINITION, id, undefined, operands));
  return { copy, cloner: new Cloner(mapValue, includeDebugRecords, observe) };
}

/**
 * Returns a copy of the part of `module` that `parts` lists in layout order: instructions outside functions, and the
 * declarations of functions. They must include all that they refer to. The copy has no debug records.
 */
export function cloneModuleParts(module: ShaderModule, parts: readonly Instruction[]): ShaderModule {
  const { copy, cloner } = startModuleCopy(module, false);
  const sections = new Map(SECTION_NAMES.map((name) => [module.sections[name], copy.sections[name]]));
  for (const part of parts) {
    const section = sections.get(part.parent!);
    if (!section) {
      cloner.cloneFunction(part.function!, copy);
      continue;
    }
    const instruction = cloner.cloneInstruction(part, section);
    section.insert(instruction);
    if (isAnnotation(instruction)) attachAnnotation(instruction);
  }
  return copy;
}

/** Returns an independent copy of `module` with the same ids. Without its debug records, it still has locations. */
export function cloneModule(
  module: ShaderModule,
  observe?: CloneObserver,
  options = { includeDebugRecords: true },
): ShaderModule {
  const { copy, cloner } = startModuleCopy(module, options.includeDebugRecords, observe);
  for (const name of SECTION_NAMES) {
    cloner.cloneList(module.sections[name], copy.sections[name]);
    copy.sections[name].forEach((instruction) => {
      if (isAnnotation(instruction)) attachAnnotation(instruction);
    });
  }
  for (const original of module.functions) cloner.cloneFunction(original, copy);
  copy.trailingDebugRecords = cloner.cloneRecords(module.trailingDebugRecords, copy.sections.globals);
  return copy;
}

/** Appends a copy of `original`, with new ids, to its module. The copy keeps locations but not debug records. */
export function cloneFunction(original: ShaderFunction, observe?: CloneObserver): ShaderFunction {
  const { module } = original;
  const values = new Map<Instruction, Instruction>();
  const mapValue = (value: Instruction): Instruction => {
    if (value.function !== original) return value;
    let copy = values.get(value);
    if (!copy) values.set(value, (copy = new Instruction(UNKNOWN_DEFINITION, module.idBound++, undefined, [])));
    return copy;
  };
  const copy = new Cloner(mapValue, false, observe).cloneFunction(original, module);
  for (const [value, valueCopy] of values) module.copyAnnotations(value, valueCopy);
  return copy;
}
