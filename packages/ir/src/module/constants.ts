import type { DeclarationIndex } from './declaration-index.ts';
import { decodeHalf, encodeHalf } from './half-float.ts';
import type { Instruction } from './instruction.ts';
import type { TypePool } from './types.ts';

/** The value of a scalar. A 64-bit integer is a `bigint`. */
export type Scalar = boolean | number | bigint;

const scratch = new DataView(new ArrayBuffer(8));

/** Returns the value that the literal `words` (low word first) have in the numeric type `scalarType`. */
export function decodeScalar(scalarType: Instruction, words: readonly number[]): number | bigint | undefined {
  const type = scalarType.asType();
  const low = words[0] ?? 0;
  if (type.kind === 'int' && type.width <= 32) {
    const shift = 32 - type.width;
    return type.isSigned ? (low << shift) >> shift : (low << shift) >>> shift;
  }
  scratch.setUint32(0, low, true);
  scratch.setUint32(4, words[1] ?? 0, true);
  if (type.kind === 'int') return type.isSigned ? scratch.getBigInt64(0, true) : scratch.getBigUint64(0, true);
  if (type.kind !== 'float' || type.encoding !== undefined) return undefined;
  if (type.width === 16) return decodeHalf(low);
  return type.width === 32 ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
}

/** Returns the literal words of `value` in the numeric type `scalarType`. Integers wrap and floats round. */
export function encodeScalar(scalarType: Instruction, value: number | bigint): number[] {
  const type = scalarType.asType();
  if (type.kind === 'int' && type.width <= 32) {
    const low = typeof value === 'bigint' ? Number(BigInt.asUintN(32, value)) : value;
    return [(decodeScalar(scalarType, [low]) as number) >>> 0];
  }
  if (type.kind === 'int') {
    scratch.setBigUint64(0, BigInt(value), true);
  } else if (type.kind !== 'float' || type.encoding !== undefined) {
    throw new TypeError(`${scalarType.describe()} is not an integer or IEEE 754 type`);
  } else if (type.width === 16) {
    return [encodeHalf(Number(value))];
  } else if (type.width === 32) {
    scratch.setFloat32(0, Number(value), true);
    return [scratch.getUint32(0, true)];
  } else {
    scratch.setFloat64(0, Number(value), true);
  }
  return [scratch.getUint32(0, true), scratch.getUint32(4, true)];
}

/** Returns the value of `instruction` if it is a scalar constant. */
export function decodeConstant(instruction: Instruction): Scalar | undefined {
  switch (instruction.opcode) {
    case 'Constant':
      return decodeScalar(instruction.type!, instruction.operands as number[]);
    case 'ConstantTrue':
      return true;
    case 'ConstantFalse':
      return false;
    case 'ConstantNull':
      return instruction.type!.opcode === 'TypeBool' ? false : decodeScalar(instruction.type!, []);
    default:
      return undefined;
  }
}

/** Finds the module's constants, and declares those that it lacks. */
export class ConstantPool {
  /** @internal */
  constructor(
    private readonly declarations: DeclarationIndex,
    private readonly types: TypePool,
  ) {}

  /** Returns the constant of the scalar type `type` with `value`. */
  getScalar(type: Instruction, value: Scalar): Instruction {
    if (typeof value === 'boolean') return this.declarations.get(value ? 'ConstantTrue' : 'ConstantFalse', type, []);
    return this.getFromWords(type, encodeScalar(type, value));
  }

  /** Returns the constant of the scalar or vector type `type` whose components all equal `value`. */
  getSplat(type: Instruction, value: Scalar): Instruction {
    const description = type.asType();
    if (description.kind !== 'vector') return this.getScalar(type, value);
    const component = this.getScalar(description.element, value);
    return this.getComposite(type, new Array<Instruction>(description.length).fill(component));
  }

  /** Returns the numeric constant with the literal `words`, low word first. */
  getFromWords(type: Instruction, words: readonly number[]): Instruction {
    return this.declarations.get('Constant', type, words);
  }

  /** Returns a boolean constant. */
  getBool(value: boolean): Instruction {
    return this.getScalar(this.types.getBool(), value);
  }

  /** Returns a signed 32-bit constant. */
  getInt(value: number): Instruction {
    return this.getScalar(this.types.getInt(), value);
  }

  /** Returns an unsigned 32-bit constant. */
  getUint(value: number): Instruction {
    return this.getScalar(this.types.getUint(), value);
  }

  /** Returns a 32-bit floating-point constant. */
  getFloat(value: number): Instruction {
    return this.getScalar(this.types.getFloat(), value);
  }

  /** Returns the composite of the constants `elements`. */
  getComposite(type: Instruction, elements: readonly Instruction[]): Instruction {
    return this.declarations.get('ConstantComposite', type, [...elements]);
  }

  /** Returns the zero value of `type`. */
  getNull(type: Instruction): Instruction {
    return this.declarations.get('ConstantNull', type, []);
  }

  /** Returns an undefined value of `type`. */
  getUndefined(type: Instruction): Instruction {
    return this.declarations.get('Undef', type, []);
  }
}
