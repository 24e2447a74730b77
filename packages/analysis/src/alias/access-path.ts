import { getPointerMode, getPointerRoot, getStorageClass, type Instruction, type MemoryMode } from '@fenceline/ir';

/** The memory that a pointer or an image value designates. */
export interface AccessPath {
  /** The variable behind the pointer or, if it is unknown, the parameter, phi or other value that hides it. */
  readonly root: Instruction;
  /** The kind of memory. It is `image` for an image value and for a texel pointer. */
  readonly mode: MemoryMode;
  /** The value at which `indices` start: `root`, the result of the last pointer arithmetic or cast, or a link of a very long chain. */
  readonly base: Instruction;
  /** The indices of all access chains from `base`, outermost first. For an image they select the descriptor. */
  readonly indices: readonly Instruction[];
  /** Whether `base` is the variable itself, so that `indices` give the position in it. Never true for an image. */
  readonly isExact: boolean;
}

/** A longer chain of access chains and copies gives an inexact path, which keeps the cost of one path constant. */
const MAX_CHAIN_LENGTH = 64;

/** Whether `value` declares memory. */
export function isVariable(value: Instruction): boolean {
  return value.opcode === 'Variable' || value.opcode === 'UntypedVariableKHR';
}

/** Returns the pointer to the descriptor that the image or texel pointer `value` comes from. */
function getDescriptorPointer(value: Instruction): Instruction {
  for (let current = value; ; current = current.getOperand(0)) {
    const { opcode } = current;
    const isHandleLoad = opcode === 'Load' && getStorageClass(current.getOperand(0)) === 'UniformConstant';
    if (isHandleLoad || opcode === 'ImageTexelPointer') return current.getOperand(0);
    if (opcode !== 'CopyObject' && opcode !== 'Image' && opcode !== 'SampledImage') return current;
  }
}

function isPathStep({ opcode }: Instruction): boolean {
  return opcode === 'AccessChain' || opcode === 'InBoundsAccessChain' || opcode === 'CopyObject';
}

function findRoot(base: Instruction): Instruction {
  let root = getPointerRoot(base);
  while (root.opcode === 'Bitcast' && getStorageClass(root.getOperand(0))) root = getPointerRoot(root.getOperand(0));
  return root;
}

/** Returns the access path of `pointer`, which may also be an image value. */
export function getAccessPath(pointer: Instruction): AccessPath {
  const mode = getStorageClass(pointer) === undefined ? 'image' : getPointerMode(pointer);
  const indices: Instruction[] = [];
  let base = mode === 'image' ? getDescriptorPointer(pointer) : pointer;
  for (let length = 0; length < MAX_CHAIN_LENGTH && isPathStep(base); length++) {
    for (let index = base.operands.length - 1; index > 0; index--) indices.push(base.getOperand(index));
    base = base.getOperand(0);
  }
  const root = base.opcode === 'Variable' ? base : findRoot(base);
  return { root, mode, base, indices: indices.reverse(), isExact: base.opcode === 'Variable' && mode !== 'image' };
}
