import { getBlockType } from '@fenceline/analysis';
import { getPointerRoot, type Instruction, type ShaderModule } from '@fenceline/ir';

/** The most computations through which loaded values are followed. */
const MAX_FOLLOWED_VALUES = 64;

/** Returns the stores to `variable`, unless its contents can affect anything but those stores. */
function findUnobservedStores(variable: Instruction): Instruction[] | undefined {
  const stores: Instruction[] = [];
  const visited = new Set([variable]);
  let followedCount = 0;
  for (const worklist = [variable]; worklist.length > 0;) {
    for (const user of worklist.pop()!.getUsers()) {
      if (user.opcode === 'EntryPoint' || visited.has(user)) continue;
      if (user.opcode === 'Load' || user.opcode === 'Store') {
        if (getPointerRoot(user.getOperand(0)) !== variable || user.asMemoryAccess()!.isVolatile) return undefined;
      } else if (user.opcode !== 'AccessChain') {
        if (!user.getEffects().isPure || ++followedCount > MAX_FOLLOWED_VALUES) return undefined;
      }
      visited.add(user);
      if (user.opcode === 'Store') stores.push(user);
      else worklist.push(user);
    }
  }
  return stores;
}

/** Returns the stores to the workgroup variables that no invocation reads, except to update them. */
export function findUnreadWorkgroupStores(module: ShaderModule): Instruction[] {
  return module.variables.flatMap((variable) => {
    // A block may be read through another block, and a linked variable by another module.
    const isIsolated =
      variable.operands[0] === 'Workgroup' &&
      !getBlockType(variable)?.hasDecoration('Block') &&
      !variable.hasDecoration('LinkageAttributes');
    return (isIsolated && findUnobservedStores(variable)) || [];
  });
}
