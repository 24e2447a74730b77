import type { Instruction } from '../module/instruction.ts';
import { getElementType, getPointeeType } from '../module/types.ts';

function getComponentCount(type: Instruction | undefined): number {
  const description = type?.asType();
  return description?.kind === 'vector' ? description.length : 1;
}

function getScalarKind(type: Instruction | undefined): string | undefined {
  const description = type?.asType();
  return description && 'element' in description ? getScalarKind(description.element) : description?.kind;
}

function checkEqual(
  role: string,
  actual: Instruction | undefined,
  expected: Instruction | undefined,
): string | undefined {
  // An untyped pointer, or a type that the grammar lacks, gives nothing to compare with.
  if (!actual || !expected || actual === expected) return undefined;
  return `${role} has type %${actual.id} (${actual.opcode}), expected %${expected.id} (${expected.opcode})`;
}

function checkPath(
  instruction: Instruction,
  root: Instruction | undefined,
  result: Instruction | undefined,
): string | undefined {
  let type = root;
  const firstIndex = instruction.opcode === 'CompositeInsert' ? 2 : 1;
  for (const operand of instruction.operands.slice(firstIndex)) {
    if (!type || type.asType().kind === 'other') return undefined;
    type = getElementType(type, typeof operand === 'object' ? operand.asInteger() : Number(operand));
    if (!type) return 'an index selects no element';
  }
  return checkEqual('the selected element', type, result);
}

function checkCall(call: Instruction): string | undefined {
  const callee = call.getOperand(0).function!;
  const parameters = callee.parameters.toArray();
  const values = call.getIdOperands(1);
  if (values.length !== parameters.length) return `it passes ${values.length} arguments, expected ${parameters.length}`;
  return checkEqual('the result', call.type, callee.declaration.type);
}

function checkComponentwise(instruction: Instruction, scalarKind: 'int' | 'float', startIndex = 0): string | undefined {
  for (const { type, id } of instruction.getIdOperands(startIndex)) {
    const kind = getScalarKind(type);
    if (kind === 'other' || kind === undefined) continue;
    if (kind !== scalarKind) return `operand %${id} is ${kind}, expected ${scalarKind}`;
    if (getComponentCount(type) !== getComponentCount(instruction.type)) return `operand %${id} has the wrong length`;
  }
  return undefined;
}

/** The componentwise instructions of GLSL.std.450, by argument count less one. */
const GLSL_OPERATIONS = [
  /^(Round(Even)?|Trunc|[FS](Abs|Sign)|Floor|Ceil|Fract|(Asin|Acos|Atan|Sin|Cos|Tan)h?|(Exp|Log)2?|(Inverse)?Sqrt)$/,
  /^([FUSN](Min|Max)|Pow|Atan2|Step)$/,
  /^([FUSN]Clamp|FMix|Fma|SmoothStep)$/,
];

function checkGlsl(instruction: Instruction): string | undefined {
  const name = instruction.glslOpcode ?? '';
  const expectedCount = GLSL_OPERATIONS.findIndex((pattern) => pattern.test(name)) + 1;
  if (expectedCount === 0) return undefined;
  const count = instruction.operands.length - 2;
  if (count !== expectedCount) return `${name} has ${count} arguments, expected ${expectedCount}`;
  return checkComponentwise(instruction, /^[US][A-Z]/.test(name) ? 'int' : 'float', 2);
}

const INTEGER_OPERATION =
  /^(I(Add|Sub|Mul|Equal|NotEqual)|[US](Div|Mod|Rem|(Less|Greater)Than(Equal)?)|Shift\w+|Bitwise\w+)$/;
const FLOAT_OPERATION = /^F(Add|Sub|Mul|Div|Mod|Rem|Negate|Ord\w+|Unord\w+)$/;

/** Returns what is wrong with the types of `instruction`. It covers the operations that passes most often create. */
export function checkTypes(instruction: Instruction): string | undefined {
  const { opcode, type } = instruction;
  const getType = (index: number): Instruction | undefined => instruction.getOperand(index).type;
  switch (opcode) {
    case 'Load':
    case 'Store': {
      if (getType(0)?.asType().kind !== 'pointer') return 'operand 0 is not a pointer';
      return checkEqual('the value', opcode === 'Load' ? type : getType(1), getPointeeType(instruction.getOperand(0)));
    }
    case 'AccessChain':
    case 'InBoundsAccessChain':
      return checkPath(instruction, getPointeeType(instruction.getOperand(0)), getPointeeType(instruction));
    case 'CompositeExtract':
      return checkPath(instruction, getType(0), type);
    case 'CompositeInsert':
      return checkEqual('the composite', getType(1), type) ?? checkPath(instruction, type, getType(0));
    case 'Phi':
      return instruction
        .getIdOperands()
        .map((source) => checkEqual(`%${source.id}`, source.type, type))
        .find(Boolean);
    case 'Select':
      return checkEqual('operand 1', getType(1), type) ?? checkEqual('operand 2', getType(2), type);
    case 'BranchConditional':
      return getType(0)?.opcode === 'TypeBool' ? undefined : 'the condition is not a boolean';
    case 'ReturnValue':
      return checkEqual('the value', getType(0), instruction.function!.declaration.type);
    case 'ExtInst':
      return checkGlsl(instruction);
    case 'FunctionCall':
      return checkCall(instruction);
    default:
      if (INTEGER_OPERATION.test(opcode)) return checkComponentwise(instruction, 'int');
      return FLOAT_OPERATION.test(opcode) ? checkComponentwise(instruction, 'float') : undefined;
  }
}
