import { findFloatCodec, type ScalarFormat } from '@fenceline/analysis';
import { getPointeeType, getPointerMode, getPointerRoot, type Instruction, type MemoryMode } from '@fenceline/ir';
import {
  type Binding,
  type CompiledShader,
  type Layout,
  listScalars,
  nameElement,
  type WordFormat,
} from '@fenceline/sim';

/** A block with more scalars than this holds data, and not parameters. */
const MAX_PARAMETER_COUNT = 256;
/** An array with more elements than this holds data. */
const MAX_PARAMETER_ARRAY_LENGTH = 16;
/** A scalar beyond this byte offset is data: each run encodes a resource up to its last parameter. */
const MAX_PARAMETER_OFFSET = 1 << 16;
const MAX_DESCRIPTOR_COUNT = 16;

/** A scalar of the push constants, of a uniform buffer, or of a storage buffer outside its arrays. */
export interface Parameter {
  readonly name: string;
  readonly resource: Resource;
  readonly offset: number;
  readonly format: ScalarFormat;
  /** The instructions that read it. */
  readonly reads: Instruction[];
}

/** The push constants, a buffer or an image. */
export interface Resource {
  readonly name: string;
  readonly mode: MemoryMode;
  readonly bindings: readonly Binding[];
  readonly parameters: Parameter[];
  /** The formats of the words that follow the parameters. */
  readonly formats: readonly WordFormat[];
  /** The type of an image. */
  readonly imageType: Instruction | undefined;
  isWritten: boolean;
  hasAtomics: boolean;
  isLengthQueried: boolean;
}

function getWordFormats(layout: Layout): WordFormat[] {
  const element =
    layout.element && layout.type.opcode !== 'TypeVector' ? layout : { element: layout, stride: layout.size };
  const formats = new Array<WordFormat>(Math.min(Math.ceil(element.stride / 4) || 1, MAX_PARAMETER_COUNT)).fill('int');
  if (element.stride % 4 !== 0 && element.stride > 2) return ['int'];
  for (const {
    offset,
    layout: { format },
  } of element.stride <= 4 * formats.length ? listScalars(element.element!) : []) {
    if (format!.kind === 'float' && format!.width <= 32) formats[offset >> 2] = format!.width === 32 ? 'f32' : 'f16';
  }
  return formats;
}

/** Writes `value` as a scalar of `format` at `offset`. */
export function writeParameter(view: DataView, { offset, format }: Parameter, value: number | bigint): void {
  const bits = format.kind === 'float' ? findFloatCodec(format)!.encode(Number(value)) : value;
  const integer = typeof bits === 'bigint' ? bits : BigInt(Math.trunc(bits));
  for (let index = 0; index < format.width / 8; index++)
    view.setUint8(offset + index, Number(BigInt.asUintN(8, integer >> BigInt(8 * index))));
}

/** The resources and the parameters of an entry point. */
export class ShaderInputs {
  readonly resources: Resource[] = [];
  private readonly resourcesByVariable = new Map<Instruction, Resource>();
  private readonly parametersByRead = new Map<Instruction, Parameter[]>();

  constructor(private readonly shader: CompiledShader) {
    for (const variable of shader.entryPoint.function.module.variables) this.addVariable(variable);
    for (const target of shader.dependences.functions)
      target.forEachInstruction((instruction) => this.addUse(instruction));
  }

  /** The parameters of all resources. */
  get parameters(): Parameter[] {
    return this.resources.flatMap(({ parameters }) => parameters);
  }

  /** Returns the parameters that the instruction `source` reads, or else the resources whose data it may read. */
  resolveSource(source: Instruction): readonly (Parameter | Resource)[] {
    const parameters = this.parametersByRead.get(source);
    if (parameters?.length) return parameters;
    const isRead =
      source.definition.category === 'Image' ||
      source.opcode === 'ArrayLength' ||
      source.getMemoryAccesses().length > 0;
    if (!isRead) return [];
    const pointer = source.getOperand(source.opcode.startsWith('CopyMemory') ? 1 : 0);
    const root = getPointerRoot(pointer);
    if (root.opcode !== 'Variable') return this.resources.filter(({ mode }) => mode !== 'push-constant');
    const resource = this.resourcesByVariable.get(root);
    return resource ? [resource] : [];
  }

