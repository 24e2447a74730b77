import {
  type AnalysisProvider,
  type Block,
  type Construct,
  type EntryPoint,
  getElementType,
  getPointeeType,
  type StructureTree,
} from '@fenceline/ir';
import type { AccessPath } from '../alias/access-path.ts';
import { DECORATED_LAYOUT, getExplicitLayout } from '../alias/layout.ts';
import type { LinearForm } from '../alias/linear-forms.ts';
import { NaturalLayout } from '../alias/natural-layout.ts';
import { getBlockType } from '../alias/roots.ts';
import { workgroupDivergenceAnalysis } from '../divergence/index.ts';
import { memoize } from '../memoize.ts';
import { type Atom, getTableRange, isUnbounded, PHASE_COUNT, type Range } from './atoms.ts';
import { type Congruence, type FreeTerm, type InvocationColumn, maySolve } from './congruence.ts';
import { type ActiveInvocations, Guards } from './guards.ts';
import { IndexForms } from './index-forms.ts';
import { Workgroup } from './invocation-ids.ts';

/** Which loops may start a new iteration between two accesses. */
export interface IterationDistance {
  /** The depth of the outermost such loop, or `Infinity`. A value that changes only in shallower loops is the same at both. */
  readonly depth: number;
  /** The loop at that depth, if there is just one and it certainly starts an iteration. */
  readonly loop?: Construct;
  /** Whether that loop starts exactly one. */
  readonly isOneIteration?: boolean;
}

/** The bytes of a variable that an access covers, as a function of the invocation and the iteration. */
export interface Footprint {
  readonly block: Block;
  readonly active: ActiveInvocations;
  /** The offset of the first byte. It is absent when the access may cover any part of the variable. */
  readonly offset: LinearForm | undefined;
  readonly size: number;
}

/** Decides, within one entry function, whether two invocations of a workgroup can touch the same bytes. */
export class IndexAnalysis {
  private readonly forms: IndexForms;
  private readonly guards: Guards;
  private readonly structure: StructureTree;
  private hasSingleIterationLoop: boolean | undefined = undefined;
  /** For memory without an explicit layout. Any layout distinguishes its elements equally well. */
  private readonly naturalLayout = new NaturalLayout();

  private readonly getBoundedFootprint = memoize((footprint: Footprint): Footprint => {
    const offset = footprint.offset && this.guards.getBoundedForm(footprint.offset, footprint.block);
    return offset === footprint.offset ? footprint : { ...footprint, offset };
  });

  constructor(entryPoint: EntryPoint, analyses: AnalysisProvider) {
    const target = entryPoint.function;
    const structure = (this.structure = analyses.get('structure', target));
    this.forms = new IndexForms(new Workgroup(entryPoint), structure, {
      getDivergence: () => analyses.get(workgroupDivergenceAnalysis),
      getCounterLimit: (loop) => this.guards.getCounterLimit(loop),
    });
    this.guards = new Guards(
      this.forms,
      analyses.get('control-flow-graph', target),
      analyses.get('dominance', target),
      structure,
    );
  }

  /** Returns the footprint of an access in `block` that covers exactly `path`, or anything if there is none. */
  getFootprint(path: AccessPath | undefined, block: Block): Footprint {
    const hasExplicitLayout =
      path && (path.mode === 'ssbo' || (path.mode === 'shared' && getBlockType(path.root)?.hasDecoration('Block')));
    const layout = path?.isExact
      ? getExplicitLayout(path, hasExplicitLayout ? DECORATED_LAYOUT : this.naturalLayout)
      : undefined;
    const offset = layout?.size === undefined ? undefined : this.forms.getOffsetForm(layout.offset, layout.terms);
    return { block, active: this.guards.getActiveInvocations(block), offset, size: layout?.size ?? 0 };
  }

