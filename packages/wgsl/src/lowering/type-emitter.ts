/** Declares the IR types and constants that stand for WGSL's. */
import type { Instruction, Operand, ShaderModule, SpirvOpcode, StorageClass } from '@fenceline/ir';
import { getOrCreate } from '../get-or-create.ts';
import { encodeScalar, type Constant } from '../semantics/constants.ts';
import { BOOL, F16, getElementType, I32, U32 } from '../semantics/types.ts';
import type { ArrayType, StructType, TextureType, Type } from '../semantics/types.ts';
import type { Expression } from '../syntax/ast.ts';

const DIMENSIONS = { '1d': '1D', '2d': '2D', '3d': '3D', cube: 'Cube' };
const FORMAT_SUFFIXES: Record<string, string> = { unorm: '', snorm: 'Snorm', uint: 'ui', sint: 'i', float: 'f' };
const IRREGULAR_FORMATS: Record<string, string> = {
  bgra8unorm: 'Unknown',
  rgb10a2unorm: 'Rgb10A2',
  rg11b10ufloat: 'R11fG11fB10f',
};
const CORE_FORMAT = /^(rgba(8|32)|rgba16(uint|sint|float)|r32)/;

function getImageFormat(format: string): string {
  const name = format.replace(/[us]norm|[us]int|float/, (encoding) => FORMAT_SUFFIXES[encoding]!);
  return IRREGULAR_FORMATS[format] ?? `R${name.slice(1)}`;
}

export class TypeEmitter {
  private readonly module: ShaderModule;
  private readonly getOverrideCount: (count: Expression) => Instruction;
  private readonly plainTypes = new Map<Type, Instruction>();
  private readonly layoutTypes = new Map<Type, Instruction>();
  /** The constants of each type and the types derived from it. */
  private readonly derived = new Map<Instruction, Map<unknown, Instruction>>();
  private readonly images = new Map<string, Instruction>();

  constructor(module: ShaderModule, getOverrideCount: (count: Expression) => Instruction) {
    this.module = module;
    this.getOverrideCount = getOverrideCount;
  }

  private getDerivedTable(base: Instruction): Map<unknown, Instruction> {
    return getOrCreate(this.derived, base, () => new Map());
  }

  /** Returns the type without layout decorations, which values and memory that the host cannot see have. */
  getType(type: Type): Instruction {
    return getOrCreate(this.plainTypes, type, () => this.createType(type));
  }

  /** Returns the type with offsets and strides. */
  getLayoutType(type: Type): Instruction {
    if (type.kind !== 'array' && type.kind !== 'struct') return this.getType(type);
    return getOrCreate(this.layoutTypes, type, () => {
      if (type.kind === 'struct') return this.createStruct(type, true);
      const array = this.createArray(type, this.getLayoutType(type.element));
      this.module.addDecoration(array, 'ArrayStride', type.stride);
      return array;
    });
  }

  getPointerType(storageClass: StorageClass, pointee: Instruction): Instruction {
    return getOrCreate(this.getDerivedTable(pointee), storageClass, () =>
      this.declareType('TypePointer', storageClass, pointee),
    );
  }

  getSampledImageType(image: Instruction): Instruction {
    return getOrCreate(this.getDerivedTable(image), 'sampled', () => this.declareType('TypeSampledImage', image));
  }

  getFunctionType(result: Instruction, parameters: Instruction[]): Instruction {
    const key = `(${parameters.map(({ id }) => id).join()})`;
    return getOrCreate(this.getDerivedTable(result), key, () =>
      this.declareType('TypeFunction', result, ...parameters),
    );
  }

  getConstant(value: Constant, type: Type): Instruction {
    const resultType = this.getType(type);
    if (value === null) return this.getNull(resultType);
    const table = this.getDerivedTable(resultType);
    if (Array.isArray(value)) {
      // The first lookup, by identity, keeps a value that repeats its elements from taking exponential time.
      return getOrCreate(table, value, () => {
        const elements = value.map((element, index) => this.getConstant(element, getElementType(type, index)));
        return getOrCreate(table, elements.map(({ id }) => id).join(), () =>
          this.module.addGlobal('ConstantComposite', resultType, elements),
        );
      });
    }
    const word = encodeScalar(value, type.scalar!);
    let constant = table.get(word);
    if (!constant) {
      const opcode = type === BOOL ? (value ? 'ConstantTrue' : 'ConstantFalse') : 'Constant';
      table.set(word, (constant = this.module.addGlobal(opcode, resultType, type === BOOL ? [] : [word])));
    }
    return constant;
  }

