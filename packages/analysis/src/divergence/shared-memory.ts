import { type Instruction, type MemoryAccess, type ModeSet, NO_MODES } from '@fenceline/ir';
import { type AccessPath, type AliasAnalysis, DEVICE_MEMORY_MODES } from '../alias/index.ts';

/** The memory that several invocations share and that the shader may write. */
export class WrittenMemory {
  private opaqueModes = NO_MODES;
  private readonly pathsByRoot = new Map<Instruction, AccessPath>();
  private readonly answersByRoot = new Map<Instruction, boolean>();

  constructor(private readonly aliases: AliasAnalysis) {}

  /** Records that any address of `modes` may be written. */
  addOpaqueWrite(modes: ModeSet): void {
    this.opaqueModes = this.opaqueModes.union(modes);
    if (modes.hasAny(DEVICE_MEMORY_MODES)) this.opaqueModes = this.opaqueModes.union(DEVICE_MEMORY_MODES);
  }

  addWrite({ pointer }: MemoryAccess): void {
    const path = this.aliases.getPath(pointer);
    this.pathsByRoot.set(path.root, path);
  }

  /** Whether a write may change what `access` reads. All writes must have been recorded. */
  mayBeWritten({ pointer }: MemoryAccess): boolean {
    const path = this.aliases.getPath(pointer);
    if (this.opaqueModes.has(path.mode) || this.pathsByRoot.has(path.root)) return true;
    let answer = this.answersByRoot.get(path.root);
    answer ??= [...this.pathsByRoot.values()].some((written) => this.aliases.mayShareMemory(path, written));
    this.answersByRoot.set(path.root, answer);
    return answer;
  }
}

/** Whether `load` is the load of a `workgroupUniformLoad`: only pure instructions separate it from two pinned barriers. */
export function isBetweenPinnedBarriers(load: Instruction): boolean {
  return (['previous', 'next'] as const).every((direction) => {
    let neighbor = load[direction];
    while (neighbor?.getEffects().isPure) neighbor = neighbor[direction];
    const barrier = neighbor?.asBarrier();
    return barrier !== undefined && barrier.isPinned && barrier.executionScope === 'workgroup';
  });
}
