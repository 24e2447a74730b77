import type { Effects, Instruction } from '@fenceline/ir';
import { type AccessPath, isVariable } from '../alias/access-path.ts';
import type { AliasAnalysis } from '../alias/alias-analysis.ts';
import { DEVICE_MEMORY_MODES } from '../alias/roots.ts';
import { type MemoryEvent, NON_PRIVATE_BIT } from './events.ts';

/** How a module uses the memory behind one storage buffer or storage image. */
export interface BindingAccess {
  /** Whether nothing writes the memory, through this variable or through any that may alias it. */
  readonly isReadOnly: boolean;
  /** Whether nothing reads the memory. */
  readonly isWriteOnly: boolean;
  /** Whether a load gives the same value wherever it executes, so that it may cross barriers. */
  readonly isReorderable: boolean;
}

/** The accesses through one root. */
interface RootUsage {
  readonly path: AccessPath;
  isRead: boolean;
  isWritten: boolean;
  isVolatile: boolean;
  isCoherent: boolean;
}

/** Summarises the accesses of a module to buffers and images. */
class DeviceMemoryUsage {
  readonly roots = new Map<Instruction, RootUsage>();
  hasOpaqueRead = false;
  hasOpaqueWrite = false;
  hasBarrier = false;
  /** Whether an atomic, coherent or volatile access may signal that code outside the module has written memory. */
  hasFlag = false;

  addAccess({ kind, access, flags }: MemoryEvent, path: AccessPath): void {
    let usage = this.roots.get(path.root);
    if (!usage) {
      usage = { path, isRead: false, isWritten: false, isVolatile: false, isCoherent: false };
      this.roots.set(path.root, usage);
    }
    usage.isRead ||= access?.isRead ?? kind === 'load';
    usage.isWritten ||= access?.isWrite ?? kind === 'store';
    usage.isVolatile ||= access?.isVolatile === true;
    usage.isCoherent ||= access ? access.isCoherent || access.isNonPrivate : (flags & NON_PRIVATE_BIT) !== 0;
    this.hasFlag ||= access !== undefined && (access.isAtomic || access.isCoherent || access.isVolatile);
  }

  addFence({ instruction, stopsLoads }: MemoryEvent, effects: Effects): void {
    this.hasBarrier ||= stopsLoads.hasAny(DEVICE_MEMORY_MODES);
    // The accesses of a callee are events of their own.
    if (!effects.isOpaque || (instruction.opcode === 'FunctionCall' && instruction.getCallees()[0]!.entryBlock)) return;
    this.hasOpaqueRead ||= effects.reads.hasAny(DEVICE_MEMORY_MODES);
    this.hasOpaqueWrite ||= effects.writes.hasAny(DEVICE_MEMORY_MODES);
  }
}

/** Returns how `events`, those of a whole module, use each buffer and image variable that they access. */
export function inferBindingAccess(
  events: Iterable<MemoryEvent>,
  alias: AliasAnalysis,
  getEffects: (instruction: Instruction) => Effects,
): Map<Instruction, BindingAccess> {
  const summary = new DeviceMemoryUsage();
  for (const event of events) {
    if (event.kind === 'fence') summary.addFence(event, getEffects(event.instruction));
    else if (DEVICE_MEMORY_MODES.has(event.mode)) summary.addAccess(event, alias.getPath(event.pointer!));
  }
  const usages = [...summary.roots.values()];
  const createTest = (predicate: (usage: RootUsage) => boolean): ((path: AccessPath) => boolean) =>
    alias.createDeviceMemoryTest(usages.filter(predicate).map(({ path }) => path));
  const mayChangeExternally = (usage: RootUsage): boolean =>
    usage.isVolatile || (usage.isCoherent && summary.hasBarrier);
  const mayBeRead = createTest(({ isRead }) => isRead);
  const mayBeWritten = createTest(({ isWritten }) => isWritten);
  const mayChangeBehindUnknownRoot = createTest((usage) => !isVariable(usage.path.root) && mayChangeExternally(usage));
  const result = new Map<Instruction, BindingAccess>();
  for (const usage of usages) {
    const { path } = usage;
    if (!isVariable(path.root)) continue;
    const isStable = !mayChangeExternally(usage) && !mayChangeBehindUnknownRoot(path);
    const isReadOnly = isStable && !summary.hasOpaqueWrite && !mayBeWritten(path);
    const isWriteOnly = isStable && !summary.hasOpaqueRead && !mayBeRead(path);
    const isReorderable = isReadOnly && !(summary.hasFlag && summary.hasBarrier);
    result.set(path.root, { isReadOnly, isWriteOnly, isReorderable });
  }
  return result;
}
