import { getOperandKind } from '../grammar/operand-kinds.ts';
import type { Opcode } from '../grammar/opcodes.ts';
import type { Instruction } from '../module/instruction.ts';
import { ACQUIRE_RELEASE, BUFFER_MODES, type MemoryMode, type Scope, SYNCHRONIZABLE_MODES } from './model.ts';
import { getPointerMode, mayHaveMemoryDecoration } from './pointer-origin.ts';
import { decodeMemorySemantics, decodeScope, type MemoryOrdering } from './spirv-encoding.ts';

/** What an access covers: the pointer's whole pointee, one texel, or any part of the variable behind the pointer. */
export type AccessExtent = 'pointee' | 'texel' | 'unbounded';

/** Where an opcode keeps the parts of one access. */
interface AccessLayout {
  readonly kind: 'read' | 'write' | 'read-write';
  readonly extent: AccessExtent;
  readonly pointerIndex: number;
  readonly valueIndex?: number;
  /** The index of the optional `MemoryAccess` or `ImageOperands` mask. */
  readonly maskIndex?: number;
  /** Whether a second mask, if present, applies instead: the source of a copy. */
  readonly usesSecondMask?: boolean;
  readonly isAtomic?: boolean;
  readonly isCollective?: boolean;
}

/** The scope and ordering of an atomic. Operands that are specialisation constants give the strongest ordering. */
export interface AtomicOrdering extends MemoryOrdering {
  /** The invocations for which the operation is atomic. */
  readonly scope: Scope;
}

const VOLATILE_SEMANTICS_BIT = 0x8000;
const POINTER_BITS = { kind: 'MemoryAccess', volatile: 0x1, available: 0x8, visible: 0x10, nonPrivate: 0x20 };
const TEXEL_BITS = { kind: 'ImageOperands', volatile: 0x800, available: 0x100, visible: 0x200, nonPrivate: 0x400 };

/** The typed view of one memory access. Every property reflects the instruction as it is now. */
export class MemoryAccess {
  /** @internal */
  constructor(
    /** The instruction that makes the access. */
    readonly instruction: Instruction,
    private readonly layout: AccessLayout,
  ) {}

  /** The pointer, or the image of a texel access. */
  get pointer(): Instruction {
    return this.instruction.getOperand(this.layout.pointerIndex);
  }
  /** Redirects the access to `pointer`. */
  set pointer(pointer: Instruction) {
    this.instruction.setOperand(this.layout.pointerIndex, pointer);
  }

  /** The value that a store writes, or that an atomic combines with memory. */
  get value(): Instruction | undefined {
    const { valueIndex } = this.layout;
    return valueIndex === undefined ? undefined : this.instruction.getOperand(valueIndex);
  }

  /** The kind of memory. */
  get mode(): MemoryMode {
    return this.layout.extent === 'texel' ? 'image' : getPointerMode(this.pointer);
  }

  /** What the access covers. */
  get extent(): AccessExtent {
    return this.layout.extent;
  }

  /** Whether the access reads. */
  get isRead(): boolean {
    return this.layout.kind !== 'write';
  }

  /** Whether the access may write. */
  get isWrite(): boolean {
    return this.layout.kind !== 'read';
  }

  /** Whether the access is atomic. */
  get isAtomic(): boolean {
    return this.layout.isAtomic === true;
  }

  /** Whether any invocation in the operation's scope may perform the access, as for a cooperative matrix. */
  get isCollective(): boolean {
    return this.layout.isCollective === true;
  }

  /** Whether the access is volatile, by an operand or by a decoration. */
  get isVolatile(): boolean {
    const semanticsMask = this.isAtomic ? (this.instruction.getOperand(2).asInteger() ?? VOLATILE_SEMANTICS_BIT) : 0;
    if (semanticsMask & VOLATILE_SEMANTICS_BIT || this.mask & this.bits.volatile) return true;
    return mayHaveMemoryDecoration(this.pointer, 'Volatile');
  }

  /** Whether the access is coherent: by a decoration, or by making itself available or visible. */
  get isCoherent(): boolean {
    const { available, visible } = this.bits;
    return (this.mask & (available | visible)) !== 0 || mayHaveMemoryDecoration(this.pointer, 'Coherent');
  }

