import type { Target } from '@fenceline/ir';

/** A path to memory: untyped global (buffers), typed global (images), shared local, or the URB (stage outputs). */
export type MemoryUnit = 'ugm' | 'tgm' | 'slm' | 'urb';

/** One fence message of a generation. */
export interface FenceMessage {
  /** The receiver, as it appears in `fence:NAME`. */
  readonly name: string;
  /** The units that need this message. */
  readonly units: readonly MemoryUnit[];
  /** Whether it goes to the load/store cache (LSC), and so has a scope and a flush. */
  readonly isLsc?: boolean;
  /** Whether the thread must first wait for all outstanding register writes. */
  readonly needsWaitAll?: boolean;
}

/** An Intel GPU generation. */
export interface IntelTarget extends Target {
  /** The fence messages, in the order in which they are sent. */
  readonly fences: readonly FenceMessage[];
  /** Whether a fence replies even when the thread does not stall for it. */
  readonly alwaysReplies: boolean;
  /** The lowest number of fences after which the thread stalls for their replies. */
  readonly minStallFenceCount: number;
  /** Whether acquire semantics first wait for all outstanding register writes. */
  readonly waitsBeforeAcquire: boolean;
  /** Whether loads and stores become visible and available by themselves, without a fence. */
  readonly hasCoherentAccesses: boolean;
  /** Whether the vertex, tessellation and geometry stages run in vec4 mode. */
  readonly usesVec4: boolean;
  /** The output vertices of a patch that one scalar tessellation-control thread runs. */
  readonly patchVerticesPerThread: number;
  /** The narrowest and the widest SIMD width that the backend chooses by itself. */
  readonly defaultSimdRange: readonly [narrowest: number, widest: number];
}

const DATA_FENCE: FenceMessage = { name: 'data', units: ['ugm', 'tgm', 'slm', 'urb'] };
const createLscFence = (unit: MemoryUnit): FenceMessage => ({ name: unit, units: [unit], isLsc: true });
const [UGM, TGM, SLM, URB] = [
  createLscFence('ugm'),
  createLscFence('tgm'),
  createLscFence('slm'),
  createLscFence('urb'),
];

/** Each row lists what differs from the row before it. */
const GENERATIONS: readonly [IntelTarget, ...(Pick<IntelTarget, 'name'> & Partial<IntelTarget>)[]] = [
  {
    name: 'intel-ivb',
    description: 'Ivy Bridge (Gen7)',
    simdWidths: [8, 16, 32],
    fences: [DATA_FENCE, { name: 'render', units: ['tgm'] }],
    alwaysReplies: false,
    minStallFenceCount: 2,
    waitsBeforeAcquire: false,
    hasCoherentAccesses: false,
    usesVec4: true,
    patchVerticesPerThread: 8,
    defaultSimdRange: [8, 16],
  },
  { name: 'intel-hsw', description: 'Haswell (Gen7.5)', fences: [DATA_FENCE] },
  { name: 'intel-bdw', description: 'Broadwell (Gen8)', usesVec4: false },
  { name: 'intel-skl', description: 'Skylake (Gen9)', alwaysReplies: true, hasCoherentAccesses: true },
  {
    name: 'intel-icl',
    description: 'Ice Lake (Gen11)',
    fences: [
      { name: 'data', units: ['ugm', 'tgm', 'urb'] },
      { name: 'slm', units: ['slm'] },
    ],
    minStallFenceCount: 1,
  },
  { name: 'intel-tgl', description: 'Tiger Lake (Gen12)', waitsBeforeAcquire: true, patchVerticesPerThread: 1 },
  {
    name: 'intel-dg2',
    description: 'Arc Alchemist (Gen12.5)',
    fences: [UGM, TGM, { ...SLM, needsWaitAll: true }, { ...URB, isLsc: false }],
  },
  { name: 'intel-lnl', description: 'Lunar Lake (Xe2)', fences: [UGM, TGM, SLM, URB], defaultSimdRange: [16, 32] },
];

/** The targets, oldest first. */
export const INTEL_TARGETS: readonly IntelTarget[] = GENERATIONS.map((_, index) =>
  Object.assign({}, ...GENERATIONS.slice(0, index + 1)),
);
