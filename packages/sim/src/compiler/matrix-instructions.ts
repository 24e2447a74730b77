import type { Instruction, MemoryAccess, Operand } from '@fenceline/ir';
import { createUnsupportedError } from '../errors.ts';
import {
  createMatrixReduction,
  createMultiplyAdd,
  createTranspose,
  getComponent,
  type MatrixShape,
} from '../runtime/cooperative-matrix.ts';
import { BOUND_ADDRESS_BASE } from '../runtime/machine.ts';
import type { CollectiveSite } from '../runtime/sites.ts';
import {
  applyTensorView,
  createTensorLayout,
  createTensorView,
  locateTensorElement,
  TENSOR_UPDATES,
} from '../runtime/tensor-addressing.ts';
import { formatTerm, formatTerms, type Term } from './code-writer.ts';
import type { Frame } from './frame.ts';
import { getMatrixShape } from './matrix-shape.ts';
import { readScalar, trackRange, writeScalar } from './memory-instructions.ts';
import { combineAlignment, getRegion, type Pointer } from './pointers.ts';

/** One component of an invocation in generated code. */
interface Element {
  readonly index: string;
  readonly row: string;
  readonly column: string;
}

const isMatrix = (value: Instruction): boolean => value.type?.asType().kind === 'cooperative';

/** Emits a loop over the components of a matrix of `shape`, and returns the array of what `emitBody` returns. */
function emitElementLoop(frame: Frame, shape: MatrixShape, emitBody: (element: Element) => Term | undefined): string {
  const { writer } = frame;
  const name = frame.program.externals.getName(shape);
  const [results, length, index] = [writer.define('[]'), writer.define(`${name}.getLength(I)`), writer.define('0')];
  writer.emit(`for(;${index}<${length};${index}++){if(--S.fuel<0)S.refuel();`);
  const position = writer.define(`${name}.getElementIndex(I,${index})`);
  writer.emit(`if(${position}<0)break;`);
  const [row, column] = [
    writer.define(`${position}/${shape.columnCount}|0`),
    writer.define(`${position}%${shape.columnCount}`),
  ];
  const result = emitBody({ index, row, column });
  if (result !== undefined) writer.emit(`${results}.push(${formatTerm(result)});`);
  writer.emit(`}if(${results}.length===0)${results}=${formatTerm(writer.arithmetic.getNumber(0, shape.format))};`);
  return results;
}

function getElementTerms(frame: Frame, value: Instruction, { index }: Element): readonly Term[] {
  const terms = frame.getTerms(value);
  return isMatrix(value) && typeof terms[0] === 'string' ? [frame.writer.call(getComponent, [terms[0], index])] : terms;
}

/** Returns the name of the function `callee`, which an operation calls for each element. */
function getCallback({ program }: Frame, callee: Instruction): string {
  if (program.control.isSuspending(callee.function!))
    throw createUnsupportedError('a callback that waits for other invocations');
  return program.requestFunction(callee.function!);
}

/** Emits the access to one element at the byte offset `offset`, and returns what a live load reads. */
function accessElement(
  frame: Frame,
  access: MemoryAccess,
  pointer: Pointer,
  shape: MatrixShape,
  element: Element,
  offset: string,
): Term | undefined {
  const region = getRegion(frame, pointer, access.pointer);
  const size = shape.format.width / 8;
  trackRange(frame, access, pointer, region, offset, size);
  if (!frame.program.isLive(access.instruction)) return undefined;
  if (access.isRead) return readScalar(frame, region, offset, shape.format);
  writeScalar(frame, region, offset, shape.format, getElementTerms(frame, access.value!, element)[0]!);
  return undefined;
}

