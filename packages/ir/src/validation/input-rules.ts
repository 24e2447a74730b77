// The rules of SPIR-V that passes and the simulator assume of their input, beyond the IR's own invariants.
import type { Instruction } from '../module/instruction.ts';
import { mayBeType } from '../module/type-checker.ts';
import { getElementType, getPointeeType, getStorageClass } from '../module/types.ts';
import { checkOperationTypes } from './operation-rules.ts';
import { checkTypes } from './type-rules.ts';

type Problem = string | undefined;

/** The operations whose id operands may be types, labels, functions or other declarations without a type. */
const TAKES_NON_VALUES =
  /^(Untyped|CooperativeMatrix|Phi$|Function|Branch|Switch$|\w+Merge$|ExtInst|SpecConstantOp$|ConstantSizeOf)/;
const DECLARATION_CATEGORIES = ['Type-Declaration', 'Annotation', 'Mode-Setting', 'Debug', 'Intrinsic'];
const GLOBAL_OPERATION = /^(Type|(Spec)?Constant|Variable$|UntypedVariable|Undef$|ExtInst)/;

function isValue({ type, opcode }: Instruction): boolean {
  return type !== undefined && type.opcode !== 'TypeVoid' && opcode !== 'Function';
}

function isConstant({ opcode }: Instruction): boolean {
  return /^((Spec)?Constant|Undef$)/.test(opcode);
}

function isIntegerConstant(value: Instruction): boolean {
  return isConstant(value) && value.type?.opcode === 'TypeInt';
}

function isDataType(type: Instruction | undefined): boolean {
  return type?.opcode !== 'TypeVoid' && type?.opcode !== 'TypeFunction';
}

function listValueOperands(instruction: Instruction): Instruction[] {
  const { opcode, definition } = instruction;
  if (opcode === 'Phi') return instruction.getIdOperands().filter((_, index) => index % 2 === 0);
  if (opcode === 'FunctionCall' || instruction.glslOpcode) return instruction.getIdOperands(1);
  if (opcode === 'BranchConditional' || opcode === 'Switch') return [instruction.getOperand(0)];
  if (/^CooperativeMatrix(Load|Store|MulAdd)KHR$/.test(opcode)) return instruction.getIdOperands();
  if (opcode === 'SpecConstantOp' && !TAKES_NON_VALUES.test(instruction.getString(0)))
    return instruction.getIdOperands();
  const isExempt = DECLARATION_CATEGORIES.includes(definition.category) || TAKES_NON_VALUES.test(opcode);
  return isExempt ? [] : instruction.getIdOperands();
}

function checkTypeDeclaration(declaration: Instruction): Problem {
  const type = declaration.asType();
  if (type.kind === 'struct') return type.members.every(isDataType) ? undefined : 'a member type holds no data';
  if (type.kind === 'int' || (type.kind === 'float' && type.encoding === undefined)) {
    const widths = type.kind === 'int' ? [4, 8, 16, 32, 64] : [16, 32, 64];
    return widths.includes(type.width) ? undefined : `its width is ${type.width}, expected ${widths.join(', ')}`;
  }
  if (!('element' in type)) return undefined;
  if (type.kind === 'array') {
    if (!isDataType(type.element)) return 'its element type holds no data';
    const isValid = !type.length || (isIntegerConstant(type.length) && (type.length.asInteger() ?? 1) > 0);
    return isValid ? undefined : 'its length is not a positive integer constant';
  }
  const expected = type.kind === 'matrix' ? /^TypeVector$/ : /^Type(Int|Float|Bool)$/;
  if (!expected.test(type.element.opcode)) return `its element type is ${type.element.opcode}`;
  return declaration.getIdOperands(1).every(isIntegerConstant) ? undefined : 'a parameter is not an integer constant';
}

function checkVariable(variable: Instruction): Problem {
  const storageClass = variable.getString(0);
  const pointee = getPointeeType(variable);
  if (!pointee || getStorageClass(variable) !== storageClass) return `its type is not a ${storageClass} pointer`;
  if (!isDataType(pointee)) return `it cannot hold a ${pointee.opcode}`;
  if ((storageClass === 'Function') !== (variable.function !== undefined))
    return `the storage class ${storageClass} is not allowed ${variable.function ? 'inside' : 'outside'} a function`;
  const initializer = variable.getIdOperands()[0];
  if (!initializer) return undefined;
  return initializer.type === pointee && !initializer.function
    ? undefined
    : 'its initializer is not a fitting constant';
}

function checkScalarConstant({ type, operands }: Instruction): Problem {
  const description = type!.asType();
  if (!('width' in description)) return `its type is ${type!.opcode}, expected TypeInt or TypeFloat`;
  const wordCount = Math.ceil(description.width / 32);
  return operands.length === wordCount ? undefined : `it has ${operands.length} words, expected ${wordCount}`;
}

