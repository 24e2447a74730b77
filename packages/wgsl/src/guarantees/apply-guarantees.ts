import {
  Builder,
  getFencedModes,
  getStorageClass,
  getPointeeType,
  NO_MODES,
  type Instruction,
  type ModeSet,
  type ShaderModule,
} from '@fenceline/ir';
import { clampAccessChain, clampComponentIndex, clampTexelAddress } from './clamp-indices.ts';
import { defineSignedDivision } from './signed-division.ts';
import { zeroWorkgroupMemory } from './zero-workgroup-memory.ts';

const REWRITES: Partial<Record<string, (builder: Builder, instruction: Instruction) => void>> = {
  AccessChain: clampAccessChain,
  InBoundsAccessChain: clampAccessChain,
  VectorExtractDynamic: clampComponentIndex,
  VectorInsertDynamic: clampComponentIndex,
  ImageFetch: clampTexelAddress,
  ImageRead: clampTexelAddress,
  SDiv: defineSignedDivision,
  SRem: defineSignedDivision,
};

/** In the GLSL450 memory model, a barrier orders the accesses to a buffer or image only if it is `Coherent`. */
function markCoherentResources(module: ShaderModule, fencedModes: ModeSet): void {
  for (const variable of module.variables) {
    const pointee = getPointeeType(variable)!;
    const isStorageImage = pointee.opcode === 'TypeImage' && pointee.getLiteral(5) === 2;
    const isFenced = isStorageImage
      ? fencedModes.has('image')
      : getStorageClass(variable) === 'StorageBuffer' && fencedModes.has('ssbo');
    if (isFenced && !variable.hasDecoration('NonWritable')) module.addDecoration(variable, 'Coherent');
  }
}

/** Vulkan requires an entry point, and WGSL does not. */
function addEmptyEntryPoint(builder: Builder): void {
  const { module } = builder;
  const empty = module.createFunction(module.types.getVoid());
  builder.setCursorAtEnd(empty.createBlock()).create('Return', undefined);
  module.addGlobal('EntryPoint', undefined, ['GLCompute', empty.declaration, 'unused_entry_point']);
  module.addGlobal('ExecutionMode', undefined, [empty.declaration, 'LocalSize', 1, 1, 1]);
}

/**
 * Makes explicit what WGSL guarantees and SPIR-V does not: indices and texel addresses are clamped, signed division is
 * defined for all operands, workgroup memory is zeroed, and barriers order buffers and images. Call it after all passes
 * and before writing SPIR-V. It sets `sourceLanguage` to `spirv`, and does nothing to a module that already has that.
 */
export function applyWgslGuarantees(module: ShaderModule): void {
  if (module.sourceLanguage !== 'wgsl') return;
  const builder = new Builder(module);
  let fencedModes = NO_MODES;
  module.forEachInstruction((instruction) => {
    REWRITES[instruction.opcode]?.(builder.setCursorBefore(instruction), instruction);
    if (instruction.opcode === 'barrier') fencedModes = fencedModes.union(getFencedModes(instruction.asBarrier()!));
  });
  markCoherentResources(module, fencedModes);
  zeroWorkgroupMemory(builder);
  if (module.entryPoints.length === 0) addEmptyEntryPoint(builder);
  module.sourceLanguage = 'spirv';
}
