import type { EffectsDescription } from './effects.ts';
import { BUFFER_MODES, MEMORY_SEMANTICS, type MemoryMode, type Scope, SYNCHRONIZABLE_MODES } from './model.ts';

/** An operation that SPIR-V lacks. All of its operands are values. */
export interface IntrinsicDefinition {
  /** The opcode, in snake_case. */
  readonly name: Lowercase<string>;
  /** Whether it defines a value. */
  readonly hasResult?: boolean;
  /** What it may do. An intrinsic that declares nothing may read, write and synchronise. */
  readonly effects?: EffectsDescription;
  /** Whether the result points into the same variable or buffer as operand 0, as that of an access chain does. */
  readonly derivesPointer?: boolean;
  /** Computes the result from the operands' values, for constant folding and the simulator. */
  readonly evaluate?: (...operands: never[]) => unknown;
}

/** The scoped barrier. Its effects follow from its fields. */
export const BARRIER: IntrinsicDefinition = { name: 'barrier' };

function defineFence(name: Lowercase<string>, memoryScope: Scope, modes: Iterable<MemoryMode>): IntrinsicDefinition {
  return { name, effects: { barrier: { memoryScope, semantics: MEMORY_SEMANTICS, modes } } };
}

/** The barriers of backends that have no scoped barrier, by opcode. Every fence is a full one. */
export const LEGACY_BARRIERS = {
  /** Waits for the workgroup, and orders no memory. */
  control_barrier: {
    name: 'control_barrier',
    effects: { barrier: { executionScope: 'workgroup' } },
  } as IntrinsicDefinition,
  /** Orders all memory for the device. */
  memory_barrier: defineFence('memory_barrier', 'device', SYNCHRONIZABLE_MODES),
  /** Orders all memory for the workgroup. */
  group_memory_barrier: defineFence('group_memory_barrier', 'workgroup', SYNCHRONIZABLE_MODES),
  /** Orders storage buffers. */
  memory_barrier_buffer: defineFence('memory_barrier_buffer', 'device', BUFFER_MODES),
  /** Orders workgroup memory. */
  memory_barrier_shared: defineFence('memory_barrier_shared', 'workgroup', ['shared']),
  /** Orders storage images. */
  memory_barrier_image: defineFence('memory_barrier_image', 'device', ['image']),
  /** Orders atomic counters. */
  memory_barrier_atomic_counter: defineFence('memory_barrier_atomic_counter', 'device', ['atomic-counter']),
  /** Orders the outputs of a tessellation-control shader. */
  memory_barrier_tcs_patch: defineFence('memory_barrier_tcs_patch', 'workgroup', ['output']),
} as const;
