import { type AccessPath, type ExplicitLayout, OFFSET_POINTER, type OffsetTerm } from '@fenceline/analysis';
import { type Block, type Builder, getStorageClass, type Instruction, mayHaveMemoryDecoration } from '@fenceline/ir';

/** The decorations of a pointer, or of the members that it selects, that its replacement needs. */
const INHERITED_DECORATIONS = ['Coherent', 'Volatile'] as const;

/** Creates offset pointers at the builder's cursor, which moves forward through each block. */
export class AddressBuilder {
  /** The values created in the current block, by their computation. */
  private readonly values = new Map<string, Instruction>();
  private block: Block | undefined;
  private readonly hasWideBuffers: boolean;

  constructor(private readonly builder: Builder) {
    this.hasWideBuffers = builder.module.hasCapability('Shader64BitIndexingEXT');
  }

  /** Returns a function that creates a pointer to a `type` at `offset` bytes from where `pointer` points. */
  prepare(
    pointer: Instruction,
    path: AccessPath,
    layout: ExplicitLayout,
  ): (type: Instruction, offset: number) => Instruction {
    const { builder } = this;
    if (this.block !== builder.block) this.values.clear();
    this.block = builder.block;
    let base = this.createDescriptorPointer(path.base, layout.descriptorIndices);
    let dynamicOffset: Instruction | undefined;
    // The constant part stays a 32-bit offset from the wide address, so that neighbours share a base.
    if (layout.terms.length > 0 && (path.mode === 'global' || (path.mode === 'ssbo' && this.hasWideBuffers))) {
      builder.module.addCapability('Int64');
      const type = builder.types.getPointer(getStorageClass(base)!, builder.types.getUint());
      base = this.createOnce(OFFSET_POINTER, type, [base, this.createSum(layout.terms, 64)]);
    } else if (layout.terms.length > 0) {
      dynamicOffset = this.createSum(layout.terms, 32);
    }
    const decorations = INHERITED_DECORATIONS.filter((decoration) => mayHaveMemoryDecoration(pointer, decoration));

    return (type, pieceOffset) => {
      const constant = layout.offset + pieceOffset;
      let offset = dynamicOffset ?? builder.constants.getUint(constant);
      if (dynamicOffset && constant !== 0)
        offset = this.createOnce('IAdd', offset.type!, [offset, builder.constants.getUint(constant)]);
      const result = builder.create(OFFSET_POINTER, builder.types.getPointer(getStorageClass(base)!, type), [
        base,
        offset,
      ]);
      if (pointer.hasDecoration('NonUniform')) builder.module.addDecoration(result, 'NonUniform');
      for (const decoration of decorations) builder.module.addDecoration(result, decoration);
      return result;
    };
  }

  private createDescriptorPointer(base: Instruction, indices: readonly Instruction[]): Instruction {
    if (indices.length === 0) return base;
    const pointee = indices.reduce((array) => array.getOperand(0), base.type!.getOperand(1));
    return this.createOnce('AccessChain', this.builder.types.getPointer(getStorageClass(base)!, pointee), [
      base,
      ...indices,
    ]);
  }

  private createSum(terms: readonly OffsetTerm[], width: number): Instruction {
    const type = this.builder.types.getUint(width);
    const products = terms.map(({ index, stride }) => {
      // An access chain treats each index as signed.
      const converted = index.type!.operands[0] === width ? index : this.createOnce('SConvert', type, [index]);
      return this.createOnce('IMul', type, [converted, this.builder.constants.getScalar(type, stride)]);
    });
    return products.reduce((sum, product) => this.createOnce('IAdd', type, [sum, product]));
  }

  private createOnce(
    operation: Parameters<Builder['create']>[0],
    type: Instruction,
    operands: Instruction[],
  ): Instruction {
    const key = `${typeof operation === 'string' ? operation : operation.name} ${type.id} ${operands.map(({ id }) => id).join()}`;
    let value = this.values.get(key);
    if (!value) this.values.set(key, (value = this.builder.create(operation, type, operands)));
    return value;
  }
}
