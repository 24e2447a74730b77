import { findOpcodeByName } from '../grammar/opcodes.ts';
import type { Instruction } from '../module/instruction.ts';
import { getPointeeType, getStorageClass } from '../module/types.ts';

/**
 * The signatures of operations: the result, then the id operands, of which the last may be absent or repeat. Each is
 * the permitted scalar kinds (`i`, `f`, `b`; `p` for a pointer, `o` for an opaque type, `*` for any type) and a shape:
 * none for the common shape of all such operands, `1` for a scalar, `v` for a vector, `m` for a matrix, `n` for any.
 */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^(I(Add|Sub|Mul)|[US](Div|Mod|Rem)|SNegate|Shift\w+|Bitwise\w+|Not|Bit(Count|Reverse)|[US]Convert)$/, 'i i'],
  [/^(F(Add|Sub|Mul|Div|Mod|Rem|Negate|Convert)|QuantizeToF16)$/, 'f f'],
  [/^(I(Not)?Equal|[US](Less|Greater)Than(Equal)?)$/, 'b i'],
  [/^(F(Ord|Unord)\w+|Is(Nan|Inf))$/, 'b f'],
  [/^Logical/, 'b b'],
  [/^(Any|All)$/, 'b1 bv'],
  [/^ConvertFTo[US]$/, 'i f'],
  [/^Convert[US]ToF$/, 'f i'],
  [/^Bitcast$/, 'ifpn ifpn'],
  [/^BitField[US]Extract$/, 'i i i1'],
  [/^BitFieldInsert$/, 'i i i i1'],
  [/^(IAddCarry|ISubBorrow|[US]MulExtended)$/, 's1 i'],
  [/^Dot$/, 'f1 f'],
  [/^VectorTimesScalar$/, 'f f f1'],
  [/^MatrixTimesScalar$/, 'if if if1'],
  [/^VectorTimesMatrix$/, 'fv fv fm'],
  [/^MatrixTimesVector$/, 'fv fm fv'],
  [/^(MatrixTimesMatrix|Transpose)$/, 'fm fm'],
  [/^OuterProduct$/, 'fm fv'],
  [/^VectorShuffle$/, 'ifbv ifbv'],
  [/^VectorExtractDynamic$/, 'ifb1 ifbv i1'],
  [/^VectorInsertDynamic$/, 'ifb ifb ifb1 i1'],
  [/^Select$/, '* bn *'],
  [/^(InBounds)?(Ptr)?AccessChain$/, 'p1 p1 i1'],
  [/^ArrayLength$/, 'i1 p1'],
  [/^CopyMemory$/, '* p1 p1 i1'],
  [/^Switch$/, '* i1 *'],
  [/^(Control|Memory)Barrier$/, '* i1'],
  [/^Atomic(Load|Store|Exchange|F(Add|Min|Max)EXT)$/, 'ifn p1 i1 i1 ifn'],
  [/^Atomic(Compare\w+|I\w+|[US](Min|Max)|And|Or|Xor)$/, 'i1 p1 i1'],
  [/^ImageTexelPointer$/, 'p1 p1 in'],
  [/^Image(Read|Write|Fetch)$/, 'ifn o1 ifn'],
  [/^ImageQuery(Size|SizeLod|Levels|Samples)$/, 'in o1 i1'],
  [/^ImageSample/, 'ifn o1 ifn'],
  [/^GroupNonUniform(I(Add|Mul)|[US](Min|Max)|Bitwise\w+)$/, 'i i1 i i1'],
  [/^GroupNonUniformF(Add|Mul|Min|Max)$/, 'f i1 f i1'],
  [/^GroupNonUniform(Elect|All|Any)$/, 'b1 i1 b1'],
  [/^GroupNonUniform(Broadcast|Shuffle|Quad(Broadcast|Swap))/, 'ifb i1 ifb i1'],
  [/^GroupNonUniformBallot$/, 'iv i1 b1'],
  [/^GroupNonUniform/, 'ifbn ifbn'],
  [/^CooperativeMatrixLoadKHR$/, 'ifc p1 i1'],
  [/^CooperativeMatrixStoreKHR$/, '* p1 ifc i1'],
  [/^CooperativeMatrixMulAddKHR$/, 'ifc ifc'],
];

