import { getScalarFormat, type ScalarFormat } from '@fenceline/analysis';
import type { Instruction, MemoryAccess, Scalar } from '@fenceline/ir';
import { listScalars, type MemberLayout } from '../analysis/layout.ts';
import { createUnsupportedError } from '../errors.ts';
import { getComponent } from '../runtime/cooperative-matrix.ts';
import { formatTerm, type Term } from './code-writer.ts';
import type { Frame } from './frame.ts';
import { getMatrixShape } from './matrix-shape.ts';
import { addOffset, combineAlignment, getRegion, type Pointer } from './pointers.ts';

/** A constant with more scalars than this is copied by a loop. */
const MAX_UNROLLED_COUNT = 16;

const ATOMIC_OPERATIONS: Readonly<Record<string, string>> = {
  IIncrement: 'IAdd',
  IDecrement: 'ISub',
  And: 'BitwiseAnd',
  Or: 'BitwiseOr',
  Xor: 'BitwiseXor',
};

function copyCells(cells: unknown[], start: number, values: readonly Scalar[]): void {
  for (let index = 0; index < values.length; index++) cells[start + index] = values[index];
}

function formatSum(offset: Term, distance: number): string {
  return typeof offset !== 'string'
    ? formatTerm(Number(offset) + distance)
    : distance === 0
      ? offset
      : `${offset}+${distance}`;
}

function getZero(frame: Frame, { layout }: MemberLayout): string {
  return formatTerm(frame.writer.arithmetic.getNumber(0, getScalarFormat(layout.type)));
}

/** Emits a read of one scalar of `format` from the bytes of `region`. */
export function readScalar({ writer }: Frame, region: string, offset: string, format: ScalarFormat): Term {
  const bits = writer.define(`${region}.getInt${format.width}(${offset})`);
  if (format.kind === 'float')
    return writer.arithmetic.reinterpret([bits], { kind: 'int', width: format.width }, format)[0]!;
  return format.kind === 'int' ? bits : writer.define(format.kind === 'bool' ? `${bits}!==0` : `Number(${bits})`);
}

/** Emits a write of one scalar of `format` to the bytes of `region`. */
export function writeScalar(
  { writer }: Frame,
  region: string,
  offset: string,
  format: ScalarFormat,
  value: Term,
): void {
  const bits = formatTerm(
    format.kind === 'float'
      ? writer.arithmetic.reinterpret([value], format, { kind: 'int', width: format.width })[0]!
      : value,
  );
  const integer = format.kind === 'bool' ? `+${bits}` : format.kind === 'opaque' ? `BigInt(${bits})` : bits;
  writer.emit(`${region}.setInt${format.width}(${offset},${integer});`);
}

/** Emits the check of `size` bytes at `offset`, if the memory of `pointer` is tracked. */
export function trackRange(
  frame: Frame,
  access: MemoryAccess,
  pointer: Pick<Pointer, 'memory' | 'variable' | 'rootLayout' | 'alignment'>,
  region: string,
  offset: string,
  size: number,
  suffix = '',
): void {
  const { program, writer } = frame;
  const { memory } = pointer;
  if (!program.isTracked(memory)) return;
  if (access.isWrite || access.isAtomic)
    memory.granularity = combineAlignment(memory.granularity, pointer.alignment, size);
  const method = access.isAtomic ? 'accessAtomically' : access.isWrite ? 'write' : 'read';
  writer.emit(
    `D.${method}(${region},${offset},${size},${program.sites.addAccess(access, pointer.variable, pointer.rootLayout)}${suffix});`,
  );
}

/** Emits the checks of the contiguous runs of the pointee. Padding is not accessed. */
function trackPointee(frame: Frame, access: MemoryAccess, original: Pointer, region: string): void {
  if (!frame.program.isTracked(original.memory)) return;
  // In WGSL a write to one component may write the whole vector.
  const isWidened = access.isWrite && original.vectorOffset !== undefined;
  const pointer = isWidened
    ? {
        ...original,
        ...original.vectorPointer,
        offset: frame.writer.define(`${formatTerm(original.offset)}*0+${formatTerm(original.vectorOffset!)}`),
      }
    : original;
  const runs: { start: number; end: number; alignment: number }[] = [];
  for (const { offset, layout } of listScalars(pointer.layout)) {
    if (runs.at(-1)?.end === offset) runs.at(-1)!.end += layout.size;
    else
      runs.push({
        start: offset,
        end: offset + layout.size,
        alignment: combineAlignment(pointer.alignment || layout.size, offset),
      });
  }
  for (const { start, end, alignment } of runs)
    trackRange(frame, access, { ...pointer, alignment }, region, formatSum(pointer.offset, start), end - start);
}

function readCells(frame: Frame, pointer: Pointer): Term[] {
  const { writer } = frame;
  const { space, base, offset } = pointer;
  const constant = typeof offset === 'string' ? undefined : frame.program.externals.findValue(base as string);
  return listScalars(pointer.layout).map((scalar) => {
    if (constant) return (constant as Scalar[])[Number(offset) + scalar.offset]!;
    const index = formatSum(offset, scalar.offset);
    return writer.define(
      space === 'locals'
        ? writer.declare(`${base}${index}`, getZero(frame, scalar))
        : `${base}[${index}]??${getZero(frame, scalar)}`,
    );
  });
}

