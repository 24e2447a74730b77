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

function computeHash(opcode: string, type: Instruction | undefined, operands: readonly Operand[]): number {
  let hash = opcode.length + 32 * (type?.id ?? 0);
  for (const operand of operands) {
    const word = typeof operand === 'object' ? operand.id : typeof operand === 'number' ? operand : operand.length;
    hash = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) ^ word;
  }
  return (hash ^ (hash >>> 16)) & 0x3fffffff;
}

/** Finds the first undecorated type or constant with given operands. Built on first use, and extended on demand. */
export class DeclarationIndex {
  /** A declaration may be removed, changed or decorated after it is indexed, so each lookup checks its candidates. */
  private readonly candidatesByHash = new Map<number, Instruction[]>();
  private lastIndexed: Instruction | undefined = undefined;

  /** Creates an empty index of `module`. */
  constructor(private readonly module: ShaderModule) {}

  /** Finds the declaration, if the module has it. */
  find(opcode: string, type: Instruction | undefined, operands: readonly Operand[]): Instruction | undefined {
    this.indexNewDeclarations();
    const isMatch = (candidate: Instruction): boolean =>
      candidate.opcode === opcode &&
      candidate.type === type &&
      candidate.operands.length === operands.length &&
      operands.every((operand, index) => candidate.operands[index] === operand) &&
      !candidate.isRemoved &&
      isUndecorated(candidate);
    return this.candidatesByHash.get(computeHash(opcode, type, operands))?.find(isMatch);
  }

  /** Finds the declaration, or appends it to the module. */
  get(opcode: SpirvOpcode, type: Instruction | undefined, operands: readonly Operand[]): Instruction {
    return this.find(opcode, type, operands) ?? this.module.addGlobal(opcode, type, operands);
  }

  private indexNewDeclarations(): void {
    // A removed instruction keeps its `previous`, which leads back into the list.
    while (this.lastIndexed?.isRemoved) this.lastIndexed = this.lastIndexed.previous;
    let instruction = this.lastIndexed ? this.lastIndexed.next : this.module.sections.globals.first;
    for (; instruction; instruction = instruction.next) {
      this.lastIndexed = instruction;
      if (instruction.opcode === 'Variable' || instruction.opcode === 'ExtInst') continue;
      const hash = computeHash(instruction.opcode, instruction.type, instruction.operands);
      const candidates = this.candidatesByHash.get(hash);
      if (candidates) candidates.push(instruction);
      else this.candidatesByHash.set(hash, [instruction]);
    }
  }
}
