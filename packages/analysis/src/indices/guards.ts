import type { Block, Construct, ControlFlowGraph, DominatorTree, Instruction, StructureTree } from '@fenceline/ir';
import type { LinearForm } from '../alias/linear-forms.ts';
import { FULL_RANGE, isNonNegative, isUnbounded } from './atoms.ts';
import { type Fact, listImpliedFacts } from './facts.ts';
import type { IndexForms } from './index-forms.ts';

/** Only the innermost guards of a loop's back edge are searched for its exit test. */
const MAX_EXIT_TEST_DISTANCE = 32;

/** Only the innermost guards of an access are searched for bounds on its index. */
const MAX_BOUND_DISTANCE = 8;

/** A condition that holds in all blocks that `block` dominates. */
interface Guard extends Fact {
  readonly block: Block;
  readonly outer: Guard | undefined;
}

/** The invocations that can execute a block. */
export interface ActiveInvocations {
  /** Non-zero for each invocation that can, where the workgroup's size is known and some cannot. */
  readonly mask?: Int32Array;
  /** The index of the only invocation that can. */
  readonly onlyIndex?: number;
}

/** The greatest value of a loop's counter in the blocks that `body` dominates. Elsewhere it may be one more. */
interface CounterBound {
  readonly limit: number;
  readonly body: Block;
}

/** `lesser < greater`, or `lesser <= greater`, on 32-bit integers. */
interface Inequality {
  readonly lesser: LinearForm;
  readonly greater: LinearForm;
  readonly allowsEqual: boolean;
}

const ALL_INVOCATIONS: ActiveInvocations = {};
const COMPARISON = /^[US](Less|Greater)Than(Equal)?$/;

/** What the branches above a block say about the invocation and about loop counters. */
export class Guards {
  private readonly guards = new Map<Block, Guard | undefined>();
  private readonly activeInvocations = new Map<Guard, ActiveInvocations>();
  private readonly counterBounds = new Map<Construct, CounterBound | undefined>();

  constructor(
    private readonly forms: IndexForms,
    private readonly graph: ControlFlowGraph,
    private readonly dominance: DominatorTree,
    private readonly structure: StructureTree,
  ) {
    for (const block of graph.reversePostorder) {
      const dominator = dominance.getImmediateDominator(block);
      const outer = dominator && this.guards.get(dominator);
      const isArm =
        dominator?.terminator?.opcode === 'BranchConditional' && graph.getSuccessors(dominator).length === 2;
      const isOnlyEntry =
        isArm && graph.getPredecessors(block).every((from) => from === dominator || !graph.isReachable(from));
      this.guards.set(block, isOnlyEntry ? createGuard(dominator.terminator!, block, outer) : outer);
    }
  }

  /** Returns the invocations that can execute `block`. Blocks with the same answer mostly share one object. */
  getActiveInvocations(block: Block): ActiveInvocations {
    const pending: Guard[] = [];
    let guard = this.guards.get(block);
    for (; guard && !this.activeInvocations.has(guard); guard = guard.outer) pending.push(guard);
    let active = guard ? this.activeInvocations.get(guard)! : ALL_INVOCATIONS;
    for (const inner of pending.reverse()) this.activeInvocations.set(inner, (active = this.restrict(active, inner)));
    return active;
  }

  /** Returns the greatest number of completed iterations of `loop` when `block`, or any block, executes. */
  getCounterLimit(loop: Construct, block?: Block): number {
    if (!this.counterBounds.has(loop)) {
      // The exit test's own form may ask for the bound.
      this.counterBounds.set(loop, undefined);
      this.counterBounds.set(loop, this.findCounterBound(loop));
    }
    const bound = this.counterBounds.get(loop);
    if (!bound) return FULL_RANGE[1];
    return block && this.dominance.dominates(bound.body, block) ? bound.limit : bound.limit + 1;
  }

  /**
   * Returns a form that equals `form` when `block` executes, with a bounded unknown in place of an unbounded one where a
   * guard allows it: under `offset <= index`, `index - offset` is at most the greatest `index`.
   */
  getBoundedForm(form: LinearForm, block: Block): LinearForm {
    const { forms } = this;
    let bounded = form;
    let guard = this.guards.get(block);
    for (let distance = 0; guard && distance < MAX_BOUND_DISTANCE; distance++, guard = guard.outer) {
      if (!bounded.terms.some(([number]) => isUnbounded(forms.getAtom(number)))) break;
      // Under a signed comparison the lesser operand could be negative, which bounds nothing.
      const inequality = guard.condition.opcode.startsWith('U') ? this.matchInequality(guard) : undefined;
      const range = inequality && forms.getRange(inequality.greater);
      if (!range || !isNonNegative(range)) continue;
      const minimum = Math.min(inequality.allowsEqual ? 0 : 1, range[1]);
      bounded = forms.substituteDifference(bounded, inequality.greater, inequality.lesser, [minimum, range[1]]);
    }
    return bounded;
  }

