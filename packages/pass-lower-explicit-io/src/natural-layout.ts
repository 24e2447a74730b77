import { getScalarSize, type LayoutRules, type MatrixLayout } from '@fenceline/analysis';
import type { Instruction, ShaderModule } from '@fenceline/ir';

interface TypeExtent {
  /** `undefined` for an array whose length is not constant. */
  readonly size: number | undefined;
  readonly alignment: number;
  readonly memberOffsets?: readonly (number | undefined)[];
}

function alignUp(offset: number | undefined, alignment: number): number | undefined {
  return offset === undefined ? undefined : Math.ceil(offset / alignment) * alignment;
}

/** The std430 layout, for memory whose types have no layout decorations. */
export class NaturalLayout implements LayoutRules {
  private readonly extents = new Map<Instruction, TypeExtent>();

  constructor(module: ShaderModule) {
    // A type follows its elements, so one walk needs no recursion.
    for (const type of module.sections.globals) {
      const extent = this.computeExtent(type);
      if (extent) this.extents.set(type, extent);
    }
  }

  getMemberOffset(struct: Instruction, memberIndex: number): number | undefined {
    return this.extents.get(struct)?.memberOffsets?.[memberIndex];
  }

  getArrayStride(array: Instruction): number | undefined {
    const element = this.extents.get(array.getOperand(0));
    return element && alignUp(element.size, element.alignment);
  }

  getMatrixLayout(): undefined {
    return undefined;
  }

  getDefaultMatrixLayout(matrix: Instruction): MatrixLayout {
    return { stride: this.getArrayStride(matrix)!, isRowMajor: false };
  }

  private computeExtent(type: Instruction): TypeExtent | undefined {
    const scalarSize = getScalarSize(type);
    if (scalarSize !== undefined) return { size: scalarSize, alignment: scalarSize };
    const description = type.asType();
    if (description.kind === 'struct') return this.computeStructExtent(description.members);
    const element = 'length' in description && this.extents.get(description.element);
    if (!element) return undefined;
    const { kind, length } = description;
    const count = typeof length === 'number' ? length : length?.asInteger();
    const stride = this.getArrayStride(type);
    const size = count === undefined || stride === undefined ? undefined : count * stride;
    return { size, alignment: element.alignment * (kind !== 'vector' ? 1 : count === 3 ? 4 : count!) };
  }

  private computeStructExtent(members: readonly Instruction[]): TypeExtent | undefined {
    const memberOffsets: (number | undefined)[] = [];
    let end: number | undefined = 0;
    let alignment = 1;
    for (const member of members) {
      const extent = this.extents.get(member);
      if (!extent) return undefined;
      const offset = alignUp(end, extent.alignment);
      memberOffsets.push(offset);
      end = offset === undefined || extent.size === undefined ? undefined : offset + extent.size;
      alignment = Math.max(alignment, extent.alignment);
    }
    return { size: alignUp(end, alignment), alignment, memberOffsets };
  }
}
