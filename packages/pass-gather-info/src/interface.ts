import { getElementType, getPointeeType, type Instruction } from '@fenceline/ir';
import type { InterfaceInfo } from './shader-info.ts';

/** Returns the type of `variable` without its array dimensions, and their number. */
function stripArrays(variable: Instruction): { type: Instruction | undefined; dimensionCount: number } {
  let type = getPointeeType(variable);
  let dimensionCount = 0;
  for (; type?.asType().kind === 'array'; dimensionCount++) type = getElementType(type, undefined);
  return { type, dimensionCount };
}

/** Returns the debug name of `variable`, or that of its block if the block has no instance name. */
export function getVariableName(variable: Instruction): string {
  return variable.name || stripArrays(variable).type?.name || `%${variable.id}`;
}

/** Describes an input or output variable. A block of built-ins gives one entry for each member that `users` select. */
export function describeInterface(variable: Instruction, users: readonly Instruction[]): InterfaceInfo[] {
  const name = getVariableName(variable);
  const builtIn = variable.getDecoration('BuiltIn')?.[0];
  if (builtIn !== undefined) return [{ name, builtIn: String(builtIn) }];
  const { type, dimensionCount } = stripArrays(variable);
  if (!type?.hasDecoration('BuiltIn', 0)) {
    const location = (variable.getDecoration('Location') ?? type?.getDecoration('Location', 0))?.[0];
    return [typeof location === 'number' ? { name, location } : { name }];
  }
  const memberIndices = new Set(
    users.map((user) =>
      user.opcode.endsWith('AccessChain') ? user.getIdOperands()[dimensionCount + 1]?.asInteger() : undefined,
    ),
  );
  return type.operands.flatMap((_member, index) => {
    const isUsed = memberIndices.has(index) || memberIndices.has(undefined);
    return isUsed ? [{ name, builtIn: String(type.getDecoration('BuiltIn', index)?.[0]) }] : [];
  });
}