  /** Whether barriers order the access under the Vulkan memory model. */
  get isNonPrivate(): boolean {
    return this.isAtomic || (this.mask & this.bits.nonPrivate) !== 0;
  }

  /** The scope to which a write makes itself available, or `none`. */
  get availableScope(): Scope {
    return this.isWrite ? this.getScopeParameter(this.bits.available) : 'none';
  }

  /** The scope from which a read makes writes visible, or `none`. */
  get visibleScope(): Scope {
    return this.isRead ? this.getScopeParameter(this.bits.visible) : 'none';
  }

  /** The scope and ordering of an atomic. Unless it is relaxed, the pointer's own mode is among the modes. */
  get atomicOrdering(): AtomicOrdering | undefined {
    if (!this.isAtomic) return undefined;
    const { instruction, mode } = this;
    const scope = decodeScope(instruction.getOperand(1).asInteger() ?? 0) ?? 'device';
    const mask = instruction.getOperand(2).asInteger();
    const unequalMask = instruction.opcode.startsWith('AtomicCompare') ? instruction.getOperand(3).asInteger() : 0;
    if (mask === undefined || unequalMask === undefined) {
      return { scope, semantics: ACQUIRE_RELEASE, modes: SYNCHRONIZABLE_MODES };
    }
    const { semantics, modes } = decodeMemorySemantics(mask | unequalMask, instruction.parent!.module);
    const ownModes = BUFFER_MODES.has(mode) ? BUFFER_MODES : SYNCHRONIZABLE_MODES.intersection([mode]);
    return { scope, semantics, modes: semantics.isEmpty ? modes : modes.union(ownModes) };
  }

  /** Makes an atomic relaxed. It stays volatile if it is. */
  clearAtomicOrdering(): void {
    if (!this.isAtomic) return;
    const { instruction } = this;
    for (const index of instruction.opcode.startsWith('AtomicCompare') ? [2, 3] : [2]) {
      const mask = instruction.getOperand(index).asInteger();
      const relaxedMask = (mask ?? VOLATILE_SEMANTICS_BIT) & VOLATILE_SEMANTICS_BIT;
      if (mask !== relaxedMask)
        instruction.setOperand(index, instruction.parent!.module.constants.getUint(relaxedMask));
    }
  }

  /** Removes the operands by which a write makes itself available, or a read makes writes visible. */
  clearAvailabilityAndVisibility(): void {
    const bit = this.isWrite ? this.bits.available : this.bits.visible;
    const { mask, maskIndex, instruction } = this;
    if ((mask & bit) === 0) return;
    const operands = instruction.operands.toSpliced(this.getParameterIndex(maskIndex!, bit), 1);
    instruction.setOperands(operands.with(maskIndex!, mask & ~bit));
  }

  private get bits(): typeof POINTER_BITS {
    return this.layout.extent === 'texel' ? TEXEL_BITS : POINTER_BITS;
  }

  private get maskIndex(): number | undefined {
    const { maskIndex, usesSecondMask } = this.layout;
    if (maskIndex === undefined || maskIndex >= this.instruction.operands.length) return undefined;
    const secondIndex = usesSecondMask ? this.getParameterIndex(maskIndex, Infinity) : Infinity;
    return secondIndex < this.instruction.operands.length ? secondIndex : maskIndex;
  }

  private get mask(): number {
    const { maskIndex } = this;
    return maskIndex === undefined ? 0 : this.instruction.getLiteral(maskIndex);
  }

  /** Returns the index of the first parameter of `bit`, which follows those of the lower bits of the mask. */
  private getParameterIndex(maskIndex: number, bit: number): number {
    const mask = this.instruction.getLiteral(maskIndex);
    const { enumerants } = getOperandKind(this.bits.kind);
    let index = maskIndex + 1;
    for (let lowerBit = 1; lowerBit < bit && lowerBit <= mask; lowerBit *= 2) {
      if (mask & lowerBit) index += enumerants.get(lowerBit)?.parameters.length ?? 0;
    }
    return index;
  }

  private getScopeParameter(bit: number): Scope {
    if ((this.mask & bit) === 0) return 'none';
    const scope = this.instruction.getOperand(this.getParameterIndex(this.maskIndex!, bit));
    return decodeScope(scope.asInteger() ?? 0) ?? 'device';
  }
}

