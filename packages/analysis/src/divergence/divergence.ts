import type { Block, Instruction, ModuleAnalysis, ShaderFunction, StructureTree } from '@fenceline/ir';
import { forEachExitedLoop } from './control-flow.ts';
import { type DivergenceRule, FactCollector } from './data-flow.ts';
import type { DivergenceScope, DivergenceStep, Fact, ModuleFacts } from './facts.ts';

/**
 * Which values, branches and blocks may differ between the invocations of a scope, for every caller and input.
 *
 * A value is uniform if it is equal in the invocations that execute its instruction together: in the same call and the
 * same iteration of each enclosing loop. Those are all invocations of the scope only where
 * {@link Divergence.isUniformControlFlow} holds.
 */
export class Divergence {
  /** @internal */
  constructor(
    private readonly facts: ModuleFacts,
    private readonly structures: ReadonlyMap<ShaderFunction, StructureTree>,
    private readonly idBound: number,
  ) {}

  /**
   * Whether `value` may differ between invocations. Pass `useBlock` for a use outside the loops that define the value:
   * invocations that left a loop in different iterations see different instances of it.
   */
  isDivergent(value: Instruction, useBlock?: Block): boolean {
    const isNewer = value.id >= this.idBound && value.function !== undefined;
    return isNewer || value.isRemoved || this.findValueFact(value, useBlock) !== undefined;
  }

  /** Whether invocations that execute `block` together may branch to different successors. */
  isBranchDivergent(block: Block): boolean {
    return this.facts.branches.findFact(block.label)?.holds === true;
  }

  /** Whether invocations may leave the loop of `header` in different iterations or by different edges. Returns do not count. */
  hasDivergentExit(header: Block): boolean {
    return this.facts.loopExits.findFact(header.label)?.holds === true;
  }

  /**
   * Whether invocations may take different paths through the construct of `header` and then meet: at the merge block of
   * an if or a switch, or at the continue target of a loop.
   */
  hasDivergentPaths(header: Block): boolean {
    return this.facts.splits.findFact(header.label)?.holds === true;
  }

  /** Whether, whenever an invocation executes `block`, all invocations of the scope do so together. */
  isUniformControlFlow(block: Block): boolean {
    return block.label.id < this.idBound && this.findControlFact(block) === undefined;
  }

  /** Returns the chain from a source of divergence to `value`, or no steps if it is uniform. */
  explainValue(value: Instruction, useBlock?: Block): DivergenceStep[] {
    return this.findValueFact(value, useBlock)?.explain() ?? [];
  }

  /** Returns the chain from a source of divergence to the branch that ends `block`, or no steps if it is uniform. */
  explainBranch(block: Block): DivergenceStep[] {
    return this.facts.branches.findFact(block.label)?.explain() ?? [];
  }

  /** Returns the chain from a source of divergence to what keeps some invocations from `block`, or no steps. */
  explainControlFlow(block: Block): DivergenceStep[] {
    return this.findControlFact(block)?.explain() ?? [];
  }

  private findValueFact(value: Instruction, useBlock: Block | undefined): Fact | undefined {
    let fact = this.facts.values.findFact(value);
    const structure = useBlock && this.structures.get(useBlock.function);
    if (structure && value.block) {
      forEachExitedLoop(structure, value.block, useBlock, ({ label }) => {
        if (!fact?.holds) fact = this.facts.loopExits.findFact(label);
      });
    }
    return fact?.holds ? fact : undefined;
  }

  private findControlFact(block: Block): Fact | undefined {
    const { partialBlocks, partialCalls } = this.facts;
    const candidates = [partialBlocks.findFact(block.label), partialCalls.findFact(block.function.declaration)];
    return candidates.find((fact) => fact?.holds);
  }
}

/** Creates a divergence analysis, cached under `name`, in which `rule` describes a plugin's intrinsics or a target. */
export function createDivergenceAnalysis(
  name: string,
  scope: DivergenceScope,
  rule?: DivergenceRule,
): ModuleAnalysis<Divergence> {
  return {
    name,
    scope: 'module',
    compute(module, analyses) {
      const collector = new FactCollector(module, analyses, scope, rule);
      collector.collectFacts();
      return new Divergence(collector.facts, collector.structures, module.idBound);
    },
  };
}

/** Divergence within a subgroup. Ballots, votes, reductions and plain loads at uniform addresses are uniform. */
export const subgroupDivergenceAnalysis = createDivergenceAnalysis('subgroup-divergence', 'subgroup');

/**
 * Divergence within a workgroup. Subgroup operations are divergent. A load at a uniform address is uniform only from
 * memory that the shader never writes, or between pinned barriers.
 */
export const workgroupDivergenceAnalysis = createDivergenceAnalysis('workgroup-divergence', 'workgroup');
