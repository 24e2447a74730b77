import { getBlockType } from '@fenceline/analysis';
import type { Instruction, ShaderModule } from '@fenceline/ir';

/** Returns the stores to `variable`, unless something else uses it or one of them is volatile. */
function findOnlyStores(variable: Instruction): Instruction[] | undefined {
  const stores: Instruction[] = [];
  const pointers = [variable];
  for (const pointer of pointers) {
    for (const user of pointer.getUsers()) {
      if (user.opcode === 'AccessChain' || user.opcode === 'InBoundsAccessChain') pointers.push(user);
      else if (user.opcode === 'Store' && user.operands[1] !== pointer) stores.push(user);
      else if (user.opcode !== 'EntryPoint') return undefined;
    }
  }
  return stores.some((store) => store.asMemoryAccess()!.isVolatile) ? undefined : stores;
}

/** Returns the stores to the workgroup variables that no invocation reads. */
export function findUnreadWorkgroupStores(module: ShaderModule): Instruction[] {
  return module.variables.flatMap((variable) => {
    // A block may be read through another block, and a linked variable by another module.
    const isIsolated =
      variable.operands[0] === 'Workgroup' &&
      !getBlockType(variable)?.hasDecoration('Block') &&
      !variable.hasDecoration('LinkageAttributes');
    return (isIsolated && findOnlyStores(variable)) || [];
  });
}
