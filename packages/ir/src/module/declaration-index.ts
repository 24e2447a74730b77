import type { SpirvOpcode } from '../grammar/grammar.generated.ts';
import type { Instruction, Operand } from './instruction.ts';
import type { ShaderModule } from './module.ts';

/** Returns a string that is equal for declarations with the same structure. */
export function getDeclarationKey(opcode: string, type: Instruction | undefined, operands: readonly Operand[]): string {
  let key = type ? `${opcode} ${type.id}` : opcode;
  for (const operand of operands) key += typeof operand === 'object' ? ` %${operand.id}` : ` ${operand}`;
  return key;
}

/** A decoration such as `ArrayStride` makes a declaration differ from one with the same operands. */
export function isUndecorated(instruction: Instruction): boolean {
  return instruction.annotations?.every(({ opcode }) => opcode === 'Name') ?? true;
}

/** Finds the first undecorated type or constant with given operands. Built on first use, and extended on demand. */
export class DeclarationIndex {
  private readonly declarations = new Map<string, Instruction>();
  private lastIndexed: Instruction | undefined = undefined;

  /** Creates an empty index of `module`. */
  constructor(private readonly module: ShaderModule) {}

  /** Finds the declaration, if the module has it. */
  find(opcode: string, type: Instruction | undefined, operands: readonly Operand[]): Instruction | undefined {
    this.indexNewDeclarations();
    const key = getDeclarationKey(opcode, type, operands);
    const found = this.declarations.get(key);
    if (!found) return undefined;
    const isUnchanged = found.type === type && operands.every((operand, index) => found.operands[index] === operand);
    if (!found.isRemoved && isUnchanged && isUndecorated(found)) return found;
    // The module may still hold a duplicate, and declaring a scalar type twice is invalid.
    this.declarations.clear();
    this.lastIndexed = undefined;
    this.indexNewDeclarations();
    return this.declarations.get(key);
  }

  /** Finds the declaration, or appends it to the module. */
  get(opcode: SpirvOpcode, type: Instruction | undefined, operands: readonly Operand[]): Instruction {
    return this.find(opcode, type, operands) ?? this.module.addGlobal(opcode, type, operands);
  }

  private indexNewDeclarations(): void {
    if (this.lastIndexed?.isRemoved) this.lastIndexed = undefined;
    let instruction = this.lastIndexed ? this.lastIndexed.next : this.module.sections.globals.first;
    for (; instruction; instruction = instruction.next) {
      this.lastIndexed = instruction;
      if (instruction.opcode === 'Variable' || instruction.opcode === 'ExtInst' || !isUndecorated(instruction))
        continue;
      const key = getDeclarationKey(instruction.opcode, instruction.type, instruction.operands);
      if (this.declarations.get(key)?.isRemoved ?? true) this.declarations.set(key, instruction);
    }
  }
}
