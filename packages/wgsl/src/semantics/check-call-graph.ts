/** The rules that depend on what a function reaches through calls: stage restrictions, bindings and aliasing. */
import { getRootVariable, type Call, type FunctionDeclaration, type Variable } from '../syntax/ast.ts';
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

const Access = { Read: 1, Write: 2 } as const;

/** The specification's alias analysis: a written root identifier must not be reachable under two names in a call. */
export class AliasChecker {
  private readonly context: CheckContext;
  private readonly parameterAccesses = new Map<Variable, number>();
  private readonly globalAccesses = new Map<Variable, Map<FunctionDeclaration, number>>();
  private readonly functions: FunctionDeclaration[];

  /** `functions` lists callees before their callers. */
  constructor(context: CheckContext, functions: FunctionDeclaration[]) {
    this.context = context;
    this.functions = functions;
  }

  checkFunctions(): void {
    for (const declaration of this.functions) {
      for (const call of new Set(declaration.writes.map((write) => write.call))) if (call) this.checkCall(call);
      for (const parameter of declaration.parameters) {
        if (parameter.type.kind === 'pointer')
          this.parameterAccesses.set(parameter, this.getOwnAccess(declaration, parameter));
      }
    }
  }

  /** Returns the accesses to `root` by the body of `declaration` and through the pointers that it passes on. */
  private getOwnAccess({ reads, writes }: FunctionDeclaration, root: Variable): number {
    let access = reads.has(root) ? Access.Read : 0;
    for (const write of writes) {
      if (write.root !== root) continue;
      if (!write.call) access |= Access.Write;
      else
        for (const pointer of this.getPointerArguments(write.call)) if (pointer.root === root) access |= pointer.access;
    }
    return access;
  }

  private getGlobalAccess(callee: FunctionDeclaration, root: Variable): number {
    let accesses = this.globalAccesses.get(root);
    if (!accesses) this.globalAccesses.set(root, (accesses = new Map()));
    // Extends the summaries, which cover a prefix of `functions`, as far as `callee`.
    while (!accesses.has(callee)) {
      const declaration = this.functions[accesses.size]!;
      let access = this.getOwnAccess(declaration, root);
      for (const { target } of declaration.calls) if (target?.kind === 'fn') access |= accesses.get(target)!;
      accesses.set(declaration, access);
    }
    return accesses.get(callee)!;
  }

  private getPointerArguments(call: Call): { root: Variable; access: number }[] {
    return (call.target as FunctionDeclaration).parameters.flatMap((parameter, index) =>
      parameter.type.kind === 'pointer'
        ? [{ root: getRootVariable(call.operands[index]!), access: this.parameterAccesses.get(parameter)! }]
        : [],
    );
  }

  private checkCall(call: Call): void {
    const callee = call.target as FunctionDeclaration;
    const accesses = new Map<Variable, number>();
    for (const { root, access } of this.getPointerArguments(call)) {
      const other = accesses.get(root) ?? (root.isGlobal ? this.getGlobalAccess(callee, root) : 0);
      if (access && other && (access | other) & Access.Write) {
        throw this.context.createError(
          call,
          `'${callee.name.text}' accesses '${root.name.text}' through aliased pointers, and one access is a write`,
        );
      }
      accesses.set(root, access | other);
    }
  }
}
