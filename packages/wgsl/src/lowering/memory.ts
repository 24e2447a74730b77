/** Indexing, loads and stores through memory views. */
import { getElementType as getIrElementType, getPointeeType, type Instruction } from '@fenceline/ir';
import {
  getElementCount,
  getElementType,
  getVectorType,
  I32,
  U32,
  type ArrayType,
  type IndexableType,
  type Type,
} from '../semantics/types.ts';
import { emitByteEnd, emitByteLoad, emitByteStore, getElementOffset, offsetReference } from './byte-views.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { createReference, hasExplicitLayout, type Reference } from './references.ts';

/** A larger composite changes layout with `CopyLogical`, which needs SPIR-V 1.4. */
const MAX_UNROLLED_COPY_SIZE = 4096;

/** A load or store through a byte view takes instructions in proportion to its size. */
const MAX_BYTE_ACCESS_SIZE = 65536;

function validateByteAccess(code: CodeEmitter, reference: Reference): Reference {
  const { name, size } = reference.type;
  if (size <= MAX_BYTE_ACCESS_SIZE) return reference;
  throw code.createError(
    `copying '${name}' (${size} bytes) exceeds the limit of ${MAX_BYTE_ACCESS_SIZE} bytes for this buffer`,
  );
}

function appendStep(
  { root, storageClass, steps }: Reference,
  type: Type,
  index: Instruction,
  isMember: boolean,
): Reference {
  return createReference(root, storageClass, type, [...steps, { index, isMember }]);
}

/** Returns the view of the member or component with the constant `index`. */
export function selectElement(code: CodeEmitter, reference: Reference, index: number): Reference {
  const { type } = reference;
  const element = getElementType(type, index);
  if (reference.bytes) return offsetReference(code, reference, getElementOffset(type, index), element);
  return appendStep(reference, element, code.types.getUint(index), type.kind === 'struct');
}

export function emitAsUnsigned(code: CodeEmitter, value: Instruction): Instruction {
  const constant = value.asInteger();
  if (constant !== undefined) return code.types.getUint(constant);
  return value.type === code.types.getType(U32) ? value : code.emitConversion(value, I32, U32);
}

function getWholeVector({ root, storageClass, steps, bytes, swizzle }: Reference): Reference {
  return createReference(root, storageClass, swizzle!.vector, steps, bytes);
}

export function indexReference(code: CodeEmitter, reference: Reference, index: Instruction): Reference {
  if (reference.swizzle) {
    const { components } = reference.swizzle;
    const table = code.types.getConstant(components, getVectorType(U32, components.length));
    return indexReference(code, getWholeVector(reference), code.emitValue('VectorExtractDynamic', U32, table, index));
  }
  const { element, stride } = reference.type as IndexableType;
  if (!reference.bytes) return appendStep(reference, element, index, false);
  return offsetReference(
    code,
    reference,
    code.emitAddressArithmetic('*', emitAsUnsigned(code, index), stride),
    element,
  );
}

export function emitPointer(code: CodeEmitter, { root, storageClass, steps, type }: Reference): Instruction {
  if (steps.length === 0) return root;
  const { types } = code;
  const pointee = hasExplicitLayout(storageClass) ? types.getLayoutType(type) : types.getType(type);
  const operands = [root];
  for (const { index } of steps) operands.push(index);
  return code.appendInstruction('AccessChain', types.getPointerType(storageClass, pointee), operands);
}

/** Converts `value` between the forms of `type` with and without layout decorations. */
function emitLayoutCopy(code: CodeEmitter, value: Instruction, type: Type, target: Instruction): Instruction {
  if (value.type === target) return value;
  if (value.opcode === 'ConstantNull') return code.types.getNull(target);
  if (type.size > MAX_UNROLLED_COPY_SIZE) {
    code.globals.requireVersion(0x10400);
    return code.appendInstruction('CopyLogical', target, [value]);
  }
  const elements = Array.from({ length: getElementCount(type) }, (_, index) => {
    const element = code.appendInstruction('CompositeExtract', getIrElementType(value.type!, index), [value, index]);
    return emitLayoutCopy(code, element, getElementType(type, index), getIrElementType(target, index)!);
  });
  return code.appendInstruction('CompositeConstruct', target, elements);
}

export function emitLoad(code: CodeEmitter, reference: Reference): Instruction {
  const { type, swizzle } = reference;
  if (swizzle) {
    const vector = emitLoad(code, getWholeVector(reference));
    return code.emitValue('VectorShuffle', type, vector, vector, ...swizzle.components);
  }
  if (reference.bytes) return emitByteLoad(code, validateByteAccess(code, reference));
  const pointer = emitPointer(code, reference);
  return emitLayoutCopy(
    code,
    code.appendInstruction('Load', getPointeeType(pointer), [pointer]),
    type,
    code.types.getType(type),
  );
}

export function emitStore(code: CodeEmitter, reference: Reference, value: Instruction): void {
  const { type, swizzle } = reference;
  if (swizzle) {
    const vector = getWholeVector(reference);
    swizzle.components.forEach((component, index) =>
      emitStore(code, selectElement(code, vector, component), code.emitExtract(value, type.scalar!, index)),
    );
  } else if (reference.bytes) {
    emitByteStore(code, validateByteAccess(code, reference), value);
  } else {
    const pointer = emitPointer(code, reference);
    code.appendInstruction('Store', undefined, [pointer, emitLayoutCopy(code, value, type, getPointeeType(pointer)!)]);
  }
}

export function emitArrayLength(code: CodeEmitter, reference: Reference): Instruction {
  const { root, steps, bytes, type } = reference;
  if (!bytes) return code.emitValue('ArrayLength', U32, root, steps[0]!.index.asInteger()!);
  const size = code.emitAddressArithmetic('-', emitByteEnd(code, reference), bytes.offset);
  return code.emitAddressArithmetic('/', size, (type as ArrayType).stride);
}