  /** Whether each index of `path` is provably within its array, vector or matrix when `block` executes. */
  isInBounds(path: AccessPath, block: Block): boolean {
    let type = getPointeeType(path.base);
    return path.indices.every((index) => {
      const description = type?.asType();
      type = type && getElementType(type, index.asInteger());
      if (!description || !('length' in description)) return description?.kind === 'struct';
      const length = typeof description.length === 'number' ? description.length : description.length?.asInteger();
      const form = this.forms.getForm(index);
      return (
        this.isBelow(form, length ?? 1, block) ||
        this.isBelow(this.guards.getBoundedForm(form, block), length ?? 1, block)
      );
    });
  }

  /** Whether `later` can execute after the loops of `distance` have started a new iteration. */
  isFeasible(later: Footprint, { loop }: IterationDistance): boolean {
    return !loop || this.guards.getCounterLimit(loop, later.block) >= 1;
  }

  /** Whether {@link isFeasible} can differ between two blocks, which takes a loop that may end in its first iteration. */
  get isFeasibilityPerBlock(): boolean {
    return (this.hasSingleIterationLoop ??= this.structure.constructs.some(
      (construct) => construct.kind === 'loop' && this.guards.getCounterLimit(construct) === 1,
    ));
  }

  /** Whether the guards of the block of `footprint` can bound its offset, beyond selecting the active invocations. */
  isBoundedPerBlock({ offset }: Footprint): boolean {
    const isBoundable = (atom: Atom): boolean => atom.countedLoop !== undefined || isUnbounded(atom);
    return offset?.terms.some(([number]) => isBoundable(this.forms.getAtom(number))) ?? false;
  }

  /** Whether two different invocations can execute `earlier` and `later`. */
  hasDistinctInvocations(earlier: Footprint, later: Footprint): boolean {
    if (!this.hasTables)
      return earlier.active.onlyIndex === undefined || earlier.active.onlyIndex !== later.active.onlyIndex;
    const [first, second] = [earlier, later].map(({ active: { mask } }) =>
      mask ? [mask.indexOf(1), mask.lastIndexOf(1)] : [0, this.forms.workgroup.invocationCount! - 1],
    );
    return first![0] !== -1 && second![0] !== -1 && new Set([...first!, ...second!]).size > 1;
  }

  /** Whether `earlier` in one invocation and `later` in another may share a byte, given variables at one address. */
  mayOverlap(earlier: Footprint, later: Footprint, distance: IterationDistance): boolean {
    if (!this.mayOffsetsOverlap(earlier, later, distance)) return false;
    // A bounded unknown no longer cancels between the two accesses, so neither test implies the other.
    const [first, second] = [this.getBoundedFootprint(earlier), this.getBoundedFootprint(later)];
    return (first === earlier && second === later) || this.mayOffsetsOverlap(first, second, distance);
  }

  private isBelow(form: LinearForm, length: number, block: Block): boolean {
    const { mask } = this.guards.getActiveInvocations(block);
    const [low, high] = this.forms.getRange(form, (atom) =>
      isPerInvocation(atom) ? [0, 0] : this.getAtomRange(atom, block),
    );
    const [minimum, maximum] = this.hasTables ? getTableRange(this.forms.sumTables(form, 'invocation'), mask) : [0, 0];
    return low + minimum >= 0 && high + maximum < length;
  }

  private mayOffsetsOverlap(earlier: Footprint, later: Footprint, distance: IterationDistance): boolean {
    // Most pairs overlap even if every value is uniform, which spares the divergence analysis.
    return (
      this.maySolveOverlap(earlier, later, distance, true) || this.maySolveOverlap(earlier, later, distance, false)
    );
  }

