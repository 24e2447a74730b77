import { getPointeeType, getPointerMode, getStorageClass, type Instruction } from '@fenceline/ir';
import type { Layout } from '../analysis/layout.ts';
import type { MemoryClass } from '../analysis/memory-classes.ts';
import { createUnsupportedError } from '../errors.ts';
import { formatTerm, type Term } from './code-writer.ts';
import type { Frame } from './frame.ts';

/** A pointer as the compiler sees it. */
export interface Pointer {
  /**
   * Where the pointee is: in JavaScript variables with the prefix `base`, in the cells of the array `base`, in the
   * bytes of the region `base`, or in one of `descriptorCount` regions from the slot `base`.
   */
  readonly space: 'locals' | 'cells' | 'region' | 'descriptors';
  readonly base: Term;
  readonly offset: Term;
  readonly layout: Layout;
  readonly memory: MemoryClass;
  /** The variable and its layout, where they are known. */
  readonly variable?: Instruction;
  readonly rootLayout?: Layout;
  readonly descriptorCount?: number;
  /** A power of two that divides the offset. */
  readonly alignment: number;
  /** The component of the cooperative matrix that `layout` describes. */
  readonly component?: Term;
  /** For a component of a vector, that vector. */
  readonly vectorOffset?: Term;
  readonly vectorPointer?: Pick<Pointer, 'layout' | 'alignment'>;
}

const MAX_LOCAL_COUNT = 32;
const MAX_ALIGNMENT = 64;
const HIGH_WORD = 2 ** 32;

/** Returns the largest power of two that divides `alignment` and all of `values`. */
export function combineAlignment(alignment: number, ...values: number[]): number {
  const bits = values.reduce((all, value) => all | value, alignment);
  return bits & -bits;
}

/** Returns the constant that is the only value which `variable` ever holds. */
function findConstantContents(variable: Instruction, { writes, isEscaping }: MemoryClass): Instruction | undefined {
  const values = [
    ...variable.getIdOperands(),
    ...writes.map((write) =>
      write.opcode === 'Store' && write.operands[0] === variable ? write.getOperand(1) : write,
    ),
  ];
  const [value] = values;
  return !isEscaping &&
    value &&
    !value.block &&
    value.definition.category === 'Constant-Creation' &&
    values.every((other) => other === value)
    ? value
    : undefined;
}

/** Returns the JavaScript for the region in `slot`. */
export function getRegionTerm({ writer }: Frame, slot: Term): string {
  return typeof slot === 'string'
    ? writer.define(`I.regions[${slot}]`)
    : writer.declare(`r${slot}`, `I.regions[${slot}]`);
}

/** Returns the pointer to `variable`. */
export function createVariablePointer(frame: Frame, variable: Instruction): Pointer {
  const { program } = frame;
  const memory = program.graph.memory.getClass(variable);
  const common = { memory, variable, offset: 0, alignment: MAX_ALIGNMENT };
  const mode = getPointerMode(variable);
  if (program.resources.isInRegion(mode)) {
    const { firstSlot, descriptorCount, layout } = program.resources.getResource(variable);
    const space = descriptorCount > 0 ? 'descriptors' : 'region';
    return { ...common, space, base: firstSlot, layout, rootLayout: layout, descriptorCount };
  }
  const layout = program.cellLayouts.getLayout(getPointeeType(variable)!);
  const contents = findConstantContents(variable, memory);
  if (contents)
    return { ...common, space: 'cells', base: program.externals.getName(program.getConstant(contents)), layout };
  const isLocal =
    mode === 'function' && !memory.isEscaping && !memory.hasDynamicIndex && layout.size <= MAX_LOCAL_COUNT;
  if (isLocal) return { ...common, space: 'locals', base: `l${variable.id}_`, layout };
  return { ...common, space: 'cells', base: 'm', offset: program.getFirstCell(variable), layout, rootLayout: layout };
}

/** Returns `offset + index * stride`. */
export function addOffset({ writer }: Frame, offset: Term, index: Term, stride = 1): Term {
  if (typeof index !== 'string') {
    const distance = Number(index) * stride;
    return distance === 0
      ? offset
      : typeof offset === 'string'
        ? writer.define(`${offset}+${formatTerm(distance)}`)
        : Number(offset) + distance;
  }
  return writer.define(`${offset === 0 ? '' : `${formatTerm(offset)}+`}${index}${stride === 1 ? '' : `*${stride}`}`);
}

