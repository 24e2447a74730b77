import type { ShaderModule } from '../module/module.ts';
import {
  ACQUIRE_RELEASE,
  BUFFER_MODES,
  type MemoryMode,
  type ModeSet,
  NO_MODES,
  NO_SEMANTICS,
  type Scope,
  type SemanticSet,
} from './model.ts';

/** Indexed by SPIR-V's `Scope`. CrossDevice, at 0, has no counterpart. */
const SCOPES_BY_VALUE = [
  undefined,
  'device',
  'workgroup',
  'subgroup',
  'invocation',
  'queue-family',
  'shader-call',
] as const;

const ACQUIRE_BIT = 0x2;
const RELEASE_BIT = 0x4;
const ACQUIRE_RELEASE_BIT = 0x8;
const SEQUENTIALLY_CONSISTENT_BIT = 0x10;
const CROSS_WORKGROUP_BIT = 0x200;
const ATOMIC_COUNTER_BIT = 0x400;
const MAKE_AVAILABLE_BIT = 0x2000;
const MAKE_VISIBLE_BIT = 0x4000;

const MODES_BY_BIT: readonly (readonly [number, Iterable<MemoryMode>])[] = [
  [0x40, BUFFER_MODES],
  [0x100, ['shared']],
  [0x800, ['image']],
  [0x1000, ['output']],
];

/** The ordering and the storage that a SPIR-V `MemorySemantics` mask holds. */
export interface MemoryOrdering {
  /** The ordering guarantees. */
  readonly semantics: SemanticSet;
  /** The memory that they cover. */
  readonly modes: ModeSet;
}

/** Returns the scope for a SPIR-V `Scope` value, unless it is CrossDevice or out of range. */
export function decodeScope(value: number): Scope | undefined {
  return SCOPES_BY_VALUE[value];
}

/** Returns the SPIR-V `Scope` value of `scope`. `none` becomes Invocation. */
export function encodeScope(scope: Scope): number {
  return SCOPES_BY_VALUE.indexOf(scope === 'none' ? 'invocation' : scope);
}

/** Decodes a SPIR-V `MemorySemantics` mask. Storage bits that the module's environment ignores give no mode. */
export function decodeMemorySemantics(mask: number, module: ShaderModule): MemoryOrdering {
  let semantics = mask & (ACQUIRE_RELEASE_BIT | SEQUENTIALLY_CONSISTENT_BIT) ? ACQUIRE_RELEASE : NO_SEMANTICS;
  if (mask & ACQUIRE_BIT) semantics = semantics.union(['acquire']);
  if (mask & RELEASE_BIT) semantics = semantics.union(['release']);
  if (mask & MAKE_AVAILABLE_BIT) semantics = semantics.union(['make-available']);
  if (mask & MAKE_VISIBLE_BIT) semantics = semantics.union(['make-visible']);

  let modes = NO_MODES;
  for (const [bit, bitModes] of MODES_BY_BIT) if (mask & bit) modes = modes.union(bitModes);
  if (mask & CROSS_WORKGROUP_BIT && module.hasCapability('Kernel')) modes = modes.union(['global']);
  if (mask & ATOMIC_COUNTER_BIT && module.hasCapability('AtomicStorage')) modes = modes.union(['atomic-counter']);
  return { semantics, modes };
}

/** Encodes a `MemorySemantics` mask with only the bits that `module` may use: 0 if nothing is left to order. */
export function encodeMemorySemantics({ semantics, modes }: MemoryOrdering, module: ShaderModule): number {
  const isVulkanModel = module.usesVulkanMemoryModel;
  const outputModes = modes.has('task-payload') ? modes.union(['output']) : modes;
  const encodableModes = isVulkanModel ? outputModes : modes.difference(['output']);
  let mask = 0;
  for (const [bit, bitModes] of MODES_BY_BIT) if (encodableModes.hasAny(bitModes)) mask |= bit;
  if (modes.has('global') && module.hasCapability('Kernel')) mask |= CROSS_WORKGROUP_BIT;
  if (modes.has('atomic-counter') && module.hasCapability('AtomicStorage')) mask |= ATOMIC_COUNTER_BIT;
  if (mask === 0 || semantics.isEmpty) return 0;

  // SPIR-V allows make-available only with a release, and make-visible only with an acquire.
  const acquires = semantics.has('acquire') || semantics.has('make-visible');
  const releases = semantics.has('release') || semantics.has('make-available');
  mask |= acquires && releases ? ACQUIRE_RELEASE_BIT : acquires ? ACQUIRE_BIT : RELEASE_BIT;
  if (isVulkanModel && semantics.has('make-available')) mask |= MAKE_AVAILABLE_BIT;
  if (isVulkanModel && semantics.has('make-visible')) mask |= MAKE_VISIBLE_BIT;
  return mask;
}
