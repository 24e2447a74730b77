import type { Decoration, StorageClass } from '../grammar/grammar.generated.ts';
import type { Instruction } from '../module/instruction.ts';
import { getElementType, getPointeeType, getStorageClass } from '../module/types.ts';
import type { MemoryMode } from './model.ts';

const MODES_BY_STORAGE_CLASS = new Map<StorageClass | undefined, MemoryMode>([
  ['Function', 'function'],
  ['Private', 'private'],
  ['Input', 'input'],
  ['Output', 'output'],
  ['Workgroup', 'shared'],
  ['StorageBuffer', 'ssbo'],
  ['PhysicalStorageBuffer', 'global'],
  ['CrossWorkgroup', 'global'],
  ['PushConstant', 'push-constant'],
  ['UniformConstant', 'constant'],
  ['Image', 'image'],
  ['AtomicCounter', 'atomic-counter'],
  ['TaskPayloadWorkgroupEXT', 'task-payload'],
]);

/** Returns the pointer, or the image, from which `value` is directly derived. */
function getBase(value: Instruction): Instruction | undefined {
  switch (value.opcode) {
    case 'AccessChain':
    case 'InBoundsAccessChain':
    case 'PtrAccessChain':
    case 'InBoundsPtrAccessChain':
    case 'RawAccessChainNV':
    case 'CopyObject':
    case 'ImageTexelPointer':
    case 'SampledImage':
    case 'Image':
      return value.getOperand(0);
    case 'UntypedAccessChainKHR':
    case 'UntypedInBoundsAccessChainKHR':
    case 'UntypedPtrAccessChainKHR':
    case 'UntypedInBoundsPtrAccessChainKHR':
      return value.getOperand(1);
    case 'Load': {
      const isHandle = getStorageClass(value.getOperand(0)) === 'UniformConstant';
      return isHandle ? value.getOperand(0) : undefined;
    }
    default:
      return value.definition.intrinsic?.derivesPointer ? value.getOperand(0) : undefined;
  }
}

/** Follows access chains, copies and loads of image handles back to a variable, a parameter or a computed pointer. */
export function getPointerRoot(pointer: Instruction): Instruction {
  let root = pointer;
  for (let base = getBase(root); base; base = getBase(root)) root = base;
  return root;
}

/** Returns the kind of memory that the value `pointer` points into. */
export function getPointerMode(pointer: Instruction): MemoryMode {
  const storageClass = getStorageClass(pointer);
  if (storageClass !== 'Uniform') return MODES_BY_STORAGE_CLASS.get(storageClass) ?? 'other';
  // Before SPIR-V 1.3 a storage buffer is a Uniform variable whose type is a BufferBlock.
  const root = getPointerRoot(pointer);
  let type = root.opcode === 'Variable' ? getPointeeType(root) : undefined;
  while (type?.asType().kind === 'array') type = getElementType(type, undefined);
  return type?.hasDecoration('Block') ? 'ubo' : 'ssbo';
}

/** Whether a struct member that the access chain `chain` selects has `decoration`. */
function selectsDecoratedMember(chain: Instruction, decoration: Decoration): boolean {
  if (!chain.opcode.endsWith('AccessChain')) return false;
  let type = getPointeeType(chain.getOperand(0));
  for (let index = chain.opcode.includes('Ptr') ? 2 : 1; type && index < chain.operands.length; index++) {
    const memberIndex = type.opcode === 'TypeStruct' ? chain.getOperand(index).asInteger() : undefined;
    if (memberIndex !== undefined && type.hasDecoration(decoration, memberIndex)) return true;
    type = getElementType(type, memberIndex);
  }
  return false;
}

/** Whether a member of `type`, at any depth, has `decoration`. */
function containsDecoratedMember(type: Instruction | undefined, decoration: Decoration): boolean {
  if (type?.opcode !== 'TypeStruct' && type?.asType().kind !== 'array') return false;
  const types = new Set([type]);
  for (const current of types) {
    const description = current.asType();
    if (description.kind === 'array') types.add(description.element);
    if (description.kind !== 'struct') continue;
    if (description.members.some((_, index) => current.hasDecoration(decoration, index))) return true;
    for (const member of description.members) types.add(member);
  }
  return false;
}

/** Whether any memory that `pointer` (or an image value) covers may have `decoration`, such as `Coherent`. */
export function mayHaveMemoryDecoration(pointer: Instruction, decoration: Decoration): boolean {
  const storageClass = getStorageClass(pointer);
  const isLocal = storageClass === 'Function' || storageClass === 'Private';
  let root = pointer;
  for (let current: Instruction | undefined = pointer; current; current = getBase(current)) {
    if (current.hasDecoration(decoration) || (!isLocal && selectsDecoratedMember(current, decoration))) return true;
    root = current;
  }
  if (isLocal) return false;
  if (containsDecoratedMember(getPointeeType(pointer), decoration)) return true;
  if (root.opcode === 'Variable' || storageClass === 'PhysicalStorageBuffer') return false;
  // A parameter or a selected pointer may stand for any variable.
  const decorations = pointer.parent?.module.sections.decorations.toArray() ?? [];
  return decorations.some(({ operands }) => operands[1] === decoration || operands[2] === decoration);
}
