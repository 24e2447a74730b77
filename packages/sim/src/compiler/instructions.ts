import { type ConstantValue, getScalarFormat, type ScalarFormat } from '@fenceline/analysis';
import type { BarrierFields, Instruction, MemoryAccess, Scalar } from '@fenceline/ir';
import { getBarrierFields, isCollective } from '../analysis/control-summary.ts';
import { createUnsupportedError } from '../errors.ts';
import { Level } from '../runtime/sites.ts';
import { createSubgroupOperation } from '../runtime/subgroup-operations.ts';
import { formatTerms, formatTerm, type Term } from './code-writer.ts';
import type { Frame } from './frame.ts';
import { compileImageOperation, compileTexelAccess } from './image-instructions.ts';
import { compileMatrixAccess, compileMatrixOperation, compileTensorOperation } from './matrix-instructions.ts';
import { compileArrayLength, compileAtomic, compileRead, compileWrite, writeCells } from './memory-instructions.ts';
import { compileAccessChain } from './pointers.ts';

const INT64: ScalarFormat = { kind: 'int', width: 64 };
const IGNORED_OPCODES = new Set([
  'Nop',
  'Undef',
  'Phi',
  'AssumeTrueKHR',
  'SetMeshOutputsEXT',
  'LifetimeStart',
  'LifetimeStop',
]);

function compileBarrier(frame: Frame, instruction: Instruction, fields: BarrierFields): void {
  const site = frame.program.sites.createBarrier(instruction, fields);
  if (site.executionLevel !== Level.none) frame.emitWait(site);
  else frame.writer.emit(`S.order.executeFence(I,${frame.program.externals.getName(site)});`);
}

function compileCall(frame: Frame, instruction: Instruction): void {
  const { program, writer } = frame;
  const callee = instruction.getOperand(0).function!;
  const operands = callee.parameters
    .toArray()
    .flatMap((parameter, index) =>
      program.isLive(parameter)
        ? frame.getTerms(instruction.getOperand(index + 1))
        : program.constants.flattenValue(parameter.type!, 0),
    );
  if (program.control.waiting.has(callee)) frame.emitPosition();
  writer.emit('if(--S.fuel<0)S.refuel();');
  const call = `${program.requestFunction(callee)}(${formatTerms(['S', 'I', `d+${frame.pathDepth + 1}`, ...operands])})`;
  const result = writer.define(program.control.isSuspending(callee) ? `yield*${call}` : call);
  if (!program.isLive(instruction)) return;
  const count = frame.getScalarCount(instruction.type!);
  frame.setTerms(instruction, count === 1 ? [result] : writer.unpack(result, count));
}

function compileAccess(frame: Frame, instruction: Instruction, accesses: readonly MemoryAccess[]): void {
  const { program } = frame;
  const isLive = program.isLive(instruction);
  const isNeeded = ({ pointer, mode }: MemoryAccess): boolean =>
    isLive || (mode !== 'constant' && program.isTracked(program.graph.memory.getClass(pointer)));
  const access = accesses[0]!;
  if (!accesses.some(isNeeded) && !program.hasLiveCallee(instruction)) return;
  if (access.isAtomic) return compileAtomic(frame, access);
  if (access.isCollective) return compileMatrixAccess(frame, access);
  if (access.extent === 'texel') return compileTexelAccess(frame, access);
  if (access.extent === 'unbounded') throw createUnsupportedError(instruction.describe());
  if (access.mode === 'constant') return frame.setTerms(instruction, [frame.getPointer(access.pointer).base]);
  if (instruction.opcode === 'Store')
    return compileWrite(frame, access, isLive ? frame.getTerms(access.value!) : undefined);
  if (instruction.opcode === 'ExtInst') {
    const terms = isLive ? frame.evaluate(instruction) : undefined;
    if (terms) frame.setTerms(instruction, terms.slice(0, terms.length / 2));
    return compileWrite(frame, access, terms?.slice(terms.length / 2));
  }
  const terms = compileRead(frame, access);
  if (accesses[1]) compileWrite(frame, accesses[1], terms);
  else if (terms) frame.setTerms(instruction, terms);
}

function compileSubgroupOperation(frame: Frame, instruction: Instruction): void {
  const execute = createSubgroupOperation(instruction, frame.getScalarCount(instruction.type!));
  if (!execute) throw createUnsupportedError(instruction.describe());
  const hasScope = instruction.opcode.startsWith('Group') && !/Quad(All|Any)/.test(instruction.opcode);
  const operands = instruction.getIdOperands(Number(hasScope)).flatMap((operand) => frame.getTerms(operand));
  frame.emitCollective({ instruction, executionLevel: Level.subgroup, execute }, operands);
}

