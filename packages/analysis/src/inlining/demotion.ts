// A new edge can break SSA form. Moving the affected values through local variables restores it, and variable
// promotion later places the phis.
import {
  type AnalysisProvider,
  type Block,
  Builder,
  getStorageClass,
  type Instruction,
  type ShaderFunction,
} from '@fenceline/ir';
import { findOpaqueTypes } from '../ssa/variables.ts';

/** Creates a variable in `target` that holds `initialValue` from the start of each call. */
export function createTemporary(target: ShaderFunction, type: Instruction, initialValue?: Instruction): Instruction {
  const { module } = target;
  const builder = new Builder(module).setCursorAtStart(target.entryBlock!);
  const variable = builder.createVariable(type);
  const description = type.asType();
  if (description.kind === 'pointer' && description.storageClass === 'PhysicalStorageBuffer') {
    module.addDecoration(variable, 'AliasedPointer');
  }
  // Without this store, a call in a loop would appear to carry the value from one iteration to the next.
  if (description.kind !== 'pointer')
    builder.createStore(variable, initialValue ?? module.constants.getUndefined(type));
  return variable;
}

/** Turns the phis of `block` into loads of variables that its predecessors write. */
export function demotePhis(block: Block): void {
  const builder = new Builder(block.module);
  for (const phi of block.getPhis()) {
    const variable = createTemporary(block.function, phi.type!);
    for (let index = 0; index < phi.operands.length; index += 2) {
      builder.setCursorAtEnd(phi.getBlock(index + 1)).createStore(variable, phi.getOperand(index));
    }
    phi.rewrite('Load', [variable]);
  }
}

/** Computes `value` again at the cursor of `builder`. */
export function rematerialize(builder: Builder, value: Instruction): Instruction {
  const copy = builder.create(value.definition, value.type, value.operands.slice());
  builder.module.copyAnnotations(value, copy);
  return copy;
}

/** Whether the handle or pointer `value` is a function of its operands alone. */
function isRematerializable(value: Instruction): boolean {
  if (value.opcode === 'Load') return getStorageClass(value.getOperand(0)) === 'UniformConstant';
  return value.opcode !== 'Phi' && value.getEffects().isPure;
}

/** Repairs each use in `target` that its definition no longer dominates. */
export function repairDominance(target: ShaderFunction, analyses: AnalysisProvider): void {
  const graph = analyses.get('control-flow-graph', target);
  const dominance = analyses.get('dominance', target);
  const builder = new Builder(target.module);
  const variables = new Map<Instruction, Instruction>();
  let opaqueTypes: Set<Instruction> | undefined;
  const getVariable = (value: Instruction): Instruction => {
    let variable = variables.get(value);
    if (!variable) {
      variables.set(value, (variable = createTemporary(target, value.type!)));
      new Builder(target.module).setCursorAfter(value).createStore(variable, value);
    }
    return variable;
  };

  const users = target.blocks.flatMap((block) => block.toArray());
  for (const user of users) {
    user.operands.forEach((value, index) => {
      if (typeof value !== 'object' || !value.block || value.opcode === 'Label') return;
      const block = user.opcode === 'Phi' ? user.getBlock(index + 1) : user.block!;
      if (!graph.isReachable(block) || dominance.dominates(value.block, block)) return;
      builder.setCursorBefore(user.opcode === 'Phi' ? block.last! : user);
      opaqueTypes ??= findOpaqueTypes(target.module);
      const isRecomputed = opaqueTypes.has(value.type!) && isRematerializable(value);
      const replacement = isRecomputed ? rematerialize(builder, value) : builder.createLoad(getVariable(value));
      user.setOperand(index, replacement);
      if (isRecomputed) users.push(replacement);
    });
  }
}
