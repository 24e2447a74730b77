import {
  getFencedModes,
  getPointerMode,
  getPointerRoot,
  type Instruction,
  type MemoryMode,
  NO_MODES,
  type ShaderFunction,
} from '@fenceline/ir';

/** Operations that derive a pointer or a handle, or query its size, without accessing what it refers to. */
const ADDRESS_OPCODES =
  /AccessChain|ArrayLength|TexelPointer|^(CopyObject|SampledImage|Image|Phi|Select|ImageQuery.*)$/;
const SUBGROUP_OPCODES = /^(Group|Subgroup)/;
const DISCARD_OPCODES = new Set<string>(['Kill', 'TerminateInvocation', 'DemoteToHelperInvocation']);
const HANDLE_TYPES = new Set<string | undefined>([
  'TypeImage',
  'TypeSampledImage',
  'TypeSampler',
  'TypeAccelerationStructureKHR',
]);

/** A kind of operation that the info reports. */
export type Feature = 'control-barrier' | 'memory-barrier' | 'atomic' | 'subgroup' | 'discard';

function isReference({ type, opcode }: Instruction): boolean {
  return opcode !== 'Function' && (type?.asType().kind === 'pointer' || HANDLE_TYPES.has(type?.opcode));
}

/** What the instructions of one function use, less what its callees use. */
export class FunctionUsage {
  readonly features = new Set<Feature>();
  /** The global variables that are operands, each with the instructions that use it. */
  readonly globalUsers = new Map<Instruction, Instruction[]>();
  /** The pointer roots through which it reads. */
  readonly readRoots = new Set<Instruction>();
  /** The pointer roots through which it writes. */
  readonly writtenRoots = new Set<Instruction>();
  /** The arguments that it passes for each pointer or handle parameter of its callees. */
  readonly argumentsByParameter = new Map<Instruction, Instruction[]>();
  /** The modes that an operation may read at any address. */
  opaqueReads = NO_MODES;
  /** The modes that an operation may write at any address. */
  opaqueWrites = NO_MODES;

  constructor(target: ShaderFunction) {
    target.forEachInstruction((instruction) => this.addInstruction(instruction));
  }

  private addInstruction(instruction: Instruction): void {
    const { opcode } = instruction;
    if (SUBGROUP_OPCODES.test(opcode)) this.features.add('subgroup');
    if (DISCARD_OPCODES.has(opcode)) this.features.add('discard');
    if (instruction.definition.intrinsic || opcode === 'barrier') this.addIntrinsic(instruction);

    const references = instruction.getIdOperands().filter(isReference);
    if (references.length === 0) return;
    for (const operand of references) {
      if (!operand.function) appendToEntry(this.globalUsers, operand, instruction);
    }
    if (opcode === 'FunctionCall') this.addCall(instruction);
    else if (!ADDRESS_OPCODES.test(opcode)) this.addAccesses(instruction, references);
  }

  private addIntrinsic(instruction: Instruction): void {
    const { barrier, isOpaque, reads, writes, isControlBarrier, mayDiscard } = instruction.getEffects();
    if (isControlBarrier) this.features.add('control-barrier');
    if (barrier && !getFencedModes(barrier).isEmpty) this.features.add('memory-barrier');
    if (mayDiscard) this.features.add('discard');
    if (!isOpaque) return;
    this.opaqueReads = this.opaqueReads.union(reads);
    this.opaqueWrites = this.opaqueWrites.union(writes);
  }

  private addCall(call: Instruction): void {
    const parameters = call.getCallees()[0]?.parameters.toArray() ?? [];
    for (const [index, argument] of call.getIdOperands(1).entries()) {
      const parameter = parameters[index];
      if (parameter && isReference(argument)) appendToEntry(this.argumentsByParameter, parameter, argument);
    }
  }

  private addAccesses(instruction: Instruction, references: readonly Instruction[]): void {
    const accesses = instruction.getMemoryAccesses();
    for (const { pointer, mode, isRead, isWrite, isAtomic } of accesses) {
      if (isAtomic) this.features.add('atomic');
      // Loading an image handle does not read the image.
      if (mode === 'constant') continue;
      if (isRead) this.readRoots.add(getPointerRoot(pointer));
      if (isWrite) this.writtenRoots.add(getPointerRoot(pointer));
    }
    if (accesses.length > 0) return;
    const mayWrite = instruction.getEffects().writes.hasAny(references.map(getAccessedMode));
    for (const root of references.map(getPointerRoot)) {
      this.readRoots.add(root);
      if (mayWrite && getAccessedMode(root) !== 'constant') this.writtenRoots.add(root);
    }
  }
}

function getAccessedMode(reference: Instruction): MemoryMode {
  return HANDLE_TYPES.has(reference.type?.opcode) ? 'constant' : getPointerMode(reference);
}

/** Appends `value` to the list that `lists` holds for `key`. */
export function appendToEntry<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
