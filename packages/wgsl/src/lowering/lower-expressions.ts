/** Lowers expressions. */
import type { Instruction } from '@fenceline/ir';
import { getOrCreate } from '../get-or-create.ts';
import type { Builtin } from '../semantics/builtins.ts';
import { isConversion } from '../semantics/check-constructors.ts';
import type { Constant } from '../semantics/constants.ts';
import { BOOL, isHandle, U32, VOID, type PointerType, type Type } from '../semantics/types.ts';
import type * as ast from '../syntax/ast.ts';
import { flattenBinaryChain, Phase } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import { emitByteEnd } from './byte-views.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { emitDefinedOperand, emitSaturation } from './defined-operands.ts';
import { getRuntimeValues, type Binding, type InstanceTable } from './function-instances.ts';
import { lowerDerivativeCall, lowerPureCall, lowerSubgroupCall } from './lower-builtins.ts';
import { BARRIER_MODES, lowerBufferView, lowerPointerCall } from './lower-memory-builtins.ts';
import { lowerTextureCall } from './lower-textures.ts';
import { emitLoad, emitStore, indexReference, selectElement } from './memory.ts';
import { getUnaryOpcode } from './opcodes.ts';
import { createReference, createSwizzleView, type Reference } from './references.ts';

export class ExpressionLowering {
  protected readonly code: CodeEmitter;
  protected readonly bindings = new Map<ast.Variable, Binding>();
  private readonly instances: InstanceTable;
  /** The variables that hold constant composites for dynamic indexing. */
  private readonly constantCopies = new Map<Instruction, Instruction>();

  constructor(code: CodeEmitter, instances: InstanceTable) {
    this.code = code;
    this.instances = instances;
  }

  /** Lowers an expression of any type. A pointer or a handle stays a memory view. */
  protected lowerBinding(expression: ast.Expression): Binding {
    const { type } = expression;
    return type.kind === 'pointer' || isHandle(type) ? this.lowerReference(expression) : this.lowerValue(expression);
  }

  /** Lowers an expression that is a reference, a pointer or a handle. */
  protected lowerReference(expression: ast.Expression): Reference {
    const { code } = this;
    if (expression.kind === 'unary') return this.lowerReference(expression.operand);
    if (expression.kind === 'index') {
      const base = this.lowerReference(expression.base);
      const index = this.lowerValue(expression.index);
      return indexReference(code.setSpan(expression), base, index);
    }
    if (expression.kind === 'member') {
      const base = this.lowerReference(expression.base);
      const { indices, type } = expression;
      if (indices.length === 1) return selectElement(code.setSpan(expression), base, indices[0]!);
      return createSwizzleView(base, type, indices);
    }
    if (expression.kind === 'call') {
      const buffer = this.lowerReference(expression.operands[0]!);
      const values = this.lowerValues(expression.operands.slice(1));
      return lowerBufferView(code.setSpan(expression), expression, buffer, values);
    }
    const variable = (expression as ast.Identifier).declaration as ast.Variable;
    return variable.isGlobal ? code.globals.getVariable(variable) : (this.bindings.get(variable) as Reference);
  }

  private lowerValues(expressions: ast.Expression[]): Instruction[] {
    return expressions.map((expression) => this.lowerValue(expression));
  }

  protected lowerValue(expression: ast.Expression): Instruction {
    const { code } = this;
    const { type } = expression;
    if (expression.phase === Phase.Constant) return code.types.getConstant(expression.value as Constant, type);
    if (expression.view || isHandle(type)) {
      const reference = this.lowerReference(expression);
      return emitLoad(code.setSpan(expression), reference);
    }
    switch (expression.kind) {
      case 'binary':
        return this.lowerBinaryChain(expression);
      case 'call':
        return this.lowerCall(expression);
      case 'index':
        return this.lowerIndex(expression);
      case 'member': {
        const base = this.lowerValue(expression.base);
        const { indices } = expression;
        code.setSpan(expression);
        return indices.length === 1
          ? code.emitExtract(base, type, indices[0]!)
          : code.emitValue('VectorShuffle', type, base, base, ...indices);
      }
      case 'unary': {
        const operand = this.lowerValue(expression.operand);
        return code.setSpan(expression).emitValue(getUnaryOpcode(expression.operator, type.scalar!), type, operand);
      }
      default: {
        const variable = (expression as ast.Identifier).declaration as ast.Variable;
        return (
          (this.bindings.get(variable) as Instruction | undefined) ?? code.globals.specConstants.getOverride(variable)
        );
      }
    }
  }

  private lowerIndex(expression: ast.Index): Instruction {
    const { code } = this;
    const { type } = expression.base;
    const base = this.lowerValue(expression.base);
    if (expression.index.phase === Phase.Constant)
      return code.setSpan(expression).emitExtract(base, expression.type, Number(expression.index.value));
    const index = this.lowerValue(expression.index);
    code.setSpan(expression);
    if (type.kind === 'vector') return code.emitValue('VectorExtractDynamic', expression.type, base, index);
    // SPIR-V indexes arrays and matrices dynamically only through pointers.
    const isConstant = base.opcode.startsWith('Constant');
    const variable = isConstant
      ? getOrCreate(this.constantCopies, base, () => code.createVariable(type, base))
      : code.createVariable(type);
    const copy = createReference(variable, 'Function', type);
    if (!isConstant) emitStore(code, copy, base);
    return emitLoad(code, indexReference(code, copy, index));
  }

