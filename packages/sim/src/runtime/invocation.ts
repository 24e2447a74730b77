import type { Instruction } from '@fenceline/ir';
import { type Clock, EMPTY_CLOCK } from './clock.ts';
import type { Region } from './region.ts';
import type { BarrierSite, CollectiveSite } from './sites.ts';

/** What a release fence publishes: a clock, and the invocation's own accesses before `time`. */
export interface Release {
  readonly clock: Clock;
  readonly time: number;
  /** Whether a control barrier has passed it to the whole workgroup. */
  isDelivered: boolean;
}

/** What one invocation knows in one channel. The arrays are indexed by level. */
export class ChannelState {
  /** The accesses that happen before the invocation's next. */
  known: Clock = EMPTY_CLOCK;
  /** The value of `known` at the last acquire that made writes visible. */
  visible: Clock = EMPTY_CLOCK;
  /** All accesses of the workgroup before this time are in `known`. */
  workgroupTime = 0;
  lastAccessTime = -1;
  readonly released: (Release | undefined)[] = [undefined, undefined, undefined];
  /** What barriers and atomics have delivered, and an acquire of that level would add to `known`. */
  readonly pending: Clock[] = [EMPTY_CLOCK, EMPTY_CLOCK, EMPTY_CLOCK];
}

/** An atomic read that saw the write of another invocation. */
export interface Observation {
  readonly time: number;
  readonly instructions: readonly Instruction[];
}

/** The state that the invocations of one workgroup share. */
export class Workgroup {
  readonly invocations: Invocation[] = [];
  readonly subgroups: Invocation[][] = [];
  /** The latest observed atomic write of each workgroup, by its index. */
  readonly observations = new Map<number, Observation>();
  barrierCount = 0;

  constructor(
    readonly index: number,
    /** The memory of each slot of the program. */
    readonly regions: readonly Region[],
  ) {}
}

/** One invocation. Generated code reads and writes its fields. */
export class Invocation {
  /** The function, private and input variables, one scalar in each cell. */
  memory: unknown[] = [];
  /** The dynamic position: for each enclosing call its index, for each loop its index and iteration, then the site's. */
  readonly path: number[] = [];
  pathLength = 0;
  /** Where it is suspended, unless it can run. */
  site: BarrierSite | CollectiveSite | undefined = undefined;
  operands: readonly unknown[] = [];
  results: readonly unknown[] = [];
  /** The rest of its execution, until it ends. */
  coroutine: Iterator<BarrierSite | CollectiveSite | undefined> | undefined = undefined;
  channels: ChannelState[] = [];
  readonly regions: readonly Region[];

  constructor(
    readonly workgroup: Workgroup,
    /** The index in the dispatch. */
    readonly id: number,
    readonly localIndex: number,
    readonly subgroupIndex: number,
    /** The index in the subgroup. */
    readonly lane: number,
  ) {
    this.regions = workgroup.regions;
  }
}

/** Negative, zero or positive as the dynamic position of `left` precedes, equals or follows that of `right`. */
export function comparePaths(left: Invocation, right: Invocation): number {
  const length = Math.min(left.pathLength, right.pathLength);
  for (let index = 0; index < length; index++) {
    const difference = left.path[index]! - right.path[index]!;
    if (difference !== 0) return difference;
  }
  return 0;
}
