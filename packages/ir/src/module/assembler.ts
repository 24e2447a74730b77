import { type Construct, StructureTree } from '../analyses/structure.ts';
import { InputError, type SourceLocation } from '../errors.ts';
import { type OpcodeDefinition, UNKNOWN_DEFINITION } from '../grammar/opcodes.ts';
import { attachAnnotation, isAnnotation } from './annotations.ts';
import type { Block } from './block.ts';
import { decodeLineRecord, isLineRecord } from './debug-records.ts';
import type { ShaderFunction } from './function.ts';
import { Instruction, type Operand } from './instruction.ts';
import type { InstructionList } from './instruction-list.ts';
import { getSectionName, SECTION_NAMES, type SectionName } from './layout.ts';
import type { ShaderModule } from './module.ts';
import { checkReferences } from './references.ts';
import { TypeChecker } from './type-checker.ts';

/** The highest id bound that a module may have: SPIR-V's universal limit. */
export const MAX_ID_BOUND = 0x3fffff;

/** The deepest nesting of ifs, switches and loops: four times SPIR-V's universal limit. */
const MAX_CONSTRUCT_DEPTH = 4095;

const NO_OPERANDS: readonly Operand[] = [];
const NO_TARGETS: readonly Instruction[] = [];

/**
 * Builds a module from a flat stream of instructions in SPIR-V's order. Format readers decode operands and leave the
 * structure, and its errors, to this class.
 */
export class ModuleAssembler {
  /** The reader's position in its input. After an error, the position of the instruction at fault. */
  position = 0;
  private readonly values: (Instruction | undefined)[];
  /** The instructions with an operand that was defined later, with their positions. */
  private readonly forwardUsers: { user: Instruction; position: number; targets: readonly Instruction[] }[] = [];
  private forwardTargets: Instruction[] | undefined = undefined;
  private readonly typeChecker = new TypeChecker();
  private sectionName: SectionName = 'capabilities';
  private section: InstructionList;
  private function: ShaderFunction | undefined = undefined;
  /** The number of merge instructions in the current function. */
  private constructCount = 0;
  /** The functions with enough constructs to exceed the nesting limit, each with the position of its end. */
  private readonly largeFunctions = new Map<ShaderFunction, number>();
  private block: Block | undefined = undefined;
  private debugRecords: Instruction[] | undefined = undefined;
  private location: SourceLocation | undefined = undefined;

  /** Starts on the empty `module`, whose `idBound` is set. */
  constructor(private readonly module: ShaderModule) {
    this.values = new Array<Instruction | undefined>(Math.min(module.idBound, 0x10000));
    this.section = module.sections.capabilities;
  }

  /** Returns the instruction that defines `id`, or a placeholder that its definition later fills in. */
  getValue(id: number): Instruction {
    const value =
      this.values[id] ?? (this.values[id] = this.createValue(UNKNOWN_DEFINITION, id, undefined, NO_OPERANDS));
    if (value.parent === undefined) this.addForwardTarget(value);
    return value;
  }

  /** Appends an instruction. `id` is ignored if the operation has no result. */
  append(
    definition: OpcodeDefinition,
    id: number,
    type: Instruction | undefined,
    operands: readonly Operand[],
  ): Instruction {
    const instruction = definition.hasResult
      ? this.defineValue(definition, id, type, operands)
      : new Instruction(definition, 0, undefined, operands);
    if (type !== undefined && type.definition.category !== 'Type-Declaration') this.checkType(type);
    if (this.forwardTargets !== undefined || namesBlockOrFunction(definition)) {
      this.forwardUsers.push({
        user: instruction,
        position: this.position,
        targets: this.forwardTargets ?? NO_TARGETS,
      });
      this.forwardTargets = undefined;
    }
    if (definition === UNKNOWN_DEFINITION) this.module.hasUnknownInstructions = true;

    if (this.isDebugRecord(instruction)) {
      this.appendDebugRecord(instruction);
      return instruction;
    }
    instruction.location = this.location;
    if (this.function === undefined) this.appendOutsideFunction(instruction);
    else this.appendInsideFunction(instruction, this.function);
    instruction.debugRecords = this.debugRecords;
    this.debugRecords = undefined;
    return instruction;
  }

  /** Checks what only the whole module shows, and returns it. */
  finish(): ShaderModule {
    const { module } = this;
    if (this.function) throw new InputError(`the module ends inside function ${this.function.name}`);
    for (const { user, position, targets } of this.forwardUsers) {
      const endPosition = this.position;
      this.position = position;
      checkReferences(module, user, targets);
      this.position = endPosition;
    }
    if (!module.sections.memoryModel.first) throw new InputError('the module has no MemoryModel instruction');
    for (const [target, position] of this.largeFunctions) {
      this.position = position;
      checkConstructDepth(target);
    }
    module.trailingDebugRecords = this.debugRecords ?? [];
    return module;
  }

  private addForwardTarget(value: Instruction): void {
    // Pushing to an empty array would reserve room for 17 elements, and most instructions need one.
    if (this.forwardTargets === undefined) this.forwardTargets = [value];
    else this.forwardTargets.push(value);
  }

  private createValue(
    definition: OpcodeDefinition,
    id: number,
    type: Instruction | undefined,
    operands: readonly Operand[],
  ): Instruction {
    if (id === 0 || id >= this.module.idBound) {
      throw new InputError(`id ${id} is outside the module's range, 1 to ${this.module.idBound - 1}`);
    }
    return new Instruction(definition, id, type, operands);
  }

