import { type ConstantEvaluator, getScalarFormat, type ScalarFormat } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';

/** Where the scalars of a type lie in memory. */
export interface Layout {
  /** The type. */
  readonly type: Instruction;
  /** The extent, less any runtime array. */
  readonly size: number;
  /** The format of a scalar. */
  readonly format?: ScalarFormat;
  /** The element of a vector, matrix or array. */
  readonly element?: Layout;
  /** The distance between elements. */
  readonly stride: number;
  /** The number of elements: `Infinity` for a runtime array. */
  readonly length: number;
  /** The members of a struct. */
  readonly members?: readonly MemberLayout[];
}

/** A member of a struct, or a scalar of any composite. */
export interface MemberLayout {
  /** The offset from the start of the composite. */
  readonly offset: number;
  /** The layout of the member. */
  readonly layout: Layout;
}

interface MatrixDecorations {
  readonly stride: number;
  readonly isRowMajor: boolean;
}

/** Lays types out in bytes, by their decorations or else packed; or in cells of one scalar each. */
export class LayoutTable {
  private readonly layouts = new Map<Instruction, Layout>();

  constructor(
    private readonly constants: ConstantEvaluator,
    private readonly unit: 'byte' | 'cell',
  ) {}

  /** Returns the layout of `type`. */
  getLayout(type: Instruction, matrix?: MatrixDecorations): Layout {
    if (matrix) return this.createLayout(type, matrix);
    if (!this.layouts.has(type)) this.layouts.set(type, this.createLayout(type, undefined));
    return this.layouts.get(type)!;
  }

  private createLayout(type: Instruction, matrix: MatrixDecorations | undefined): Layout {
    const description = type.asType();
    if (description.kind === 'struct') return this.createStructLayout(type, description.members);
    if (!('length' in description)) {
      const format: ScalarFormat =
        description.kind === 'cooperative' ? { kind: 'opaque', width: 64 } : getScalarFormat(type);
      return { type, size: this.unit === 'cell' ? 1 : format.width / 8, format, stride: 0, length: 0 };
    }
    const length = description.length === undefined ? Infinity : this.constants.getLength(type);
    let element = this.getLayout(description.element, description.kind === 'array' ? matrix : undefined);
    let stride = this.getLiteral(type, 'ArrayStride') ?? element.size;
    if (description.kind === 'matrix' && matrix?.isRowMajor) {
      stride = element.stride;
      element = { ...element, stride: matrix.stride, size: (element.length - 1) * matrix.stride + stride };
    } else if (description.kind === 'matrix' && matrix) {
      stride = matrix.stride;
    }
    return {
      type,
      size: length === Infinity ? 0 : Math.max(0, (length - 1) * stride + element.size),
      element,
      stride,
      length,
    };
  }

  private createStructLayout(type: Instruction, memberTypes: readonly Instruction[]): Layout {
    let size = 0;
    const members = memberTypes.map((memberType, index) => {
      const stride = this.getLiteral(type, 'MatrixStride', index);
      const matrix = stride === undefined ? undefined : { stride, isRowMajor: type.hasDecoration('RowMajor', index) };
      const member = {
        offset: this.getLiteral(type, 'Offset', index) ?? size,
        layout: this.getLayout(memberType, matrix),
      };
      size = Math.max(size, member.offset + member.layout.size);
      return member;
    });
    return { type, size, members, stride: 0, length: members.length };
  }

  private getLiteral(
    type: Instruction,
    decoration: 'ArrayStride' | 'MatrixStride' | 'Offset',
    memberIndex?: number,
  ): number | undefined {
    return this.unit === 'byte' ? (type.getDecoration(decoration, memberIndex)?.[0] as number | undefined) : undefined;
  }
}

/** Lists the scalars of `layout` in order, less those of a runtime array. */
export function listScalars(layout: Layout, offset = 0, scalars: MemberLayout[] = []): MemberLayout[] {
  const { members, element, length, stride } = layout;
  if (members) for (const member of members) listScalars(member.layout, offset + member.offset, scalars);
  else if (!element) scalars.push({ offset, layout });
  else if (length < Infinity)
    for (let index = 0; index < length; index++) listScalars(element, offset + index * stride, scalars);
  return scalars;
}

/** Returns the name of member `index` of the struct `type`, or the index. */
function getMemberName(type: Instruction, index: number): string {
  const annotation = type.annotations?.find(({ opcode, operands }) => opcode === 'MemberName' && operands[1] === index);
  return annotation?.getString(2) || String(index);
}

/** The name of a variable and of a part of it. */
export interface ElementName {
  /** The variable; for a block without an instance name, its member. */
  readonly variable: string;
  /** The part, such as `tile[3].x`. */
  readonly element: string;
}

/** Names the largest part of `variable` that contains `offset` and is no larger than `size`. */
export function nameElement(
  variable: Instruction | undefined,
  layout: Layout | undefined,
  offset: number,
  size: number,
): ElementName {
  let name = variable?.name || '';
  let element = name;
  for (
    let current = layout;
    current &&
    !current.format &&
    (!element || current.size > size || current.size === 0 || current.members?.at(-1)?.layout.length === Infinity);
  ) {
    if (current.members) {
      const index = Math.max(
        0,
        current.members.findLastIndex((member) => member.offset <= offset),
      );
      const memberName = getMemberName(current.type, index);
      if (!element && memberName === String(index)) element = name = `%${variable?.id}`;
      name ||= memberName;
      // A front end may wrap a variable in a block whose only member has the same name.
      if (element !== memberName) element += `${element && '.'}${memberName}`;
      offset -= current.members[index]?.offset ?? 0;
      current = current.members[index]?.layout;
    } else {
      const index = Math.min(Math.floor(offset / current.stride), current.length - 1);
      element ||= name = `%${variable?.id}`;
      element += current.type.opcode === 'TypeVector' && index < 4 ? `.${'xyzw'[index]}` : `[${index}]`;
      offset -= index * current.stride;
      current = current.element;
    }
  }
  name ||= variable ? `%${variable.id}` : 'device address';
  return { variable: name, element: element || name };
}
