import type { SpirvOpcode, StorageClass } from '../grammar/grammar.generated.ts';
import type { DeclarationIndex } from './declaration-index.ts';
import type { Instruction, Operand } from './instruction.ts';

/** The structure of a type. Nested types are their instructions. */
export type TypeDescription =
  | {
      /** A type without parameters, or one that is not modelled, such as an image. */
      kind: 'void' | 'bool' | 'other';
    }
  | {
      /** An integer. */
      kind: 'int';
      /** The number of bits. */
      width: number;
      /** Whether it is signed. */
      isSigned: boolean;
    }
  | {
      /** A floating-point number. */
      kind: 'float';
      /** The number of bits. */
      width: number;
      /** Absent for IEEE 754 formats. */
      encoding: string | undefined;
    }
  | {
      /** A vector of scalars, or a matrix of columns. */
      kind: 'vector' | 'matrix';
      /** The type of a component or a column. */
      element: Instruction;
      /** The number of components or columns. */
      length: number;
    }
  | {
      /** A sized or a runtime array. */
      kind: 'array';
      /** The element type. */
      element: Instruction;
      /** A constant; absent for a runtime array. */
      length: Instruction | undefined;
    }
  | {
      /** A cooperative matrix or vector. */
      kind: 'cooperative';
      /** The component type. */
      element: Instruction;
    }
  | {
      /** A struct. */
      kind: 'struct';
      /** The member types. */
      members: readonly Instruction[];
    }
  | {
      /** A typed or an untyped pointer. */
      kind: 'pointer';
      /** The storage class that it points into. */
      storageClass: StorageClass;
      /** Absent for an untyped pointer. */
      pointee: Instruction | undefined;
    };

/** Decodes the type declaration `type`. */
export function describeType(type: Instruction): TypeDescription {
  switch (type.opcode) {
    case 'TypeVoid':
      return { kind: 'void' };
    case 'TypeBool':
      return { kind: 'bool' };
    case 'TypeInt':
      return { kind: 'int', width: type.getLiteral(0), isSigned: type.getLiteral(1) !== 0 };
    case 'TypeFloat':
      return { kind: 'float', width: type.getLiteral(0), encoding: type.operands[1] as string | undefined };
    case 'TypeVector':
      return { kind: 'vector', element: type.getOperand(0), length: type.getLiteral(1) };
    case 'TypeMatrix':
      return { kind: 'matrix', element: type.getOperand(0), length: type.getLiteral(1) };
    case 'TypeArray':
    case 'TypeRuntimeArray':
      return { kind: 'array', element: type.getOperand(0), length: type.operands[1] as Instruction | undefined };
    case 'TypeCooperativeMatrixKHR':
    case 'TypeCooperativeMatrixNV':
    case 'TypeVectorIdEXT':
      return { kind: 'cooperative', element: type.getOperand(0) };
    case 'TypeStruct':
      return { kind: 'struct', members: type.getIdOperands() };
    case 'TypePointer':
    case 'TypeUntypedPointerKHR':
      return {
        kind: 'pointer',
        storageClass: type.getString(0) as StorageClass,
        pointee: type.operands[1] as Instruction | undefined,
      };
    default:
      return { kind: 'other' };
  }
}

/** Returns the type that the value `pointer` points to. */
export function getPointeeType(pointer: Instruction): Instruction | undefined {
  const type = pointer.type?.asType();
  return type?.kind === 'pointer' ? type.pointee : undefined;
}

/** Returns the storage class of the value `pointer`. */
export function getStorageClass(pointer: Instruction): StorageClass | undefined {
  const type = pointer.type?.asType();
  return type?.kind === 'pointer' ? type.storageClass : undefined;
}

/** Returns the type of the element at `index` of `compositeType`. Only a struct needs the index. */
export function getElementType(compositeType: Instruction, index: number | undefined): Instruction | undefined {
  const type = compositeType.asType();
  if (type.kind === 'struct') return index === undefined ? undefined : type.members[index];
  return 'element' in type ? type.element : undefined;
}

/** Finds the module's types, and declares those that it lacks. It adds no capability. */
export class TypePool {
  /** @internal */
  constructor(private readonly declarations: DeclarationIndex) {}

  /** Returns the undecorated type with `opcode` and `operands`. */
  getType(opcode: SpirvOpcode, operands: readonly Operand[]): Instruction {
    return this.declarations.get(opcode, undefined, operands);
  }

  /** Returns the void type. */
  getVoid(): Instruction {
    return this.getType('TypeVoid', []);
  }

  /** Returns the boolean type. */
  getBool(): Instruction {
    return this.getType('TypeBool', []);
  }

  /** Returns a signed integer type. */
  getInt(width = 32): Instruction {
    return this.getType('TypeInt', [width, 1]);
  }

  /** Returns an unsigned integer type. */
  getUint(width = 32): Instruction {
    return this.getType('TypeInt', [width, 0]);
  }

  /** Returns an IEEE 754 floating-point type. */
  getFloat(width = 32): Instruction {
    return this.getType('TypeFloat', [width]);
  }

  /** Returns a vector type. */
  getVector(element: Instruction, length: number): Instruction {
    return this.getType('TypeVector', [element, length]);
  }

  /** Returns an array type without a stride. */
  getArray(element: Instruction, length: number): Instruction {
    return this.getType('TypeArray', [element, this.declarations.get('Constant', this.getUint(), [length])]);
  }

  /** Returns a pointer type. */
  getPointer(storageClass: StorageClass, pointee: Instruction): Instruction {
    return this.getType('TypePointer', [storageClass, pointee]);
  }

  /** Returns a function type. */
  getFunction(returnType: Instruction, parameterTypes: readonly Instruction[]): Instruction {
    return this.getType('TypeFunction', [returnType, ...parameterTypes]);
  }
}
