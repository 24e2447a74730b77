/**
 * WGSL defines integer division by zero, wide shifts and out-of-range conversions, and SPIR-V does not. The guards are
 * part of the IR from the start, so that every pass and the simulator compute WGSL's results.
 */
import type { Instruction } from '@fenceline/ir';
import { getSaturationRange } from '../semantics/constants.ts';
import { BOOL, replaceScalar, type Type } from '../semantics/types.ts';
import { Phase, type BinaryOperator, type Expression } from '../syntax/ast.ts';
import type { CodeEmitter } from './code-emitter.ts';

const SHIFT_MASK = 31;

/** Returns `value`, the right operand `right` of `operator`, in the range for which the operation is defined. */
export function emitDefinedOperand(
  code: CodeEmitter,
  operator: BinaryOperator,
  value: Instruction,
  right: Expression,
): Instruction {
  const { type, phase } = right;
  // An invalid const-expression or override-expression is an error before the shader runs.
  if (phase !== Phase.Runtime || !type.scalar!.isInteger) return value;
  if (operator === '<<' || operator === '>>') {
    const amount = value.asInteger();
    if (amount !== undefined) return code.types.getUint(amount & SHIFT_MASK);
    return code.emitComponentwise('&', type, value, code.types.getSplat(SHIFT_MASK, type));
  }
  if ((operator !== '/' && operator !== '%') || value.asInteger()) return value;
  const isZero = code.emitComponentwise('==', type, value, code.types.getSplat(0, type), replaceScalar(type, BOOL));
  return code.emitValue('Select', type, isZero, code.types.getSplat(1, type), value);
}

/** Clamps the float `value` of type `from` to the values that convert to the integer type `to`. */
export function emitSaturation(code: CodeEmitter, value: Instruction, from: Type, to: Type): Instruction {
  const limits = getSaturationRange(from.scalar!, to.scalar!).map((limit) => code.types.getSplat(Number(limit), from));
  return code.emitGlsl('NClamp', from, value, ...limits);
}
