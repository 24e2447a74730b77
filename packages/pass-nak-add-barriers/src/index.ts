/**
 * Adds the convergence barriers that NVIDIA GPUs need from SM 70, and lowers execution scopes to warps.
 * @module @fenceline/pass-nak-add-barriers
 */
import { isStructured, subgroupDivergenceAnalysis } from '@fenceline/analysis';
import { InputError, type Pass, type PassContext, type ShaderFunction } from '@fenceline/ir';
import { regsToSsa } from '@fenceline/pass-regs-to-ssa';
import { BarrierEmitter } from './emit.ts';
import { lowerExecutionScopes } from './execution-scopes.ts';
import { BAR_BREAK_NV, BAR_SET_NV, BAR_SYNC_NV } from './intrinsics.ts';
import { BarrierPlan } from './plan.ts';

export * from './intrinsics.ts';

/** The first shader model with independent thread scheduling, and so with convergence barriers. */
export const FIRST_CONVERGENCE_BARRIER_SM = 70;

/** The options of {@link nakAddBarriers}. */
export interface NakAddBarriersOptions {
  /** The shader model, such as 75 for Turing. */
  readonly sm: number;
}

/** What {@link nakAddBarriers} publishes as `outputs['convergence-barriers']`. */
export interface ConvergenceBarrierInfo {
  /** The number of `bar_set_nv` instructions that the pass added. */
  readonly count: number;
  /** The most of these barriers that one lane holds at once, through calls. */
  readonly peakLiveCount: number;
}

/** Plans each function that an entry point reaches, callees first. */
function planBarriers({ module, analyses }: PassContext<NakAddBarriersOptions>): Map<ShaderFunction, BarrierPlan> {
  const divergence = analyses.get(subgroupDivergenceAnalysis);
  const entryFunctions = new Set(module.entryPoints.map((entryPoint) => entryPoint.function));
  const plans = new Map<ShaderFunction, BarrierPlan>();
  for (const target of analyses.get('call-graph').getReachableFunctions(...entryFunctions)) {
    if (!target.entryBlock) continue;
    const structure = analyses.get('structure', target);
    if (!isStructured(structure)) {
      throw new InputError(`function ${target.name} has unstructured control flow, which has no reconvergence points`);
    }
    const graph = analyses.get('control-flow-graph', target);
    plans.set(target, new BarrierPlan(structure, graph, divergence, plans, entryFunctions.has(target)));
  }
  return plans;
}

function addConvergenceBarriers(context: PassContext<NakAddBarriersOptions>): ConvergenceBarrierInfo {
  const info = { count: 0, peakLiveCount: 0 };
  let hasRegisters = false;
  for (const [target, plan] of planBarriers(context)) {
    new BarrierEmitter(context.builder, context.analyses.get('structure', target)).emitPlan(plan);
    info.count += plan.regions.length + plan.calls.length;
    info.peakLiveCount = Math.max(info.peakLiveCount, plan.peakLiveCount);
    hasRegisters ||= plan.jumps.length > 0;
  }
  if (hasRegisters) regsToSsa.run(context);
  return info;
}

/**
 * Makes the lanes of a warp reconverge after divergent ifs, switches, loops, iterations and calls. It also clears the
 * execution scopes that one warp satisfies by being converged, and deletes the barriers that are then empty.
 */
export const nakAddBarriers: Pass<NakAddBarriersOptions> = {
  name: 'nak-add-barriers',
  apiVersion: 1,
  description: 'Adds convergence barriers for NVIDIA GPUs, and clears execution scopes of one warp. For backends.',
  isBackendOnly: true,
  options: { sm: { description: 'The shader model. Below 70 no convergence barrier is added.', default: 75 } },
  intrinsics: [BAR_SET_NV, BAR_SYNC_NV, BAR_BREAK_NV],
  acceptsUnknownInstructions: true,
  run(context) {
    lowerExecutionScopes(context.module);
    const hasBarriers = context.options.sm >= FIRST_CONVERGENCE_BARRIER_SM;
    const info = hasBarriers ? addConvergenceBarriers(context) : { count: 0, peakLiveCount: 0 };
    context.outputs['convergence-barriers'] = info;
  },
};

export default nakAddBarriers;
