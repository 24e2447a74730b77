/** Lowers the built-in functions that compute values from values. */
import type { Capability, GlslOpcode, Instruction, SpirvOpcode } from '@fenceline/ir';
import { getVectorType, I32, replaceScalar, U32, type Type, type VectorType } from '../semantics/types.ts';
import { BOOL } from '../semantics/types.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { emitAsUnsigned } from './memory.ts';
import { selectVariant, type Variants } from './opcodes.ts';

/** A call whose arguments are lowered. */
export interface LoweredCall {
  code: CodeEmitter;
  name: string;
  type: Type;
  operands: Instruction[];
  /** The type of the first argument. */
  operandType: Type;
}

const SUBGROUP_SCOPE = 3;

/** The GLSL.std.450 instructions whose names are not the capitalised WGSL names. */
const GLSL_OPCODES: Record<string, GlslOpcode | Variants<GlslOpcode> | undefined> = {
  abs: ['FAbs', 'SAbs', 'SAbs'],
  sign: ['FSign', 'SSign', 'SSign'],
  max: ['FMax', 'SMax', 'UMax'],
  min: ['FMin', 'SMin', 'UMin'],
  firstLeadingBit: [undefined, 'FindSMsb', 'FindUMsb'],
  firstTrailingBit: 'FindILsb',
  frexp: 'FrexpStruct',
  modf: 'ModfStruct',
  round: 'RoundEven',
  pack4x8snorm: 'PackSnorm4x8',
  pack4x8unorm: 'PackUnorm4x8',
  pack2x16snorm: 'PackSnorm2x16',
  pack2x16unorm: 'PackUnorm2x16',
  pack2x16float: 'PackHalf2x16',
  unpack4x8snorm: 'UnpackSnorm4x8',
  unpack4x8unorm: 'UnpackUnorm4x8',
  unpack2x16snorm: 'UnpackSnorm2x16',
  unpack2x16unorm: 'UnpackUnorm2x16',
  unpack2x16float: 'UnpackHalf2x16',
};

const CORE_OPCODES: Record<string, SpirvOpcode | undefined> = {
  all: 'All',
  any: 'Any',
  bitcast: 'Bitcast',
  countOneBits: 'BitCount',
  quantizeToF16: 'QuantizeToF16',
  reverseBits: 'BitReverse',
  transpose: 'Transpose',
};

function capitalize(name: string): string {
  return name[0]!.toUpperCase() + name.slice(1);
}

function emitGlslBuiltin(code: CodeEmitter, name: string, type: Type, ...operands: Instruction[]): Instruction {
  const entry = GLSL_OPCODES[name] ?? (capitalize(name) as GlslOpcode);
  return code.emitGlsl(typeof entry === 'string' ? entry : selectVariant(entry, type.scalar!), type, ...operands);
}

/** GLSL's `clamp` is undefined when `low` exceeds `high`. */
function emitClamp(
  code: CodeEmitter,
  type: Type,
  value: Instruction,
  low: Instruction,
  high: Instruction,
): Instruction {
  return emitGlslBuiltin(code, 'min', type, emitGlslBuiltin(code, 'max', type, value, low), high);
}

function emitClampToRange(code: CodeEmitter, type: Type, value: Instruction, low: number, high: number): Instruction {
  return emitClamp(code, type, value, code.types.getSplat(low, type), code.types.getSplat(high, type));
}

function reduceComponents(
  code: CodeEmitter,
  operator: '+' | '|',
  vector: Instruction,
  { element, count }: VectorType,
): Instruction {
  const components = Array.from({ length: count }, (_, index) => code.emitExtract(vector, element, index));
  return components.reduce((left, right) => code.emitComponentwise(operator, element, left, right));
}

function emitDot(code: CodeEmitter, type: VectorType, left: Instruction, right: Instruction): Instruction {
  if (type.element.isFloat) return code.emitValue('Dot', type.element, left, right);
  return reduceComponents(code, '+', code.emitComponentwise('*', type, left, right), type);
}

const BYTE_VECTOR = getVectorType(U32, 4) as VectorType;

