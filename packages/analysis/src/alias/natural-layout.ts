import { getPostorder, type Instruction } from '@fenceline/ir';
import { DECORATED_LAYOUT, getScalarSize, type LayoutRules, type MatrixLayout } from './layout.ts';

/** The memory that a type occupies. A size or an offset that is not a constant is `NaN`. */
export interface TypeExtent {
  /** The size in bytes. */
  readonly size: number;
  /** The alignment in bytes. */
  readonly alignment: number;
  /** For a struct, the byte offset of each member. */
  readonly memberOffsets?: readonly number[];
}

/** The options of {@link NaturalLayout}. */
export interface NaturalLayoutOptions {
  /** Whether the `Offset` and `ArrayStride` of a type that has them take precedence. The default is false. */
  readonly usesDecorations?: boolean;
}

const UNKNOWN_EXTENT: TypeExtent = { size: NaN, alignment: 1 };

function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** Offsets are computed as signed 32-bit integers. */
function keepIfRepresentable(offset: number): number | undefined {
  return offset < 2 ** 31 ? offset : undefined;
}

/** The std430 layout, for memory whose types have no layout decorations. */
export class NaturalLayout implements LayoutRules {
  private readonly extents = new Map<Instruction, TypeExtent>();

  /** Creates the layout. */
  constructor(private readonly options: NaturalLayoutOptions = {}) {}

  /** Returns the size and the alignment of `type`. */
  getExtent(type: Instruction): TypeExtent {
    if (!this.extents.has(type)) {
      const pendingTypes = getPostorder([type], (outer) => this.listPendingElements(outer));
      for (const pending of pendingTypes) this.extents.set(pending, this.computeExtent(pending));
    }
    return this.extents.get(type)!;
  }

  /** Lays out `types` in order, without padding after the last. `getOffset` may give the offset of each. */
  getSequenceExtent(types: readonly Instruction[], getOffset?: (index: number) => number | undefined): TypeExtent {
    let [size, alignment] = [0, 1];
    const memberOffsets = types.map((type, index) => {
      const member = this.getExtent(type);
      const offset = getOffset?.(index) ?? alignUp(size, member.alignment);
      size = Math.max(size, offset + member.size);
      alignment = Math.max(alignment, member.alignment);
      return offset;
    });
    return { size, alignment, memberOffsets };
  }

  /** Returns the byte offset of the member `memberIndex` of `struct`. */
  getMemberOffset(struct: Instruction, memberIndex: number): number | undefined {
    return keepIfRepresentable(this.getExtent(struct).memberOffsets?.[memberIndex] ?? NaN);
  }

  /** Returns the distance in bytes between the elements of `array`. */
  getArrayStride(array: Instruction): number | undefined {
    return keepIfRepresentable(this.computeStride(array));
  }

  /** Returns `undefined`, since no struct changes the layout of its matrices. */
  getMatrixLayout(): undefined {
    return undefined;
  }

  /** Returns the column-major layout of `matrix`. */
  getDefaultMatrixLayout(matrix: Instruction): MatrixLayout {
    return { stride: this.computeStride(matrix), isRowMajor: false };
  }

  private listPendingElements(type: Instruction): Instruction[] {
    const description = type.asType();
    const elements =
      description.kind === 'struct' ? description.members : 'length' in description ? [description.element] : [];
    return elements.filter((element) => !this.extents.has(element));
  }

  private computeStride(composite: Instruction): number {
    const { size, alignment } = this.getExtent(composite.getOperand(0));
    const decorated = this.options.usesDecorations ? DECORATED_LAYOUT.getArrayStride(composite) : undefined;
    return decorated ?? alignUp(size, alignment);
  }

  private computeExtent(type: Instruction): TypeExtent {
    const scalarSize = getScalarSize(type);
    if (scalarSize !== undefined) return { size: scalarSize, alignment: scalarSize };
    const description = type.asType();
    if (description.kind === 'struct') return this.computeStructExtent(type, description.members);
    if (!('length' in description)) return UNKNOWN_EXTENT;
    const { kind, length, element } = description;
    const count = typeof length === 'number' ? length : (length?.asInteger() ?? NaN);
    const alignment = this.getExtent(element).alignment * (kind !== 'vector' ? 1 : count > 2 ? 4 : 2);
    return { size: count * this.computeStride(type), alignment };
  }

  private computeStructExtent(struct: Instruction, members: readonly Instruction[]): TypeExtent {
    const rules = this.options.usesDecorations ? DECORATED_LAYOUT : undefined;
    const extent = this.getSequenceExtent(members, (index) => rules?.getMemberOffset(struct, index));
    // A block ends with its last member.
    return rules && struct.hasDecoration('Block')
      ? extent
      : { ...extent, size: alignUp(extent.size, extent.alignment) };
  }
}
