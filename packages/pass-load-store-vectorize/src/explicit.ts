// With byte offsets, any adjacent accesses can merge, whatever the types and the structure that they came from.
import {
  getMemoryOperands,
  getVectorLength,
  isOffsetPointer,
  type LinearForm,
  type MemoryAnalysis,
  type MemoryEvent,
  OFFSET_POINTER,
} from '@fenceline/analysis';
import { type Builder, getPointeeType, getStorageClass, type Instruction, type ShaderFunction } from '@fenceline/ir';
import { getDeclaredAlignment, getOffsetAlignment, mayWrapAround } from './alignment.ts';
import type { VectorizePolicy } from './policies.ts';

const MAX_COMPONENT_COUNT = 4;

/** A load or store of numbers through an offset pointer. */
interface Member {
  readonly event: MemoryEvent;
  readonly offset: LinearForm;
  readonly componentType: Instruction;
  readonly componentSize: number;
  readonly componentCount: number;
}

/** Members that cover consecutive components, by ascending offset. */
interface Run {
  readonly members: readonly Member[];
  readonly componentCount: number;
}

/** Returns how many components after the start of `lowest` the access `member` starts. */
function getComponentIndex(member: Member, lowest: Member): number {
  return (member.offset.constant - lowest.offset.constant) / lowest.componentSize;
}

/** Merges the loads and stores that use offset pointers. */
export class ExplicitVectorizer {
  constructor(
    private readonly memory: MemoryAnalysis,
    private readonly builder: Builder,
    private readonly policy: VectorizePolicy,
    private readonly hasRobustBuffers: boolean,
  ) {}

  mergeAccesses(target: ShaderFunction, kind: 'load' | 'store'): void {
    const members = new Map<MemoryEvent, Member>();
    const groups = this.memory.getTrace(target).collectGroups(kind, (event) => {
      const member = this.describeMember(event);
      if (!member) return undefined;
      members.set(event, member);
      return `${event.pointer!.getOperand(0).id} ${member.offset.termsId} ${member.componentSize}`;
    });
    for (const group of groups) {
      const sorted = group.map((event) => members.get(event)!);
      sorted.sort((left, right) => left.offset.constant - right.offset.constant);
      for (let start = 0; start < sorted.length;) {
        const run = this.findLongestRun(sorted, start);
        if (run && kind === 'load') this.mergeLoads(run);
        if (run && kind === 'store') this.mergeStores(run);
        start += run?.members.length ?? 1;
      }
    }
  }

  private describeMember(event: MemoryEvent): Member | undefined {
    const pointer = event.pointer!;
    if (!isOffsetPointer(pointer)) return undefined;
    const type = getPointeeType(pointer)!;
    const componentType = getVectorLength(type) > 0 ? type.getOperand(0) : type;
    const description = componentType.asType();
    const range = this.memory.alias.getByteRange(this.memory.alias.getPath(pointer));
    if (!range || (description.kind !== 'int' && description.kind !== 'float')) return undefined;
    const componentCount = getVectorLength(type) || 1;
    return { event, offset: range.offset, componentType, componentSize: description.width / 8, componentCount };
  }

  /** Returns the longest run from `sorted[start]` that has two or more members, no gap, and the policy's approval. */
  private findLongestRun(sorted: readonly Member[], start: number): Run | undefined {
    const lowest = sorted[start]!;
    let accepted: { end: number; componentCount: number } | undefined;
    let componentCount = lowest.componentCount;
    for (let index = start + 1; index < sorted.length; index++) {
      const componentIndex = getComponentIndex(sorted[index]!, lowest);
      if (!Number.isInteger(componentIndex) || componentIndex > componentCount) break;
      componentCount = Math.max(componentCount, componentIndex + sorted[index]!.componentCount);
      if (componentCount > MAX_COMPONENT_COUNT) break;
      if (componentCount === 1 || this.isAccepted(lowest, componentCount))
        accepted = { end: index + 1, componentCount };
    }
    return accepted && { members: sorted.slice(start, accepted.end), componentCount: accepted.componentCount };
  }

  private isAccepted({ event, offset, componentSize }: Member, componentCount: number): boolean {
    const { mode } = event;
    const isBoundsChecked = this.hasRobustBuffers && (mode === 'ssbo' || mode === 'ubo');
    if (isBoundsChecked && mayWrapAround(offset, componentSize * componentCount)) return false;
    const alignment = mode === 'global' ? getDeclaredAlignment(event) : getOffsetAlignment(offset);
    return this.policy({ kind: event.kind as 'load' | 'store', mode, componentSize, componentCount, alignment });
  }

  private mergeLoads(run: Run): void {
    const { builder } = this;
    const lowest = run.members[0]!;
    const first = run.members.reduce((left, right) => (right.event.position < left.event.position ? right : left));
    const pointer = this.createPointer(run, first);
    const merged = builder.create('Load', getPointeeType(pointer), [pointer, ...getMemoryOperands(lowest.event)]);
    const values = run.members.map((member) => {
      const components = this.createComponents(merged, getComponentIndex(member, lowest), member);
      return this.createVector(member.event.instruction.type!, components);
    });
    run.members.forEach(({ event }, index) => event.instruction.replaceWith(values[index]!));
  }

  private mergeStores(run: Run): void {
    const lowest = run.members[0]!;
    const last = run.members.reduce((left, right) => (right.event.position > left.event.position ? right : left));
    const pointer = this.createPointer(run, last);
    const components = run.members.flatMap(({ event, componentCount }) =>
      this.createComponents(event.instruction.getOperand(1), 0, { ...lowest, componentCount }),
    );
    const value = this.createVector(getPointeeType(pointer)!, components);
    this.builder.create('Store', undefined, [pointer, value, ...getMemoryOperands(lowest.event)]);
    for (const { event } of run.members) event.instruction.remove();
  }

  /** Creates a pointer to the whole of `run` before `anchor`, from the operands that are available there. */
  private createPointer({ members, componentCount }: Run, anchor: Member): Instruction {
    const { builder } = this;
    const { componentType, offset: lowestOffset } = members[0]!;
    const anchorPointer = anchor.event.instruction.getOperand(0);
    builder.setCursorBefore(anchor.event.instruction);
    let offset = anchorPointer.getOperand(1);
    const distance = anchor.offset.constant - lowestOffset.constant;
    if (lowestOffset.termsId === 0) offset = builder.constants.getUint(lowestOffset.constant);
    else if (distance !== 0)
      offset = builder.create('ISub', offset.type, [offset, builder.constants.getUint(distance)]);
    const pointee = componentCount === 1 ? componentType : builder.types.getVector(componentType, componentCount);
    const type = builder.types.getPointer(getStorageClass(anchorPointer)!, pointee);
    const pointer = builder.create(OFFSET_POINTER, type, [anchorPointer.getOperand(0), offset]);
    builder.module.copyAnnotations(anchorPointer, pointer);
    return pointer;
  }

  /** Returns `componentCount` components of `value` from `startIndex`, each as a `componentType`. */
  private createComponents(
    value: Instruction,
    startIndex: number,
    { componentType, componentCount }: Member,
  ): Instruction[] {
    return Array.from({ length: componentCount }, (_, index) => {
      const component =
        getVectorLength(value.type) > 0 ? this.builder.createExtract(value, [startIndex + index]) : value;
      return component.type === componentType ? component : this.builder.create('Bitcast', componentType, [component]);
    });
  }

  private createVector(type: Instruction, components: Instruction[]): Instruction {
    return components.length === 1 ? components[0]! : this.builder.create('CompositeConstruct', type, components);
  }
}