function emitUnpackBytes(code: CodeEmitter, type: Type, word: Instruction): Instruction {
  const shifted = code.emitComponentwise('<<', BYTE_VECTOR, word, code.types.getConstant([24, 16, 8, 0], BYTE_VECTOR));
  return code.emitComponentwise('>>', type, code.emitConversion(shifted, BYTE_VECTOR, type), code.types.getUint(24));
}

function lowerPackBytes({ code, name, operands, operandType }: LoweredCall): Instruction {
  const [low, high] = operandType.scalar === I32 ? [-128, 127] : [0, 255];
  const value = name.endsWith('Clamp') ? emitClampToRange(code, operandType, operands[0]!, low, high) : operands[0]!;
  const bytes = code.emitComponentwise(
    '&',
    BYTE_VECTOR,
    code.emitConversion(value, operandType, BYTE_VECTOR),
    code.types.getUint(255),
  );
  const shifted = code.emitComponentwise('<<', BYTE_VECTOR, bytes, code.types.getConstant([0, 8, 16, 24], BYTE_VECTOR));
  return reduceComponents(code, '|', shifted, BYTE_VECTOR);
}

function lowerPackedDot({ code, type, operands }: LoweredCall): Instruction {
  const vector = getVectorType(type.scalar!, 4) as VectorType;
  return emitDot(
    code,
    vector,
    emitUnpackBytes(code, vector, operands[0]!),
    emitUnpackBytes(code, vector, operands[1]!),
  );
}

/** Returns the operands of a bit-field instruction, with the last two limited to the 32 bits that exist. */
function clampBitRange({ code, operands }: LoweredCall): Instruction[] {
  const [offset, count] = operands.slice(-2) as [Instruction, Instruction];
  if (offset.opcode === 'Constant' && count.opcode === 'Constant') return operands;
  const width = code.types.getUint(32);
  const start = code.emitGlsl('UMin', U32, offset, width);
  return [
    ...operands.slice(0, -2),
    start,
    code.emitGlsl('UMin', U32, count, code.emitComponentwise('-', U32, width, start)),
  ];
}

/** GLSL's `smoothstep` is undefined when the edges descend. */
function lowerSmoothstep({ code, type, operands }: LoweredCall): Instruction {
  const [low, high, value] = operands as [Instruction, Instruction, Instruction];
  const apply = (operator: '-' | '*' | '/', left: Instruction, right: Instruction): Instruction =>
    code.emitComponentwise(operator, type, left, right);
  const weight = emitClampToRange(code, type, apply('/', apply('-', value, low), apply('-', high, low)), 0, 1);
  return apply(
    '*',
    apply('*', weight, weight),
    apply('-', code.types.getSplat(3, type), apply('*', code.types.getSplat(2, type), weight)),
  );
}

const EXPANSIONS: Record<string, ((call: LoweredCall) => Instruction) | undefined> = {
  clamp: ({ code, type, operands: [value, low, high] }) => emitClamp(code, type, value!, low!, high!),
  saturate: ({ code, type, operands }) => emitClampToRange(code, type, operands[0]!, 0, 1),
  smoothstep: lowerSmoothstep,
  mix: ({ code, type, operands: [from, to, weight] }) =>
    code.emitGlsl('FMix', type, from!, to!, code.emitSplat(weight!, type)),
  select: ({ code, type, operands: [ifFalse, ifTrue, condition] }) =>
    code.emitValue('Select', type, code.emitSplat(condition!, replaceScalar(type, BOOL)), ifTrue!, ifFalse!),
  dot: ({ code, operandType, operands: [left, right] }) => emitDot(code, operandType as VectorType, left!, right!),
  countLeadingZeros: ({ code, type, operands }) =>
    code.emitComponentwise('-', type, code.types.getSplat(31, type), code.emitGlsl('FindUMsb', type, operands[0]!)),
  countTrailingZeros: ({ code, type, operands }) =>
    code.emitGlsl('UMin', type, code.emitGlsl('FindILsb', type, operands[0]!), code.types.getSplat(32, type)),
  extractBits: (call) =>
    call.code.emitValue(
      call.type.scalar === I32 ? 'BitFieldSExtract' : 'BitFieldUExtract',
      call.type,
      ...clampBitRange(call),
    ),
  insertBits: (call) => call.code.emitValue('BitFieldInsert', call.type, ...clampBitRange(call)),
  dot4I8Packed: lowerPackedDot,
  dot4U8Packed: lowerPackedDot,
  pack4xI8: lowerPackBytes,
  pack4xU8: lowerPackBytes,
  pack4xI8Clamp: lowerPackBytes,
  pack4xU8Clamp: lowerPackBytes,
  unpack4xI8: ({ code, type, operands }) => emitUnpackBytes(code, type, operands[0]!),
  unpack4xU8: ({ code, type, operands }) => emitUnpackBytes(code, type, operands[0]!),
};