  private defineValue(
    definition: OpcodeDefinition,
    id: number,
    type: Instruction | undefined,
    operands: readonly Operand[],
  ): Instruction {
    const placeholder = this.values[id];
    if (placeholder === undefined) return (this.values[id] = this.createValue(definition, id, type, operands));
    if (placeholder.parent !== undefined) throw new InputError(`%${id} is defined twice`);
    placeholder.definition = definition;
    placeholder.type = type;
    placeholder.operands = operands;
    return placeholder;
  }

  private checkType(type: Instruction): void {
    const mayBeUnknownType = type.definition === UNKNOWN_DEFINITION && this.module.hasUnknownInstructions;
    if (!mayBeUnknownType && !type.opcode.startsWith('Type')) throw new InputError(`%${type.id} is not a type`);
  }

  /** Global debug instructions are declarations, which others refer to. All others precede some instruction. */
  private isDebugRecord(instruction: Instruction): boolean {
    const { category } = instruction.definition;
    if (category === 'Debug') return instruction.isDebug;
    if (category !== 'Extension' || this.module.functions.length === 0) return false;
    return instruction.isDebug || (this.block === undefined && instruction.opcode === 'ExtInst');
  }

  private appendDebugRecord(record: Instruction): void {
    record.parent = this.function?.parameters ?? this.module.sections.globals;
    if (isLineRecord(record)) this.location = record.location = decodeLineRecord(record);
    (this.debugRecords ??= []).push(record);
  }

  private appendOutsideFunction(instruction: Instruction): void {
    const { module } = this;
    if (instruction.opcode === 'Function') {
      this.function = module.addFunction(instruction);
      this.constructCount = 0;
      return;
    }
    const { category } = instruction.definition;
    if (
      module.functions.length > 0 ||
      category === 'Control-Flow' ||
      category === 'Function' ||
      category === 'Intrinsic'
    ) {
      throw new InputError(`${instruction.opcode} is outside any function`);
    }
    if (category === 'Type-Declaration') this.typeChecker.checkDeclaration(instruction);
    const sectionName = getSectionName(instruction);
    if (sectionName !== this.sectionName) this.enterSection(sectionName, instruction);
    this.section.insert(instruction);
    if (isAnnotation(instruction)) attachAnnotation(instruction);
  }

  /** Sections only advance. A misplaced name or decoration stays where it is, so that the module is written back as read. */
  private enterSection(name: SectionName, { opcode }: Instruction): void {
    const index = SECTION_NAMES.indexOf(name);
    if (opcode === 'Unknown') {
      // An unknown instruction joins the section before it, unless all of that section must be entry points.
      if (this.sectionName === 'entryPoints') this.sectionName = 'executionModes';
    } else if (index > SECTION_NAMES.indexOf(this.sectionName)) {
      this.sectionName = name;
    } else if (index <= SECTION_NAMES.indexOf('executionModes')) {
      throw new InputError(`${opcode} is out of order: it belongs before the ${this.sectionName}`);
    }
    this.section = this.module.sections[this.sectionName];
  }

  private appendInsideFunction(instruction: Instruction, current: ShaderFunction): void {
    const { block } = this;
    const { opcode, definition } = instruction;
    if (opcode === 'Label' || opcode === 'FunctionEnd') {
      if (block && block.last?.opcode !== 'Unknown') throw new InputError(`block %${block.label.id} has no terminator`);
      this.block = opcode === 'Label' ? current.createBlock(current.lastBlock, instruction) : undefined;
      if (opcode === 'FunctionEnd') {
        current.end = instruction;
        if (this.constructCount > MAX_CONSTRUCT_DEPTH) this.largeFunctions.set(current, this.position);
        this.function = undefined;
      }
    } else if (block === undefined) {
      if (opcode !== 'FunctionParameter' || current.entryBlock) throw new InputError(`${opcode} is outside any block`);
      current.parameters.insert(instruction);
    } else if (definition.isTerminator) {
      block.insert(instruction);
      this.block = this.location = undefined;
    } else if (block.merge !== undefined) {
      throw new InputError(`${block.merge.opcode} must be followed by a terminator, not by ${opcode}`);
    } else if (opcode === 'SelectionMerge' || opcode === 'LoopMerge') {
      block.setMerge(instruction);
      this.constructCount++;
    } else if (isModuleLevel(definition)) {
      throw new InputError(`${opcode} cannot appear inside a block`);
    } else {
      block.insert(instruction);
    }
  }
}

function checkConstructDepth(target: ShaderFunction): void {
  const depths = new Map<Construct | undefined, number>();
  for (const construct of new StructureTree(target).constructs) {
    const depth = 1 + (depths.get(construct.parent) ?? 0);
    if (depth > MAX_CONSTRUCT_DEPTH) {
      throw new InputError(`the nesting of control flow in ${target.name} exceeds the limit of ${MAX_CONSTRUCT_DEPTH}`);
    }
    depths.set(construct, depth);
  }
}

function namesBlockOrFunction({ category, name }: OpcodeDefinition): boolean {
  return (category === 'Control-Flow' && name !== 'Label') || name === 'FunctionCall';
}

function isModuleLevel({ category, name }: OpcodeDefinition): boolean {
  switch (category) {
    case 'Function':
      return name === 'Function' || name === 'FunctionParameter';
    case 'Type-Declaration':
    case 'Constant-Creation':
    case 'Annotation':
    case 'Mode-Setting':
    case 'Debug':
      return true;
    default:
      return false;
  }
}
