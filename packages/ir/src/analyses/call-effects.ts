import { createEffects, type Effects, mergeEffects, NO_EFFECTS, UNKNOWN_EFFECTS } from '../memory/effects.ts';
import { getOwnEffects } from '../memory/instruction-effects.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ModuleAnalysis } from './analysis.ts';
import type { CallGraph } from './call-graph.ts';

/** The effects of functions, and so of the instructions that call them. */
export class CallEffects {
  private readonly summaries = new Map<ShaderFunction, Effects>();

  /** Summarises each function that is called. Passes request the analysis `call-effects`. */
  constructor(callGraph: CallGraph) {
    for (const callee of callGraph.bottomUpOrder) {
      if (callGraph.getCallSites(callee).length > 0) this.summaries.set(callee, this.getFunctionEffects(callee));
    }
  }

  /** Returns what `instruction` may do, in the functions that it calls too. */
  getEffects(instruction: Instruction): Effects {
    let effects = instruction.opcode === 'FunctionCall' ? NO_EFFECTS : getOwnEffects(instruction);
    if (effects.isPure && instruction.opcode !== 'FunctionCall') return effects;
    // In a recursive module a callee may have no summary yet.
    for (const callee of instruction.getCallees()) {
      effects = mergeEffects(effects, this.summaries.get(callee) ?? UNKNOWN_EFFECTS);
    }
    return effects;
  }

  /** Returns what a call of `callee` may do that its caller can observe. */
  getFunctionEffects(callee: ShaderFunction): Effects {
    const summary = this.summaries.get(callee);
    if (summary || !callee.entryBlock) return summary ?? UNKNOWN_EFFECTS;
    const distinctEffects = new Set<Effects>();
    callee.forEachInstruction((instruction) => {
      const effects = this.getEffects(instruction);
      const isPlainTerminator = instruction.definition.isTerminator && effects.reads.isEmpty;
      if (!isPlainTerminator) distinctEffects.add(effects);
    });
    const merged = [...distinctEffects].reduce(mergeEffects, NO_EFFECTS);
    if (callee.parameters.toArray().some(({ type }) => type?.asType().kind === 'pointer')) return merged;
    // Without a pointer parameter, the only function memory in reach is the callee's own.
    const hide = (modes: Effects['reads']): Effects['reads'] => modes.difference(['function']);
    return createEffects({ ...merged, reads: hide(merged.reads), writes: hide(merged.writes) });
  }
}

/** Computes {@link CallEffects}. */
export const callEffectsAnalysis: ModuleAnalysis<CallEffects> = {
  name: 'call-effects',
  scope: 'module',
  compute: (_module, analyses) => new CallEffects(analyses.get('call-graph')),
};
