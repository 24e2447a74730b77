import type { Instruction, IntrinsicDefinition } from '@fenceline/ir';

/**
 * `offset_pointer base offset` points to the scalar or vector that lies `offset` bytes after the pointer `base`. Loads,
 * stores and atomics use it like any other pointer, so they keep their effects and their memory operands.
 */
export const OFFSET_POINTER: IntrinsicDefinition = {
  name: 'offset_pointer',
  hasResult: true,
  derivesPointer: true,
  effects: {},
};

/** Whether `value` is an {@link OFFSET_POINTER}. */
export function isOffsetPointer(value: Instruction): boolean {
  return value.opcode === OFFSET_POINTER.name;
}