  private lowerBinaryChain(outermost: ast.Binary): Instruction {
    const chain = flattenBinaryChain(outermost);
    let index = 0;
    while (chain[index]!.phase === Phase.Constant) index++;
    let value = this.lowerValue(chain[index]!.left);
    for (; index < chain.length; index++) {
      const expression = chain[index]!;
      const { operator, type, left, right } = expression;
      if (expression.hasRightEffects && (operator === '&&' || operator === '||')) {
        value = this.lowerShortCircuit(expression, value);
      } else {
        const operand = this.lowerRightOperand(expression, operator, right);
        value = this.code.emitBinary(operator, type, value, left.type, operand, right.type);
      }
    }
    return value;
  }

  /** Lowers the right operand of the operation at `span`, which it makes the current span. */
  protected lowerRightOperand(span: Span, operator: ast.BinaryOperator, right: ast.Expression): Instruction {
    const value = this.lowerValue(right);
    return emitDefinedOperand(this.code.setSpan(span), operator, value, right);
  }

  private lowerShortCircuit(expression: ast.Binary, left: Instruction): Instruction {
    const code = this.code.setSpan(expression);
    const header = code.block!.label;
    const [next, merge] = [code.createLabel(), code.createLabel()];
    code.setMerge('SelectionMerge', merge);
    code.terminateBlock('BranchConditional', left, ...(expression.operator === '&&' ? [next, merge] : [merge, next]));
    code.startBlock(next);
    const right = this.lowerValue(expression.right);
    const end = code.block!.label;
    code.setSpan(expression).terminateBlock('Branch', merge);
    code.startBlock(merge);
    return code.emitValue('Phi', BOOL, code.types.getConstant(expression.operator === '||', BOOL), header, right, end);
  }

  protected lowerCall(call: ast.Call): Instruction {
    const { target } = call;
    if (!target) return this.lowerConstructor(call);
    if (target.kind === 'builtin') return this.lowerBuiltinCall(call, target);
    const bindings = call.operands.map((operand, index) => this.lowerArgument(operand, target.parameters[index]!.type));
    const { declaration } = this.instances.getInstance(target, bindings).target;
    return this.code.setSpan(call).emitValue('FunctionCall', call.type, declaration, ...getRuntimeValues(bindings));
  }

  private lowerArgument(operand: ast.Expression, parameterType: Type): Binding {
    const binding = this.lowerBinding(operand);
    const size = operand.type === parameterType ? 0 : (parameterType as PointerType).element.size;
    if (size === 0) return binding;
    // A parameter that points to a fixed-size buffer limits the size that the callee sees.
    const { code } = this;
    const buffer = binding as Reference;
    return {
      ...buffer,
      bytes: { ...buffer.bytes!, end: code.emitGlsl('UMin', U32, emitByteEnd(code, buffer), code.types.getUint(size)) },
    };
  }

  private lowerBuiltinCall(call: ast.Call, { name, category }: Builtin): Instruction {
    const { code } = this;
    const operandType = call.operands[0]?.type ?? VOID;
    const reference = operandType.kind === 'pointer' ? this.lowerReference(call.operands[0]!) : undefined;
    const operands = this.lowerValues(reference ? call.operands.slice(1) : call.operands);
    code.setSpan(call);
    if (reference) return lowerPointerCall(code, call, reference, operands);
    const lowered = { code, name, type: call.type, operands, operandType };
    if (category === 'pure') return lowerPureCall(lowered);
    if (category === 'derivative') return lowerDerivativeCall(lowered);
    if (category === 'subgroup') return lowerSubgroupCall(lowered);
    if (category === 'texture') return lowerTextureCall(code, call, operands);
    return code.emitBarrier(BARRIER_MODES.get(name)!, false);
  }

  private lowerConstructor(call: ast.Call): Instruction {
    const { type } = call;
    let values = this.lowerValues(call.operands);
    const code = this.code.setSpan(call);
    if (isConversion(call)) {
      const from = call.operands[0]!.type;
      const isTruncation = from.scalar!.isFloat && type.scalar!.isInteger;
      return code.emitConversion(isTruncation ? emitSaturation(code, values[0]!, from, type) : values[0]!, from, type);
    }
    if (type.kind === 'vector' && values.length === 1) return code.emitSplat(values[0]!, type);
    if (type.kind === 'matrix' && values.length > type.count) {
      const scalars = values;
      const { element } = type;
      values = Array.from({ length: type.count }, (_, column) =>
        code.emitValue(
          'CompositeConstruct',
          element,
          ...scalars.slice(column * element.count, (column + 1) * element.count),
        ),
      );
    }
    return code.appendInstruction('CompositeConstruct', code.types.getType(type), values);
  }
}
