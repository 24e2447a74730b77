/** Accesses to memory that is declared as an array of words: buffer views, and uniforms that Vulkan cannot lay out. */
import type { Instruction } from '@fenceline/ir';
import {
  F16,
  getElementCount,
  getElementType,
  getVectorType,
  U32,
  type IndexableType,
  type Type,
} from '../semantics/types.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { createReference, type Reference } from './references.ts';

const HALF_PAIR = getVectorType(F16, 2);

/** Returns the view of type `type` at `offset` bytes from the start of `reference`. */
export function offsetReference(
  code: CodeEmitter,
  reference: Reference,
  offset: Instruction | number,
  type: Type,
): Reference {
  const { root, storageClass, steps } = reference;
  const { unit, offset: start, end } = reference.bytes!;
  return createReference(root, storageClass, type, steps, {
    unit,
    offset: code.emitAddressArithmetic('+', start, offset),
    end,
  });
}

export function getElementOffset(type: Type, index: number): number {
  return type.kind === 'struct' ? type.members[index]!.offset : (type as IndexableType).stride * index;
}

/** Returns the index of the `size` bytes that contain the byte `offset` of `reference`, modulo `count` if given. */
function emitUnitIndex(
  code: CodeEmitter,
  { bytes }: Reference,
  offset: number,
  size: number,
  count?: number,
): Instruction {
  const start = bytes!.offset.asInteger();
  if (start !== undefined) return code.types.getUint(Math.floor((start + offset) / size) % (count ?? Infinity));
  const index = code.emitAddressArithmetic('/', code.emitAddressArithmetic('+', bytes!.offset, offset), size);
  return count ? code.emitAddressArithmetic('%', index, count) : index;
}

/** Returns a pointer to the scalar of the underlying array that contains the byte `offset` of `reference`. */
function emitUnitPointer(code: CodeEmitter, reference: Reference, offset: number): Instruction {
  const { root, storageClass, steps, bytes } = reference;
  const { unit } = bytes!;
  const operands = [root, steps[0]?.index, emitUnitIndex(code, reference, offset, unit.size)].filter(
    (operand) => operand !== undefined,
  );
  if (unit.kind === 'vector') operands.push(emitUnitIndex(code, reference, offset, unit.stride, unit.count));
  return code.appendInstruction(
    'AccessChain',
    code.types.getPointerType(storageClass, code.types.getType(unit.scalar!)),
    operands,
  );
}

/** Loads the value of type `type` at `offset` bytes from the start of `reference`. */
export function emitByteLoad(code: CodeEmitter, reference: Reference, type = reference.type, offset = 0): Instruction {
  if (type.kind !== 'scalar') {
    const elements: Instruction[] = [];
    for (let index = 0; index < getElementCount(type); index++) {
      elements.push(emitByteLoad(code, reference, getElementType(type, index), offset + getElementOffset(type, index)));
    }
    return code.appendInstruction('CompositeConstruct', code.types.getType(type), elements);
  }
  const unit = reference.bytes!.unit.scalar!;
  const first = code.emitValue('Load', unit, emitUnitPointer(code, reference, offset));
  if (type === unit) return first;
  if (unit === F16) {
    const second = code.emitValue('Load', unit, emitUnitPointer(code, reference, offset + F16.size));
    return code.emitValue('Bitcast', type, code.emitValue('CompositeConstruct', HALF_PAIR, first, second));
  }
  if (type !== F16) return code.emitValue('Bitcast', type, first);
  const half = emitUnitIndex(code, reference, offset, F16.size, 2);
  return code.emitValue('VectorExtractDynamic', F16, code.emitValue('Bitcast', HALF_PAIR, first), half);
}

/** Stores `value`, of type `type`, at `offset` bytes from the start of `reference`. */
export function emitByteStore(
  code: CodeEmitter,
  reference: Reference,
  value: Instruction,
  type = reference.type,
  offset = 0,
): void {
  if (type.kind !== 'scalar') {
    for (let index = 0; index < getElementCount(type); index++) {
      const element = getElementType(type, index);
      emitByteStore(
        code,
        reference,
        code.emitExtract(value, element, index),
        element,
        offset + getElementOffset(type, index),
      );
    }
    return;
  }
  const { unit } = reference.bytes!;
  const bits = type === unit ? value : code.emitValue('Bitcast', unit === F16 ? HALF_PAIR : U32, value);
  const parts = type.size === unit.size ? [bits] : [0, 1].map((index) => code.emitExtract(bits, F16, index));
  parts.forEach((part, index) =>
    code.appendInstruction('Store', undefined, [emitUnitPointer(code, reference, offset + index * unit.size), part]),
  );
}

/** Returns the offset of the end of a view from the start of its variable. */
export function emitByteEnd(code: CodeEmitter, { root, bytes }: Reference): Instruction {
  return bytes!.end ?? code.emitAddressArithmetic('*', code.emitValue('ArrayLength', U32, root, 0), bytes!.unit.size);
}
