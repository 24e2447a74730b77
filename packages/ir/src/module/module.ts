import type { Capability, Decoration } from '../grammar/grammar.generated.ts';
import { getOpcodeDefinition, type Operation } from '../grammar/opcodes.ts';
import type { Barrier } from '../memory/barrier.ts';
import { attachAnnotation, isAnnotation } from './annotations.ts';
import { ConstantPool } from './constants.ts';
import { DeclarationIndex } from './declaration-index.ts';
import { EntryPoint } from './entry-point.ts';
import { ShaderFunction } from './function.ts';
import { Instruction, type Operand } from './instruction.ts';
import { InstructionList } from './instruction-list.ts';
import { forEachInLayoutOrder, getSectionName, SECTION_NAMES, type SectionName } from './layout.ts';
import { TypePool } from './types.ts';

/** A shader module in SSA form, with SPIR-V's types and operations. */
export class ShaderModule {
  /** The SPIR-V version, as in the binary header: 0x10300 for 1.3. */
  version = 0x10300;
  /** The generator word of the binary header. */
  generator = 0;
  /** The reserved word of the binary header. */
  schema = 0;
  /** Whether the binary form is big-endian. */
  isBigEndian = false;
  /** One more than the highest id. */
  idBound = 1;
  /** The language whose memory model and aliasing rules apply. */
  sourceLanguage: 'spirv' | 'wgsl' = 'spirv';
  /** Whether some instruction is kept as raw words. These may hide ids, so no definition may be dropped or cloned. */
  hasUnknownInstructions = false;
  /** Increases with each change to the module. */
  mutationCount = 0;
  /** The debug records after the last function. */
  trailingDebugRecords: Instruction[] = [];
  /** Everything outside functions. `globals` holds the types, constants and global variables. */
  readonly sections: Readonly<Record<SectionName, InstructionList>>;
  /** Finds or declares types. */
  readonly types: TypePool;
  /** Finds or declares constants. */
  readonly constants: ConstantPool;
  /** @internal */
  hasUseLists = false;
  private functionList: ShaderFunction[] = [];
  private hasRemovedFunctions = false;

  /** Creates an empty module. */
  constructor() {
    const sections = {} as Record<SectionName, InstructionList>;
    for (const name of SECTION_NAMES) sections[name] = new InstructionList(this);
    this.sections = sections;
    const declarations = new DeclarationIndex(this);
    this.types = new TypePool(declarations);
    this.constants = new ConstantPool(declarations, this.types);
  }

  /** The functions in layout order. */
  get functions(): readonly ShaderFunction[] {
    if (this.hasRemovedFunctions) {
      this.functionList = this.functionList.filter(({ declaration }) => !declaration.isRemoved);
      this.hasRemovedFunctions = false;
    }
    return this.functionList;
  }

  /** The entry points. */
  get entryPoints(): EntryPoint[] {
    return this.sections.entryPoints.toArray().map((instruction) => new EntryPoint(instruction));
  }

  /** The global variables. */
  get variables(): Instruction[] {
    return this.sections.globals.toArray().filter(({ opcode }) => opcode === 'Variable');
  }

  /** Whether the module uses the Vulkan memory model rather than GLSL450. */
  get usesVulkanMemoryModel(): boolean {
    return this.sections.memoryModel.first?.operands[1] === 'Vulkan';
  }

  /** Calls `visit` on each instruction of each block of each function. It may remove instructions. */
  forEachInstruction(visit: (instruction: Instruction) => void): void {
    for (const shaderFunction of [...this.functions]) shaderFunction.forEachInstruction(visit);
  }

  /** Calls `visit` on each scoped barrier. It may remove instructions. */
  forEachBarrier(visit: (barrier: Barrier) => void): void {
    this.forEachInstruction((instruction) => {
      if (instruction.opcode === 'barrier') visit(instruction.asBarrier()!);
    });
  }

  /** Calls `visit` on everything that the binary form holds, in its order. It must not change the module. */
  forEachInLayoutOrder(visit: (instruction: Instruction) => void, options = { includeDebugRecords: true }): void {
    forEachInLayoutOrder(this, visit, options.includeDebugRecords);
  }