const KIND_LETTERS: Record<string, string> = { int: 'i', float: 'f', bool: 'b', pointer: 'p', other: 'o', struct: 's' };

/** Returns the scalar kind of `type` as a letter of {@link SIGNATURES}, and its shape, such as `1`, `v3` or `m4v4`. */
function classifyType(type: Instruction): { kind: string; shape: string } {
  const description = type.asType();
  if (!('element' in description) || description.kind === 'array')
    return { kind: KIND_LETTERS[description.kind] ?? '-', shape: '1' };
  const { kind, shape } = classifyType(description.element);
  if (description.kind === 'cooperative') return { kind, shape: 'c' };
  return { kind, shape: `${description.kind[0]}${description.length}${shape === '1' ? '' : shape}` };
}

function checkSignature(instruction: Instruction, signature: string): string | undefined {
  const patterns = signature.split(' ');
  let commonShape: string | undefined;
  for (const [index, { type, id }] of [instruction, ...instruction.getIdOperands()].entries()) {
    const [, kinds, expectedShape] = /^(.*?)([1vmcn]?)$/.exec(patterns[Math.min(index, patterns.length - 1)]!)!;
    if (!type || kinds === '*') continue;
    const { kind, shape } = classifyType(type);
    const hasShape = expectedShape
      ? expectedShape === 'n' || shape[0] === expectedShape
      : shape === (commonShape ??= shape);
    if (!hasShape || !kinds!.includes(kind))
      return `${index === 0 ? 'its result' : `operand %${id}`} cannot have type %${type.id} (${type.opcode})`;
  }
  return undefined;
}

function getVectorLength({ type }: Instruction): number {
  const description = type!.asType();
  return description.kind === 'vector' ? description.length : 1;
}

/** Checks the relations between operands that a signature cannot express. */
function checkRelations(instruction: Instruction, name: string): string | undefined {
  const { type, operands } = instruction;
  const [first, second] = instruction.getIdOperands();
  if (name === 'VectorShuffle') {
    const indices = operands.filter((operand) => typeof operand === 'number');
    const count = getVectorLength(first!) + getVectorLength(second!);
    const isValid = indices.every((index) => index < count || index === 0xffffffff);
    return isValid && indices.length === getVectorLength(instruction)
      ? undefined
      : 'its components do not fit its types';
  }
  if (
    name.endsWith('AccessChain') &&
    !name.startsWith('Untyped') &&
    getStorageClass(instruction) !== getStorageClass(first!)
  )
    return 'its storage class is not that of its base';
  if (name === 'CopyObject' && type !== first!.type) return 'its result does not have the type of its operand';
  if (name.startsWith('Atomic') && type && (getPointeeType(first!) ?? type) !== type)
    return 'its result does not have the type that operand 0 points to';
  if (name === 'ArrayLength') {
    const block = getPointeeType(first!)?.asType();
    const member = block?.kind === 'struct' ? block.members[instruction.getLiteral(1)] : undefined;
    if (member?.opcode !== 'TypeRuntimeArray') return 'the member is not a runtime array';
  }
  return undefined;
}

function checkGlslOperands(instruction: Instruction): string | undefined {
  const values = instruction.getIdOperands(1);
  if (values.length === 0) return `${instruction.glslOpcode} has no arguments`;
  const other = values.find(({ type }) => !'ifp'.includes(classifyType(type!).kind));
  return other && `operand %${other.id} is not numeric`;
}

/** Returns what is wrong with the result and operand types of `instruction`, whose id operands are values. */
export function checkOperationTypes(instruction: Instruction): string | undefined {
  if (instruction.glslOpcode) return checkGlslOperands(instruction);
  const name = instruction.opcode === 'SpecConstantOp' ? instruction.getString(0) : instruction.opcode;
  if (findOpcodeByName(name) === undefined) return undefined;
  const signature = SIGNATURES.find(([pattern]) => pattern.test(name))?.[1];
  return (signature && checkSignature(instruction, signature)) ?? checkRelations(instruction, name);
}
