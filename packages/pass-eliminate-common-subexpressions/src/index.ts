/**
 * Reuses the results of equal pure operations.
 * @module @fenceline/pass-eliminate-common-subexpressions
 */
import { ValueReplacements } from '@fenceline/analysis';
import type { DominatorTree, Instruction, Opcode, Pass, ShaderFunction } from '@fenceline/ir';

const COMMUTATIVE_OPCODES = new Set<Opcode>([
  'IAdd',
  'IMul',
  'IEqual',
  'INotEqual',
  'BitwiseAnd',
  'BitwiseOr',
  'BitwiseXor',
  'LogicalAnd',
  'LogicalOr',
]);

/** Whether the result of `instruction` depends only on its operands, and may be used in another block. */
function isReusable(instruction: Instruction): boolean {
  switch (instruction.opcode) {
    case 'Load':
    case 'Phi':
    case 'Variable':
    case 'UntypedVariableKHR':
    case 'SampledImage':
      return false;
    default:
      return instruction.id !== 0 && instruction.getEffects().isPure;
  }
}

/** The operands of a commutative operation hash alike in either order. */
function computeHash({ definition, type, operands }: Instruction): number {
  const isOrdered = operands.length !== 2 || !COMMUTATIVE_OPCODES.has(definition.name);
  let hash = definition.code + 0x2000 * (type?.id ?? 0);
  for (const operand of operands) {
    const word = typeof operand === 'object' ? operand.id : typeof operand === 'number' ? operand : operand.length;
    const mixed = Math.imul(word + 1, 0x9e3779b1);
    hash = ((isOrdered ? Math.imul(hash, 0x01000193) : hash) + (mixed ^ (mixed >>> 15))) | 0;
  }
  return hash & 0x3fffffff;
}

/** Returns a string that is equal for equal decorations, such as `NoContraction` and `NonUniform`. */
function getDecorationKey(instruction: Instruction): string {
  const decorations = instruction.annotations?.filter(({ opcode }) => opcode !== 'Name') ?? [];
  const getWords = ({ operands }: Instruction): unknown[] =>
    operands
      .filter((operand) => operand !== instruction)
      .map((operand) => (typeof operand === 'object' ? operand.id : operand));
  return decorations.map(getWords).sort().join(';');
}

function areEquivalent(left: Instruction, right: Instruction): boolean {
  const { operands } = right;
  if (left.opcode !== right.opcode || left.type !== right.type || left.operands.length !== operands.length)
    return false;
  const hasEqualOperands =
    left.operands.every((operand, index) => operand === operands[index]) ||
    (COMMUTATIVE_OPCODES.has(left.opcode) && left.operands[0] === operands[1] && left.operands[1] === operands[0]);
  return (
    hasEqualOperands && (!(left.annotations ?? right.annotations) || getDecorationKey(left) === getDecorationKey(right))
  );
}

function eliminateInFunction(target: ShaderFunction, dominance: DominatorTree, replacements: ValueReplacements): void {
  const candidatesByHash = new Map<number, Instruction[]>();
  const visit = (instruction: Instruction): void => {
    replacements.updateOperands(instruction);
    if (!isReusable(instruction)) return;
    const hash = computeHash(instruction);
    const candidates = candidatesByHash.get(hash);
    if (!candidates) return void candidatesByHash.set(hash, [instruction]);
    // In preorder, a candidate that does not dominate this block dominates no later one.
    while (candidates.length > 0 && !dominance.dominates(candidates.at(-1)!.block!, instruction.block!))
      candidates.pop();
    const equivalent = candidates.find((candidate) => areEquivalent(candidate, instruction));
    if (equivalent) replacements.replace(instruction, equivalent);
    else candidates.push(instruction);
  };
  const stack = target.blocks.slice(0, 1);
  for (let block = stack.pop(); block; block = stack.pop()) {
    block.forEach(visit);
    for (const child of dominance.getChildren(block)) stack.push(child);
  }
  replacements.apply(target);
}

/** Replaces each pure operation with an equal one that dominates it and has the same decorations. */
export const eliminateCommonSubexpressions: Pass = {
  name: 'eliminate-common-subexpressions',
  apiVersion: 1,
  description: 'Reuses the results of equal pure operations.',
  preserves: ['control-flow'],
  run({ module, analyses }) {
    const replacements = new ValueReplacements(module);
    for (const target of module.functions) eliminateInFunction(target, analyses.get('dominance', target), replacements);
  },
};

export default eliminateCommonSubexpressions;