  private matchInequality({ condition, holds }: Guard): Inequality | undefined {
    const [, direction, orEqual] = COMPARISON.exec(condition.opcode) ?? [];
    if (!direction || condition.getOperand(0).type?.operands[0] !== 32) return undefined;
    const operands = condition.getIdOperands().map((operand) => this.forms.getForm(operand));
    const [lesser, greater] = (direction === 'Less') === holds ? operands : operands.reverse();
    return { lesser: lesser!, greater: greater!, allowsEqual: Boolean(orEqual) === holds };
  }

  private restrict(active: ActiveInvocations, { condition, holds }: Guard): ActiveInvocations {
    const { forms } = this;
    if (forms.workgroup.invocationCount === undefined) {
      const onlyIndex =
        condition.opcode === (holds ? 'IEqual' : 'INotEqual') ? this.findComparedIndex(condition) : undefined;
      return onlyIndex === undefined ? active : { onlyIndex };
    }
    const form = forms.getScalarForm(condition);
    if (form.terms.length !== 1 || forms.getAtom(form.terms[0]![0]).table?.source !== 'invocation') return active;
    const isActive = (value: number, index: number): number =>
      Number(Boolean(value) === holds && active.mask?.[index] !== 0);
    return { mask: forms.sumTables(form, 'invocation').map(isActive) };
  }

  private findComparedIndex(comparison: Instruction): number | undefined {
    const [left, right] = comparison.getIdOperands().map((operand) => this.forms.getForm(operand));
    const [term] = left!.terms;
    const isIdentity = left!.terms.length === 1 && term![1] === 1 && this.forms.getAtom(term![0]).isInvocationIdentity;
    return isIdentity && right!.termsId === 0 ? right!.constant - left!.constant : undefined;
  }

  private findCounterBound(loop: Construct): CounterBound | undefined {
    const latches = this.graph.getPredecessors(loop.header).filter((block) => this.structure.contains(loop, block));
    if (latches.length !== 1) return undefined;
    const branch = latches[0]!.terminator!;
    let guard = this.guards.get(latches[0]!);
    if (this.graph.getSuccessors(latches[0]!).length === 2) {
      const limit = this.findGuardedLimit(createGuard(branch, loop.header, undefined), loop);
      // A test on the back edge itself guards no block of the iteration that it ends.
      if (limit !== undefined) return { limit: limit + 1, body: loop.header };
    }
    for (let distance = 0; guard && distance < MAX_EXIT_TEST_DISTANCE; distance++, guard = guard.outer) {
      if (guard.block === loop.header || !this.dominance.dominates(loop.header, guard.block)) break;
      const limit = this.findGuardedLimit(guard, loop);
      if (limit !== undefined) return { limit, body: guard.block };
    }
    return undefined;
  }

  /** Returns the greatest counter for which a guard `start + step * counter < end` holds, if nothing can wrap. */
  private findGuardedLimit(guard: Guard, loop: Construct): number | undefined {
    const inequality = this.matchInequality(guard);
    if (!inequality) return undefined;
    const { lesser, greater, allowsEqual } = inequality;
    const step = lesser.terms.find(([number]) => this.forms.getAtom(number).countedLoop === loop)?.[1] ?? 0;
    const start = this.forms.getRange(lesser, (atom) => (atom.countedLoop === loop ? [0, 0] : atom.range));
    const end = this.forms.getRange(greater);
    const last = allowsEqual ? end[1] : end[1] - 1;
    if (step <= 0 || !isNonNegative(start) || !isNonNegative(end)) return undefined;
    if (!isNonNegative([0, last + step + start[1] - start[0]])) return undefined;
    return Math.max(Math.floor((last - start[0]) / step), -1);
  }
}

/** Returns a guard for the condition of `branch` on its edge to `block`, inside one for each conjunct of that condition. */
function createGuard(branch: Instruction, block: Block, outer: Guard | undefined): Guard {
  const facts = listImpliedFacts({ condition: branch.getOperand(0), holds: branch.getBlock(1) === block });
  return facts.reduceRight<Guard | undefined>(
    (guard, { condition, holds }) => ({ condition, holds, block, outer: guard }),
    outer,
  )!;
}
