/** The SPIR-V opcodes of WGSL's operators and conversions. */
import type { SpirvOpcode } from '@fenceline/ir';
import { BOOL, I32, type ScalarType } from '../semantics/types.ts';
import type { BinaryOperator, UnaryOperator } from '../syntax/ast.ts';

/** One name for each of float, signed, unsigned and bool operands. */
export type Variants<Name> = readonly [float: Name | undefined, signed: Name, unsigned: Name, bool?: Name];

export function selectVariant<Name>(variants: Variants<Name>, scalar: ScalarType): Name {
  return variants[scalar.isFloat ? 0 : scalar === I32 ? 1 : scalar === BOOL ? 3 : 2]!;
}

export const BINARY_OPCODES: Record<BinaryOperator, Variants<SpirvOpcode>> = {
  '+': ['FAdd', 'IAdd', 'IAdd'],
  '-': ['FSub', 'ISub', 'ISub'],
  '*': ['FMul', 'IMul', 'IMul'],
  '/': ['FDiv', 'SDiv', 'UDiv'],
  '%': ['FRem', 'SRem', 'UMod'],
  '==': ['FOrdEqual', 'IEqual', 'IEqual', 'LogicalEqual'],
  '!=': ['FUnordNotEqual', 'INotEqual', 'INotEqual', 'LogicalNotEqual'],
  '<': ['FOrdLessThan', 'SLessThan', 'ULessThan'],
  '<=': ['FOrdLessThanEqual', 'SLessThanEqual', 'ULessThanEqual'],
  '>': ['FOrdGreaterThan', 'SGreaterThan', 'UGreaterThan'],
  '>=': ['FOrdGreaterThanEqual', 'SGreaterThanEqual', 'UGreaterThanEqual'],
  '&': [undefined, 'BitwiseAnd', 'BitwiseAnd', 'LogicalAnd'],
  '|': [undefined, 'BitwiseOr', 'BitwiseOr', 'LogicalOr'],
  '^': [undefined, 'BitwiseXor', 'BitwiseXor'],
  '<<': [undefined, 'ShiftLeftLogical', 'ShiftLeftLogical'],
  '>>': [undefined, 'ShiftRightArithmetic', 'ShiftRightLogical'],
  '&&': [undefined, 'LogicalAnd', 'LogicalAnd', 'LogicalAnd'],
  '||': [undefined, 'LogicalOr', 'LogicalOr', 'LogicalOr'],
};

export function getUnaryOpcode(operator: UnaryOperator, scalar: ScalarType): SpirvOpcode {
  if (operator === '-') return scalar.isFloat ? 'FNegate' : 'SNegate';
  return operator === '!' ? 'LogicalNot' : 'Not';
}

/** Both types are numeric, and they differ. */
export function getConversionOpcode(from: ScalarType, to: ScalarType): SpirvOpcode {
  if (from.isFloat) return selectVariant(['FConvert', 'ConvertFToS', 'ConvertFToU'], to);
  if (!to.isFloat) return 'Bitcast';
  return from === I32 ? 'ConvertSToF' : 'ConvertUToF';
}
