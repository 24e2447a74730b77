import type { Instruction, MemoryMode, Scope } from '@fenceline/ir';
import type { Layout } from '../analysis/layout.ts';
import type { Invocation } from './invocation.ts';

/** A scope as the simulator distinguishes them. */
export const Level = { none: -1, subgroup: 0, workgroup: 1, device: 2 } as const;

/** Returns the level of `scope`. */
export function getLevel(scope: Scope): number {
  if (scope === 'subgroup' || scope === 'workgroup') return Level[scope];
  return scope === 'device' || scope === 'queue-family' ? Level.device : Level.none;
}

/** One happens-before relation. Fences order each kind of memory separately. */
export interface Channel {
  /** The memory that it orders: none for the order of execution, which every control barrier gives. */
  readonly modes: readonly MemoryMode[];
  /** Whether it carries only the writes that a release has made available. */
  readonly isAvailability: boolean;
}

/** The index of the channel for the order of execution. */
export const EXECUTION_CHANNEL = 0;

/** What a barrier or an atomic does to one channel. */
export interface ChannelOrdering {
  readonly releaseLevel: number;
  readonly acquireLevel: number;
  /** Whether the release covers the invocation's own accesses, and not only those that it has acquired. */
  readonly releasesOwnAccesses: boolean;
  readonly makesVisible: boolean;
}

/** A barrier instruction. */
export interface BarrierSite {
  readonly instruction: Instruction;
  readonly executionLevel: number;
  readonly orderings: readonly ChannelOrdering[];
}

/** An instruction at which the invocations of a subgroup or a workgroup exchange values. */
export interface CollectiveSite {
  readonly instruction: Instruction;
  readonly executionLevel: number;
  /** Sets the `results` of the active invocations from their `operands`. */
  readonly execute: (members: readonly Invocation[], subgroupSize: number) => void;
}

/** An instruction's read or write of memory that invocations share. */
export interface AccessSite {
  readonly instruction: Instruction;
  readonly action: 'read' | 'write' | 'atomic';
  /** The variable and its layout, where they are known statically. */
  readonly variable: Instruction | undefined;
  readonly layout: Layout | undefined;
  /** Whether barriers cannot order it under the Vulkan memory model. */
  readonly isPrivate: boolean;
  /** Whether it lacks `Coherent` under the GLSL450 memory model, so that other workgroups may see other values. */
  readonly isIncoherent: boolean;
  /** The level at which the access makes itself available or visible, and at which an atomic is atomic. */
  readonly level: number;
  /** For an atomic, one bit that it shares with the operations that commute with it. */
  readonly family: number;
  /** Whether an atomic implements a protocol, so that it is meant to be concurrent with others. */
  readonly isSynchronizing: boolean;
  /** Whether the result of an atomic is used. */
  readonly isObserved: boolean;
  readonly orderings: readonly ChannelOrdering[];
}

/** The family of atomic loads. */
export const LOAD_FAMILY = 1;

/** The family of atomic stores. */
export const STORE_FAMILY = 2;
