import { getOrCreate } from '../get-or-create.ts';
import { getRootVariable, type Call, type FunctionDeclaration, type Variable } from '../syntax/ast.ts';
import type { CheckContext } from './context.ts';

const Access = { Read: 1, Write: 2 } as const;

/** The `Access` bits of each function for one root identifier. */
type AccessTable = Map<FunctionDeclaration, number>;

/** The specification's alias analysis: a written root identifier must not be reachable under two names in a call. */
export class AliasChecker {
  private readonly context: CheckContext;
  /** The accesses by the body of each function and through the pointers that it passes on. */
  private readonly ownAccesses = new Map<Variable, AccessTable>();
  private readonly transitiveAccesses = new Map<Variable, AccessTable>();
  private readonly callers = new Map<FunctionDeclaration, FunctionDeclaration[]>();

  constructor(context: CheckContext) {
    this.context = context;
  }

  /** `functions` lists callees before their callers. */
  checkFunctions(functions: FunctionDeclaration[]): void {
    const calls = new Set(functions.flatMap(({ writes }) => writes.flatMap(({ call }) => call ?? [])));
    if (calls.size === 0) return;
    for (const declaration of functions) this.addFunction(declaration);
    for (const call of calls) this.checkCall(call);
  }

  private addFunction(declaration: FunctionDeclaration): void {
    const addAccess = (root: Variable, access: number): void => {
      const table = getOrCreate(this.ownAccesses, root, (): AccessTable => new Map());
      table.set(declaration, (table.get(declaration) ?? 0) | access);
    };
    for (const root of declaration.reads) addAccess(root, Access.Read);
    for (const { root, call } of declaration.writes) if (!call) addAccess(root, Access.Write);
    for (const call of declaration.calls) {
      if (call.target?.kind !== 'fn') continue;
      getOrCreate(this.callers, call.target, () => []).push(declaration);
      for (const { root, access } of this.getPointerArguments(call)) addAccess(root, access);
    }
  }

  /** Propagates the accesses to the module-scope variable `root` from callees to callers. */
  private findTransitiveAccesses(root: Variable): AccessTable {
    const table = new Map(this.ownAccesses.get(root));
    for (const pending = [...table.keys()]; pending.length > 0;) {
      const callee = pending.pop()!;
      for (const caller of this.callers.get(callee) ?? []) {
        const access = (table.get(caller) ?? 0) | table.get(callee)!;
        if (access !== table.get(caller)) pending.push(caller);
        table.set(caller, access);
      }
    }
    return table;
  }

  private getGlobalAccess(callee: FunctionDeclaration, root: Variable): number {
    return getOrCreate(this.transitiveAccesses, root, () => this.findTransitiveAccesses(root)).get(callee) ?? 0;
  }

  private getPointerArguments({ target, operands }: Call): { root: Variable; access: number }[] {
    const callee = target as FunctionDeclaration;
    return callee.parameters.flatMap((parameter, index) => {
      if (parameter.type.kind !== 'pointer') return [];
      return { root: getRootVariable(operands[index]!), access: this.ownAccesses.get(parameter)?.get(callee) ?? 0 };
    });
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