/** Returns `pointer` as one number: a cell index, or a slot or address space in the high word above an offset. */
export function encodePointer(frame: Frame, pointer: Pointer): Term {
  const { space, base, offset, component } = pointer;
  if (component !== undefined || space === 'descriptors')
    throw createUnsupportedError('passing a pointer to a matrix component or to descriptors');
  if (space !== 'region') return offset;
  // An offset outside the region stays outside it.
  const text = formatTerm(offset);
  return frame.writer.define(
    `${formatTerm(base)}*${HIGH_WORD}+(${text}>=0&&${text}<${HIGH_WORD}?${text}:${HIGH_WORD - 1})`,
  );
}

/** Returns the pointer that the number of `value` stands for. */
export function decodePointer(frame: Frame, value: Instruction): Pointer {
  const { program, writer } = frame;
  const pointee = getPointeeType(value);
  if (!pointee) throw createUnsupportedError(`the untyped pointer ${value.describe()}`);
  const memory = program.graph.memory.getClass(value);
  const term = frame.getTerm(value);
  if (!program.resources.isInRegion(getPointerMode(value))) {
    return {
      space: 'cells',
      base: 'm',
      offset: term,
      layout: program.cellLayouts.getLayout(pointee),
      memory,
      alignment: 1,
    };
  }
  const layout = program.byteLayouts.getLayout(pointee);
  const base = writer.define(`Math.floor(${formatTerm(term)}/${HIGH_WORD})`);
  // Nothing is known of the offset but that each scalar is aligned to its size.
  return { space: 'region', base, offset: writer.define(`${formatTerm(term)}>>>0`), layout, memory, alignment: 0 };
}

/** Returns the JavaScript for the region that `pointer`, the value `value`, points into. */
export function getRegion(frame: Frame, pointer: Pointer, value: Instruction): string {
  const isAddress = getStorageClass(value) === 'PhysicalStorageBuffer';
  return isAddress
    ? frame.writer.define(`S.getAddressedRegion(${formatTerm(pointer.base)})`)
    : getRegionTerm(frame, pointer.base);
}

function clampIndex({ writer }: Frame, index: Term, length: number): Term {
  if (typeof index !== 'string') return Math.min(Number(index) >>> 0, length - 1);
  return writer.define(`${index}>=0&&${index}<${length}?${index}:${length - 1}`);
}

/** Returns the index that an access uses. Private memory clamps, and workgroup memory reports. */
function checkIndex(frame: Frame, { space, memory, layout: { length } }: Pointer, index: Term): Term {
  if (space !== 'region') return clampIndex(frame, index, length);
  const isInBounds = typeof index !== 'string' && Number(index) >= 0 && Number(index) < length;
  if (memory.mode !== 'shared' || isInBounds) return index;
  const text = formatTerm(index);
  return frame.writer.define(`${text}>=0&&${text}<${length}?${text}:D.rejectIndex(${text},${length})`);
}

function selectElement(frame: Frame, pointer: Pointer, indexValue: Instruction): Pointer {
  const { layout, offset, alignment } = pointer;
  const index = frame.getIndex(indexValue);
  if (pointer.space === 'descriptors') {
    return {
      ...pointer,
      space: 'region',
      base: addOffset(frame, pointer.base, clampIndex(frame, index, pointer.descriptorCount!)),
    };
  }
  if (layout.members) {
    const member = layout.members[Number(index)]!;
    return {
      ...pointer,
      offset: addOffset(frame, offset, member.offset),
      layout: member.layout,
      alignment: alignment && combineAlignment(alignment, member.offset),
    };
  }
  if (!layout.element) return { ...pointer, component: index };
  const isVector =
    layout.type.opcode === 'TypeVector' && pointer.space === 'region' && frame.program.module.sourceLanguage === 'wgsl';
  return {
    ...pointer,
    offset: addOffset(frame, offset, checkIndex(frame, pointer, index), layout.stride),
    layout: layout.element,
    alignment: alignment && combineAlignment(alignment, layout.stride),
    vectorOffset: isVector ? offset : undefined,
    vectorPointer: isVector ? { layout, alignment } : undefined,
  };
}

/** Compiles an access chain of any kind. */
export function compileAccessChain(frame: Frame, instruction: Instruction): void {
  const [base, ...indices] = instruction.getIdOperands();
  let pointer = frame.getPointer(base!);
  if (instruction.opcode.includes('Ptr')) {
    const declaredStride = pointer.space === 'region' ? base!.type!.getDecoration('ArrayStride')?.[0] : undefined;
    const stride = Number(declaredStride ?? pointer.layout.size);
    const offset = addOffset(frame, pointer.offset, frame.getIndex(indices.shift()!), stride);
    pointer = { ...pointer, offset, alignment: pointer.alignment && combineAlignment(pointer.alignment, stride) };
  }
  for (const index of indices) pointer = selectElement(frame, pointer, index);
  frame.setPointer(instruction, pointer);
}