/** Calls the `evaluate` of a plugin's intrinsic with the values that constant folding would pass. */
function compileIntrinsic(frame: Frame, instruction: Instruction): void {
  const { constants } = frame.program;
  const evaluate = instruction.definition.intrinsic!.evaluate as
    ((...operands: ConstantValue[]) => ConstantValue) | undefined;
  if (!evaluate || instruction.getEffects().isOpaque)
    throw createUnsupportedError(`the intrinsic ${instruction.describe()}`);
  const { type } = instruction;
  const values = instruction.getIdOperands();
  const compute = (...operands: Scalar[][]): Scalar[] => {
    const result = evaluate(...values.map((value, index) => constants.nestScalars(value.type!, operands[index]!)));
    return type ? constants.flattenValue(type, result) : [];
  };
  const result = frame.writer.call(
    compute,
    values.map((value) => `[${formatTerms(frame.getTerms(value))}]`),
  );
  if (type) frame.setTerms(instruction, frame.writer.unpack(result, frame.getScalarCount(type)));
}

/** Converts between pointers, which are numbers, and integers. */
function convertPointer(frame: Frame, instruction: Instruction): readonly Term[] {
  const { writer } = frame;
  const operand = instruction.getOperand(0);
  const [source, target] = [getScalarFormat(operand.type!), getScalarFormat(instruction.type!)];
  const terms = frame.getTerms(operand);
  if (source.kind === target.kind) return terms;
  const isBitcast = instruction.opcode === 'Bitcast';
  if (source.kind === 'opaque') {
    const bits = writer.define(`BigInt(${formatTerm(terms[0]!)})`);
    return isBitcast
      ? writer.arithmetic.reinterpret([bits], INT64, target)
      : [writer.arithmetic.convert(bits, INT64, target, false)];
  }
  const bits = isBitcast
    ? writer.arithmetic.reinterpret(terms, source, INT64)[0]!
    : writer.arithmetic.convert(terms[0]!, source, INT64, false);
  return [writer.define(`Number(BigInt.asUintN(53,${formatTerm(bits)}))`)];
}

function compileValue(frame: Frame, instruction: Instruction): void {
  const { opcode, type, operands, definition } = instruction;
  if (opcode.endsWith('AccessChain')) return compileAccessChain(frame, instruction);
  if (definition.category === 'Image' || opcode === 'ImageTexelPointer')
    return compileImageOperation(frame, instruction);
  if (compileMatrixOperation(frame, instruction) || compileTensorOperation(frame, instruction)) return;
  if (isCollective(instruction)) return compileSubgroupOperation(frame, instruction);
  const isPointer = type?.opcode === 'TypePointer';
  const getTerm = (index: number): string => formatTerm(frame.getTerm(instruction.getOperand(index)));
  switch (opcode) {
    case 'Variable':
      if (operands.length > 1)
        writeCells(frame, frame.getPointer(instruction), frame.getTerms(instruction.getOperand(1)));
      return;
    case 'ArrayLength':
      return compileArrayLength(frame, instruction);
    case 'PtrEqual':
    case 'PtrNotEqual':
      return frame.setTerms(instruction, [
        frame.writer.define(`${getTerm(0)}${opcode === 'PtrEqual' ? '===' : '!=='}${getTerm(1)}`),
      ]);
    case 'CopyObject':
      if (isPointer) return frame.setPointer(instruction, frame.getPointer(instruction.getOperand(0)));
      break;
    case 'ConvertUToPtr':
    case 'ConvertPtrToU':
    case 'Bitcast':
      if (isPointer || instruction.getOperand(0).type!.opcode === 'TypePointer')
        return frame.setTerms(instruction, convertPointer(frame, instruction));
  }
  frame.setTerms(instruction, frame.evaluate(instruction));
}

/** Compiles any instruction but a terminator. */
export function compileInstruction(frame: Frame, instruction: Instruction): void {
  const { program } = frame;
  const { opcode, definition } = instruction;
  const accesses = program.graph.memory.accesses.get(instruction);
  if (accesses) return compileAccess(frame, instruction, accesses);
  const barrierFields = getBarrierFields(instruction);
  if (barrierFields) return compileBarrier(frame, instruction, barrierFields);
  if (
    IGNORED_OPCODES.has(opcode) ||
    (opcode === 'ExtInst' && instruction.getOperand(0).getString(0).startsWith('NonSemantic.'))
  )
    return;
  if (!program.isLive(instruction) && !program.hasLiveCallee(instruction)) return;
  if (opcode === 'FunctionCall') compileCall(frame, instruction);
  else if (definition.intrinsic) compileIntrinsic(frame, instruction);
  else compileValue(frame, instruction);
}
