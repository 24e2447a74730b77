import { getElementType, type Instruction } from '@fenceline/ir';
import { findElement, getElementCount } from './composites.ts';
import { Slot } from './slot.ts';

/** An aggregate that is also loaded or stored whole is split only up to this many elements. */
const MAX_SPLIT_COUNT = 16;
/** Parts below this depth stay in memory, which bounds the recursion over parts. */
const MAX_DEPTH = 32;

/** A variable, or the part of one that an access chain selects. The parts of a variable form a tree. */
export class VariablePart {
  /** The elements that constant indices select. */
  children: Map<number, VariablePart> | undefined = undefined;
  /** Whether a load or a store covers exactly this part, or indexes it as a vector. */
  isAccessed = false;
  /** Whether the part cannot be promoted: it is indexed dynamically, or its address escapes. */
  isInMemory = false;
  /** After {@link assignSlots}: the part that holds this one in a single value, which may be itself. */
  owner: VariablePart | undefined = undefined;
  /** The value of a part that is its own owner. */
  slot: Slot | undefined = undefined;
  /** After {@link assignSlots}: whether nothing within the part stays in memory. */
  isPromoted = false;
  /** Whether the part can be promoted only element by element. */
  private requiresSplit = false;
  readonly root: VariablePart;
  private readonly depth: number;

  constructor(
    readonly variable: Instruction,
    readonly type: Instruction,
    private readonly parent?: VariablePart,
    /** The position in the parent: a value only for a component of a vector. */
    readonly index: number | Instruction = 0,
  ) {
    this.root = parent?.root ?? this;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Returns the part that the value `index` selects. Within memory, parts are not told apart. */
  selectElement(index: Instruction): VariablePart {
    if (this.isInMemory) return this;
    const constant = index.asInteger();
    const count = getElementCount(this.type);
    if (constant === undefined && this.type.opcode === 'TypeVector') {
      this.isAccessed = true;
      return new VariablePart(this.variable, this.type.getOperand(0), this, index);
    }
    const isInBounds = constant !== undefined && constant >= 0 && constant < (count ?? 2 ** 31);
    if (!isInBounds || this.depth === MAX_DEPTH || !getElementType(this.type, constant)) {
      this.isInMemory = true;
      this.parent?.requireSplit();
      return this;
    }
    // A literal index past a specialised length would make the module invalid, even in code that never runs.
    if (count === undefined && this.type.opcode !== 'TypeCooperativeMatrixKHR') this.requireSplit();
    return this.getChild(constant);
  }

  /** The part that decides whether this one is promoted: the vector, for a component with a dynamic index. */
  get staticPart(): VariablePart {
    return typeof this.index === 'number' ? this : this.parent!;
  }

  /** Decides how this part is represented, and appends its slots to `slots`. */
  assignSlots(slots: Slot[], isInsideAccess = false): void {
    if (this.isInMemory || (this.requiresSplit && this.isAccessed)) return;
    const isCovered = isInsideAccess || this.isAccessed;
    const count = getElementCount(this.type) ?? Infinity;
    if (!this.children || (isCovered && (this.type.opcode === 'TypeVector' || count > MAX_SPLIT_COUNT))) {
      const hasInitializer = this.variable.opcode === 'Variable' && this.variable.operands.length > 1;
      slots.push((this.slot = new Slot(this.type, hasInitializer ? () => this.getInitialValue() : undefined)));
      this.setOwner(this);
      return;
    }
    for (let index = 0; isCovered && index < count; index++) this.getChild(index);
    this.isPromoted = true;
    for (const child of this.children.values()) {
      child.assignSlots(slots, isCovered);
      this.isPromoted &&= child.isPromoted;
    }
  }

  /** Returns the indices that lead from {@link owner} to this part. */
  getPathFromOwner(): number[] {
    return this.owner === this ? [] : [...this.parent!.getPathFromOwner(), this.index as number];
  }

  private getChild(index: number): VariablePart {
    let child = (this.children ??= new Map()).get(index);
    if (!child) {
      child = new VariablePart(this.variable, getElementType(this.type, index)!, this, index);
      this.children.set(index, child);
    }
    return child;
  }

  private requireSplit(): void {
    this.requiresSplit = true;
    this.parent?.requireSplit();
  }

  private setOwner(owner: VariablePart): void {
    this.owner = owner;
    this.isPromoted = true;
    this.children?.forEach((child) => child.setOwner(owner));
  }

  private getInitialValue(): Instruction {
    if (!this.parent) return this.variable.getOperand(1);
    const composite = this.parent.getInitialValue();
    const { module } = composite.parent!;
    const index = this.index as number;
    return (
      findElement(composite, index) ??
      module.addGlobal('SpecConstantOp', this.type, ['CompositeExtract', composite, index])
    );
  }
}
