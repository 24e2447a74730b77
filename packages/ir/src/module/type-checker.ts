import { InputError } from '../errors.ts';
import { UNKNOWN_DEFINITION } from '../grammar/opcodes.ts';
import type { Instruction } from './instruction.ts';

/** The deepest nesting of types. It is SPIR-V's universal limit for structs, and lets walks over types recurse. */
const MAX_TYPE_DEPTH = 255;
/** The most components that any extension gives a `TypeVector`. */
const MAX_VECTOR_LENGTH = 16;
const MAX_SCALAR_WIDTH = 64;

/** Whether `value` declares a type, or may do so because an unknown instruction or a later one defines it. */
export function mayBeType(value: Instruction): boolean {
  return value.definition === UNKNOWN_DEFINITION || value.opcode.startsWith('Type');
}

function requireRange(declaration: Instruction, role: string, index: number, minimum: number, maximum: number): void {
  const value = declaration.getLiteral(index);
  if (value >= minimum && value <= maximum) return;
  throw new InputError(`the ${role} of ${declaration.describe()} is ${value}, expected ${minimum} to ${maximum}`);
}

/** Returns the operands of `type` that must be types. */
function listNestedTypes(type: Instruction): readonly Instruction[] {
  switch (type.opcode) {
    case 'TypeStruct':
    case 'TypeFunction':
    case 'TypePointer':
      return type.getIdOperands();
    case 'TypeVector':
    case 'TypeMatrix':
    case 'TypeArray':
    case 'TypeRuntimeArray':
    case 'TypeImage':
    case 'TypeSampledImage':
    case 'TypeCooperativeMatrixKHR':
    case 'TypeCooperativeMatrixNV':
    case 'TypeVectorIdEXT':
      return [type.getOperand(0)];
    default:
      return [];
  }
}

/** Checks the type declarations of one module in order, so that every later walk over a type is bounded. */
export class TypeChecker {
  private readonly depths = new Map<Instruction, number>();

  /** Throws an {@link InputError} if `type` is malformed or nested too deeply. */
  checkDeclaration(type: Instruction): void {
    const { opcode } = type;
    if (opcode === 'TypeInt' || opcode === 'TypeFloat') requireRange(type, 'width', 0, 1, MAX_SCALAR_WIDTH);
    if (opcode === 'TypeVector' || opcode === 'TypeMatrix') requireRange(type, 'length', 1, 2, MAX_VECTOR_LENGTH);
    let depth = 0;
    for (const nested of listNestedTypes(type)) {
      if (!mayBeType(nested)) throw new InputError(`${type.describe()} uses %${nested.id}, which is not a type`);
      depth = Math.max(depth, 1 + (this.depths.get(nested) ?? 0));
    }
    if (depth > MAX_TYPE_DEPTH) throw new InputError(`the nesting of types exceeds the limit of ${MAX_TYPE_DEPTH}`);
    if (depth > 0) this.depths.set(type, depth);
  }
}
