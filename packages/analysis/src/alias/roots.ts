import {
  type Decoration,
  getElementType,
  getPointeeType,
  getStorageClass,
  type Instruction,
  type MemoryMode,
  type ModeSet,
  NO_MODES,
} from '@fenceline/ir';
import { type AccessPath, isVariable } from './access-path.ts';

/**
 * How the memory of two roots is related. `same-address` roots start at the same byte, so their explicit layouts can be
 * compared; `may-overlap` roots may overlap at any displacement.
 */
export type RootRelation = 'disjoint' | 'same-address' | 'may-overlap';

/** The modes whose memory the application allocates. One allocation can be bound as any of them. */
export const DEVICE_MEMORY_MODES: ModeSet = NO_MODES.union(['ssbo', 'global', 'image']);

/** What decides the aliasing of one root. */
interface RootFacts {
  /** The descriptor set and the binding. */
  readonly binding: string | undefined;
  readonly isRestrict: boolean;
  readonly isBlock: boolean;
  readonly isDescriptorArray: boolean;
}

/** Returns the type of `variable` without its outer arrays: for a buffer, the block. */
export function getBlockType(variable: Instruction): Instruction | undefined {
  let type = variable.opcode === 'UntypedVariableKHR' ? variable.getIdOperands()[0] : getPointeeType(variable);
  while (type?.asType().kind === 'array') type = getElementType(type, undefined);
  return type;
}

/** Whether `variable` has `decoration`, or each member of its block has: that is where glslang puts qualifiers. */
export function hasBlockDecoration(variable: Instruction, decoration: Decoration): boolean {
  if (variable.hasDecoration(decoration)) return true;
  const block = getBlockType(variable);
  return block?.opcode === 'TypeStruct' && block.operands.every((_, index) => block.hasDecoration(decoration, index));
}

/** Returns how many leading indices of a path from `base` select a descriptor rather than a position in memory. */
export function countDescriptorIndices(base: Instruction): number {
  let count = 0;
  let type = getPointeeType(base);
  for (; type?.asType().kind === 'array'; count++) type = getElementType(type, undefined);
  if (count === 0) return 0;
  const storageClass = getStorageClass(base);
  if (storageClass === 'UniformConstant') return count;
  const isBound = storageClass === 'StorageBuffer' || storageClass === 'Uniform';
  return isBound && (type?.hasDecoration('Block') || type?.hasDecoration('BufferBlock')) ? count : 0;
}

function collectRootFacts(variable: Instruction): RootFacts {
  const binding = variable.getDecoration('Binding')?.[0];
  const block = getBlockType(variable);
  return {
    binding: binding === undefined ? undefined : `${variable.getDecoration('DescriptorSet')?.[0] ?? 0}:${binding}`,
    isRestrict: hasBlockDecoration(variable, 'Restrict'),
    isBlock: block?.hasDecoration('Block') === true,
    isDescriptorArray: countDescriptorIndices(variable) > 0,
  };
}

/** Decides which variables and computed pointers may be the same memory. */
export class RootAliasing {
  private readonly facts = new Map<Instruction, RootFacts>();

  constructor(private readonly hasDistinctBindings: boolean) {}

  compare(left: AccessPath, right: AccessPath): RootRelation {
    if (left.root === right.root && left.mode === right.mode) {
      return isVariable(left.root) && this.getFacts(left.root).isDescriptorArray ? 'may-overlap' : 'same-address';
    }
    if (left.mode === 'other' || right.mode === 'other') return compareOtherRoots(left, right);
    const isDeviceMemory = DEVICE_MEMORY_MODES.has(left.mode) && DEVICE_MEMORY_MODES.has(right.mode);
    if (left.mode !== right.mode && !isDeviceMemory) return 'disjoint';
    if (!isVariable(left.root)) return this.compareWithUnknown(right, left);
    if (!isVariable(right.root)) return this.compareWithUnknown(left, right);
    return this.compareVariables(left.root, right.root, left.mode);
  }

  /** Returns a test of whether a path may share memory with any of `paths`, all into device memory. It takes constant time. */
  createDeviceMemoryTest(paths: readonly AccessPath[]): (path: AccessPath) => boolean {
    // Across bindings, roots with equal facts compare alike, so one of them stands for all.
    const byFacts = new Map<string, AccessPath>();
    const bindings = new Set<string | undefined>();
    for (const path of paths) {
      const facts = isVariable(path.root) ? this.getFacts(path.root) : undefined;
      byFacts.set(`${path.mode} ${facts?.isRestrict} ${facts?.binding === undefined}`, path);
      bindings.add(facts?.binding);
    }
    const representatives = [...byFacts.values()];
    return (path) => {
      const binding = isVariable(path.root) ? this.getFacts(path.root).binding : undefined;
      if (binding !== undefined && bindings.has(binding)) return true;
      return representatives.some((other) => this.compare(path, other) !== 'disjoint');
    };
  }

  private compareVariables(left: Instruction, right: Instruction, mode: MemoryMode): RootRelation {
    if (mode === 'function' || mode === 'private' || mode === 'input' || mode === 'output') return 'disjoint';
    if (mode === 'push-constant') return 'same-address';
    if (mode === 'task-payload') return 'may-overlap';
    const leftFacts = this.getFacts(left);
    const rightFacts = this.getFacts(right);
    if (mode === 'shared') return leftFacts.isBlock && rightFacts.isBlock ? 'same-address' : 'disjoint';
    if (leftFacts.binding === undefined || rightFacts.binding === undefined) return 'may-overlap';
    if (leftFacts.binding === rightFacts.binding) {
      const isOneDescriptor = !leftFacts.isDescriptorArray && !rightFacts.isDescriptorArray;
      return isOneDescriptor && mode !== 'atomic-counter' ? 'same-address' : 'may-overlap';
    }
    return this.hasDistinctBindings || leftFacts.isRestrict || rightFacts.isRestrict ? 'disjoint' : 'may-overlap';
  }

  /** The root of `unknown` is no variable. */
  private compareWithUnknown({ root, mode }: AccessPath, unknown: AccessPath): RootRelation {
    if (!isVariable(root)) return 'may-overlap';
    // An argument is computed before the local variables of the callee exist.
    const isParameter = unknown.root.opcode === 'FunctionParameter';
    if (isParameter && mode === 'function' && root.function === unknown.root.function) return 'disjoint';
    // A pointer of the variable's own mode may be derived from it, which `Restrict` allows.
    return mode !== unknown.mode && this.getFacts(root).isRestrict ? 'disjoint' : 'may-overlap';
  }

  private getFacts(variable: Instruction): RootFacts {
    let facts = this.facts.get(variable);
    if (!facts) this.facts.set(variable, (facts = collectRootFacts(variable)));
    return facts;
  }
}

/** Ray payloads and the like may be passed on to each other, and a generic pointer may point anywhere. */
function compareOtherRoots(left: AccessPath, right: AccessPath): RootRelation {
  const isGeneric = getStorageClass(left.base) === 'Generic' || getStorageClass(right.base) === 'Generic';
  return isGeneric || left.mode === right.mode ? 'may-overlap' : 'disjoint';
}
