import { getScalarFormat } from '@fenceline/analysis';
import { decodeScope, type Instruction } from '@fenceline/ir';
import { createUnsupportedError } from '../errors.ts';
import { MatrixShape } from '../runtime/cooperative-matrix.ts';
import { getLevel } from '../runtime/sites.ts';
import type { Program } from './program.ts';

/** Returns the shape of the cooperative-matrix type `type`. */
export function getMatrixShape(program: Program, type: Instruction): MatrixShape {
  if (!type.opcode.startsWith('TypeCooperativeMatrix')) throw createUnsupportedError(type.describe());
  const [scope, rowCount, columnCount] = type
    .getIdOperands(1)
    .map((operand) => Number(program.getConstant(operand)[0]));
  return new MatrixShape(rowCount!, columnCount!, getLevel(decodeScope(scope!) ?? 'device'), getScalarFormat(type));
}
