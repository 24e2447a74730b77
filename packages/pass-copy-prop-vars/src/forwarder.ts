import {
  getAccessPath,
  getVectorLength,
  type MemoryAnalysis,
  type MemoryEvent,
  type MemoryLocation,
  type MemoryTrace,
} from '@fenceline/analysis';
import type { Block, Builder, Instruction, PassContext, ShaderFunction } from '@fenceline/ir';
import { Availability } from './availability.ts';

/** The value that a location held at one event. */
interface KnownValue {
  readonly value: Instruction;
  readonly position: number;
  readonly block: Block;
  /** The value known before this one, which applies again where `block` does not dominate. */
  readonly previous: KnownValue | undefined;
}

/** A known value, and the constant indices that select the loaded part of it. */
interface Source {
  readonly known: KnownValue;
  readonly indices: readonly number[];
}

const AGGREGATE_TYPES = new Set(['TypeArray', 'TypeStruct', 'TypeMatrix']);

function isLocal({ mode }: MemoryEvent): boolean {
  return mode === 'function' || mode === 'private';
}

/** A `NonUniform` pointer would need the decoration on each new access chain. */
function isCheapToReload(load: MemoryEvent): boolean {
  const isUniform = load.mode === 'ubo' || load.mode === 'push-constant';
  return isLocal(load) || (isUniform && !load.pointer!.hasDecoration('NonUniform'));
}

/** Forwards values in one function. It visits the events in layout order, in which dominators come first. */
export class Forwarder {
  private readonly builder: Builder;
  private readonly trace: MemoryTrace;
  private readonly availability: Availability;
  private readonly knownValues = new Map<MemoryLocation, KnownValue | undefined>();
  /** The loads of whole arrays, structs and matrices, by their results. */
  private readonly aggregateLoads = new Map<Instruction, MemoryEvent>();

  constructor(
    { builder, analyses }: PassContext,
    private readonly memory: MemoryAnalysis,
    target: ShaderFunction,
  ) {
    this.builder = builder;
    this.trace = memory.getTrace(target);
    this.availability = new Availability(this.trace, target, analyses);
  }

  run(): void {
    for (const event of this.trace.events) {
      if (event.kind !== 'load' && event.kind !== 'store') continue;
      const location = this.memory.getLocation(event);
      const block = event.instruction.block!;
      const known = this.findDominatingValue(location, block);
      const value = event.kind === 'load' ? this.forwardLoad(event, location) : this.pruneStore(event, known);
      const previous = known?.block === block ? known.previous : known;
      this.knownValues.set(location, { value, position: event.position, block, previous });
    }
  }

  /** Deletes `store` if it writes the value that memory holds. Returns the stored value. */
  private pruneStore(store: MemoryEvent, known: KnownValue | undefined): Instruction {
    const value = store.instruction.getOperand(1);
    // A store with flags may be what a later release publishes.
    if (known?.value === value && store.flags === 0 && this.isCurrent(store, known)) store.instruction.remove();
    return value;
  }

  /** Replaces `load` if its result is known. Returns the loaded value. */
  private forwardLoad(load: MemoryEvent, location: MemoryLocation): Instruction {
    const { instruction } = load;
    if (instruction.type !== location.type) return instruction;
    const source = this.findSource(location, instruction.block!);
    let value: Instruction | undefined;
    if (source && this.isCurrent(load, source.known)) {
      // A driver needs the decoration on the very value that an image operation uses.
      const losesDecoration =
        instruction.hasDecoration('NonUniform') && !source.known.value.hasDecoration('NonUniform');
      if (!losesDecoration) value = this.createValue(source, instruction);
    } else if (location.elements && getVectorLength(location.type) > 0) {
      value = this.assembleVector(load, location);
    }
    if (value) {
      instruction.replaceWith(value);
      return value;
    }
    if (isLocal(load) && this.aggregateLoads.size > 0 && this.redirectToOriginal(load, location)) return instruction;
    if (AGGREGATE_TYPES.has(instruction.type!.opcode) && isCheapToReload(load))
      this.aggregateLoads.set(instruction, load);
    return instruction;
  }

  /** Makes `load` read the aggregate from which its own was copied, if both are unchanged. The copy may then be dead. */
  private redirectToOriginal(load: MemoryEvent, location: MemoryLocation): boolean {
    const { instruction, position } = load;
    for (let copy = location.parent, indexCount = 1; copy; copy = copy.parent, indexCount++) {
      const known = this.findDominatingValue(copy, instruction.block!);
      const original = known && this.aggregateLoads.get(known.value);
      if (!original || this.memory.getLocation(original) === copy || !this.isCurrent(load, known)) continue;
      const originalHere = { ...original, instruction, position };
      if (!this.availability.isUnchanged(originalHere, original.position, original.instruction.block!)) continue;
      const indices = getAccessPath(instruction.getOperand(0)).indices.slice(-indexCount);
      this.builder.setCursorBefore(instruction);
      instruction.setOperands([this.builder.createAccessChain(original.instruction.getOperand(0), indices)]);
      return true;
    }
    return false;
  }

  /** Builds the vector that `load` reads from the known values of its components. */
  private assembleVector(load: MemoryEvent, location: MemoryLocation): Instruction | undefined {
    const { instruction } = load;
    if (!this.memory.allowsCompositeOperations(location.type!)) return undefined;
    const sources: Source[] = [];
    for (let index = 0; index < getVectorLength(location.type); index++) {
      const component = location.elements!.get(index) ?? {
        parent: location,
        index,
        type: undefined,
        elements: undefined,
      };
      const source = this.findSource(component, instruction.block!);
      if (!source) return undefined;
      const writesOtherComponent = (other: MemoryEvent): boolean => {
        const written = other.kind === 'store' ? this.memory.getLocation(other) : undefined;
        return written?.parent === location && written.index !== undefined && written.index !== index;
      };
      if (!this.isCurrent(load, source.known, writesOtherComponent)) return undefined;
      sources.push(source);
    }
    const components = sources.map((source) => this.createValue(source, instruction));
    return this.builder.setCursorBefore(instruction).create('CompositeConstruct', location.type, components);
  }

  /** Returns the latest known value of `location`, or of a composite from which constant indices select it. */
  private findSource(location: MemoryLocation, block: Block): Source | undefined {
    let source: Source | undefined;
    let indices: readonly number[] = [];
    for (let current = location; ; current = current.parent!) {
      const known = this.findDominatingValue(current, block);
      const isUsable = known && (current === location || this.memory.allowsCompositeOperations(current.type!));
      if (isUsable && known.position > (source?.known.position ?? -1)) source = { known, indices };
      if (current.index === undefined) return source;
      indices = [current.index, ...indices];
    }
  }

  private findDominatingValue(location: MemoryLocation, block: Block): KnownValue | undefined {
    const latest = this.knownValues.get(location);
    let known = latest;
    while (known && !this.availability.dominates(known.block, block)) known = known.previous;
    if (known !== latest) this.knownValues.set(location, known);
    return known;
  }

  private isCurrent(event: MemoryEvent, known: KnownValue, isExempt?: (other: MemoryEvent) => boolean): boolean {
    return this.availability.isUnchanged(event, known.position, known.block, isExempt);
  }

  private createValue({ known, indices }: Source, load: Instruction): Instruction {
    return indices.length === 0 ? known.value : this.builder.setCursorBefore(load).createExtract(known.value, indices);
  }
}
