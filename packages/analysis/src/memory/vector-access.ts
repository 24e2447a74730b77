import { type Builder, getPointeeType, getStorageClass, type Instruction, type Operand } from '@fenceline/ir';
import type { MemoryEvent } from './events.ts';
import type { MemoryLocation } from './locations.ts';
import type { MemoryAnalysis } from './memory-analysis.ts';

/** Returns the number of components of `type` if it is a vector, and else 0. */
export function getVectorLength(type: Instruction | undefined): number {
  return type?.opcode === 'TypeVector' ? type.getLiteral(1) : 0;
}

/** Returns the vector that the plain load or store `event` accesses, as a whole or by a constant component. */
export function getAccessedVector(memory: MemoryAnalysis, event: MemoryEvent): MemoryLocation | undefined {
  const pointer = event.pointer!;
  if (getVectorLength(getPointeeType(pointer)) > 0) return memory.getLocation(event);
  const { opcode, operands } = pointer;
  const isChain = opcode === 'AccessChain' || opcode === 'InBoundsAccessChain';
  if (!isChain || operands.length < 2 || pointer.getOperand(operands.length - 1).opcode !== 'Constant')
    return undefined;
  const { index, parent } = memory.getLocation(event);
  return index !== undefined && getVectorLength(parent!.type) > 0 ? parent : undefined;
}

/** Returns a pointer to the vector that {@link getAccessedVector} gives for `event`, created at the cursor if needed. */
export function createVectorPointer(builder: Builder, event: MemoryEvent, vector: MemoryLocation): Instruction {
  const pointer = event.instruction.getOperand(0);
  if (pointer.type!.operands[1] === vector.type) return pointer;
  if (pointer.operands.length === 2 && !pointer.hasDecoration('NonUniform')) return pointer.getOperand(0);
  const type = builder.types.getPointer(getStorageClass(pointer)!, vector.type!);
  const vectorPointer = builder.create(pointer.definition, type, pointer.operands.slice(0, -1));
  builder.module.copyAnnotations(pointer, vectorPointer);
  return vectorPointer;
}

/** Returns the `MemoryAccess` mask of the plain load or store `event` with its parameters, or nothing. */
export function getMemoryOperands({ kind, instruction }: MemoryEvent): Operand[] {
  return instruction.operands.slice(kind === 'load' ? 1 : 2);
}
