import { FlagSet } from '../flag-set.ts';

/** The scopes, narrowest first. `none` switches one half of a barrier off. */
export const SCOPES = ['none', 'invocation', 'subgroup', 'shader-call', 'workgroup', 'queue-family', 'device'] as const;

/** A set of invocations that a barrier or an atomic covers. */
export type Scope = (typeof SCOPES)[number];

/** Negative, zero or positive as `left` is narrower than, equal to or wider than `right`. */
export function compareScopes(left: Scope, right: Scope): number {
  return SCOPES.indexOf(left) - SCOPES.indexOf(right);
}

/** Returns the wider of two scopes. */
export function getWiderScope(left: Scope, right: Scope): Scope {
  return compareScopes(left, right) >= 0 ? left : right;
}

/** Returns the narrower of two scopes. */
export function getNarrowerScope(left: Scope, right: Scope): Scope {
  return compareScopes(left, right) <= 0 ? left : right;
}

/** The ordering guarantees that a barrier or an atomic can give. */
export const MEMORY_SEMANTICS = ['acquire', 'release', 'make-available', 'make-visible'] as const;

/** One ordering guarantee. */
export type MemorySemantic = (typeof MEMORY_SEMANTICS)[number];

/** The kinds of memory. */
export const MEMORY_MODES = [
  'ssbo',
  'global',
  'shared',
  'image',
  'output',
  'task-payload',
  'atomic-counter',
  'function',
  'private',
  'input',
  'ubo',
  'push-constant',
  'constant',
  'other',
] as const;

/**
 * A kind of memory. `ssbo` is a bound storage buffer, `global` a buffer reached by address, `shared` workgroup memory,
 * `constant` a resource handle, and `other` the rest, such as ray payloads.
 */
export type MemoryMode = (typeof MEMORY_MODES)[number];

/** A set of memory modes. */
export type ModeSet = FlagSet<MemoryMode>;

/** A set of ordering guarantees. */
export type SemanticSet = FlagSet<MemorySemantic>;

/** The empty set of modes. `NO_MODES.union(['shared'])` builds any other. */
export const NO_MODES: ModeSet = FlagSet.createEmpty(MEMORY_MODES);

/** Every mode. */
export const ALL_MODES: ModeSet = NO_MODES.union(MEMORY_MODES);

/** Storage buffers, bound or reached by address. They may alias, and SPIR-V fences both with one bit. */
export const BUFFER_MODES: ModeSet = NO_MODES.union(['ssbo', 'global']);

/** The modes that several invocations may write, and so those that a barrier can name. */
export const SYNCHRONIZABLE_MODES: ModeSet = BUFFER_MODES.union([
  'shared',
  'image',
  'output',
  'task-payload',
  'atomic-counter',
]);

/** The empty set of semantics. */
export const NO_SEMANTICS: SemanticSet = FlagSet.createEmpty(MEMORY_SEMANTICS);

/** Acquire and release together. */
export const ACQUIRE_RELEASE: SemanticSet = NO_SEMANTICS.union(['acquire', 'release']);

/** The semantics that concern later accesses. */
export const ACQUIRE_SIDE: SemanticSet = NO_SEMANTICS.union(['acquire', 'make-visible']);

/** The semantics that concern earlier accesses. */
export const RELEASE_SIDE: SemanticSet = NO_SEMANTICS.union(['release', 'make-available']);

/** What a barrier does. */
export interface BarrierFields {
  /** The invocations that wait for each other: `none` for a plain fence. */
  readonly executionScope: Scope;
  /** The invocations for which memory is ordered: `none` for a control-only barrier. */
  readonly memoryScope: Scope;
  /** The ordering that the barrier gives. */
  readonly semantics: SemanticSet;
  /** The memory that it orders. */
  readonly modes: ModeSet;
  /** Whether the barrier is part of a larger source operation, such as `workgroupUniformLoad`, and must stay as it is. */
  readonly isPinned: boolean;
}

/** The fields of a barrier as a caller writes them. Each one that is absent is `none` or empty. */
export interface BarrierDescription {
  /** See {@link BarrierFields.executionScope}. */
  readonly executionScope?: Scope;
  /** See {@link BarrierFields.memoryScope}. */
  readonly memoryScope?: Scope;
  /** See {@link BarrierFields.semantics}. */
  readonly semantics?: Iterable<MemorySemantic>;
  /** See {@link BarrierFields.modes}. */
  readonly modes?: Iterable<MemoryMode>;
  /** See {@link BarrierFields.isPinned}. */
  readonly isPinned?: boolean;
}

const EMPTY_BARRIER: BarrierFields = {
  executionScope: 'none',
  memoryScope: 'none',
  semantics: NO_SEMANTICS,
  modes: NO_MODES,
  isPinned: false,
};

/** Returns `base` with the fields that `description` gives. */
export function createBarrierFields(description: BarrierDescription, base = EMPTY_BARRIER): BarrierFields {
  const { executionScope = base.executionScope, memoryScope = base.memoryScope } = description;
  for (const scope of [executionScope, memoryScope]) {
    if (!SCOPES.includes(scope)) throw new RangeError(`"${scope}" is not one of ${SCOPES.join(', ')}`);
  }
  return {
    executionScope,
    memoryScope,
    semantics: NO_SEMANTICS.union(description.semantics ?? base.semantics),
    modes: NO_MODES.union(description.modes ?? base.modes),
    isPinned: description.isPinned ?? base.isPinned,
  };
}

/** Whether two barriers have the same scopes, semantics and modes. */
export function areBarriersEqual(left: BarrierFields, right: BarrierFields): boolean {
  return (
    left.executionScope === right.executionScope &&
    left.memoryScope === right.memoryScope &&
    left.semantics.equals(right.semantics) &&
    left.modes.equals(right.modes)
  );
}

/** Returns the modes that `barrier` really orders: none if it lacks a memory scope or semantics. */
export function getFencedModes(barrier: BarrierFields): ModeSet {
  return barrier.memoryScope === 'none' || barrier.semantics.isEmpty ? NO_MODES : barrier.modes;
}

/** Formats the four fields as the text form does. */
export function formatBarrier(barrier: BarrierFields): string {
  const { executionScope, memoryScope, semantics, modes } = barrier;
  return `execution=${executionScope} memory=${memoryScope} semantics=${semantics} modes=${modes}`;
}
