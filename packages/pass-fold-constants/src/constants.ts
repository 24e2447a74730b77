import {
  ConstantEvaluator,
  type ConstantValue,
  declareConstant,
  getScalarFormat,
  toCanonicalScalar,
} from '@fenceline/analysis';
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

function containsScalar(value: ConstantValue, scalar: number): boolean {
  return typeof value === 'object'
    ? value.some((element) => containsScalar(element, scalar))
    : Object.is(value, scalar);
}

/** A JavaScript number does not keep the payload of a NaN. */
function containsNaN(value: ConstantValue): boolean {
  return containsScalar(value, NaN);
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
    if (status !== 'exact' || containsNaN(value) || this.mayDifferOnDevice(instruction, value)) return undefined;
    return declareConstant(type, value);
  }

  /** Returns the value that every component of the integer or boolean `value` has, sign-extended, if it is constant. */
  getSplat(value: Instruction): Scalar | undefined {
    // Most constants are scalars of at most 32 bits, which need no evaluator.
    if (value.opcode === 'Constant' && value.operands.length === 1) {
      return toCanonicalScalar(value.type!, value.getLiteral(0));
    }
    const scalars = isFixedConstant(value) ? this.evaluator.getScalars(value) : undefined;
    if (!scalars?.every((scalar) => scalar === scalars[0])) return undefined;
    const [first] = scalars;
    return first === 0n || first === 1n || first === -1n ? Number(first) : first;
  }

  /** Turns the specialisation expressions whose operands are all fixed, as after `--spec`, into constants. */
  foldDeclarations(): void {
    for (let declaration = this.module.sections.globals.first; declaration; declaration = declaration.next) {
      if (declaration.opcode === 'SpecConstantComposite' && hasOnlyFixedOperands(declaration, 0)) {
        declaration.rewrite('ConstantComposite', declaration.operands);
      } else if (declaration.opcode === 'SpecConstantOp' && hasOnlyFixedOperands(declaration, 1)) {
        const value = this.evaluator.getValue(declaration);
        // The elements of a new composite would be declared after it, and the device decides how a float rounds.
        if (value === undefined || typeof value === 'object' || declaration.type!.opcode === 'TypeFloat') continue;
        const constant = declareConstant(declaration.type!, value);
        declaration.rewrite(constant.definition, constant.operands.slice());
      }
    }
  }

  /** The evaluator follows IEEE 754, but a device may ignore the sign of a zero, and may round toward zero. */
  private mayDifferOnDevice(instruction: Instruction, result: ConstantValue): boolean {
    const { opcode, glslOpcode } = instruction;
    if (opcode === 'Bitcast' || opcode === 'Select') return false;
    const operands = instruction.getIdOperands(glslOpcode ? 2 : 0).map((operand) => this.evaluator.getValue(operand)!);
    if (containsScalar([result, ...operands], -0) || glslOpcode === 'PackHalf2x16') return true;
    if (opcode === 'FConvert' || opcode === 'QuantizeToF16') return String(result) !== String(operands[0]);
    return getScalarFormat(instruction.type!).kind === 'float' && this.module.hasCapability('RoundingModeRTZ');
  }

  /** A type that only a storage capability enables can have no constants. */
  private allowsConstants(type: Instruction): boolean {
    const { kind, width, encoding } = getScalarFormat(type);
    if (kind === 'opaque' || type.asType().kind === 'cooperative' || type.opcode === 'TypeArray') return false;
    if (width >= 32 || encoding) return true;
    return this.module.hasCapability(kind === 'float' ? 'Float16' : width === 8 ? 'Int8' : 'Int16');
  }
}
