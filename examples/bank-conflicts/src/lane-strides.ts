import { subgroupDivergenceAnalysis } from '@fenceline/analysis';
import type { FunctionAnalysis, Instruction } from '@fenceline/ir';

/** The difference of each value between invocations that are neighbours along x. It is absent if it is not constant. */
export type LaneStrides = ReadonlyMap<Instruction, number>;

const VECTOR_IDS: unknown[] = ['LocalInvocationId', 'GlobalInvocationId'];
const SCALAR_IDS: unknown[] = ['LocalInvocationIndex', 'SubgroupLocalInvocationId'];

/** Returns the stride of the component `componentIndex` of the built-in `variable`, or of all of a scalar one. */
function getBuiltInStride(variable: Instruction, componentIndex?: number): number | undefined {
  const builtIn = variable.getDecoration('BuiltIn')?.[0];
  if (componentIndex === undefined) return SCALAR_IDS.includes(builtIn) ? 1 : undefined;
  return VECTOR_IDS.includes(builtIn) ? Number(componentIndex === 0) : undefined;
}

/** Returns the stride of a divergent value from those of its operands. An unknown stride is `NaN`. */
function deriveStride(value: Instruction, getStride: (operand: Instruction) => number): number | undefined {
  const [left, right] = value.getIdOperands() as [Instruction, Instruction];
  switch (value.opcode) {
    case 'Load': {
      const [component] = left.getAccessChainSteps();
      return component ? getBuiltInStride(left.getOperand(0), component.index.asInteger()) : getBuiltInStride(left);
    }
    case 'CompositeExtract':
      return left.opcode === 'Load' ? getBuiltInStride(left.getOperand(0), value.getLiteral(1)) : undefined;
    case 'Bitcast':
      return getStride(left);
    case 'IAdd':
      return getStride(left) + getStride(right);
    case 'ISub':
      return getStride(left) - getStride(right);
    case 'IMul': {
      const [factor, other] = left.asInteger() === undefined ? [right, left] : [left, right];
      return getStride(other) * (factor.asInteger() ?? NaN);
    }
    case 'ShiftLeftLogical':
      return getStride(left) * 2 ** (right.asInteger() ?? NaN);
    case 'Phi': {
      // A loop counter keeps the stride of its initial value if a constant is added in each iteration.
      const update = value.operands.length === 4 ? value.getOperand(2) : undefined;
      const isCounter = update?.opcode === 'IAdd' && update.getOperand(0) === value;
      return isCounter && update.getOperand(1).asInteger() !== undefined ? getStride(left) : undefined;
    }
    default:
      return undefined;
  }
}

/** Computes the lane strides of the integer values of a function in SSA form. */
export const laneStrideAnalysis: FunctionAnalysis<LaneStrides> = {
  name: 'lane-strides',
  scope: 'function',
  compute(target, analyses) {
    const divergence = analyses.get(subgroupDivergenceAnalysis);
    const strides = new Map<Instruction, number>();
    const getStride = (value: Instruction): number => (value.block ? (strides.get(value) ?? NaN) : 0);
    // Layout order visits each definition before its uses, except along a back edge.
    target.forEachInstruction((value) => {
      if (value.type?.opcode !== 'TypeInt') return;
      const stride = divergence.isDivergent(value) ? deriveStride(value, getStride) : 0;
      if (Number.isInteger(stride)) strides.set(value, stride!);
    });
    return strides;
  },
};