export function lowerPureCall(call: LoweredCall): Instruction {
  const { code, name, type, operands, operandType } = call;
  const isIdentity =
    name === 'abs'
      ? type.scalar === U32
      : type === operandType && (name === 'all' || name === 'any' || name === 'bitcast');
  if (isIdentity) return operands[0]!;
  const opcode = CORE_OPCODES[name];
  if (opcode) return code.emitValue(opcode, type, ...operands);
  return EXPANSIONS[name]?.(call) ?? emitGlslBuiltin(code, name, type, ...operands);
}

export function lowerDerivativeCall({ code, name, type, operands }: LoweredCall): Instruction {
  if (/Coarse|Fine/.test(name)) code.module.addCapability('DerivativeControl');
  return code.emitValue(capitalize(name).replace('Dpd', 'DPd') as SpirvOpcode, type, ...operands);
}

const SUBGROUP_REDUCTIONS: Record<string, Variants<string> | undefined> = {
  Add: ['FAdd', 'IAdd', 'IAdd'],
  Mul: ['FMul', 'IMul', 'IMul'],
  Max: ['FMax', 'SMax', 'UMax'],
  Min: ['FMin', 'SMin', 'UMin'],
  And: [undefined, 'BitwiseAnd', 'BitwiseAnd'],
  Or: [undefined, 'BitwiseOr', 'BitwiseOr'],
  Xor: [undefined, 'BitwiseXor', 'BitwiseXor'],
};

/** The suffix of the `GroupNonUniform` capability that each other operation needs. */
// prettier-ignore
const SUBGROUP_CAPABILITIES: Record<string, string | undefined> = {
  All: 'Vote', Any: 'Vote', Ballot: 'Ballot', Broadcast: 'Ballot', BroadcastFirst: 'Ballot', Elect: '',
  Shuffle: 'Shuffle', ShuffleXor: 'Shuffle', ShuffleUp: 'ShuffleRelative', ShuffleDown: 'ShuffleRelative',
};

export function lowerSubgroupCall({ code, name, type, operands }: LoweredCall): Instruction {
  const emitOperation = (operation: string, capability: string, ...rest: (Instruction | string)[]): Instruction => {
    code.module.addCapability('GroupNonUniform');
    code.module.addCapability(`GroupNonUniform${capability}` as Capability);
    return code.emitValue(
      `GroupNonUniform${operation}` as SpirvOpcode,
      type,
      code.types.getUint(SUBGROUP_SCOPE),
      ...rest,
    );
  };
  const values = operands.map((operand, index) => (index === 1 ? emitAsUnsigned(code, operand) : operand));
  const [, family, scan, operation = ''] = /^(subgroup|quad)(Exclusive|Inclusive)?(\w+)$/.exec(name)!;
  if (family === 'quad') {
    if (operation === 'Broadcast') return emitOperation('QuadBroadcast', 'Quad', ...values);
    return emitOperation(
      'QuadSwap',
      'Quad',
      ...values,
      code.types.getUint(['SwapX', 'SwapY', 'SwapDiagonal'].indexOf(operation)),
    );
  }
  const reduction = SUBGROUP_REDUCTIONS[operation];
  if (!reduction) return emitOperation(operation, SUBGROUP_CAPABILITIES[operation]!, ...values);
  return emitOperation(
    selectVariant(reduction, type.scalar!),
    'Arithmetic',
    scan ? `${scan}Scan` : 'Reduce',
    ...values,
  );
}
