import type { AnalysisProvider, EntryPoint } from '@fenceline/ir';
import { getElementType, getPointeeType } from '@fenceline/ir';
import type { AccessPath } from '../alias/access-path.ts';
import { type AliasAnalysis, aliasAnalysis } from '../alias/alias-analysis.ts';
import { subgroupDivergenceAnalysis } from '../divergence/index.ts';
import { createIdAllocator, memoize } from '../memoize.ts';
import { type Footprint, IndexAnalysis, type IterationDistance } from '../indices/index-analysis.ts';
import { CONVERGENCE } from './channels.ts';
import type { SharedEvent } from './events.ts';

/** Two events of different invocations whose order can change the result. */
export type ConflictingPair = readonly [earlier: SharedEvent, later: SharedEvent];

/** In WGSL, writing one component of a vector may write them all. */
function widenToVector(path: AccessPath): AccessPath {
  const indices = path.indices.slice(0, -1);
  const parent = indices.reduce(
    (type, index) => type && getElementType(type, index.asInteger()),
    getPointeeType(path.base),
  );
  return parent?.opcode === 'TypeVector' ? { ...path, indices } : path;
}

/** Decides which events of one entry function conflict across the invocations of a workgroup. */
export class ConflictAnalysis {
  private readonly aliasing: AliasAnalysis;
  private readonly isWgsl: boolean;
  private lazyIndices: IndexAnalysis | undefined = undefined;
  private readonly overlaps = new Map<string, boolean>();
  private readonly getObjectId = createIdAllocator();

  private readonly getFootprint = memoize((event: SharedEvent): Footprint => {
    const path = event.isPrecise ? event.path : undefined;
    const covered = path && this.isWgsl && event.isWrite ? widenToVector(path) : path;
    return this.indices.getFootprint(covered, event.instruction.block!);
  });

  /** Equal accesses in different blocks share a key where they can, so that each pair is solved once. */
  private readonly getKey = memoize((footprint: Footprint): string => {
    const { offset, size, block, active } = footprint;
    const context = this.indices.isBoundedPerBlock(footprint) ? block : active;
    return `${offset?.termsId}+${offset?.constant}:${size}@${this.getObjectId(context)}`;
  });

  /** Returns a string that is equal for events with the same conflicts. */
  readonly getEventKey = memoize((event: SharedEvent): string => {
    if (!event.isPrecise) return `${this.getObjectId(event)}`;
    const footprint = this.getFootprint(event);
    const isClamped = this.isWgsl && !this.isInBounds(event);
    const blockId = this.indices.isFeasibilityPerBlock ? footprint.block.label.id : 0;
    return `${event.path!.root.id} ${event.isWrite} ${isClamped} ${blockId} ${this.getKey(footprint)}`;
  });

  private readonly isInBounds = memoize(({ path, instruction }: SharedEvent) =>
    this.indices.isInBounds(path!, instruction.block!),
  );

  constructor(
    private readonly entryPoint: EntryPoint,
    private readonly analyses: AnalysisProvider,
  ) {
    this.aliasing = analyses.get(aliasAnalysis);
    this.isWgsl = entryPoint.function.module.sourceLanguage === 'wgsl';
  }

  /**
   * Whether `earlier` in one invocation may conflict with `later` in another. `isMemoryOrdered` says that the shader
   * orders the two, so that WGSL defines the result even if an index is out of bounds.
   */
  mayConflict(
    earlier: SharedEvent,
    later: SharedEvent,
    distance: IterationDistance,
    isMemoryOrdered: boolean,
  ): boolean {
    if (earlier.channel === CONVERGENCE) return earlier.isWrite && !later.isWrite && this.isDivergent(earlier);
    if (!earlier.isWrite && !later.isWrite) return false;
    const relation = earlier.path && later.path ? this.aliasing.compareRoots(earlier.path, later.path) : 'may-overlap';
    if (relation === 'disjoint') return false;
    if (!earlier.isPrecise || !later.isPrecise) return true;

    const [first, second] = [this.getFootprint(earlier), this.getFootprint(later)];
    if (!this.indices.isFeasible(second, distance) || !this.indices.hasDistinctInvocations(first, second)) return false;
    if (relation !== 'same-address' || !first.offset || !second.offset) return true;
    if (this.isWgsl && isMemoryOrdered && !(this.isInBounds(earlier) && this.isInBounds(later))) return true;

    const key = `${this.getKey(first)} ${this.getKey(second)} ${this.getObjectId(distance)}`;
    if (!this.overlaps.has(key)) this.overlaps.set(key, this.indices.mayOverlap(first, second, distance));
    return this.overlaps.get(key)!;
  }

  private get indices(): IndexAnalysis {
    return (this.lazyIndices ??= new IndexAnalysis(this.entryPoint, this.analyses));
  }

  private isDivergent({ instruction }: SharedEvent): boolean {
    const isBranch = instruction.definition.isTerminator;
    return !isBranch || this.analyses.get(subgroupDivergenceAnalysis).isBranchDivergent(instruction.block!);
  }
}