  getNull(type: Instruction): Instruction {
    return getOrCreate(this.getDerivedTable(type), null, () => this.module.addGlobal('ConstantNull', type, []));
  }

  /** Returns the scalar or vector constant whose components all equal `value`. */
  getSplat(value: number, type: Type): Instruction {
    return this.getConstant(type.kind === 'vector' ? new Array(type.count).fill(value) : value, type);
  }

  getUint(value: number): Instruction {
    return this.getConstant(value, U32);
  }

  private declareType(opcode: SpirvOpcode, ...operands: Operand[]): Instruction {
    return this.module.addGlobal(opcode, undefined, operands);
  }

  private createType(type: Type): Instruction {
    switch (type.kind) {
      case 'scalar':
        if (type === F16) this.module.addCapability('Float16');
        if (type === BOOL) return this.declareType('TypeBool');
        return type.isFloat
          ? this.declareType('TypeFloat', type.size * 8)
          : this.declareType('TypeInt', 32, Number(type === I32));
      case 'vector':
        return this.declareType('TypeVector', this.getType(type.element), type.count);
      case 'matrix':
        return this.declareType('TypeMatrix', this.getType(type.element), type.count);
      case 'array':
        return this.createArray(type, this.getType(type.element));
      case 'struct':
        return this.createStruct(type, false);
      case 'atomic':
        return type.element.kind === 'vector' ? this.createWideAtomicType() : this.getType(type.element);
      case 'texture':
        return this.getImageType(type);
      case 'sampler':
        return getOrCreate(this.images, 'sampler', () => this.declareType('TypeSampler'));
      default:
        return this.declareType('TypeVoid');
    }
  }

  private createWideAtomicType(): Instruction {
    this.module.addCapability('Int64');
    this.module.addCapability('Int64Atomics');
    return this.declareType('TypeInt', 64, 0);
  }

  private createArray({ count, overrideCount }: ArrayType, element: Instruction): Instruction {
    if (overrideCount) return this.declareType('TypeArray', element, this.getOverrideCount(overrideCount));
    return count
      ? this.declareType('TypeArray', element, this.getUint(count))
      : this.declareType('TypeRuntimeArray', element);
  }

  createStruct({ name, members }: StructType, hasLayout: boolean): Instruction {
    const { module } = this;
    const memberTypes = members.map(({ type }) => (hasLayout ? this.getLayoutType(type) : this.getType(type)));
    const struct = module.addGlobal('TypeStruct', undefined, memberTypes);
    module.setName(struct, name);
    // `addMemberDecoration` searches for a duplicate, which would be quadratic in the member count.
    const decorate = (...operands: Operand[]): Instruction =>
      module.addGlobal('MemberDecorate', undefined, [struct, ...operands]);
    members.forEach((member, index) => {
      module.addGlobal('MemberName', undefined, [struct, index, member.name]);
      if (!hasLayout) return;
      decorate(index, 'Offset', member.offset);
      let innermost = member.type;
      while (innermost.kind === 'array') innermost = innermost.element;
      if (innermost.kind !== 'matrix') return;
      decorate(index, 'ColMajor');
      decorate(index, 'MatrixStride', innermost.stride);
    });
    return struct;
  }

  private getImageType({
    channel,
    category,
    dimension,
    isArrayed,
    isMultisampled,
    format,
    access,
  }: TextureType): Instruction {
    const { module } = this;
    const imageFormat = format ? getImageFormat(format) : 'Unknown';
    if (dimension === '1d') module.addCapability(format ? 'Image1D' : 'Sampled1D');
    if (dimension === 'cube' && isArrayed) module.addCapability('SampledCubeArray');
    if (format && imageFormat === 'Unknown') {
      if (access !== 'write') module.addCapability('StorageImageReadWithoutFormat');
      if (access !== 'read') module.addCapability('StorageImageWriteWithoutFormat');
    } else if (format && !CORE_FORMAT.test(format)) {
      module.addCapability('StorageImageExtendedFormats');
    }
    const flags = [category === 'depth', isArrayed, isMultisampled].map(Number);
    const operands = [DIMENSIONS[dimension], ...flags, format ? 2 : 1, imageFormat];
    // SPIR-V forbids declaring an image type twice, and several WGSL types map to one.
    return getOrCreate(this.images, `${channel.name} ${operands}`, () =>
      this.declareType('TypeImage', this.getType(channel), ...operands),
    );
  }
}
