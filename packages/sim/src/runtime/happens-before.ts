import { type Clock, type ClockSpace, EMPTY_CLOCK, INVOCATION_LEVEL } from './clock.ts';
import type { ChannelState, Invocation, Release } from './invocation.ts';
import {
  type AccessSite,
  type BarrierSite,
  type Channel,
  type ChannelOrdering,
  EXECUTION_CHANNEL,
  Level,
  STORE_FAMILY,
} from './sites.ts';

/** What the release sequence of one atomic location carries: for each channel, a clock by scope instance. */
export type ReleaseSequence = Map<number, Clock>[];

/** Maintains happens-before: a release, then a control barrier or an atomic write and read, then an acquire. */
export class HappensBefore {
  /** The time of accesses now. Each release advances it. */
  time = 1;
  hasAtomicSynchronization = false;

  constructor(
    readonly clocks: ClockSpace,
    private readonly channels: readonly Channel[],
    /** Whether a fence before a control barrier needs no acquire after it, as in the GLSL450 memory model. */
    private readonly hasImplicitAcquire: boolean,
  ) {}

  /** Executes a barrier without an execution scope. */
  executeFence(invocation: Invocation, site: BarrierSite): void {
    this.time++;
    for (let channel = 0; channel < this.channels.length; channel++) {
      this.acquire(invocation, channel, site.orderings[channel]!);
      this.release(invocation, channel, site.orderings[channel]!);
    }
  }

  /** Executes a control barrier for `members`, which lie in one instance of its execution scope. */
  executeControlBarrier(members: readonly Invocation[], site: BarrierSite): void {
    const level = Math.min(site.executionLevel, Level.workgroup);
    this.time++;
    for (let channel = 0; channel < this.channels.length; channel++) {
      const ordering = site.orderings[channel]!;
      const isFull = Math.min(ordering.releaseLevel, ordering.acquireLevel) >= level;
      if (this.hasImplicitAcquire && channel !== EXECUTION_CHANNEL) {
        if (!isFull) this.deliverReleases(members, channel, level, true);
        this.sharePending(members, channel);
      }
      if (ordering.releaseLevel >= 0) for (const member of members) this.release(member, channel, ordering);
      this.deliverReleases(members, channel, level, false);
      if (ordering.acquireLevel >= 0) for (const member of members) this.acquire(member, channel, ordering);
      // The release half of this barrier, or of the fence that stands for it, also covers what the barrier acquired.
      if (channel !== EXECUTION_CHANNEL && (isFull || this.hasImplicitAcquire))
        this.extendReleases(members, channel, isFull ? ordering.releaseLevel : Level.device);
    }
  }

  /** Executes the acquire side of an atomic that reads a location with `sequence`. */
  readAtomic(invocation: Invocation, site: AccessSite, sequence: ReleaseSequence): void {
    sequence.forEach((clocks, channel) => {
      const state = invocation.channels[channel]!;
      const ordering = site.orderings[channel]!;
      for (let level = 0; level <= site.level; level++) {
        const clock = clocks.get(this.clocks.getKey(invocation.id, level));
        if (!clock) continue;
        this.hasAtomicSynchronization = true;
        if (level <= ordering.acquireLevel) this.learn(invocation, state, clock);
        else state.pending[level] = this.clocks.join(state.pending[level]!, clock);
      }
      if (ordering.makesVisible) state.visible = state.known;
    });
  }

  /** Executes the release side of an atomic write, and returns the location's new release sequence. */
  writeAtomic(
    invocation: Invocation,
    site: AccessSite,
    previous: ReleaseSequence | undefined,
  ): ReleaseSequence | undefined {
    let sequence = site.family === STORE_FAMILY ? undefined : previous;
    this.time++;
    for (let channel = EXECUTION_CHANNEL + 1; channel < this.channels.length; channel++) {
      const ordering = site.orderings[channel]!;
      const own = ordering.releaseLevel < 0 ? undefined : this.createRelease(invocation, channel, ordering, site.level);
      for (let level = 0; level <= site.level; level++) {
        const release = own ?? invocation.channels[channel]!.released[level];
        if (!release) continue;
        sequence ??= this.channels.map(() => new Map());
        const key = this.clocks.getKey(invocation.id, level);
        const ownEntry = new Map([[this.clocks.getKey(invocation.id, INVOCATION_LEVEL), release.time]]);
        const published = this.clocks.join(release.clock, ownEntry);
        sequence[channel]!.set(key, this.clocks.join(sequence[channel]!.get(key) ?? EMPTY_CLOCK, published));
      }
    }
    return sequence;
  }

