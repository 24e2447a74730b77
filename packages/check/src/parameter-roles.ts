import type { Instruction } from '@fenceline/ir';

/** What a shader does with an integer parameter, which suggests a plausible value for it. */
export type ParameterRole = 'size' | 'stride' | 'step' | 'offset' | 'shift' | 'multiplier' | 'flag';

/** The roles, each overriding those after it. */
const PRECEDENCE: readonly ParameterRole[] = ['multiplier', 'size', 'stride', 'shift', 'step', 'offset', 'flag'];
const TRANSPARENT_PATTERN =
  /^(Load|CopyObject|Bitcast|[SU]Convert|Phi|Select|Composite\w+|VectorShuffle|AccessChain|ExtInst)$/;

/** Whether `sum` is an addition that replaces one of its own operands, in a phi or in a variable. */
export function isInductionStep(sum: Instruction): boolean {
  if (sum.opcode !== 'IAdd') return false;
  const isReplaced = (operand: Instruction, user: Instruction): boolean =>
    user === operand ||
    (user.opcode === 'Store' && operand.opcode === 'Load' && operand.operands[0] === user.operands[0]);
  return sum.getUsers().some((user) => sum.getIdOperands().some((operand) => isReplaced(operand, user)));
}

/** Returns the role that `user` gives its operand `value`, or the value that carries the operand on. */
function classifyUse(value: Instruction, user: Instruction): ParameterRole | Instruction | undefined {
  const { opcode, operands } = user;
  const isFirst = operands[0] === value;
  const hasConstantOperand = user.getIdOperands().some(({ definition }) => definition.category === 'Constant-Creation');
  if (opcode === 'Store') return isFirst ? undefined : user.getOperand(0);
  if (opcode === 'FunctionCall') return user.getOperand(0).function!.parameters.toArray()[operands.indexOf(value) - 1];
  if (opcode === 'AccessChain' && !isFirst) return 'offset';
  if (TRANSPARENT_PATTERN.test(opcode)) return user;
  if (opcode.endsWith('MulExtended')) return 'multiplier';
  if (opcode.startsWith('Shift')) return isFirst ? user : 'shift';
  if (/^[SU](Div|Mod|Rem)$/.test(opcode)) return isFirst && hasConstantOperand ? user : 'size';
  if (opcode === 'IMul') return hasConstantOperand ? user : 'stride';
  if (isInductionStep(user)) return 'step';
  if (opcode === 'IAdd' || opcode === 'ISub')
    return hasConstantOperand ? user : opcode === 'ISub' && isFirst ? 'size' : 'offset';
  if (opcode === 'BitwiseAnd' && hasConstantOperand) return user;
  if (opcode === 'IEqual' || opcode === 'INotEqual') return hasConstantOperand ? 'flag' : 'size';
  if (opcode === 'Switch') return 'flag';
  if (opcode.endsWith('SetStrideNV') || /^CooperativeMatrix(Load|Store)/.test(opcode)) return 'stride';
  return /Than|SetDimension/.test(opcode) ? 'size' : undefined;
}

/** Infers the role of the parameter that `reads` read. */
export function inferRole(reads: readonly Instruction[]): ParameterRole {
  const roles = new Set<ParameterRole>();
  const values = new Set(reads);
  for (const value of values) {
    for (const user of value.getUsers()) {
      const use = classifyUse(value, user);
      if (typeof use === 'string') roles.add(use);
      else if (use) values.add(use);
    }
  }
  return PRECEDENCE.find((role) => roles.has(role)) ?? 'size';
}