  /** Creates a detached instruction, with a new id if the operation has a result. */
  createInstruction(operation: Operation, type: Instruction | undefined, operands: readonly Operand[]): Instruction {
    const definition = getOpcodeDefinition(operation);
    return new Instruction(definition, definition.hasResult ? this.idBound++ : 0, type, operands);
  }

  /** Appends an instruction that belongs outside functions to its section. */
  addGlobal(operation: Operation, type: Instruction | undefined, operands: readonly Operand[]): Instruction {
    const instruction = this.createInstruction(operation, type, operands);
    this.sections[getSectionName(instruction)].insert(instruction);
    if (isAnnotation(instruction)) attachAnnotation(instruction);
    return instruction;
  }

  /** Appends a function with parameters and no blocks. */
  createFunction(returnType: Instruction, parameterTypes: readonly Instruction[] = []): ShaderFunction {
    const functionType = this.types.getFunction(returnType, parameterTypes);
    const created = this.addFunction(this.createInstruction('Function', returnType, [0, functionType]));
    for (const type of parameterTypes) created.parameters.insert(this.createInstruction('FunctionParameter', type, []));
    return created;
  }

  /** Appends an empty function for the `Function` instruction `declaration`. */
  addFunction(declaration: Instruction): ShaderFunction {
    const added = new ShaderFunction(this, declaration);
    this.functionList.push(added);
    return added;
  }

  /** Whether the module declares `capability`. */
  hasCapability(capability: Capability): boolean {
    return this.findByFirstOperand('capabilities', capability) !== undefined;
  }

  /** Declares `capability` unless the module does. */
  addCapability(capability: Capability): void {
    if (!this.hasCapability(capability)) this.addGlobal('Capability', undefined, [capability]);
  }

  /** Declares the extension `name` unless the module does. */
  addExtension(name: string): void {
    if (!this.findByFirstOperand('extensions', name)) this.addGlobal('Extension', undefined, [name]);
  }

  /** Finds or imports the extended instruction set `name`. */
  getImport(name: string): Instruction {
    return this.findByFirstOperand('imports', name) ?? this.addGlobal('ExtInstImport', undefined, [name]);
  }

  /** Sets the debug name of `target`. */
  setName(target: Instruction, name: string): void {
    const existing = target.annotations?.find(({ opcode }) => opcode === 'Name');
    if (existing) existing.setOperand(1, name);
    else this.addGlobal('Name', undefined, [target, name]);
  }

  /** Decorates `target`, unless it has `decoration`. */
  addDecoration(target: Instruction, decoration: Decoration, ...operands: Operand[]): void {
    if (!target.hasDecoration(decoration)) this.addGlobal('Decorate', undefined, [target, decoration, ...operands]);
  }

  /** Decorates a member of the struct type `target`, unless it has `decoration`. */
  addMemberDecoration(target: Instruction, memberIndex: number, decoration: Decoration, ...operands: Operand[]): void {
    if (target.hasDecoration(decoration, memberIndex)) return;
    this.addGlobal('MemberDecorate', undefined, [target, memberIndex, decoration, ...operands]);
  }

  /** Gives `copy` the names and decorations of `original`. */
  copyAnnotations(original: Instruction, copy: Instruction): void {
    for (const { definition, operands } of original.annotations ?? []) {
      if (operands[0] === original) this.addGlobal(definition, undefined, [copy, ...operands.slice(1)]);
      else if (definition.name === 'GroupDecorate') this.addGlobal(definition, undefined, [operands[0]!, copy]);
    }
  }

  /** @internal */
  unlinkFunction(): void {
    this.hasRemovedFunctions = true;
    this.mutationCount++;
  }

  private findByFirstOperand(section: SectionName, operand: string): Instruction | undefined {
    let instruction = this.sections[section].first;
    while (instruction && instruction.operands[0] !== operand) instruction = instruction.next;
    return instruction;
  }
}
