// Logical addressing can express one kind of wide access: the whole vector whose components are accessed.
import {
  createVectorPointer,
  getAccessedVector,
  getMemoryOperands,
  getScalarSize,
  getVectorLength,
  type MemoryAnalysis,
  type MemoryEvent,
  type MemoryLocation,
} from '@fenceline/analysis';
import type { Builder, ShaderFunction } from '@fenceline/ir';
import { getDeclaredAlignment, getOffsetAlignment } from './alignment.ts';
import type { WideAccess } from './policies.ts';

/** Describes the access to the whole of `vector`. `event` accesses it, or one of its components. */
export function describeVectorAccess(memory: MemoryAnalysis, event: MemoryEvent, vector: MemoryLocation): WideAccess {
  const { alias } = memory;
  const componentCount = getVectorLength(vector.type);
  const componentSize = getScalarSize(vector.type!.getOperand(0)) ?? 4;
  const layout = alias.getLayout(alias.getPath(event.pointer!));
  const location = memory.getLocation(event);
  const componentOffset = location === vector ? 0 : location.index! * componentSize;
  // Memory without decorations has the target's natural layout.
  let alignment = componentSize * (componentCount === 2 ? 2 : 4);
  if (event.mode === 'global') alignment = getDeclaredAlignment(event);
  else if (layout)
    alignment = getOffsetAlignment(alias.forms.getOffsetForm(layout.offset - componentOffset, layout.terms));
  return { kind: event.kind as WideAccess['kind'], mode: event.mode, componentSize, componentCount, alignment };
}

/** Replaces loads of the components of one vector by extractions from one load, at the position of the first. */
export function mergeComponentLoads(
  target: ShaderFunction,
  memory: MemoryAnalysis,
  builder: Builder,
  policy: (access: WideAccess) => boolean,
): void {
  for (const loads of memory.getTrace(target).collectGroups('load', (load) => getAccessedVector(memory, load))) {
    const first = loads[0]!;
    const vector = getAccessedVector(memory, first)!;
    const getIndex = (load: MemoryEvent): number | undefined =>
      memory.getLocation(load) === vector ? undefined : memory.getLocation(load).index;
    const indices = new Set(loads.map(getIndex));
    const readsAll = indices.has(undefined) || indices.size === getVectorLength(vector.type);
    // Another invocation may be writing a component that the shader does not read.
    if (indices.size === 1 || (!readsAll && (memory.isShared(first.mode) || getMemoryOperands(first).length > 0)))
      continue;
    const lowest = loads.find((load) => (getIndex(load) ?? 0) === 0) ?? first;
    if (!memory.allowsCompositeOperations(vector.type!) || !policy(describeVectorAccess(memory, lowest, vector)))
      continue;

    builder.setCursorBefore(first.instruction);
    const pointer = createVectorPointer(builder, first, vector);
    const merged = builder.create('Load', vector.type, [pointer, ...getMemoryOperands(lowest)]);
    for (const load of loads) {
      const index = getIndex(load);
      if (index === undefined) load.instruction.replaceWith(merged);
      else load.instruction.rewrite('CompositeExtract', [merged, index]);
    }
  }
}
