import { type EntryPoint, getPointeeType, getStorageClass, type Instruction } from '@fenceline/ir';
import { getAccessPath } from '../alias/access-path.ts';
import { evaluateConstant } from '../evaluation/constant-evaluator.ts';
import { type Atom, getTableRange } from './atoms.ts';

/** Larger workgroups are treated like those of unknown size. */
const MAX_TABULATED_INVOCATION_COUNT = 4096;

/** Far above what any device allows in one dimension of a workgroup. */
const MAX_DIMENSION = 2 ** 20;

/** One scalar of a built-in input. */
export interface BuiltInComponent {
  readonly builtIn: string;
  readonly component: number;
}

/** Returns the built-in that `load` reads as a scalar, or as the component `vectorIndex` of a vector. */
export function findBuiltInComponent(load: Instruction, vectorIndex?: number): BuiltInComponent | undefined {
  if (load.opcode !== 'Load' || getStorageClass(load.getOperand(0)) !== 'Input') return undefined;
  const { root, indices, isExact } = getAccessPath(load.getOperand(0));
  const builtIn = root.getDecoration('BuiltIn')?.[0];
  if (!isExact || typeof builtIn !== 'string' || getPointeeType(root)?.opcode === 'TypeArray') return undefined;
  const component = vectorIndex ?? (indices.length === 0 ? 0 : indices[0]!.asInteger());
  return component === undefined ? undefined : { builtIn, component };
}

/** The invocations of one workgroup. */
export class Workgroup {
  /** The size in each dimension, unless it is specialisable. */
  readonly size: readonly (number | undefined)[];
  /** The number of invocations, if it is known and small enough for tables. */
  readonly invocationCount: number | undefined;

  constructor(entryPoint: EntryPoint) {
    const dimensions = entryPoint.getWorkgroupSize() ?? [undefined, undefined, undefined];
    this.size = dimensions.map((dimension) => {
      const value = typeof dimension === 'object' ? evaluateConstant(dimension) : dimension;
      return typeof value === 'number' && value > 0 ? value : undefined;
    });
    const count = this.size.reduce<number>((product, dimension) => product * (dimension ?? Infinity), 1);
    this.invocationCount = count <= MAX_TABULATED_INVOCATION_COUNT ? count : undefined;
  }

  /** The one dimension in which invocations can differ, if there is no other. */
  get onlyAxis(): number | undefined {
    const axes = [0, 1, 2].filter((axis) => this.size[axis] !== 1);
    return axes.length === 1 ? axes[0] : undefined;
  }

  /** Describes the local id in the dimension `axis`, or the linear index. */
  createAtom(axis: number | 'index'): Atom {
    const isInvocationIdentity = axis === 'index' || axis === this.onlyAxis;
    const common = { loopDepth: 0, isUniform: () => false, isInvocationIdentity };
    const limit = axis === 'index' ? this.invocationCount : this.size[axis];
    if (this.invocationCount === undefined) return { ...common, range: [0, (limit ?? MAX_DIMENSION) - 1] };
    const stride = this.size
      .slice(0, axis === 'index' ? 0 : axis)
      .reduce<number>((product, size) => product * size!, 1);
    const values = new Int32Array(this.invocationCount).map((_, index) => Math.floor(index / stride) % limit!);
    return { ...common, range: getTableRange(values), table: { source: 'invocation', values } };
  }
}
