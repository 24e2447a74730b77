import type { Instruction, Scalar } from '@fenceline/ir';

/**
 * One operation on canonical scalars. An integer is canonical when it is sign-extended, whatever its type's
 * signedness: a `number` up to 32 bits and a `bigint` at 64. A float is a `number` rounded to its type.
 */
export interface ScalarOperation {
  /** Computes the result. It never throws, even where the result is undefined. */
  readonly compute: (...operands: never[]) => Scalar;
  /** Whether the specification defines a result for these operands. The default is always. */
  readonly isDefined?: (...operands: never[]) => boolean;
  /** Whether every implementation gives the same bits for these operands. The default is always. */
  readonly isExact?: (...operands: never[]) => boolean;
}

/** What operations are evaluated over: scalars for constant folding, or expressions for a compiler. */
export interface ScalarDomain<Value> {
  /** Returns the value for the canonical scalar `value`. */
  getLiteral(value: Scalar): Value;
  /** Returns the result of `operation` on `operands`. */
  apply(operation: ScalarOperation, ...operands: Value[]): Value;
}

/** How the bits of a scalar are interpreted. */
export interface ScalarFormat {
  /** The class of the type. Pointers and handles are `opaque`. */
  readonly kind: 'bool' | 'int' | 'float' | 'opaque';
  /** The number of bits. */
  readonly width: number;
  /** The encoding of a float that is not IEEE 754. */
  readonly encoding?: string | undefined;
}

/** The format of a 32-bit integer. */
export const INT32: ScalarFormat = { kind: 'int', width: 32 };

/** Returns the format of the scalar type `type`, or of the components of a vector, matrix or array type. */
export function getScalarFormat(type: Instruction): ScalarFormat {
  let description = type.asType();
  while ('element' in description) description = description.element.asType();
  if (description.kind === 'int' || description.kind === 'float') return description;
  return description.kind === 'bool' ? { kind: 'bool', width: 32 } : { kind: 'opaque', width: 64 };
}