  private maySolveOverlap(
    earlier: Footprint,
    later: Footprint,
    distance: IterationDistance,
    assumesUniformity: boolean,
  ): boolean {
    if (!earlier.offset || !later.offset) return true;
    const { forms } = this;
    const coefficients = new Map(earlier.offset.terms.map(([number, coefficient]) => [number, [coefficient, 0]]));
    for (const [number, coefficient] of later.offset.terms)
      coefficients.set(number, [coefficients.get(number)?.[0] ?? 0, coefficient]);

    const terms: FreeTerm[] = [];
    let phaseLoop: Construct | undefined;
    let identityTerm: FreeTerm | undefined;
    for (const [number, [first, second]] of coefficients as Map<number, [number, number]>) {
      const atom = forms.getAtom(number);
      if (isPerInvocation(atom)) continue;
      if (atom.table && (phaseLoop ??= atom.table.source as Construct) === atom.table.source) continue;
      if (atom.isInvocationIdentity && first === second && !identityTerm)
        identityTerm = { coefficient: first, range: [1, atom.range[1]] };
      else
        terms.push(
          ...this.relateAtom(atom, [first, second], [earlier.block, later.block], distance, assumesUniformity),
        );
    }

    const getColumn = ({ offset, active }: Footprint): InvocationColumn => ({
      values: forms.sumTables(offset!, 'invocation'),
      mask: active.mask,
    });
    const columns: Congruence['columns'] = this.hasTables ? [getColumn(earlier), getColumn(later)] : undefined;
    const target: Range = [1 - earlier.size, later.size - 1];
    // The difference of two invocations' indices is positive or negative, and never zero.
    const alternatives = identityTerm
      ? [1, -1].map((sign) => [...terms, { ...identityTerm, coefficient: sign * identityTerm.coefficient }])
      : [terms];
    const constant = earlier.offset.constant - later.offset.constant;
    return this.getPhaseDifferences(earlier.offset, later.offset, phaseLoop, distance).some((difference) =>
      alternatives.some((allTerms) =>
        maySolve({ columns, constant: (constant + difference) | 0, terms: allTerms, target }),
      ),
    );
  }

  private get hasTables(): boolean {
    return this.forms.workgroup.invocationCount !== undefined;
  }

  private getAtomRange({ countedLoop, range }: Atom, block: Block): Range {
    return countedLoop ? [0, Math.max(this.guards.getCounterLimit(countedLoop, block), 0)] : range;
  }

  /** Returns the terms of `first * atom` at the earlier access minus `second * atom` at the later one. */
  private relateAtom(
    atom: Atom,
    [first, second]: [number, number],
    blocks: [Block, Block],
    distance: IterationDistance,
    assumesUniformity: boolean,
  ): FreeTerm[] {
    const [earlierRange, laterRange] = blocks.map((block) => this.getAtomRange(atom, block)) as [Range, Range];
    const isStepped = atom.countedLoop !== undefined && atom.countedLoop === distance.loop;
    const isRelated =
      first !== 0 &&
      second !== 0 &&
      (isStepped || atom.loopDepth < distance.depth) &&
      (assumesUniformity || atom.isUniform());
    if (!isRelated) {
      return [
        { coefficient: first, range: earlierRange },
        { coefficient: -second, range: laterRange },
      ];
    }
    const common: FreeTerm = { coefficient: (first - second) | 0, range: earlierRange };
    const maxStepCount = distance.isOneIteration ? 1 : Math.max(laterRange[1], 1);
    return isStepped ? [common, { coefficient: -second, range: [1, maxStepCount] }] : [common];
  }

  /** Returns each value that the terms of `earlier` minus those of `later` that depend on the phase of `loop` can have. */
  private getPhaseDifferences(
    earlier: LinearForm,
    later: LinearForm,
    loop: Construct | undefined,
    distance: IterationDistance,
  ): number[] {
    if (!loop) return [0];
    const [first, second] = [this.forms.sumTables(earlier, loop), this.forms.sumTables(later, loop)];
    const step =
      loop.loopDepth < distance.depth ? 0 : loop === distance.loop && distance.isOneIteration ? 1 : undefined;
    const steps = step !== undefined && this.forms.isLoopUniform(loop) ? [step] : [...first.keys()];
    return [
      ...new Set(
        steps.flatMap((shift) => Array.from(first, (value, phase) => value - second[(phase + shift) % PHASE_COUNT]!)),
      ),
    ];
  }
}

function isPerInvocation({ table }: Atom): boolean {
  return table?.source === 'invocation';
}