  private createRelease(invocation: Invocation, channel: number, ordering: ChannelOrdering, level: number): Release {
    const { known, released } = invocation.channels[channel]!;
    if (!ordering.releasesOwnAccesses) return { clock: known, time: released[level]?.time ?? 0, isDelivered: false };
    // Making writes available extends the availability chains of the writes that happen before.
    const ordered = this.channels[channel]!.isAvailability ? invocation.channels[channel - 1]!.known : known;
    return { clock: this.clocks.join(known, ordered), time: this.time, isDelivered: false };
  }

  private release(invocation: Invocation, channel: number, ordering: ChannelOrdering): void {
    const { releaseLevel } = ordering;
    if (releaseLevel < 0) return;
    const release = this.createRelease(invocation, channel, ordering, releaseLevel);
    const { released } = invocation.channels[channel]!;
    for (let level = 0; level <= releaseLevel; level++) released[level] = release;
  }

  private acquire(invocation: Invocation, channel: number, ordering: ChannelOrdering): void {
    const state = invocation.channels[channel]!;
    for (let level = 0; level <= ordering.acquireLevel; level++) {
      const clock = state.pending[level]!;
      if (clock === EMPTY_CLOCK) continue;
      this.learn(invocation, state, clock);
      state.pending[level] = EMPTY_CLOCK;
    }
    if (ordering.makesVisible) state.visible = state.known;
  }

  private learn(invocation: Invocation, state: ChannelState, clock: Clock): void {
    state.known = this.clocks.join(state.known, clock);
    state.workgroupTime = state.known.get(this.clocks.getKey(invocation.id, Level.workgroup)) ?? 0;
  }

  /** Passes the releases of `members` to each other, as known accesses or as pending ones. */
  private deliverReleases(members: readonly Invocation[], channel: number, level: number, isAcquired: boolean): void {
    if (
      level === Level.workgroup &&
      members.some(({ channels }) => channels[channel]!.released[0] !== channels[channel]!.released[1])
    ) {
      for (const subgroup of members[0]!.workgroup.subgroups)
        this.deliverReleases(subgroup, channel, Level.subgroup, isAcquired);
    }
    const clock = this.gatherReleases(members, channel, level);
    if (clock === EMPTY_CLOCK) return;
    for (const member of members) {
      const state = member.channels[channel]!;
      if (isAcquired) this.learn(member, state, clock);
      else state.pending[level] = this.clocks.join(state.pending[level]!, clock);
    }
  }

  private gatherReleases(members: readonly Invocation[], channel: number, level: number): Clock {
    const { workgroup, subgroupIndex, id } = members[0]!;
    let coversInstance = level === Level.workgroup || members.length === workgroup.subgroups[subgroupIndex]!.length;
    let isNew = false;
    let clock = EMPTY_CLOCK;
    for (const member of members) {
      const state = member.channels[channel]!;
      const release = state.released[level];
      coversInstance &&= release !== undefined && release.time > state.lastAccessTime;
      if (!release || release.isDelivered) continue;
      isNew = true;
      release.isDelivered = level === Level.workgroup;
      clock = this.clocks.join(clock, release.clock);
    }
    if (!isNew) return EMPTY_CLOCK;
    if (coversInstance) return this.clocks.join(clock, new Map([[this.clocks.getKey(id, level), this.time]]));
    const entries = new Map<number, number>();
    for (const member of members) {
      const release = member.channels[channel]!.released[level];
      if (release) entries.set(this.clocks.getKey(member.id, INVOCATION_LEVEL), release.time);
    }
    return this.clocks.join(clock, entries);
  }

  /** Lets any member acquire, after the barrier, what an atomic read of another delivered before it. */
  private sharePending(members: readonly Invocation[], channel: number): void {
    let clock = EMPTY_CLOCK;
    for (const member of members) clock = this.clocks.join(clock, member.channels[channel]!.pending[Level.device]!);
    if (clock !== EMPTY_CLOCK) for (const member of members) member.channels[channel]!.pending[Level.device] = clock;
  }

  /** Adds to the device-scope releases of `members` what the others released at device scope. */
  private extendReleases(members: readonly Invocation[], channel: number, releaseLevel: number): void {
    if (releaseLevel < Level.device) return;
    const isCurrent = ({ channels }: Invocation): boolean => {
      const { released, lastAccessTime } = channels[channel]!;
      return (released[Level.device]?.time ?? -1) > lastAccessTime;
    };
    const standing = members.filter(isCurrent);
    if (standing.length === 0) return;
    const entries = new Map<number, number>();
    if (standing.length === members[0]!.workgroup.invocations.length)
      entries.set(this.clocks.getKey(members[0]!.id, Level.workgroup), this.time);
    else for (const { id } of standing) entries.set(this.clocks.getKey(id, INVOCATION_LEVEL), this.time);
    for (const member of standing) {
      const { released } = member.channels[channel]!;
      const release = released[Level.device]!;
      released[Level.device] = { ...release, clock: this.clocks.join(release.clock, entries) };
    }
  }
}
