import { type BarrierFields, BUFFER_MODES, getFencedModes, type ModeSet, type Scope } from '@fenceline/ir';
import type { CallStatement } from './source-text.ts';

/** Matches GLSL's barrier functions. */
export const BARRIER_FUNCTION =
  /^(barrier|controlBarrier|subgroupBarrier|groupMemoryBarrier|(subgroupM|m)emoryBarrier(Buffer|Image|Shared|AtomicCounter)?)$/;

const SCOPE_NAMES: Partial<Record<Scope, string>> = {
  subgroup: 'Subgroup',
  workgroup: 'Workgroup',
  'queue-family': 'QueueFamily',
  device: 'Device',
};

const STORAGE_NAMES = [
  ['Buffer', BUFFER_MODES],
  ['Shared', ['shared']],
  ['Image', ['image']],
  ['Output', ['output']],
] as const;

function getStorageNames(modes: ModeSet): string[] {
  return STORAGE_NAMES.filter(([, namedModes]) => modes.hasAny(namedModes)).map(([name]) => name);
}

/** Formats a call of `controlBarrier` or `memoryBarrier` from GL_KHR_memory_scope_semantics. */
function formatScopedCall({ executionScope, memoryScope, semantics, modes }: BarrierFields): string {
  const orderings = [
    ['acquire', 'Acquire'],
    ['release', 'Release'],
  ] as const;
  const operations = [
    ['make-available', 'MakeAvailable'],
    ['make-visible', 'MakeVisible'],
  ] as const;
  const getNames = (rows: typeof orderings | typeof operations): string[] =>
    rows.filter(([flag]) => semantics.has(flag)).map(([, name]) => name);
  const join = (prefix: string, names: string[]): string => names.map((name) => prefix + name).join(' | ');
  const values = [
    `gl_Scope${SCOPE_NAMES[memoryScope] ?? SCOPE_NAMES[executionScope]}`,
    join('gl_StorageSemantics', modes.isEmpty ? ['None'] : getStorageNames(modes)),
    join('gl_Semantics', [getNames(orderings).join('') || 'Relaxed', ...getNames(operations)]),
  ].join(', ');
  return executionScope === 'none'
    ? `memoryBarrier(${values});`
    : `controlBarrier(gl_Scope${SCOPE_NAMES[executionScope]}, ${values});`;
}

/** Returns the name of a cheaper function than the fence `name` that still does all of `planned`. */
function findCheaperFence(name: string, planned: BarrierFields, isCompute: boolean): string | undefined {
  if (name !== 'memoryBarrier' && name !== 'groupMemoryBarrier') return undefined;
  if (planned.modes.equals(['shared'])) return 'memoryBarrierShared';
  if (name === 'groupMemoryBarrier') return undefined;
  if (planned.memoryScope === 'workgroup' && isCompute) return 'groupMemoryBarrier';
  const [storageName, ...others] = getStorageNames(planned.modes);
  return others.length === 0 && !planned.modes.has('atomic-counter') ? `memoryBarrier${storageName}` : undefined;
}

/** Returns the statements for a new workgroup barrier that releases and acquires `modes`. */
export function formatNewBarrier(modes: ModeSet): string[] {
  return modes.difference(['shared']).isEmpty
    ? ['barrier();']
    : ['groupMemoryBarrier();', 'barrier();', 'groupMemoryBarrier();'];
}

/** Returns the statements that do at least `planned` in place of `call`, or `undefined` if none are better than it. */
export function formatReplacement(
  call: CallStatement,
  original: BarrierFields,
  planned: BarrierFields,
  isCompute: boolean,
): string[] | undefined {
  if (call.hasArguments) return isCompute ? [formatScopedCall(planned)] : undefined;
  if (call.name === 'barrier')
    return getFencedModes(original).hasAll(planned.modes) ? undefined : formatNewBarrier(planned.modes);
  const name = findCheaperFence(call.name, planned, isCompute);
  return name === undefined ? undefined : [`${name}();`];
}
