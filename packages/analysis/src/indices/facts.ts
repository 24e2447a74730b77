import type { Instruction } from '@fenceline/ir';

const MAX_FACT_COUNT = 8;

/** A boolean with a known value. */
export interface Fact {
  readonly condition: Instruction;
  readonly holds: boolean;
}

function removeNegations({ condition, holds }: Fact): Fact {
  for (; condition.opcode === 'LogicalNot'; condition = condition.getOperand(0)) holds = !holds;
  return { condition, holds };
}

/** Returns the facts about both operands of a short-circuit operator, if `holds` shows that the second was evaluated. */
function splitShortCircuit({ condition: phi, holds }: Fact): Fact[] {
  if (phi.operands.length !== 4) return [];
  const directIndex = [0, 2].find((index) => phi.getBlock(index + 1).mergeBlock === phi.block);
  if (directIndex === undefined) return [];
  const { merge, terminator } = phi.getBlock(directIndex + 1);
  if (merge!.opcode !== 'SelectionMerge' || terminator?.opcode !== 'BranchConditional') return [];
  const onDirectEdge = removeNegations({
    condition: terminator.getOperand(0),
    holds: terminator.getBlock(1) === phi.block,
  });
  const directValue = phi.getOperand(directIndex);
  const directResult = directValue === onDirectEdge.condition ? onDirectEdge.holds : directValue.asConstant();
  if (directResult !== !holds) return [];
  return [
    { condition: onDirectEdge.condition, holds: !onDirectEdge.holds },
    { condition: phi.getOperand(2 - directIndex), holds },
  ];
}

/** Returns `fact` and then its conjuncts, all without negations. */
export function listImpliedFacts(fact: Fact): Fact[] {
  const facts = [removeNegations(fact)];
  for (const { condition, holds } of facts) {
    if (facts.length >= MAX_FACT_COUNT) break;
    if (condition.opcode === (holds ? 'LogicalAnd' : 'LogicalOr'))
      facts.push(...condition.getIdOperands().map((operand) => removeNegations({ condition: operand, holds })));
    else if (condition.opcode === 'Phi') facts.push(...splitShortCircuit({ condition, holds }).map(removeNegations));
  }
  return facts;
}
