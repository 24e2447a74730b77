import { type Backend, compareScopes, type Effects, type Plugin, type Target } from '@fenceline/ir';

/** An AMD GPU generation, as far as synchronisation differs. */
interface AmdTarget extends Target {
  /** The waits for outstanding buffer and image accesses. */
  readonly vectorMemoryWaits: readonly string[];
  /** The cache invalidations of an acquire within the workgroup. */
  readonly workgroupInvalidations: readonly string[];
  /** The cache invalidations of an acquire at a wider scope. */
  readonly deviceInvalidations: readonly string[];
}

const VECTOR_MEMORY_MODES = ['ssbo', 'global', 'image'] as const;

const TARGETS: AmdTarget[] = [
  {
    name: 'amd-gfx9',
    description: 'Vega: a workgroup shares one L1 cache',
    vectorMemoryWaits: ['s_waitcnt vmcnt(0)'],
    workgroupInvalidations: [],
    deviceInvalidations: ['buffer_wbinvl1_vol'],
  },
  {
    name: 'amd-gfx10',
    description: 'RDNA in workgroup-processor mode: a workgroup spans two L0 caches',
    vectorMemoryWaits: ['s_waitcnt vmcnt(0)', 's_waitcnt_vscnt null, 0'],
    workgroupInvalidations: ['buffer_gl0_inv'],
    deviceInvalidations: ['buffer_gl1_inv', 'buffer_gl0_inv'],
  },
];

/** Returns the waits, then the execution barrier, then the invalidations. A wave needs none of them within itself. */
function selectBarrier({ barrier, acquires, releases }: Effects, target: AmdTarget): string[] {
  if (!barrier) return [];
  const hasFence = compareScopes(barrier.memoryScope, 'subgroup') > 0;
  const modes = acquires.union(releases);
  const texts: string[] = [];
  if (hasFence && modes.has('shared')) texts.push('s_waitcnt lgkmcnt(0)');
  if (hasFence && modes.hasAny(VECTOR_MEMORY_MODES)) texts.push(...target.vectorMemoryWaits);
  if (compareScopes(barrier.executionScope, 'subgroup') > 0) texts.push('s_barrier');
  if (hasFence && acquires.hasAny(VECTOR_MEMORY_MODES)) {
    texts.push(...(barrier.memoryScope === 'workgroup' ? target.workgroupInvalidations : target.deviceInvalidations));
  }
  return texts;
}

const backend: Backend<AmdTarget> = {
  name: 'amd',
  targets: TARGETS,
  getPipeline: ({ optimize }) => [
    optimize ? 'barriers' : [],
    'lower-atomic-semantics',
    { point: 'amd-before-selection' },
  ],
  selectInstructions({ module, target, emit }) {
    module.forEachInstruction((instruction) => emit(instruction, ...selectBarrier(instruction.getEffects(), target)));
  },
};

export default { name: 'amd', apiVersion: 1, backends: [backend] } satisfies Plugin;
