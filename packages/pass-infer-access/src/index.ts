/**
 * Infers which buffers and images are read-only or write-only.
 * @module @fenceline/pass-infer-access
 */
import { getBlockType, hasBlockDecoration, memoryAnalysis } from '@fenceline/analysis';
import type { Instruction, Pass } from '@fenceline/ir';

/** Whether SPIR-V allows `NonWritable` and `NonReadable` on the buffer or image `variable`. */
function acceptsAccessDecorations(variable: Instruction): boolean {
  const type = getBlockType(variable);
  if (type?.opcode !== 'TypeImage') return type?.opcode === 'TypeStruct';
  const [, dimension, , , , sampled] = type.operands;
  return sampled === 2 && dimension !== 'SubpassData' && dimension !== 'TileImageDataEXT';
}

/**
 * Decorates a storage buffer or image `NonWritable` when nothing that may alias it is written, and `NonReadable` when
 * nothing that may alias it is read. It leaves volatile memory alone, and coherent memory in a shader with a barrier.
 * The other memory passes move the loads of a reorderable `NonWritable` buffer across barriers.
 */
export const inferAccess: Pass = {
  name: 'infer-access',
  apiVersion: 1,
  description: 'Marks buffers and images as read-only or write-only.',
  preserves: ['control-flow'],
  run({ module, analyses, report }) {
    for (const [variable, access] of analyses.get(memoryAnalysis).getBindingAccess()) {
      const decoration = access.isReadOnly ? 'NonWritable' : access.isWriteOnly ? 'NonReadable' : undefined;
      if (!decoration || !acceptsAccessDecorations(variable) || hasBlockDecoration(variable, decoration)) continue;
      module.addDecoration(variable, decoration);
      const property = access.isReorderable
        ? 'read-only and reorderable'
        : access.isReadOnly
          ? 'read-only'
          : 'write-only';
      const message = `${variable.name || getBlockType(variable)?.name || `%${variable.id}`} is ${property}`;
      report({ severity: 'remark', rule: 'inferred-access', message, instruction: variable });
    }
  },
};

export default inferAccess;
