import type { Assumptions, Instruction, ModuleAnalysis, ShaderModule } from '@fenceline/ir';
import { type AccessPath, getAccessPath } from './access-path.ts';
import { type ExplicitLayout, getExplicitLayout } from './layout.ts';
import { type LinearForm, LinearForms } from './linear-forms.ts';
import { isOffsetPointer } from './offset-pointer.ts';
import { countDescriptorIndices, RootAliasing, type RootRelation } from './roots.ts';

/** How the memory of one path is related to that of another. `contains` and `contained` are strict. */
export type PathRelation = 'disjoint' | 'equal' | 'contains' | 'contained' | 'may-overlap';

/** `size` bytes, at `offset` from the pointer `base`. */
export interface ByteRange {
  /** The pointer from which `offset` counts. */
  readonly base: Instruction;
  /** The offset in bytes. */
  readonly offset: LinearForm;
  /** The size in bytes. */
  readonly size: number;
}

/** Answers which pointers may designate the same memory. Each answer is computed on request. */
export class AliasAnalysis {
  /** The linear forms of indices and offsets. */
  readonly forms = new LinearForms();
  private readonly roots: RootAliasing;
  private readonly paths = new Map<Instruction, AccessPath>();
  private readonly layouts = new Map<AccessPath, ExplicitLayout | undefined>();
  private readonly ranges = new Map<AccessPath, ByteRange | undefined>();
  /** In WGSL an index that is out of bounds may reach any element. */
  private readonly clampsIndices: boolean;

  /** Creates the analysis. Passes request {@link aliasAnalysis}. */
  constructor(module: ShaderModule, assumptions: Assumptions) {
    this.clampsIndices = module.sourceLanguage === 'wgsl';
    this.roots = new RootAliasing(assumptions.distinctBindings || module.sourceLanguage === 'wgsl');
  }

  /** Returns the access path of `pointer`, which may also be an image value. */
  getPath(pointer: Instruction): AccessPath {
    let path = this.paths.get(pointer);
    if (!path) this.paths.set(pointer, (path = getAccessPath(pointer)));
    return path;
  }

  /** Returns the bytes that `path` covers, where decorations give it a layout. */
  getLayout(path: AccessPath): ExplicitLayout | undefined {
    if (!this.layouts.has(path)) this.layouts.set(path, getExplicitLayout(path));
    return this.layouts.get(path);
  }

  /**
   * Relates the roots of two paths and ignores their indices. For variables the answer holds between invocations too;
   * a root that is no variable has the same address as itself only within one invocation and one iteration.
   */
  compareRoots(left: AccessPath, right: AccessPath): RootRelation {
    return this.roots.compare(left, right);
  }

  /** Whether the roots of two paths may be the same memory. */
  mayShareMemory(left: AccessPath, right: AccessPath): boolean {
    return this.roots.compare(left, right) !== 'disjoint';
  }

  /** Returns a constant-time test of whether a path may share memory with any of `paths`. All are buffers or images. */
  createDeviceMemoryTest(paths: readonly AccessPath[]): (path: AccessPath) => boolean {
    return this.roots.createDeviceMemoryTest(paths);
  }

  /** Relates `left` to `right` within one invocation, at a point where each value that both use has one result. */
  comparePaths(left: AccessPath, right: AccessPath): PathRelation {
    if (left.base === right.base && left.mode === right.mode && left.mode !== 'image') {
      return this.compareIndices(left, right);
    }
    const relation = this.roots.compare(left, right);
    if (relation === 'disjoint') return relation;
    const leftRange = this.getByteRange(left);
    const rightRange = leftRange && this.getByteRange(right);
    if (!leftRange || leftRange.offset.termsId !== rightRange?.offset.termsId) return 'may-overlap';
    const startAtRoots = leftRange.base === left.root && rightRange.base === right.root;
    if (leftRange.base !== rightRange.base && !(startAtRoots && relation === 'same-address')) return 'may-overlap';
    const distance = (rightRange.offset.constant - leftRange.offset.constant) | 0;
    return distance >= leftRange.size || -distance >= rightRange.size ? 'disjoint' : 'may-overlap';
  }

  /** Returns the bytes that `path` covers, if it is an {@link OFFSET_POINTER} or has a layout within one variable. */
  getByteRange(path: AccessPath): ByteRange | undefined {
    if (!this.ranges.has(path)) this.ranges.set(path, this.computeByteRange(path));
    return this.ranges.get(path);
  }

  private compareIndices(left: AccessPath, right: AccessPath): PathRelation {
    let isSameElement = true;
    for (let level = 0; level < left.indices.length && level < right.indices.length; level++) {
      if (left.indices[level] === right.indices[level]) continue;
      const leftForm = this.forms.getForm(left.indices[level]!);
      const rightForm = this.forms.getForm(right.indices[level]!);
      const hasSameTerms = leftForm.termsId === rightForm.termsId;
      if (hasSameTerms && leftForm.constant === rightForm.constant) continue;
      // Two descriptors of one array may be the same buffer, at any displacement.
      if (level < countDescriptorIndices(left.base)) return 'may-overlap';
      if (hasSameTerms && (leftForm.termsId === 0 || !this.clampsIndices)) return 'disjoint';
      isSameElement = false;
    }
    if (!isSameElement) return 'may-overlap';
    if (left.indices.length === right.indices.length) return 'equal';
    return left.indices.length < right.indices.length ? 'contains' : 'contained';
  }

  private computeByteRange(path: AccessPath): ByteRange | undefined {
    const { base } = path;
    const layout = path.isExact || isOffsetPointer(base) ? this.getLayout(path) : undefined;
    if (layout?.size === undefined || layout.descriptorIndices.length > 0) return undefined;
    if (this.clampsIndices && layout.terms.length > 0) return undefined;
    const terms = path.isExact ? layout.terms : [...layout.terms, { index: base.getOperand(1), stride: 1 }];
    // A form holds an offset modulo 2^32.
    if (terms.some(({ index }) => index.type!.operands[0] !== 32)) return undefined;
    const offset = this.forms.getOffsetForm(layout.offset, terms);
    return { base: path.isExact ? base : base.getOperand(0), offset, size: layout.size };
  }
}

/** Computes {@link AliasAnalysis}. A pass may keep the result while it replaces values by equal ones. */
export const aliasAnalysis: ModuleAnalysis<AliasAnalysis> = {
  name: 'alias',
  scope: 'module',
  compute: (module, analyses) => new AliasAnalysis(module, analyses.assumptions),
  // The result holds nothing but caches.
  isEqual: () => true,
};
