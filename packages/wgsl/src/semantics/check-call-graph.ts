/** The rules that depend on what a function reaches through calls: stage restrictions and bindings. */
import type { FunctionDeclaration, Variable } from '../syntax/ast.ts';
import { usesDerivatives } from './builtins.ts';
import { getAttributeValue } from './check-variables.ts';
import type { CheckContext } from './context.ts';

/** Returns `roots` and every function that they call, directly or not. */
export function getReachableFunctions(roots: Iterable<FunctionDeclaration>): Set<FunctionDeclaration> {
  const functions = new Set(roots);
  for (const { calls } of functions) {
    for (const { target } of calls) if (target?.kind === 'fn') functions.add(target);
  }
  return functions;
}

/** Returns the module-scope variables that an entry point statically accesses. */
export function getUsedVariables(functions: Iterable<FunctionDeclaration>): Set<Variable> {
  const variables = new Set<Variable>();
  for (const { references } of functions) {
    for (const { declaration } of references) if (declaration?.kind === 'var') variables.add(declaration);
  }
  return variables;
}

export function checkStageRestrictions(context: CheckContext, entryPoint: FunctionDeclaration): void {
  const { stage } = entryPoint;
  const suffix = `is not valid in ${stage} entry point '${entryPoint.name.text}'`;
  const functions = getReachableFunctions([entryPoint]);
  for (const { calls, discard } of functions) {
    if (discard && stage !== 'fragment') throw context.createError(discard, `'discard' ${suffix}`);
    for (const call of calls) {
      if (call.target?.kind !== 'builtin') continue;
      const { category, name } = call.target;
      const isInvalid = usesDerivatives(call.target)
        ? stage !== 'fragment'
        : category === 'barrier'
          ? stage !== 'compute'
          : stage === 'vertex' && (category === 'atomic' || category === 'subgroup' || name === 'textureStore');
      if (isInvalid) throw context.createError(call, `'${name}' ${suffix}`);
    }
  }
  const bindings = new Map<string, Variable>();
  for (const variable of getUsedVariables(functions)) {
    const { space, access } = variable.view!;
    const name = variable.name.text;
    if (
      (space === 'workgroup' && stage !== 'compute') ||
      (space === 'storage' && access !== 'read' && stage === 'vertex')
    ) {
      throw context.createError(variable.nameSpan, `writable '${space}' variable '${name}' ${suffix}`);
    }
    if (space === 'private' || space === 'workgroup') continue;
    const key =
      space === 'immediate'
        ? "the 'immediate' address space"
        : `@group(${getAttributeValue(variable, 'group')}) @binding(${getAttributeValue(variable, 'binding')})`;
    const other = bindings.get(key);
    if (other) {
      throw context.createError(
        variable.nameSpan,
        `entry point '${entryPoint.name.text}' uses both '${other.name.text}' and '${name}' at ${key}`,
      );
    }
    bindings.set(key, variable);
  }
}