function compileStridedAccess(frame: Frame, access: MemoryAccess, pointer: Pointer, shape: MatrixShape): string {
  const { instruction } = access;
  const [first, second] = instruction.getIdOperands(access.isRead ? 1 : 2);
  const [order, stride] = instruction.opcode.endsWith('NV') ? [second!, first] : [first!, second];
  const strideTerm = formatTerm(stride ? frame.getIndex(stride) : 0);
  const isColumnMajor = Number(frame.getTerm(order)) === 1;
  const pointeeSize =
    pointer.layout.element && pointer.layout.type.opcode !== 'TypeVector' ? pointer.layout.stride : pointer.layout.size;
  const aligned = { ...pointer, alignment: combineAlignment(pointer.alignment, pointeeSize) };
  return emitElementLoop(frame, shape, (element) => {
    const [major, minor] = isColumnMajor ? [element.column, element.row] : [element.row, element.column];
    const offset = `${formatTerm(pointer.offset)}+${major}*${strideTerm}*${pointeeSize}+${minor}*${shape.format.width / 8}`;
    return accessElement(frame, access, aligned, shape, element, frame.writer.define(offset));
  });
}

function compileTensorAccess(frame: Frame, access: MemoryAccess, pointer: Pointer, shape: MatrixShape): string {
  const { writer, program } = frame;
  const { instruction } = access;
  const isLive = program.isLive(instruction);
  const findOperand = (isMatch: (operand: Instruction) => boolean): Instruction | undefined =>
    instruction.operands.find(
      (operand: Operand): operand is Instruction => typeof operand === 'object' && isMatch(operand),
    );
  const layout = frame.getTerm(instruction.getOperand(2));
  const view = findOperand(({ type }) => type?.opcode === 'TypeTensorViewNV');
  const decoder = findOperand(({ opcode }) => opcode === 'Function');
  const blockType = decoder?.function!.parameters.first!.type!.getOperand(1);
  const blockSize = blockType ? program.byteLayouts.getLayout(blockType).size : shape.format.width / 8;
  return emitElementLoop(frame, shape, (element) => {
    const { row, column } = element;
    const result = writer.define(
      isLive && access.isRead ? formatTerm(getElementTerms(frame, instruction.getOperand(1), element)[0]!) : '0',
    );
    const spanIndex = view
      ? writer.call(applyTensorView, [layout, frame.getTerm(view), row, column, shape.columnCount])
      : writer.define(`${row}*${shape.columnCount}+${column}`);
    writer.emit(`if(${spanIndex}>=0){`);
    const position = writer.call(locateTensorElement, [layout, spanIndex, access.isWrite]);
    writer.emit(`if(${position}){`);
    const offset = writer.define(`${formatTerm(pointer.offset)}+${position}.index*${blockSize}`);
    let value: Term | undefined;
    if (decoder) {
      trackRange(frame, access, pointer, getRegion(frame, pointer, access.pointer), offset, blockSize);
      const base = `(${formatTerm(pointer.base)}+${access.mode === 'global' ? 0 : BOUND_ADDRESS_BASE})*${2 ** 32}`;
      value = writer.define(
        `${getCallback(frame, decoder)}(S,I,d,${base}+(${offset}>>>0),...${position}.blockCoordinates,...${position}.coordinatesInBlock)`,
      );
    } else {
      value = accessElement(frame, access, pointer, shape, element, offset);
    }
    writer.emit(`${value === undefined ? '' : `${result}=${formatTerm(value)}`}}else{`);
    const [clampValue] = writer.arithmetic.reinterpret(
      [writer.define(`${layout}.clampValue`)],
      { kind: 'int', width: 32 },
      shape.format,
    );
    writer.emit(`${result}=${formatTerm(clampValue!)}}}`);
    return isLive ? result : undefined;
  });
}

/** Compiles a load or a store of a cooperative matrix. */
export function compileMatrixAccess(frame: Frame, access: MemoryAccess): void {
  const { instruction } = access;
  const shape = getMatrixShape(frame.program, (access.value ?? instruction).type!);
  const pointer = frame.getPointer(access.pointer);
  const fragment = (instruction.opcode.includes('Tensor') ? compileTensorAccess : compileStridedAccess)(
    frame,
    access,
    pointer,
    shape,
  );
  if (access.isRead) frame.setTerms(instruction, [fragment]);
}

