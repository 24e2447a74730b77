/** Appends instructions to a function, taking WGSL types for their results. */
import { BARRIER } from '@fenceline/ir';
import type {
  BarrierDescription,
  Block,
  GlslOpcode,
  Instruction,
  MemoryMode,
  Operand,
  Operation,
  ShaderFunction,
  ShaderModule,
  SourceLocation,
} from '@fenceline/ir';
import { evaluateComponentwise } from '../semantics/evaluate-operators.ts';
import { BOOL, replaceScalar, U32, type MatrixType, type Type } from '../semantics/types.ts';
import type { BinaryOperator } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import type { ModuleEmitter } from './module-emitter.ts';
import { BINARY_OPCODES, getConversionOpcode, selectVariant } from './opcodes.ts';
import type { TypeEmitter } from './type-emitter.ts';

/** Returns the fields of the barrier function that orders `modes`. */
export function describeWgslBarrier(modes: MemoryMode[]): BarrierDescription {
  return { executionScope: 'workgroup', memoryScope: 'workgroup', semantics: ['acquire', 'release'], modes };
}

export class CodeEmitter {
  readonly globals: ModuleEmitter;
  readonly module: ShaderModule;
  readonly types: TypeEmitter;
  /** Undefined after a terminator, where code is unreachable. */
  block: Block | undefined;
  private readonly target: ShaderFunction;
  private lastVariable: Instruction | undefined;
  private span: Span;
  private location: SourceLocation | undefined;

  constructor(globals: ModuleEmitter, target: ShaderFunction, span: Span) {
    this.globals = globals;
    this.module = globals.module;
    this.types = globals.types;
    this.target = target;
    this.span = span;
    this.block = target.createBlock();
  }

  /** Sets the source span of the following instructions. */
  setSpan(span: Span): this {
    if (span !== this.span) this.location = undefined;
    this.span = span;
    return this;
  }

  /** Creates an error at the current span. */
  createError(message: string): Error {
    return this.globals.file.createError(this.span, message);
  }

  private createInstruction(operation: Operation, type: Instruction | undefined, operands: Operand[]): Instruction {
    const instruction = this.module.createInstruction(operation, type, operands);
    instruction.location = this.location ??= this.globals.file.getLocation(this.span);
    return instruction;
  }

  appendInstruction(operation: Operation, type: Instruction | undefined, operands: Operand[]): Instruction {
    const instruction = this.createInstruction(operation, type, operands);
    this.block!.insert(instruction);
    return instruction;
  }

  emitValue(operation: Operation, type: Type, ...operands: Operand[]): Instruction {
    return this.appendInstruction(operation, this.types.getType(type), operands);
  }

  emitGlsl(opcode: GlslOpcode, type: Type, ...operands: Instruction[]): Instruction {
    return this.emitValue('ExtInst', type, this.module.getImport('GLSL.std.450'), opcode, ...operands);
  }

  emitBarrier(modes: MemoryMode[], isPinned: boolean): Instruction {
    const barrier = this.appendInstruction(BARRIER, undefined, []).asBarrier()!;
    barrier.update({ ...describeWgslBarrier(modes), isPinned });
    return barrier.instruction;
  }

  createVariable(type: Type, initializer?: Instruction): Instruction {
    const pointerType = this.types.getPointerType('Function', this.types.getType(type));
    const variable = this.createInstruction(
      'Variable',
      pointerType,
      initializer ? ['Function', initializer] : ['Function'],
    );
    const entry = this.target.entryBlock!;
    entry.insert(variable, this.lastVariable ? this.lastVariable.next : entry.first);
    return (this.lastVariable = variable);
  }

  createLabel(): Instruction {
    return this.module.createInstruction('Label', undefined, []);
  }

  startBlock(label: Instruction): void {
    this.block = this.target.createBlock(this.target.lastBlock, label);
  }

  setMerge(opcode: 'SelectionMerge' | 'LoopMerge', ...labels: Instruction[]): void {
    this.block!.setMerge(this.createInstruction(opcode, undefined, [...labels, 0]));
  }

  /** Ends the current block, if it is reachable. */
  terminateBlock(operation: Operation, ...operands: Operand[]): void {
    if (this.block) this.appendInstruction(operation, undefined, operands);
    this.block = undefined;
  }