/** Emits a write of `terms` to a function or private variable. */
export function writeCells(frame: Frame, pointer: Pointer, terms: readonly Term[]): void {
  const { writer, program } = frame;
  const { space, base, offset } = pointer;
  if (space === 'cells' && base !== 'm') return;
  if (space === 'cells' && terms.length > MAX_UNROLLED_COUNT && terms.every((term) => typeof term !== 'string')) {
    writer.call(copyCells, ['m', offset, program.externals.getName(terms)]);
    return;
  }
  listScalars(pointer.layout).forEach((scalar, position) => {
    const index = formatSum(offset, scalar.offset);
    writer.emit(
      `${space === 'locals' ? writer.declare(`${base}${index}`, getZero(frame, scalar)) : `m[${index}]`}=${formatTerm(terms[position]!)};`,
    );
  });
}

/** Emits `access`, a read, and returns the scalars if they are live. */
export function compileRead(frame: Frame, access: MemoryAccess): readonly Term[] | undefined {
  const { program, writer } = frame;
  const isLive = program.isLive(access.instruction);
  const pointer = frame.getPointer(access.pointer);
  const { offset, component, variable, rootLayout } = pointer;
  frame.getScalarCount(pointer.layout.type);
  if (pointer.space === 'descriptors') throw createUnsupportedError('loading an array of descriptors');
  if (pointer.space === 'region') {
    const region = getRegion(frame, pointer, access.pointer);
    trackPointee(frame, access, pointer, region);
    return isLive
      ? listScalars(pointer.layout).map((scalar) =>
          readScalar(frame, region, formatSum(offset, scalar.offset), scalar.layout.format!),
        )
      : undefined;
  }
  if (program.isTracked(pointer.memory) && typeof offset === 'string' && variable) {
    const siteIndex = program.sites.addAccess(access, variable, rootLayout);
    writer.emit(
      `if(m[${offset}]===undefined)D.reportUnwrittenCell(${siteIndex},${offset}-${program.getFirstCell(variable)});`,
    );
  }
  if (!isLive) return undefined;
  const terms = readCells(frame, pointer);
  return component === undefined ? terms : [writer.call(getComponent, [terms[0]!, component])];
}

/** Emits `access`, a write of `terms` if they are live. */
export function compileWrite(frame: Frame, access: MemoryAccess, terms: readonly Term[] | undefined): void {
  const { program, writer } = frame;
  const pointer = frame.getPointer(access.pointer);
  const { layout, component } = pointer;
  frame.getScalarCount(layout.type);
  if (pointer.space === 'region') {
    const region = getRegion(frame, pointer, access.pointer);
    trackPointee(frame, access, pointer, region);
    if (terms)
      listScalars(layout).forEach((scalar, index) =>
        writeScalar(frame, region, formatSum(pointer.offset, scalar.offset), scalar.layout.format!, terms[index]!),
      );
  } else if (terms && component !== undefined) {
    const shape = program.externals.getName(getMatrixShape(program, layout.type));
    const operands = [readCells(frame, pointer)[0]!, component, terms[0]!].map(formatTerm);
    writeCells(frame, pointer, [writer.define(`${shape}.setComponent(I,${operands})`)]);
  } else {
    writeCells(frame, pointer, terms ?? program.constants.flattenValue(layout.type, 0));
  }
}

function computeAtomicUpdate(
  frame: Frame,
  { instruction, value }: MemoryAccess,
  format: ScalarFormat,
  previous: Term,
  index: number,
): Term {
  const { arithmetic } = frame.writer;
  const name = instruction.opcode.replace(/^Atomic|EXT$/g, '');
  const operand = value ? frame.getTerms(value)[index]! : arithmetic.getNumber(name === 'FlagClear' ? 0 : 1, format);
  if (/Store|Exchange|Flag/.test(name)) return operand;
  return arithmetic.compute(ATOMIC_OPERATIONS[name] ?? name, format, previous, operand);
}

/** Compiles an atomic on a pointer or a texel pointer. */
export function compileAtomic(frame: Frame, access: MemoryAccess): void {
  const { program, writer } = frame;
  const { instruction } = access;
  const pointer = frame.getPointer(access.pointer);
  if (pointer.space !== 'region') throw createUnsupportedError(`${instruction.describe()} on private memory`);
  const region = getRegion(frame, pointer, access.pointer);
  let isWrite: Term = access.isWrite;
  if (program.isLive(instruction)) {
    const previous = listScalars(pointer.layout).map(({ offset, layout }, index) => {
      const [address, format] = [formatTerm(addOffset(frame, pointer.offset, offset)), layout.format!];
      const old = readScalar(frame, region, address, format);
      if (instruction.opcode.startsWith('AtomicCompare'))
        isWrite = writer.define(`${old}===${formatTerm(frame.getTerm(instruction.getOperand(5)))}`);
      if (!access.isWrite) return old;
      writer.emit(`if(${isWrite}){`);
      writeScalar(frame, region, address, format, computeAtomicUpdate(frame, access, format, old, index));
      writer.emit('}');
      return instruction.opcode === 'AtomicFlagTestAndSet' ? writer.define(`${old}!==0`) : old;
    });
    if (instruction.type) frame.setTerms(instruction, previous);
  }
  trackRange(frame, access, pointer, region, formatTerm(pointer.offset), pointer.layout.size, `,${isWrite}`);
}

/** Compiles `ArrayLength`. */
export function compileArrayLength(frame: Frame, instruction: Instruction): void {
  const pointer = frame.getPointer(instruction.getOperand(0));
  const { offset, layout } = pointer.layout.members![instruction.getLiteral(1)]!;
  const region = getRegion(frame, pointer, instruction.getOperand(0));
  frame.setTerms(instruction, [frame.writer.define(`Math.max(0,(${region}.size-${offset})/${layout.stride})|0`)]);
}
