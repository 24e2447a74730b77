import { getElementType, getPointeeType, type Instruction } from '@fenceline/ir';
import type { AliasAnalysis } from '../alias/alias-analysis.ts';
import type { LinearForm } from '../alias/linear-forms.ts';
import { isOffsetPointer } from '../alias/offset-pointer.ts';

/** The memory that a pointer designates. Pointers with provably equal paths have the same location object. */
export interface MemoryLocation {
  /** The composite of which this is an element. */
  readonly parent: MemoryLocation | undefined;
  /** The index in `parent`, if it is constant and in bounds. */
  readonly index: number | undefined;
  /** The type of the memory, unless the pointer is untyped. */
  readonly type: Instruction | undefined;
  /** The elements that have been looked up. A constant index is its own key. */
  elements: Map<number, MemoryLocation> | undefined;
}

function isInBounds(compositeType: Instruction | undefined, index: number): boolean {
  const type = compositeType?.asType();
  if (index < 0 || !type) return false;
  if (type.kind === 'array') return index < (type.length?.asInteger() ?? 0);
  return type.kind === 'struct' || ((type.kind === 'vector' || type.kind === 'matrix') && index < type.length);
}

function getElementLocation(parent: MemoryLocation, { termsId, constant }: LinearForm): MemoryLocation {
  // A key beyond 2^53 is not exact, so its location is not shared.
  const key = termsId === 0 ? constant : termsId * 2 ** 32 + constant;
  let element = parent.elements?.get(key);
  if (element) return element;
  const index = termsId === 0 && isInBounds(parent.type, constant) ? constant : undefined;
  element = { parent, index, type: parent.type && getElementType(parent.type, index), elements: undefined };
  if (Number.isSafeInteger(key)) (parent.elements ??= new Map()).set(key, element);
  return element;
}

/** Interns the locations of pointers as a tree, so that a pass finds earlier accesses without comparing paths. */
export class LocationTable {
  private readonly locations = new Map<Instruction, MemoryLocation>();
  private readonly byteLocations = new Map<string, MemoryLocation>();

  constructor(private readonly alias: AliasAnalysis) {}

  getLocation(pointer: Instruction): MemoryLocation {
    let location = this.locations.get(pointer);
    if (location) return location;
    const { base, indices } = this.alias.getPath(pointer);
    location = this.locations.get(base);
    if (!location) this.locations.set(base, (location = this.getBaseLocation(base)));
    for (const index of indices) location = getElementLocation(location, this.alias.forms.getForm(index));
    this.locations.set(pointer, location);
    return location;
  }

  private getBaseLocation(base: Instruction): MemoryLocation {
    const location = { parent: undefined, index: undefined, type: getPointeeType(base), elements: undefined };
    if (!isOffsetPointer(base)) return location;
    const { termsId, constant } = this.alias.forms.getForm(base.getOperand(1));
    const key = `${base.getOperand(0).id} ${termsId} ${constant} ${base.type!.id}`;
    if (!this.byteLocations.has(key)) this.byteLocations.set(key, location);
    return this.byteLocations.get(key)!;
  }
}