  emitExtract(composite: Instruction, type: Type, index: number): Instruction {
    return this.emitValue('CompositeExtract', type, composite, index);
  }

  /** Returns `value` in each component of `type`, unless it already has that type. */
  emitSplat(value: Instruction, type: Type): Instruction {
    if (type.kind !== 'vector' || value.type!.opcode === 'TypeVector') return value;
    const constant = value.asConstant();
    if (constant !== undefined) return this.types.getSplat(Number(constant), type);
    return this.emitValue('CompositeConstruct', type, ...new Array<Instruction>(type.count).fill(value));
  }

  /**
   * Builds a matrix from `emitColumn` applied to the corresponding columns of `matrices`, which have the type `from`.
   */
  private mapColumns(
    from: MatrixType,
    to: Type,
    matrices: Instruction[],
    emitColumn: (...columns: Instruction[]) => Instruction,
  ): Instruction {
    const columns = Array.from({ length: from.count }, (_, index) =>
      emitColumn(...matrices.map((matrix) => this.emitExtract(matrix, from.element, index))),
    );
    return this.emitValue('CompositeConstruct', to, ...columns);
  }

  /** Applies an operator to operands of the scalar or vector type `type`. A scalar operand is splatted. */
  emitComponentwise(
    operator: BinaryOperator,
    type: Type,
    left: Instruction,
    right: Instruction,
    resultType = type,
  ): Instruction {
    const opcode = selectVariant(BINARY_OPCODES[operator], type.scalar!);
    const rightType = operator === '<<' || operator === '>>' ? replaceScalar(type, U32) : type;
    return this.emitValue(opcode, resultType, this.emitSplat(left, type), this.emitSplat(right, rightType));
  }

  emitBinary(
    operator: BinaryOperator,
    type: Type,
    left: Instruction,
    leftType: Type,
    right: Instruction,
    rightType: Type,
  ): Instruction {
    if (leftType.kind === 'matrix') {
      if (operator !== '*') {
        return this.mapColumns(leftType, type, [left, right], (first, second) =>
          this.emitComponentwise(operator, leftType.element, first, second),
        );
      }
      const opcode =
        rightType.kind === 'matrix'
          ? 'MatrixTimesMatrix'
          : rightType.kind === 'vector'
            ? 'MatrixTimesVector'
            : 'MatrixTimesScalar';
      return this.emitValue(opcode, type, left, right);
    }
    if (rightType.kind !== 'matrix')
      return this.emitComponentwise(
        operator,
        leftType.kind === 'vector' ? leftType : rightType.kind === 'vector' ? rightType : leftType,
        left,
        right,
        type,
      );
    return leftType.kind === 'vector'
      ? this.emitValue('VectorTimesMatrix', type, left, right)
      : this.emitValue('MatrixTimesScalar', type, right, left);
  }

  /** Converts between scalars, vectors or matrices of one shape. */
  emitConversion(value: Instruction, from: Type, to: Type): Instruction {
    if (from === to) return value;
    if (from.kind === 'matrix') {
      return this.mapColumns(from, to, [value], (column) =>
        this.emitConversion(column, from.element, (to as MatrixType).element),
      );
    }
    if (to.scalar === BOOL) return this.emitComponentwise('!=', from, value, this.types.getSplat(0, from), to);
    if (from.scalar === BOOL)
      return this.emitValue('Select', to, value, this.types.getSplat(1, to), this.types.getSplat(0, to));
    return this.emitValue(getConversionOpcode(from.scalar!, to.scalar!), to, value);
  }

  /** Applies an operator to `u32` values, folding the constants that address computations produce. */
  emitAddressArithmetic(
    operator: '+' | '-' | '*' | '/' | '%',
    left: Instruction,
    right: Instruction | number,
  ): Instruction {
    const first = left.asInteger();
    const second = typeof right === 'number' ? right : right.asInteger();
    if (first !== undefined && second !== undefined)
      return this.types.getUint(Number(evaluateComponentwise(operator, BigInt(first), BigInt(second), U32)));
    if (second === (operator === '+' || operator === '-' ? 0 : 1) && operator !== '%') return left;
    return this.emitComponentwise(operator, U32, left, typeof right === 'number' ? this.types.getUint(right) : right);
  }
}
