import type { Triple } from '../types.ts';
import type { Invocation } from './invocation.ts';

/** The sizes of a dispatch. */
export interface Geometry {
  readonly workgroupSize: Triple;
  readonly workgroupCount: Triple;
  readonly subgroupSize: number;
}

/** Returns component `index` of a built-in input. */
export type BuiltInGetter = (invocation: Invocation, geometry: Geometry, index: number) => number;

function getCoordinate(linearIndex: number, size: Triple, axis: number): number {
  return Math.floor(linearIndex / (axis === 0 ? 1 : axis === 1 ? size[0] : size[0] * size[1])) % size[axis]!;
}

/** Returns word `index` of the mask of the lanes below `end`. */
export function getLaneMask(end: number, index: number): number {
  const bitCount = end - 32 * index;
  return bitCount >= 32 ? -1 : bitCount <= 0 ? 0 : ~(-1 << bitCount);
}

const getLocalId: BuiltInGetter = ({ localIndex }, { workgroupSize }, axis) =>
  getCoordinate(localIndex, workgroupSize, axis);
const getWorkgroupId: BuiltInGetter = ({ workgroup }, { workgroupCount }, axis) =>
  getCoordinate(workgroup.index, workgroupCount, axis);

/** The built-in inputs by name. Any other input is zero. */
export const BUILT_IN_GETTERS = new Map<unknown, BuiltInGetter>([
  ['LocalInvocationId', getLocalId],
  ['WorkgroupId', getWorkgroupId],
  [
    'GlobalInvocationId',
    (invocation, geometry, axis) =>
      getWorkgroupId(invocation, geometry, axis) * geometry.workgroupSize[axis]! +
      getLocalId(invocation, geometry, axis),
  ],
  ['LocalInvocationIndex', ({ localIndex }) => localIndex],
  ['InvocationId', ({ localIndex }) => localIndex],
  ['PrimitiveId', ({ workgroup }) => workgroup.index],
  ['PatchVertices', (_, { workgroupSize }) => workgroupSize[0]],
  ['NumWorkgroups', (_, { workgroupCount }, axis) => workgroupCount[axis]!],
  ['WorkgroupSize', (_, { workgroupSize }, axis) => workgroupSize[axis]!],
  ['SubgroupSize', (_, { subgroupSize }) => subgroupSize],
  ['SubgroupId', ({ subgroupIndex }) => subgroupIndex],
  ['NumSubgroups', (_, { workgroupSize: [x, y, z], subgroupSize }) => Math.ceil((x * y * z) / subgroupSize)],
  ['SubgroupLocalInvocationId', ({ lane }) => lane],
  ['SubgroupEqMask', ({ lane }, _, index) => getLaneMask(lane + 1, index) & ~getLaneMask(lane, index)],
  ['SubgroupLtMask', ({ lane }, _, index) => getLaneMask(lane, index)],
  ['SubgroupLeMask', ({ lane }, _, index) => getLaneMask(lane + 1, index)],
  [
    'SubgroupGeMask',
    ({ lane }, { subgroupSize }, index) => getLaneMask(subgroupSize, index) & ~getLaneMask(lane, index),
  ],
  [
    'SubgroupGtMask',
    ({ lane }, { subgroupSize }, index) => getLaneMask(subgroupSize, index) & ~getLaneMask(lane + 1, index),
  ],
]);
