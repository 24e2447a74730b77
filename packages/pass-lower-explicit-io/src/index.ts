/**
 * Lowers access chains to explicit byte offsets.
 * @module @fenceline/pass-lower-explicit-io
 */
import {
  ALIGNED_BIT,
  DECORATED_LAYOUT,
  getAccessPath,
  getBlockType,
  getExplicitLayout,
  isOffsetPointer,
  type LayoutRules,
  NaturalLayout,
  OFFSET_POINTER,
} from '@fenceline/analysis';
import type { Builder, Instruction, MemoryAccess, MemoryMode, Operand, Pass } from '@fenceline/ir';
import { AddressBuilder } from './addresses.ts';
import { type Piece, splitIntoPieces } from './pieces.ts';

export { OFFSET_POINTER };

const DECORATED_MODES: readonly MemoryMode[] = ['ssbo', 'global', 'ubo', 'push-constant'];
const NATURAL_MODES: readonly MemoryMode[] = ['shared', 'task-payload'];

type PointerFactory = (type: Instruction, offset: number) => Instruction;

/** Returns `memoryOperands` for the piece at `offset`, which may be less aligned than the whole. */
function getPieceOperands(memoryOperands: readonly Operand[], offset: number): readonly Operand[] {
  const [mask = 0, alignment] = memoryOperands as number[];
  return mask & ALIGNED_BIT && offset !== 0
    ? memoryOperands.with(1, Math.min(alignment!, offset & -offset))
    : memoryOperands;
}

/** Replaces the load or store of an aggregate by one for each of its pieces. */
function splitAccess(builder: Builder, instruction: Instruction, root: Piece, createPointer: PointerFactory): void {
  const memoryOperands = instruction.operands.slice(instruction.opcode === 'Load' ? 1 : 2);
  const createLoads = ({ type, offset, elements }: Piece): Instruction =>
    elements
      ? builder.create('CompositeConstruct', type, elements.map(createLoads))
      : builder.create('Load', type, [createPointer(type, offset), ...getPieceOperands(memoryOperands, offset)]);
  const createStores = ({ type, offset, elements }: Piece, value: Instruction): void => {
    if (elements) elements.forEach((element, index) => createStores(element, builder.createExtract(value, [index])));
    else
      builder.create('Store', undefined, [
        createPointer(type, offset),
        value,
        ...getPieceOperands(memoryOperands, offset),
      ]);
  };
  if (instruction.opcode === 'Load') instruction.replaceAllUsesWith(createLoads(root));
  else createStores(root, instruction.getOperand(1));
  instruction.remove();
}

function removeUnusedChains(pointer: Instruction): void {
  for (
    let chain = pointer;
    chain.opcode === 'AccessChain' || chain.opcode === 'InBoundsAccessChain';
    chain = chain.getOperand(0)
  ) {
    if (chain.hasUsers()) return;
    chain.remove();
  }
}

/** Lowers the accesses of one module. */
class Lowering {
  private readonly addresses: AddressBuilder;
  private readonly naturalLayout = new NaturalLayout();

  constructor(private readonly builder: Builder) {
    this.addresses = new AddressBuilder(builder);
  }

  lowerAccess(access: MemoryAccess): void {
    const { instruction, pointer, mode } = access;
    if (!DECORATED_MODES.includes(mode) && !NATURAL_MODES.includes(mode)) return;
    const path = getAccessPath(pointer);
    // The matrix layout behind a logical pointer of unknown origin is unknown too.
    if (isOffsetPointer(path.base) || !(path.isExact || mode === 'global')) return;
    const rules = this.getRules(path.root, mode);
    const layout = getExplicitLayout(path, rules);
    const root = layout && splitIntoPieces(layout, rules);
    const canSplit = instruction.opcode === 'Load' || instruction.opcode === 'Store';
    if (!layout || !root || (root.elements && !canSplit) || layout.offset > 0x7fffffff) return;

    this.builder.setCursorBefore(instruction);
    const createPointer = this.addresses.prepare(pointer, path, layout);
    if (root.elements) splitAccess(this.builder, instruction, root, createPointer);
    else access.pointer = createPointer(root.type, 0);
    removeUnusedChains(pointer);
  }

  private getRules(root: Instruction, mode: MemoryMode): LayoutRules {
    if (DECORATED_MODES.includes(mode) || getBlockType(root)?.hasDecoration('Block')) return DECORATED_LAYOUT;
    return this.naturalLayout;
  }
}

/**
 * Replaces the access chains into buffers, push constants, workgroup memory and task payloads by {@link OFFSET_POINTER},
 * and splits accesses to aggregates into scalars and vectors. Memory without layout decorations gets the std430 layout.
 * SPIR-V cannot express the result.
 */
export const lowerExplicitIo: Pass = {
  name: 'lower-explicit-io',
  apiVersion: 1,
  description: 'Lowers access chains to explicit byte offsets.',
  preserves: ['control-flow'],
  intrinsics: [OFFSET_POINTER],
  run({ module, builder }) {
    const lowering = new Lowering(builder);
    module.forEachInstruction((instruction) => {
      for (const access of instruction.getMemoryAccesses()) lowering.lowerAccess(access);
    });
  },
};

export default lowerExplicitIo;
