/**
 * Registers, which are mutable values without an address, and their promotion to SSA values.
 * @module @fenceline/pass-regs-to-ssa
 */
import { promoteToSsa, type StorageKind } from '@fenceline/analysis';
import type { Builder, Instruction, IntrinsicDefinition, Pass } from '@fenceline/ir';

/** `%register: T = decl_reg` declares a register that holds a value of type `T`, at first undefined. */
export const DECL_REG: IntrinsicDefinition = { name: 'decl_reg', hasResult: true, effects: { reads: ['function'] } };

/** `%value: T = load_reg %register` reads a register. */
export const LOAD_REG: IntrinsicDefinition = { name: 'load_reg', hasResult: true, effects: { reads: ['function'] } };

/** `store_reg %register %value` writes a register. */
export const STORE_REG: IntrinsicDefinition = { name: 'store_reg', effects: { writes: ['function'] } };

/** Declares a register of `type` in the entry block of the function that holds the cursor of `builder`. */
export function createRegister(builder: Builder, type: Instruction): Instruction {
  const register = builder.module.createInstruction(DECL_REG, type, []);
  const entryBlock = builder.block.function.entryBlock!;
  entryBlock.insert(register, entryBlock.firstStatement);
  return register;
}

/** Creates a read of `register` at the cursor of `builder`. */
export function createRegisterLoad(builder: Builder, register: Instruction): Instruction {
  return builder.create(LOAD_REG, register.type, [register]);
}

/** Creates a write of `value` to `register` at the cursor of `builder`. */
export function createRegisterStore(builder: Builder, register: Instruction, value: Instruction): Instruction {
  return builder.create(STORE_REG, undefined, [register, value]);
}

const REGISTERS: StorageKind = {
  loadOpcode: LOAD_REG.name,
  storeOpcode: STORE_REG.name,
  getValueType: (register) => register.type!,
  listDeclarations(target) {
    const registers: Instruction[] = [];
    target.forEachInstruction((instruction) => {
      if (instruction.opcode === DECL_REG.name) registers.push(instruction);
    });
    return registers;
  },
};

/** Replaces registers with SSA values and phis. A register that is an operand of another operation stays. */
export const regsToSsa: Pass = {
  name: 'regs-to-ssa',
  apiVersion: 1,
  description: 'Promotes registers to SSA values.',
  preserves: ['control-flow'],
  intrinsics: [DECL_REG, LOAD_REG, STORE_REG],
  run: ({ module, analyses }) => promoteToSsa(module, analyses, REGISTERS),
};

export default regsToSsa;
