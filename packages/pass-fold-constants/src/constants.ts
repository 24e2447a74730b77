import { ConstantEvaluator, type ConstantValue, declareConstant, getScalarFormat } from '@fenceline/analysis';
import type { Instruction, Operand, Scalar, ShaderModule } from '@fenceline/ir';

/** Whether `operand` is a constant that no specialisation can change. */
export function isFixedConstant(operand: Operand | undefined): operand is Instruction {
  if (typeof operand !== 'object') return false;
  switch (operand.opcode) {
    case 'Constant':
    case 'ConstantTrue':
    case 'ConstantFalse':
    case 'ConstantComposite':
    case 'ConstantNull':
      return true;
    default:
      return false;
  }
}

function hasOnlyFixedOperands({ operands }: Instruction, startIndex: number): boolean {
  for (let index = startIndex; index < operands.length; index++) {
    if (typeof operands[index] === 'object' && !isFixedConstant(operands[index])) return false;
  }
  return operands.length > startIndex;
}

/** A JavaScript number does not keep the payload of a NaN. */
function containsNaN(value: ConstantValue): boolean {
  return typeof value === 'object' ? value.some(containsNaN) : Number.isNaN(value);
}

/** Evaluates operations on the constants of one module. */
export class ConstantFolder {
  private readonly evaluator = new ConstantEvaluator();

  constructor(private readonly module: ShaderModule) {}

  /** Returns the constant that `instruction` computes, if every device computes the same bits. */
  fold(instruction: Instruction): Instruction | undefined {
    const type = instruction.type!;
    if (!hasOnlyFixedOperands(instruction, instruction.opcode === 'ExtInst' ? 2 : 0)) return undefined;
    if (!this.allowsConstants(type)) return undefined;
    const { status, value } = this.evaluator.foldInstruction(instruction);
    return status === 'exact' && !containsNaN(value) ? declareConstant(type, value) : undefined;
  }

  /** Returns the value that every component of the integer or boolean `value` has, sign-extended, if it is constant. */
  getSplat(value: Instruction): Scalar | undefined {
    const scalars = isFixedConstant(value) ? this.evaluator.getScalars(value) : undefined;
    if (!scalars?.every((scalar) => scalar === scalars[0])) return undefined;
    const [first] = scalars;
    return first === 0n || first === 1n || first === -1n ? Number(first) : first;
  }

  /** Returns the scalar or vector constant of `type` whose components are all `value`. */
  declareSplat(type: Instruction, value: Scalar): Instruction {
    const description = type.asType();
    return declareConstant(type, description.kind === 'vector' ? new Array(description.length).fill(value) : value);
  }

  /** Turns the specialisation expressions whose operands are all fixed, as after `--spec`, into constants. */
  foldDeclarations(): void {
    for (let declaration = this.module.sections.globals.first; declaration; declaration = declaration.next) {
      if (declaration.opcode === 'SpecConstantComposite' && hasOnlyFixedOperands(declaration, 0)) {
        declaration.rewrite('ConstantComposite', declaration.operands);
      } else if (declaration.opcode === 'SpecConstantOp' && hasOnlyFixedOperands(declaration, 1)) {
        const value = this.evaluator.getValue(declaration);
        // The elements of a new composite would be declared after it.
        if (value === undefined || typeof value === 'object' || containsNaN(value)) continue;
        const constant = declareConstant(declaration.type!, value);
        declaration.rewrite(constant.definition, constant.operands.slice());
      }
    }
  }

  /** A type that only a storage capability enables can have no constants. */
  private allowsConstants(type: Instruction): boolean {
    const { kind, width, encoding } = getScalarFormat(type);
    if (kind === 'opaque' || type.asType().kind === 'cooperative' || type.opcode === 'TypeArray') return false;
    if (width >= 32 || encoding) return true;
    return this.module.hasCapability(kind === 'float' ? 'Float16' : width === 8 ? 'Int8' : 'Int16');
  }
}
