import {
  getPointerMode,
  getStorageClass,
  type Instruction,
  type MemoryAccess,
  type MemoryMode,
  type ShaderFunction,
} from '@fenceline/ir';

/** Variables that a pointer may refer to, with what the shader does to them. */
export class MemoryClass {
  readonly variables: Instruction[] = [];
  readonly reads: Instruction[] = [];
  readonly writes: Instruction[] = [];
  /** Whether a pointer is passed, selected or stored, so that its variable is not known statically. */
  isEscaping = false;
  hasDynamicIndex = false;
  hasAtomics = false;
  /** A power of two in bytes that divides the offset and the size of every write: the size of a shadow cell. */
  granularity = 64;

  constructor(readonly mode: MemoryMode) {}
}

const DERIVATION_PATTERN = /^((InBounds)?(Ptr)?AccessChain|CopyObject|ImageTexelPointer|SampledImage|Image)$/;

/** Whether `value` is a pointer or an image. */
function isReference({ type }: Instruction): boolean {
  const opcode = type?.opcode;
  return opcode === 'TypePointer' || opcode === 'TypeImage' || opcode === 'TypeSampledImage';
}

/** Partitions the pointers and images of some functions into classes that never alias. */
export class MemoryClasses {
  /** The accesses of each instruction that has any. */
  readonly accesses = new Map<Instruction, readonly MemoryAccess[]>();
  private readonly parents = new Map<Instruction | string, Instruction | string>();
  private readonly classes = new Map<Instruction | string, MemoryClass>();
  private readonly escaping: Instruction[] = [];
  private readonly dynamicallyIndexed: Instruction[] = [];

  constructor(functions: readonly ShaderFunction[], allowAliasing: boolean) {
    const variables = functions[0]!.module.variables;
    for (const variable of variables) this.uniteAliases(variable, allowAliasing);
    if (allowAliasing) this.unite('PhysicalStorageBuffer', 'ssbo');
    for (const target of functions) {
      target.forEachInstruction((instruction) => {
        if (instruction.opcode === 'Variable') variables.push(instruction);
        else this.visitInstruction(instruction);
      });
    }
    for (const variable of variables) this.getClass(variable).variables.push(variable);
    for (const pointer of this.escaping) this.getClass(pointer).isEscaping = true;
    for (const pointer of this.dynamicallyIndexed) this.getClass(pointer).hasDynamicIndex = true;
    for (const [instruction, accesses] of this.accesses) {
      for (const access of accesses) {
        if (getStorageClass(access.pointer) === 'UniformConstant') continue;
        const memory = this.getClass(access.pointer);
        if (access.isRead) memory.reads.push(instruction);
        if (access.isWrite) memory.writes.push(instruction);
        memory.hasAtomics ||= access.isAtomic;
      }
    }
  }

  /** Returns the class of the pointer or image `reference`. */
  getClass(reference: Instruction): MemoryClass {
    const root = this.findRoot(reference);
    let memory = this.classes.get(root);
    if (!memory) {
      const mode = getPointerMode(reference);
      memory = new MemoryClass(mode === 'constant' || reference.type?.opcode !== 'TypePointer' ? 'image' : mode);
      this.classes.set(root, memory);
    }
    return memory;
  }

  /** Returns the class of the buffers that are reached by device address. */
  getAddressedClass(): MemoryClass {
    const root = this.findRoot('PhysicalStorageBuffer');
    if (!this.classes.has(root)) this.classes.set(root, new MemoryClass('global'));
    return this.classes.get(root)!;
  }

  /** Lists the classes. */
  listClasses(): MemoryClass[] {
    return [...this.classes.values()];
  }

  private uniteAliases(variable: Instruction, allowAliasing: boolean): void {
    const mode = getPointerMode(variable);
    const binding = variable.getDecoration('Binding');
    if (binding) this.unite(variable, `${variable.getDecoration('DescriptorSet') ?? 0}:${binding}`);
    if (allowAliasing && (mode === 'ssbo' || mode === 'constant')) this.unite(variable, mode);
    if (mode === 'shared' && variable.type!.getOperand(1).hasDecoration('Block')) this.unite(variable, 'shared-block');
  }

  private visitInstruction(instruction: Instruction): void {
    const { opcode } = instruction;
    const accesses = instruction.getMemoryAccesses();
    if (accesses.length > 0) this.accesses.set(instruction, accesses);
    if (opcode === 'FunctionCall') {
      instruction
        .getOperand(0)
        .function!.parameters.toArray()
        .forEach((parameter, index) => {
          if (isReference(parameter)) this.uniteEscaping(parameter, instruction.getOperand(index + 1));
        });
    }
    const stored = opcode === 'Store' ? 1 : opcode === 'ReturnValue' ? 0 : -1;
    if (stored >= 0 || opcode === 'CompositeConstruct' || opcode === 'CompositeInsert') {
      for (const operand of instruction.getIdOperands(Math.max(stored, 0)))
        if (isReference(operand)) this.uniteUnknown(operand);
    }
    if (!isReference(instruction)) return;
    if (
      DERIVATION_PATTERN.test(opcode) ||
      (opcode === 'Load' && getStorageClass(instruction.getOperand(0)) === 'UniformConstant')
    ) {
      this.unite(instruction, instruction.getOperand(0));
      const isDynamic = instruction.getIdOperands(1).some(({ definition }) => definition.name !== 'Constant');
      if (isDynamic || opcode.includes('Ptr')) this.dynamicallyIndexed.push(instruction);
    } else if (opcode === 'Phi' || opcode === 'Select') {
      for (const operand of instruction.getIdOperands())
        if (isReference(operand)) this.uniteEscaping(instruction, operand);
    } else {
      this.uniteUnknown(instruction);
    }
  }

  private uniteEscaping(left: Instruction, right: Instruction): void {
    this.unite(left, right);
    this.escaping.push(left);
  }

  /** Puts `reference` with all others of its storage class that pass through memory, results or conversions. */
  private uniteUnknown(reference: Instruction): void {
    this.unite(reference, getStorageClass(reference) ?? 'image-value');
    this.escaping.push(reference);
  }

  private unite(left: Instruction | string, right: Instruction | string): void {
    const [leftRoot, rightRoot] = [this.findRoot(left), this.findRoot(right)];
    if (leftRoot !== rightRoot) this.parents.set(leftRoot, rightRoot);
  }

  private findRoot(node: Instruction | string): Instruction | string {
    const start =
      typeof node === 'object' && getStorageClass(node) === 'PhysicalStorageBuffer' ? 'PhysicalStorageBuffer' : node;
    let root = start;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== start) this.parents.set(start, root);
    return root;
  }
}
