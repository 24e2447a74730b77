import { InputError } from '../errors.ts';
import { isAnnotation } from './annotations.ts';
import { isLineRecord } from './debug-records.ts';
import type { Instruction } from './instruction.ts';
import type { ShaderModule } from './module.ts';

/** Whether SPIR-V lets `user` name `target` before its definition. The rule keeps walks over operands acyclic. */
function allowsForwardReference(user: Instruction, target: Instruction): boolean {
  if (target.opcode === 'Label' || target.opcode === 'Function') return true;
  if (user.opcode === 'Phi' || user.opcode === 'TypeForwardPointer' || isAnnotation(user)) return true;
  // Debug information describes variables and recursive types ahead, but its own operands are decoded when it is read.
  if (user.isDebug)
    return !isLineRecord(user) && !/^(Type-Declaration|Constant-Creation)$/.test(target.definition.category);
  const { category } = user.definition;
  if (category === 'Mode-Setting' || category === 'Debug') return true;
  const isDeclaration = category === 'Type-Declaration' && user !== target;
  return isDeclaration && target.opcode === 'TypePointer' && target.operands[0] === 'PhysicalStorageBuffer';
}

/** Whether the id operand at `index` of `user` must be a label. */
function expectsLabel(user: Instruction, index: number): boolean {
  switch (user.opcode) {
    case 'Branch':
    case 'SelectionMerge':
    case 'LoopMerge':
      return true;
    case 'BranchConditional':
    case 'Switch':
      return index > 0;
    default:
      return user.opcode === 'Phi' && index % 2 === 1;
  }
}

/** Checks the labels and functions that `user` names, and the `forwardTargets` that it names before their definition. */
export function checkReferences(module: ShaderModule, user: Instruction, forwardTargets: readonly Instruction[]): void {
  for (let index = 0; index < forwardTargets.length; index++) {
    const target = forwardTargets[index]!;
    if (target.parent === undefined) {
      if (!module.hasUnknownInstructions)
        throw new InputError(`${user.opcode} uses %${target.id}, which is not defined`);
    } else if (!allowsForwardReference(user, target)) {
      throw new InputError(`${user.opcode} uses %${target.id} before its definition`);
    }
  }
  const { opcode, operands } = user;
  if (opcode === 'FunctionCall' || opcode === 'EntryPoint') {
    const callee = user.getOperand(opcode === 'EntryPoint' ? 1 : 0);
    if (callee.opcode !== 'Function') throw new InputError(`${opcode} names %${callee.id}, which is not a function`);
  } else if (user.definition.category === 'Control-Flow') {
    if (opcode === 'Phi' && operands.length % 2 !== 0)
      throw new InputError(`Phi %${user.id} has a value without a label`);
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (typeof operand !== 'object' || !expectsLabel(user, index)) continue;
      if (operand.opcode !== 'Label' || operand.function !== user.function) {
        throw new InputError(`${opcode} names %${operand.id}, which is not a block of its function`);
      }
    }
  }
}
