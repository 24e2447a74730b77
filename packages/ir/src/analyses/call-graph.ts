import type { ShaderFunction } from '../module/function.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import type { ModuleAnalysis } from './analysis.ts';
import { getPostorder } from './depth-first.ts';

/** Which functions call which. Passing a function as an operand, as a tensor load can, counts as a call. */
export class CallGraph {
  /** All functions, each after those that it calls unless they call it in turn. */
  readonly bottomUpOrder: readonly ShaderFunction[];
  /** Whether some function can reach itself, which Vulkan forbids. */
  readonly isRecursive: boolean;
  private readonly callees = new Map<ShaderFunction, ShaderFunction[]>();
  private readonly callSites = new Map<ShaderFunction, Instruction[]>();

  /** Computes the graph. Passes request the analysis `call-graph`. */
  constructor({ functions }: ShaderModule) {
    for (const callee of functions) this.callSites.set(callee, []);
    for (const caller of functions) {
      const callees = new Set<ShaderFunction>();
      caller.forEachInstruction((instruction) => {
        for (const callee of instruction.getCallees()) {
          callees.add(callee);
          this.callSites.get(callee)?.push(instruction);
        }
      });
      this.callees.set(caller, [...callees]);
    }
    this.bottomUpOrder = getPostorder(functions, (caller) => this.getCallees(caller));
    const positions = new Map(this.bottomUpOrder.map((caller, index) => [caller, index]));
    this.isRecursive = functions.some((caller) =>
      this.getCallees(caller).some((callee) => positions.get(callee)! >= positions.get(caller)!),
    );
  }

  /** Returns the distinct functions that `caller` calls directly. */
  getCallees(caller: ShaderFunction): readonly ShaderFunction[] {
    return this.callees.get(caller) ?? [];
  }

  /** Returns the instructions that call `callee`. */
  getCallSites(callee: ShaderFunction): readonly Instruction[] {
    return this.callSites.get(callee) ?? [];
  }

  /** Returns `roots` and every function that they reach, callees first. */
  getReachableFunctions(...roots: ShaderFunction[]): ShaderFunction[] {
    return getPostorder(roots, (caller) => this.getCallees(caller));
  }
}

/** Computes {@link CallGraph}. */
export const callGraphAnalysis: ModuleAnalysis<CallGraph> = {
  name: 'call-graph',
  scope: 'module',
  compute: (module) => new CallGraph(module),
};