const READ = { kind: 'read', extent: 'pointee', pointerIndex: 0 } as const;
const WRITE = { kind: 'write', extent: 'pointee', pointerIndex: 0 } as const;
const ATOMIC_UPDATE = { ...READ, kind: 'read-write', isAtomic: true } as const;
const COLLECTIVE = { extent: 'unbounded', isCollective: true } as const;
const COPY_SOURCE = { ...READ, pointerIndex: 1, usesSecondMask: true } as const;

const LAYOUTS = new Map<Opcode, readonly AccessLayout[]>([
  ['Load', [{ ...READ, maskIndex: 1 }]],
  ['Store', [{ ...WRITE, valueIndex: 1, maskIndex: 2 }]],
  ['CopyMemory', [COPY_SOURCE, WRITE].map((layout) => ({ ...layout, maskIndex: 2 }))],
  ['CopyMemorySized', [COPY_SOURCE, WRITE].map((layout) => ({ ...layout, extent: 'unbounded', maskIndex: 3 }))],
  ['ImageRead', [{ ...READ, extent: 'texel', maskIndex: 2 }]],
  ['ImageSparseRead', [{ ...READ, extent: 'texel', maskIndex: 2 }]],
  ['ImageWrite', [{ ...WRITE, extent: 'texel', valueIndex: 2, maskIndex: 3 }]],
  ['AtomicLoad', [{ ...READ, isAtomic: true }]],
  ['AtomicStore', [{ ...WRITE, isAtomic: true, valueIndex: 3 }]],
  ['AtomicFlagClear', [{ ...WRITE, isAtomic: true }]],
  ['AtomicFlagTestAndSet', [ATOMIC_UPDATE]],
  ['AtomicIIncrement', [ATOMIC_UPDATE]],
  ['AtomicIDecrement', [ATOMIC_UPDATE]],
  ['AtomicCompareExchange', [{ ...ATOMIC_UPDATE, valueIndex: 4 }]],
  ['AtomicCompareExchangeWeak', [{ ...ATOMIC_UPDATE, valueIndex: 4 }]],
  ['CooperativeMatrixLoadKHR', [{ ...READ, ...COLLECTIVE, maskIndex: 3 }]],
  ['CooperativeMatrixLoadNV', [{ ...READ, ...COLLECTIVE, maskIndex: 3 }]],
  ['CooperativeMatrixLoadTensorNV', [{ ...READ, ...COLLECTIVE, maskIndex: 3 }]],
  ['CooperativeMatrixStoreKHR', [{ ...WRITE, ...COLLECTIVE, valueIndex: 1, maskIndex: 4 }]],
  ['CooperativeMatrixStoreNV', [{ ...WRITE, ...COLLECTIVE, valueIndex: 1, maskIndex: 4 }]],
  ['CooperativeMatrixStoreTensorNV', [{ ...WRITE, ...COLLECTIVE, valueIndex: 1, maskIndex: 3 }]],
  ['CooperativeVectorLoadNV', [{ ...READ, extent: 'unbounded', maskIndex: 2 }]],
  ['CooperativeVectorStoreNV', [{ ...WRITE, extent: 'unbounded', valueIndex: 2, maskIndex: 3 }]],
]);
const BINARY_ATOMIC_LAYOUT: AccessLayout = { ...ATOMIC_UPDATE, valueIndex: 3 };
const OUT_PARAMETER_LAYOUT: AccessLayout = { ...WRITE, pointerIndex: 3 };
const NO_ACCESSES: readonly MemoryAccess[] = [];

/** Returns the accesses that `instruction` makes through its operands. */
export function getMemoryAccesses(instruction: Instruction): readonly MemoryAccess[] {
  const { name, category } = instruction.definition;
  if (category === 'Arithmetic' || category === 'Composite') return NO_ACCESSES;
  const layouts = LAYOUTS.get(name);
  if (layouts) return layouts.map((layout) => new MemoryAccess(instruction, layout));
  if (category === 'Atomic') return [new MemoryAccess(instruction, BINARY_ATOMIC_LAYOUT)];
  const { glslOpcode } = instruction;
  const hasOutParameter = glslOpcode === 'Modf' || glslOpcode === 'Frexp';
  return hasOutParameter ? [new MemoryAccess(instruction, OUT_PARAMETER_LAYOUT)] : NO_ACCESSES;
}
