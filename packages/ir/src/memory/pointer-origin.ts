import type { Decoration, StorageClass } from '../grammar/grammar.generated.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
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

/** A walk along a chain of derived pointers is cached only beyond this length, which real shaders stay under. */
const MAX_UNCACHED_CHAIN_LENGTH = 16;

/** The results of long walks by the decoration sought, valid while the module's mutation count stays the same. */
const walkCaches = new WeakMap<
  ShaderModule,
  { mutationCount: number; ends: Map<unknown, Map<Instruction, Instruction>> }
>();

function getWalkCache(module: ShaderModule, decoration: Decoration | undefined): Map<Instruction, Instruction> {
  const { mutationCount } = module;
  let cache = walkCaches.get(module);
  if (cache?.mutationCount !== mutationCount) walkCaches.set(module, (cache = { mutationCount, ends: new Map() }));
  if (!cache.ends.has(decoration)) cache.ends.set(decoration, new Map());
  return cache.ends.get(decoration)!;
}

function isLocal(pointer: Instruction): boolean {
  const storageClass = getStorageClass(pointer);
  return storageClass === 'Function' || storageClass === 'Private';
}

function appliesDecoration(value: Instruction, decoration: Decoration): boolean {
  return value.hasDecoration(decoration) || (!isLocal(value) && selectsDecoratedMember(value, decoration));
}

/** Returns the first value on the way from `pointer` to its root that applies `decoration`, or else the root. */
function walkToRoot(pointer: Instruction, decoration: Decoration | undefined): Instruction {
  let current = pointer;
  let cache: Map<Instruction, Instruction> | undefined;
  for (let length = 0; !decoration || !appliesDecoration(current, decoration); length++) {
    if (length === MAX_UNCACHED_CHAIN_LENGTH && pointer.parent) cache = getWalkCache(pointer.parent.module, decoration);
    const end = cache?.get(current);
    const next = end ?? getBase(current);
    if (next) current = next;
    if (end || !next) break;
  }
  for (let value = pointer; cache && value !== current && !cache.has(value); value = getBase(value)!)
    cache.set(value, current);
  return current;
}

/** Follows access chains, copies and loads of image handles back to a variable, a parameter or a computed pointer. */
export function getPointerRoot(pointer: Instruction): Instruction {
  return walkToRoot(pointer, undefined);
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
  const root = walkToRoot(pointer, decoration);
  if (appliesDecoration(root, decoration)) return true;
  if (isLocal(pointer)) return false;
  if (containsDecoratedMember(getPointeeType(pointer), decoration)) return true;
  if (root.opcode === 'Variable' || storageClass === 'PhysicalStorageBuffer') return false;
  // A parameter or a selected pointer may stand for any variable.
  const decorations = pointer.parent?.module.sections.decorations.toArray() ?? [];
  return decorations.some(({ operands }) => operands[1] === decoration || operands[2] === decoration);
}
