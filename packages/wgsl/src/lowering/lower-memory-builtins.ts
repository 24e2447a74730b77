/** Lowers the built-in functions that take a pointer, and the barriers. */
import { BUFFER_MODES, type Instruction, type MemoryMode, type ModeSet, type SpirvOpcode } from '@fenceline/ir';
import { BOOL, I32, U32, type AtomicType, type PointerType } from '../semantics/types.ts';
import type { Call } from '../syntax/ast.ts';
import { emitByteEnd } from './byte-views.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { emitArrayLength, emitAsUnsigned, emitLoad, emitPointer } from './memory.ts';
import type { Reference } from './references.ts';

/** The memory that each barrier function orders. */
export const BARRIER_MODES = new Map<string, MemoryMode[]>([
  ['workgroupBarrier', ['shared']],
  ['storageBarrier', [...BUFFER_MODES]],
  ['textureBarrier', ['image']],
]);

/** Returns the barrier functions that together order `modes`. */
export function getBarrierNames(modes: ModeSet): string[] {
  return [...BARRIER_MODES].filter(([, ordered]) => modes.hasAny(ordered)).map(([name]) => name);
}

const [DEVICE_SCOPE, WORKGROUP_SCOPE, RELAXED] = [1, 2, 0];

const ATOMIC_OPCODES: Record<string, SpirvOpcode | [signed: SpirvOpcode, unsigned: SpirvOpcode]> = {
  atomicLoad: 'AtomicLoad',
  workgroupUniformLoad: 'AtomicLoad',
  atomicAdd: 'AtomicIAdd',
  atomicSub: 'AtomicISub',
  atomicMax: ['AtomicSMax', 'AtomicUMax'],
  atomicMin: ['AtomicSMin', 'AtomicUMin'],
  atomicStoreMax: 'AtomicUMax',
  atomicStoreMin: 'AtomicUMin',
  atomicAnd: 'AtomicAnd',
  atomicOr: 'AtomicOr',
  atomicXor: 'AtomicXor',
  atomicExchange: 'AtomicExchange',
};

function emitAtomic(
  code: CodeEmitter,
  { callee, type }: Call,
  reference: Reference,
  values: Instruction[],
): Instruction {
  const name = callee.name.text;
  const { element } = reference.type as AtomicType;
  const relaxed = code.types.getUint(RELAXED);
  const scope = code.types.getUint(reference.storageClass === 'Workgroup' ? WORKGROUP_SCOPE : DEVICE_SCOPE);
  const operands = [emitPointer(code, reference), scope, relaxed];
  if (name === 'atomicStore') return code.appendInstruction('AtomicStore', undefined, [...operands, ...values]);
  if (name === 'atomicCompareExchangeWeak') {
    const [expected, replacement] = values as [Instruction, Instruction];
    const previous = code.emitValue('AtomicCompareExchange', element, ...operands, relaxed, replacement, expected);
    return code.emitValue(
      'CompositeConstruct',
      type,
      previous,
      code.emitComponentwise('==', element, previous, expected, BOOL),
    );
  }
  const opcode = ATOMIC_OPCODES[name]!;
  if (element.kind === 'vector') {
    return code.emitValue(
      opcode as SpirvOpcode,
      reference.type,
      ...operands,
      code.emitValue('Bitcast', reference.type, ...values),
    );
  }
  return code.emitValue(
    typeof opcode === 'string' ? opcode : opcode[element === I32 ? 0 : 1],
    element,
    ...operands,
    ...values,
  );
}

/** Lowers a call whose first argument is `reference` and whose result is not a pointer. */
export function lowerPointerCall(
  code: CodeEmitter,
  call: Call,
  reference: Reference,
  values: Instruction[],
): Instruction {
  switch (call.callee.name.text) {
    case 'arrayLength':
      return emitArrayLength(code, reference);
    case 'bufferLength':
      return emitByteEnd(code, reference);
    case 'workgroupUniformLoad': {
      code.emitBarrier(['shared'], true);
      const value =
        reference.type.kind === 'atomic' ? emitAtomic(code, call, reference, []) : emitLoad(code, reference);
      code.emitBarrier(['shared'], true);
      return value;
    }
    default:
      return emitAtomic(code, call, reference, values);
  }
}

/** Lowers `bufferView` or `bufferArrayView`. */
export function lowerBufferView(code: CodeEmitter, call: Call, buffer: Reference, values: Instruction[]): Reference {
  const type = (call.type as PointerType).element;
  const [start, size] = values.map((value) => emitAsUnsigned(code, value)) as [Instruction, Instruction?];
  const offset =
    start.opcode === 'Constant' ? start : code.emitComponentwise('&', U32, start, code.types.getUint(-type.alignment));
  const end = size ? code.emitAddressArithmetic('+', offset, size) : buffer.bytes!.end;
  return { ...buffer, type, bytes: { unit: buffer.bytes!.unit, offset, end } };
}
