import type { Instruction } from '@fenceline/ir';
import { isInt32 } from '../alias/linear-forms.ts';
import { LOGICAL_OPERATIONS } from '../evaluation/float-operations.ts';
import { getIntegerOperation, INTEGER_DEFINITIONS } from '../evaluation/integer-operations.ts';
import type { ScalarOperation } from '../evaluation/scalar.ts';

/** An operation on 32-bit integers and booleans, the latter as 0 and 1. */
export interface ScalarFunction {
  readonly name: string;
  readonly operands: readonly Instruction[];
  /** Returns the result, unless it is undefined. */
  readonly compute: (values: readonly number[]) => number | undefined;
}

const COPY: ScalarOperation = { compute: (value: number) => value };
const SELECT: ScalarOperation = {
  compute: (condition: number, left: number, right: number) => (condition ? left : right),
};

/** Whether `value` is a boolean or a 32-bit integer. */
export function isIndexScalar(value: Instruction): boolean {
  return isInt32(value) || value.type?.opcode === 'TypeBool';
}

function findOperation(name: string): ScalarOperation | undefined {
  if (name === 'Select') return SELECT;
  if (name === 'Bitcast' || name === 'CopyObject') return COPY;
  const definition = INTEGER_DEFINITIONS[name];
  return definition ? getIntegerOperation(definition, 32) : LOGICAL_OPERATIONS[name];
}

/** Returns what `value` computes, if it is an operation on 32-bit integers and booleans. */
export function findScalarFunction(value: Instruction): ScalarFunction | undefined {
  const { glslOpcode } = value;
  const name = glslOpcode ?? value.opcode;
  const operation = findOperation(name);
  const operands = operation && value.getIdOperands(glslOpcode ? 2 : 0);
  if (!operands || !isIndexScalar(value) || !operands.every(isIndexScalar)) return undefined;
  const compute = (values: readonly number[]): number | undefined =>
    operation.isDefined?.(...(values as never[])) === false
      ? undefined
      : Number(operation.compute(...(values as never[]))) | 0;
  return { name, operands, compute };
}