/** Compiles an operation that creates or updates a tensor layout or view. Returns false for any other. */
export function compileTensorOperation(frame: Frame, instruction: Instruction): boolean {
  const { opcode, type } = instruction;
  const { externals } = frame.program;
  if (Object.hasOwn(TENSOR_UPDATES, opcode)) {
    frame.setTerms(instruction, [
      frame.writer.call(
        TENSOR_UPDATES[opcode],
        instruction.getIdOperands().map((operand) => frame.getTerm(operand)),
      ),
    ]);
    return true;
  }
  if (opcode !== 'CreateTensorLayoutNV' && opcode !== 'CreateTensorViewNV') return false;
  const parameters = type!.getIdOperands().map((operand) => Number(frame.getTerm(operand)));
  const value =
    opcode === 'CreateTensorViewNV'
      ? createTensorView(parameters.slice(2))
      : createTensorLayout(parameters[0]!, parameters[1]!);
  frame.setTerms(instruction, [externals.getName(value)]);
  return true;
}

function compileCollective(frame: Frame, instruction: Instruction, shape: MatrixShape): void {
  const matrices = instruction.getIdOperands().filter(isMatrix);
  const shapes = matrices.map(({ type }) => getMatrixShape(frame.program, type!));
  const operands = matrices.map((matrix) => frame.getTerm(matrix));
  let execute: CollectiveSite['execute'];
  if (instruction.opcode === 'CooperativeMatrixReduceNV') {
    execute = createMatrixReduction(shapes[0]!, shape, instruction.getLiteral(1));
    operands.push(`(a,b)=>${getCallback(frame, instruction.getOperand(2))}(S,I,d,a,b)`);
  } else if (instruction.opcode === 'CooperativeMatrixTransposeNV') {
    execute = createTranspose(shapes[0]!, shape);
  } else {
    execute = createMultiplyAdd(shapes, shape, Number(instruction.operands[3] ?? 0));
  }
  frame.emitCollective({ instruction, executionLevel: shape.level, execute }, operands);
}

/** Compiles an operation on the values of cooperative matrices. Returns false for any other. */
export function compileMatrixOperation(frame: Frame, instruction: Instruction): boolean {
  const { program, writer } = frame;
  const { opcode, operands } = instruction;
  const getShapeName = (type: Instruction): string => program.externals.getName(getMatrixShape(program, type));
  const getTerm = (index: number): Term => frame.getTerm(instruction.getOperand(index));
  let result: Term;
  if (opcode.startsWith('CooperativeMatrixLength')) {
    result = writer.define(`${getShapeName(instruction.getOperand(0))}.getLength(I)`);
  } else if (opcode === 'CompositeExtract' && isMatrix(instruction.getOperand(0))) {
    result = writer.call(getComponent, [getTerm(0), instruction.getLiteral(1)]);
  } else if (!isMatrix(instruction) || /^(Copy|CompositeConstruct|CompositeExtract|Select)/.test(opcode)) {
    return false;
  } else if (opcode === 'CompositeInsert') {
    result = writer.define(
      `${getShapeName(instruction.type!)}.setComponent(I,${formatTerms([getTerm(1), instruction.getLiteral(2), getTerm(0)])})`,
    );
  } else if (opcode === 'CooperativeMatrixConvertNV') {
    result = getTerm(0);
  } else if (/^CooperativeMatrix(MulAdd|Reduce|Transpose)/.test(opcode)) {
    compileCollective(frame, instruction, getMatrixShape(program, instruction.type!));
    return true;
  } else {
    result = emitElementLoop(frame, getMatrixShape(program, instruction.type!), (element) => {
      const getScalars = (value: Instruction): readonly Term[] => getElementTerms(frame, value, element);
      if (opcode !== 'CooperativeMatrixPerElementOpNV') return frame.evaluate(instruction, getScalars)[0]!;
      const values = [instruction.getOperand(0), ...instruction.getIdOperands(2)].flatMap((value) =>
        program.isLive(instruction) || !isMatrix(value) ? getScalars(value) : [0],
      );
      return writer.define(
        `${getCallback(frame, operands[1] as Instruction)}(S,I,d,${element.row},${element.column},${formatTerms(values)})`,
      );
    });
  }
  frame.setTerms(instruction, [result]);
  return true;
}