function checkConstituents(composite: Instruction): Problem {
  const type = composite.type!.asType();
  if (type.kind === 'other') return undefined;
  const constituents = composite.getIdOperands();
  let count = constituents.length;
  for (const [index, { type: actual, id }] of constituents.entries()) {
    const part = actual!.asType();
    const isConcatenated = type.kind === 'vector' && part.kind === 'vector' && !isConstant(composite);
    if (isConcatenated) count += part.length - 1;
    if ((isConcatenated ? part.element : actual) !== getElementType(composite.type!, index))
      return `the type of %${id} is not that of element ${index}`;
  }
  const length = type.kind === 'struct' ? type.members.length : 'length' in type ? type.length : 1;
  const expectedCount = typeof length === 'object' ? (length.asInteger() ?? count) : length;
  return count === expectedCount ? undefined : `it has ${count} elements, expected ${expectedCount}`;
}

function checkSignature(declaration: Instruction): Problem {
  const functionType = declaration.getOperand(1);
  const types = [declaration, ...declaration.function!.parameters].map(({ type }) => type);
  const isMatch =
    types.length === functionType.operands.length && types.every((t, i) => t === functionType.operands[i]);
  return functionType.opcode === 'TypeFunction' && isMatch ? undefined : `its signature is not %${functionType.id}`;
}

function checkArguments(call: Instruction): Problem {
  const callee = call.getOperand(0).function!;
  if (!callee.entryBlock) return 'the callee has no body';
  const index = callee.parameters.toArray().findIndex(({ type }, i) => type !== call.getOperand(i + 1).type);
  return index < 0 ? undefined : `argument ${index} does not have the type of its parameter`;
}

function checkEntryPoint(entryPoint: Instruction): Problem {
  const { entryBlock, parameters, declaration } = entryPoint.getOperand(1).function!;
  if (!entryBlock) return 'its function has no body';
  if (entryPoint.operands[0] !== 'Kernel' && (parameters.first || declaration.type!.opcode !== 'TypeVoid'))
    return 'its function has parameters or a result';
  const other = entryPoint.getIdOperands(3).find((value) => !value.opcode.includes('Variable') || value.function);
  return other && `%${other.id} is not a global variable`;
}

function checkExecutionMode(mode: Instruction): Problem {
  const isTarget = ({ operands }: Instruction): boolean => operands[1] === mode.operands[0];
  if (!mode.parent!.module.sections.entryPoints.toArray().some(isTarget)) return 'its target is not an entry point';
  const other = mode.getIdOperands(1).find((operand) => !isConstant(operand) && !mayBeType(operand));
  return other && `%${other.id} is not a constant`;
}

function checkByOpcode(instruction: Instruction): Problem {
  const { opcode, type } = instruction;
  switch (opcode) {
    case 'Variable':
      return checkVariable(instruction);
    case 'Constant':
    case 'SpecConstant':
      return checkScalarConstant(instruction);
    case 'ConstantTrue':
    case 'ConstantFalse':
    case 'SpecConstantTrue':
    case 'SpecConstantFalse':
      return type!.opcode === 'TypeBool' ? undefined : 'its type is not TypeBool';
    case 'ConstantComposite':
    case 'SpecConstantComposite':
    case 'CompositeConstruct':
      return checkConstituents(instruction);
    case 'Function':
      return checkSignature(instruction);
    case 'FunctionCall':
      return checkArguments(instruction);
    case 'EntryPoint':
      return checkEntryPoint(instruction);
    case 'ExecutionMode':
    case 'ExecutionModeId':
      return checkExecutionMode(instruction);
    case 'Return':
      return instruction.function!.declaration.type!.opcode === 'TypeVoid' ? undefined : 'it lacks the return value';
    case 'ExtInst':
      if (instruction.getOperand(0).opcode !== 'ExtInstImport') return 'operand 0 is not an instruction set';
      return checkOperationTypes(instruction);
    default:
      return mayBeType(instruction) ? checkTypeDeclaration(instruction) : checkOperationTypes(instruction);
  }
}

/** Returns the first rule that `instruction` breaks. The module must pass `validateModule`. */
export function checkInputRules(instruction: Instruction): Problem {
  const { opcode, type, parent, definition } = instruction;
  const isUnknown = (value: Instruction | undefined): boolean => value?.opcode === 'Unknown';
  if ([instruction, ...instruction.getIdOperands()].some((value) => isUnknown(value) || isUnknown(value.type)))
    return undefined;
  const isGlobal =
    parent !== undefined &&
    parent === parent.module.sections.globals &&
    !DECLARATION_CATEGORIES.includes(definition.category);
  if (isGlobal && !GLOBAL_OPERATION.test(opcode)) return 'it is outside any function';
  const values = listValueOperands(instruction);
  const other = values.find((value) => !isValue(value));
  if (other) return `%${other.id} is not a value`;
  if (isConstant(instruction) && !values.every(isConstant)) return 'an operand is not a constant';
  if (!isDataType(type) && !/^(Function|FunctionCall|ExtInst.*|Undef|[a-z].*)$/.test(opcode))
    return `its result cannot be of ${type!.opcode}`;
  return (instruction.block && checkTypes(instruction)) ?? checkByOpcode(instruction);
}
