/**
 * Merges component stores into one vector store.
 * @module @fenceline/pass-combine-stores
 */
import {
  createVectorPointer,
  getAccessedVector,
  getMemoryOperands,
  getVectorLength,
  type MemoryAnalysis,
  memoryAnalysis,
  type MemoryEvent,
  type MemoryLocation,
} from '@fenceline/analysis';
import type { Builder, Pass, ShaderFunction } from '@fenceline/ir';

/** Returns, for each component of `vector`, the last of `stores` that writes it, if each has one. */
function findWriters(memory: MemoryAnalysis, stores: MemoryEvent[], vector: MemoryLocation): MemoryEvent[] | undefined {
  const writers = new Array<MemoryEvent | undefined>(getVectorLength(vector.type)).fill(undefined);
  for (const store of stores) {
    const location = memory.getLocation(store);
    if (location === vector) writers.fill(store);
    else writers[location.index!] = store;
  }
  return writers.every((writer) => writer !== undefined) ? writers : undefined;
}

/**
 * Merges the stores of `target` that together write a whole vector, at the position of the last. `accepts` gets the
 * store that writes component 0 and the vector, and may refuse.
 */
export function combineVectorStores(
  target: ShaderFunction,
  memory: MemoryAnalysis,
  builder: Builder,
  accepts: (firstWriter: MemoryEvent, vector: MemoryLocation) => boolean = () => true,
): void {
  for (const stores of memory
    .getTrace(target)
    .collectGroups('store', (store) => getAccessedVector(memory, store), true)) {
    const last = stores.at(-1)!;
    const vector = getAccessedVector(memory, last)!;
    const writers = findWriters(memory, stores, vector);
    if (!writers || !memory.allowsCompositeOperations(vector.type!) || !accepts(writers[0]!, vector)) continue;
    builder.setCursorBefore(last.instruction);
    if (memory.getLocation(last) !== vector) {
      const components = writers.map(({ instruction }, index) => {
        const value = instruction.getOperand(1);
        return value.type === vector.type ? builder.createExtract(value, [index]) : value;
      });
      const value = builder.create('CompositeConstruct', vector.type, components);
      last.instruction.setOperands([
        createVectorPointer(builder, last, vector),
        value,
        ...getMemoryOperands(writers[0]!),
      ]);
    }
    for (const { instruction } of stores.slice(0, -1)) instruction.remove();
  }
}

/**
 * Merges the stores of one block that together write each component of a vector. It never writes a component that the
 * shader did not write, and moves no store across a read that may alias it, a release or a control barrier.
 */
export const combineStores: Pass = {
  name: 'combine-stores',
  apiVersion: 1,
  description: 'Merges component stores into one vector store.',
  preserves: ['control-flow'],
  run({ module, analyses, builder }) {
    const memory = analyses.get(memoryAnalysis);
    for (const target of module.functions) combineVectorStores(target, memory, builder);
  },
};

export default combineStores;