  private addVariable(variable: Instruction): void {
    const mode = getPointerMode(variable);
    const [binding] = (variable.getDecoration('Binding') ?? []) as number[];
    const [set = 0] = (variable.getDecoration('DescriptorSet') ?? []) as number[];
    if (binding === undefined && mode !== 'push-constant') return;
    let resource = this.resources.find(
      ({ bindings: [first] }) => first && first.binding === binding && first.set === set,
    );
    if (!resource)
      this.resources.push(
        (resource = this.createResource(variable, mode, binding === undefined ? undefined : { set, binding })),
      );
    this.resourcesByVariable.set(variable, resource);
  }

  private createResource(variable: Instruction, mode: MemoryMode, binding: Binding | undefined): Resource {
    const whole = this.shader.getLayout(getPointeeType(variable)!);
    const layout = whole.element ?? whole;
    const descriptorCount = whole.element ? Math.min(whole.length, MAX_DESCRIPTOR_COUNT) : 1;
    const members = layout.members ?? [];
    const isData = ({ type, length, size }: Layout): boolean =>
      size > 4 * MAX_PARAMETER_COUNT ||
      length === Infinity ||
      (type.opcode === 'TypeArray' && (mode === 'ssbo' || length > MAX_PARAMETER_ARRAY_LENGTH));
    // A front end may wrap the type of a buffer in a block of one member.
    const fields = members.length === 1 && members[0]!.layout.members ? members[0]!.layout.members : members;
    const dataIndex = mode === 'push-constant' ? -1 : fields.findIndex((member) => isData(member.layout));
    const imageType =
      layout.type.opcode === 'TypeSampledImage'
        ? layout.type.getOperand(0)
        : layout.type.opcode === 'TypeImage'
          ? layout.type
          : undefined;
    const data = fields[dataIndex]?.layout;
    const resource: Resource = {
      name: nameElement(variable, layout, fields[dataIndex]?.offset ?? 0, 0).variable,
      mode,
      bindings: binding
        ? Array.from({ length: descriptorCount }, (_, element) => ({ ...binding, ...(element ? { element } : {}) }))
        : [],
      parameters: [],
      formats: imageType?.getOperand(0).opcode === 'TypeFloat' ? ['f32'] : data ? getWordFormats(data) : ['int'],
      imageType,
      isWritten: false,
      hasAtomics: false,
      isLengthQueried: false,
    };
    for (const field of dataIndex < 0 ? fields : fields.slice(0, dataIndex)) {
      for (const { offset, layout: scalar } of listScalars(field.layout, field.offset)) {
        const hasNoCodec = scalar.format!.kind === 'float' && !findFloatCodec(scalar.format!);
        if (offset > MAX_PARAMETER_OFFSET || hasNoCodec) continue;
        const name = nameElement(variable, layout, offset, scalar.size).element.replace(
          /^%\d+/,
          binding ? `binding${binding.binding}` : 'push',
        );
        resource.parameters.push({ name, resource, offset, format: scalar.format!, reads: [] });
      }
    }
    return resource;
  }

  private addUse(instruction: Instruction): void {
    const findResource = (pointer: Instruction): Resource | undefined =>
      this.resourcesByVariable.get(getPointerRoot(pointer));
    if (instruction.opcode === 'ArrayLength') {
      for (const resource of this.resolveSource(instruction)) (resource as Resource).isLengthQueried = true;
    }
    for (const access of instruction.getMemoryAccesses()) {
      const resource = findResource(access.pointer);
      if (!resource) continue;
      resource.isWritten ||= access.isWrite;
      resource.hasAtomics ||= access.isAtomic;
      if (!access.isRead || access.extent !== 'pointee' || resource.parameters.length === 0) continue;
      const [start, end] = this.findRange(access.pointer);
      const parameters = resource.parameters.filter(({ offset }) => offset >= start && offset < end);
      this.parametersByRead.set(instruction, parameters);
      for (const parameter of parameters) parameter.reads.push(instruction);
    }
  }

  /** Returns the bytes of its variable that `pointer` may point to. */
  private findRange(pointer: Instruction): [number, number] {
    const indices: Instruction[] = [];
    let root = pointer;
    for (; root.opcode !== 'Variable'; root = root.getOperand(0)) indices.unshift(...root.getIdOperands(1));
    let layout = this.shader.getLayout(getPointeeType(root)!);
    if (layout.element && indices.shift()) layout = layout.element;
    let start = 0;
    for (const index of indices.map((operand) => operand.asInteger())) {
      const member =
        index === undefined
          ? undefined
          : (layout.members?.[index] ?? (layout.element && { offset: index * layout.stride, layout: layout.element }));
      if (!member) break;
      start += member.offset;
      layout = member.layout;
    }
    return [start, start + (layout.size || Infinity)];
  }
}
