import { nameElement } from '../analysis/layout.ts';
import { SimulationAbort } from '../errors.ts';
import type { Violation } from '../types.ts';
import type { HappensBefore } from './happens-before.ts';
import type { Invocation } from './invocation.ts';
import type { Region } from './region.ts';
import {
  ATOMICS,
  FAMILY_MASK,
  HAS_NARROW_SCOPE,
  INVOCATION,
  LENGTH_SHIFT,
  MIXES_WORKGROUPS,
  NEXT,
  READS,
  ShadowMemory,
  SITE,
  SUMMARY,
  TIME,
} from './shadow-memory.ts';
import { type AccessSite, EXECUTION_CHANNEL, Level, LOAD_FAMILY, STORE_FAMILY } from './sites.ts';
import { nameAccess, type ViolationLog } from './violation-log.ts';

const MAX_TRACE_LENGTH = 1 << 20;
const COMPACTION_INTERVAL = 1 << 12;

/** How the detector treats a program. */
export interface DetectorOptions {
  readonly accessSites: readonly AccessSite[];
  readonly isTracing: boolean;
}

/** Checks each access against the history of the memory that it touches. Generated code calls the public methods. */
export class Detector {
  hasDiscardedAccesses = false;
  private invocation!: Invocation;
  private firstId = 0;
  private endId = 0;
  private bounds = { index: 0, length: 0 };
  private readonly shadow = new ShadowMemory();
  private readonly sites: readonly AccessSite[];
  // The access being checked, for reports.
  private region!: Region;
  private offset = 0;
  private size = 0;
  private siteIndex = 0;

  constructor(
    private readonly order: HappensBefore,
    private readonly log: ViolationLog,
    private readonly options: DetectorOptions,
  ) {
    this.sites = options.accessSites;
  }

  /** Attributes the following accesses to `invocation`. */
  switchTo(invocation: Invocation): void {
    this.invocation = invocation;
    this.firstId = invocation.id - invocation.localIndex;
    this.endId = this.firstId + this.order.clocks.workgroupSize;
  }

  /** Checks a plain read. */
  read(region: Region, offset: number, size: number, siteIndex: number): void {
    if (!this.beginAccess(region, offset, size, siteIndex)) return;
    const { shadow } = this;
    const orderedTime = this.getOrderedTime(region, false);
    const lastIndex = (offset + size - 1) >> region.cellShift;
    for (let cellIndex = offset >> region.cellShift; cellIndex <= lastIndex; cellIndex++) {
      const cell = shadow.getCell(region, cellIndex);
      this.checkLastWrite(cell, orderedTime, false);
      if (shadow.words[cell + ATOMICS] !== 0) this.checkList(shadow.words[cell + ATOMICS]!, orderedTime, false);
      this.addRecord(cell + READS, 0, this.getOrderedTime(region, true));
    }
  }

  /** Checks a plain write. */
  write(region: Region, offset: number, size: number, siteIndex: number): void {
    if (!this.beginAccess(region, offset, size, siteIndex)) return;
    const { shadow } = this;
    const orderedTime = this.getOrderedTime(region, false);
    const lastIndex = (offset + size - 1) >> region.cellShift;
    for (let cellIndex = offset >> region.cellShift; cellIndex <= lastIndex; cellIndex++) {
      const cell = shadow.getCell(region, cellIndex);
      const { words } = shadow;
      if (words[cell + TIME] !== 0) this.checkLastWrite(cell, orderedTime, true);
      for (let head = cell + READS; head <= cell + ATOMICS; head++) {
        if (words[head] === 0) continue;
        this.checkList(words[head]!, this.getOrderedTime(region, head === cell + READS), true);
        shadow.freeList(words[head]!);
        words[head] = 0;
      }
      words[cell + INVOCATION] = this.invocation.id;
      words[cell + TIME] = this.order.time;
      words[cell + SITE] = siteIndex;
    }
    region.releaseSequences?.delete(offset);
  }

  /** Checks an atomic and applies its ordering. A failed compare-exchange does not write. */
  accessAtomically(region: Region, offset: number, size: number, siteIndex: number, isWrite: boolean): void {
    if (!this.beginAccess(region, offset, size, siteIndex)) return;
    const { shadow, invocation, order } = this;
    const site = this.sites[siteIndex]!;
    const sequence = region.releaseSequences?.get(offset);
    if (sequence && site.family !== STORE_FAMILY) order.readAtomic(invocation, site, sequence);
    const orderedTime = this.getOrderedTime(region, false);
    const isNarrow = site.level < (region.slot.kind === 'workgroup' ? Level.workgroup : Level.device);
    const flags = site.family | (isNarrow ? HAS_NARROW_SCOPE : 0);
    const lastIndex = (offset + size - 1) >> region.cellShift;
    for (let cellIndex = offset >> region.cellShift; cellIndex <= lastIndex; cellIndex++) {
      const cell = shadow.getCell(region, cellIndex);
      const { words } = shadow;
      if (words[cell + TIME] !== 0 || site.family !== STORE_FAMILY) this.checkLastWrite(cell, orderedTime, isWrite);
      if (isWrite && words[cell + READS] !== 0)
        this.checkList(words[cell + READS]!, this.getOrderedTime(region, true), true);
      const head = words[cell + ATOMICS]!;
      if (head !== 0) {
        if (site.isObserved) this.recordObservation(head);
        const summary = words[head + SUMMARY]! | flags;
        const mayConflict =
          summary & HAS_NARROW_SCOPE || ((summary & FAMILY_MASK) !== site.family && !site.isSynchronizing);
        if (mayConflict) this.checkList(head, orderedTime, isWrite);
      }
      this.addRecord(cell + ATOMICS, flags, isWrite ? orderedTime : 0);
    }
    if (!isWrite) return;
    const updated = order.writeAtomic(invocation, site, sequence);
    if (updated) (region.releaseSequences ??= new Map()).set(offset, updated);
    else region.releaseSequences?.delete(offset);
  }

  /** Notes that `index` exceeds an array of workgroup memory. The access through the resulting `NaN` reports it. */
  rejectIndex(index: number, length: number): number {
    this.bounds = { index, length };
    return NaN;
  }

  /** Reports a read of a function or private variable that its invocation has not written. */
  reportUnwrittenCell(siteIndex: number, cellIndex: number): void {
    const site = this.sites[siteIndex]!;
    if (!this.log.isNew('uninitialized-read', site.instruction, site.instruction)) return;
    const participants = [this.log.createParticipant(this.invocation.id, site)];
    this.log.add({
      kind: 'uninitialized-read',
      participants,
      mode: 'private',
      ...nameElement(site.variable, site.layout, cellIndex, 1),
    });
  }

  private beginAccess(region: Region, offset: number, size: number, siteIndex: number): boolean {
    this.region = region;
    this.siteIndex = siteIndex;
    this.size = size;
    if (!(offset >= 0 && offset + size <= region.size)) {
      this.offset = 0;
      if (region.slot.kind === 'workgroup') this.reportOutOfBounds(offset);
      else this.hasDiscardedAccesses = true;
      return false;
    }
    this.offset = offset | 0;
    const { channels } = this.invocation;
    channels[region.channel]!.lastAccessTime = this.order.time;
    if (region.needsCoherence) channels[region.channel + 1]!.lastAccessTime = this.order.time;
    if (this.options.isTracing) this.traceAccess();
    return true;
  }

  /** Returns the time before which all reads, or all accesses, of this workgroup are ordered before the current one. */
  private getOrderedTime(region: Region, isForReads: boolean): number {
    const { channels } = this.invocation;
    // Any control barrier orders a read before a later write, whatever memory it names.
    if (isForReads) return channels[EXECUTION_CHANNEL]!.workgroupTime;
    return region.needsCoherence ? 0 : channels[region.channel]!.workgroupTime;
  }

  private isInWorkgroup(id: number): boolean {
    return id >= this.firstId && id < this.endId;
  }

  /** Whether every record of the list at `head` is of this workgroup and precedes `orderedTime`. */
  private isListOrdered(head: number, orderedTime: number): boolean {
    const { words } = this.shadow;
    return (
      words[head + TIME]! < orderedTime &&
      (words[head + SUMMARY]! & MIXES_WORKGROUPS) === 0 &&
      this.isInWorkgroup(words[head + INVOCATION]!)
    );
  }

  private checkLastWrite(cell: number, orderedTime: number, isWrite: boolean): void {
    const { words } = this.shadow;
    const time = words[cell + TIME]!;
    if (time !== 0) {
      if (time >= orderedTime || !this.isInWorkgroup(words[cell + INVOCATION]!)) this.checkRecord(cell, isWrite);
    } else if (this.region.slot.needsInitialization && words[cell + ATOMICS] === 0) {
      this.report('uninitialized-read', 0);
    }
  }

  private checkList(head: number, orderedTime: number, isWrite: boolean): void {
    if (this.isListOrdered(head, orderedTime)) return;
    const { words } = this.shadow;
    for (let record = head; record !== 0; record = words[record + NEXT]!) this.checkRecord(record, isWrite);
  }

  private checkRecord(record: number, isWrite: boolean): void {
    const { words } = this.shadow;
    const id = words[record + INVOCATION]!;
    if (id === this.invocation.id) return;
    const earlier = this.sites[words[record + SITE]!]!;
    const later = this.sites[this.siteIndex]!;
    const isEarlierWrite = earlier.action !== 'read' && earlier.family !== LOAD_FAMILY;
    if (!isEarlierWrite && !isWrite) return;
    const { clocks } = this.order;
    const { channels } = this.invocation;
    const { channel, needsCoherence } = this.region;
    const time = words[record + TIME]!;
    if (!isEarlierWrite && clocks.covers(channels[EXECUTION_CHANNEL]!.known, id, time)) return;
    const happensBefore = clocks.covers(channels[channel]!.known, id, time);
    if (happensBefore && !needsCoherence) {
      const mayBeStale = isEarlierWrite && (earlier.isIncoherent || (!isWrite && later.isIncoherent));
      if (mayBeStale && !this.isInWorkgroup(id)) this.report('race', record, true);
      return;
    }

    const level = clocks.getCommonLevel(id, this.invocation.id);
    if (earlier.family !== 0 && later.family !== 0 && Math.min(earlier.level, later.level) >= level) {
      const isProtocol =
        earlier.isSynchronizing || later.isSynchronizing || this.region.releaseSequences?.has(this.offset);
      if (isProtocol || happensBefore || earlier.family === later.family) return;
      if (!clocks.covers(channels[EXECUTION_CHANNEL]!.known, id, time)) this.report('atomic-order', record);
      return;
    }
    if (happensBefore && !earlier.isPrivate && !later.isPrivate) {
      const state = channels[earlier.level >= level ? channel : channel + 1]!;
      if (!isEarlierWrite || clocks.covers(isWrite || later.level >= level ? state.known : state.visible, id, time))
        return;
    }
    this.report('race', record, happensBefore);
  }

  /** Adds the current access to the list headed at `headPosition`. It replaces a list that precedes `orderedTime`. */
  private addRecord(headPosition: number, flags: number, orderedTime: number): void {
    const { shadow, siteIndex } = this;
    const { id } = this.invocation;
    let { words } = shadow;
    let head = words[headPosition]!;
    let summary = flags;
    if (head !== 0) {
      if (words[head + INVOCATION] === id && words[head + SITE] === siteIndex) {
        words[head + TIME] = this.order.time;
        return;
      }
      if (this.isListOrdered(head, orderedTime)) {
        shadow.freeList(head);
        head = 0;
      } else {
        if (words[head + SUMMARY]! >> LENGTH_SHIFT >= COMPACTION_INTERVAL) shadow.compactList(head, this.sites.length);
        summary |= words[head + SUMMARY]! + (1 << LENGTH_SHIFT);
        if (!this.isInWorkgroup(words[head + INVOCATION]!)) summary |= MIXES_WORKGROUPS;
      }
    }
    const record = shadow.allocateRecord();
    words = shadow.words;
    words[record + INVOCATION] = id;
    words[record + TIME] = this.order.time;
    words[record + SITE] = siteIndex;
    words[record + NEXT] = head;
    words[record + SUMMARY] = summary;
    words[headPosition] = record;
  }

  private recordObservation(record: number): void {
    const { words } = this.shadow;
    const earlier = this.sites[words[record + SITE]!]!;
    const id = words[record + INVOCATION]!;
    if (earlier.family === LOAD_FAMILY || this.isInWorkgroup(id)) return;
    const instructions = [earlier.instruction, this.sites[this.siteIndex]!.instruction];
    this.invocation.workgroup.observations.set(Math.floor(id / this.order.clocks.workgroupSize), {
      time: words[record + TIME]!,
      instructions,
    });
  }

  private reportOutOfBounds(offset: number): void {
    const { region, size, log } = this;
    const site = this.sites[this.siteIndex]!;
    if (!log.isNew('out-of-bounds', site.instruction, site.instruction)) return;
    const bounds = Number.isNaN(offset)
      ? this.bounds
      : { index: Math.floor(offset / size), length: Math.floor(region.size / size) };
    const { variable } = nameAccess(site, region, 0, size);
    const participants = [log.createParticipant(this.invocation.id, site)];
    log.add({
      kind: 'out-of-bounds',
      participants,
      variable,
      element: variable,
      mode: region.slot.memory.mode,
      bounds,
    });
  }

  /** Reports the current access, with the earlier one at `record` unless that is 0. */
  private report(kind: Violation['kind'], record: number, lacksCoherence = false): void {
    const { log, region, invocation } = this;
    const { words } = this.shadow;
    const later = this.sites[this.siteIndex]!;
    const earlier = record === 0 ? later : this.sites[words[record + SITE]!]!;
    // A pair is reported again when it first races within a workgroup, which needs another fix.
    const isRemote = record !== 0 && !this.isInWorkgroup(words[record + INVOCATION]!);
    if (!log.isNew(isRemote ? `remote-${kind}` : kind, earlier.instruction, later.instruction)) return;
    const participants = [log.createParticipant(invocation.id, later)];
    if (record !== 0) participants.unshift(log.createParticipant(words[record + INVOCATION]!, earlier));
    const observation =
      isRemote && kind === 'race' ? invocation.workgroup.observations.get(participants[0]!.workgroup) : undefined;
    const publication = observation && observation.time >= words[record + TIME]! ? observation.instructions : undefined;
    const name = nameAccess(later, region, this.offset, this.size);
    log.add({ kind, participants, ...name, mode: region.slot.memory.mode, publication, lacksCoherence });
  }

  private traceAccess(): void {
    const { log, invocation, region, offset, size } = this;
    if (log.trace.length >= MAX_TRACE_LENGTH)
      throw new SimulationAbort('limit', `the trace exceeds ${MAX_TRACE_LENGTH} accesses`);
    const site = this.sites[this.siteIndex]!;
    const interval = invocation.workgroup.barrierCount;
    log.trace.push({
      ...log.createParticipant(invocation.id, site),
      ...nameAccess(site, region, offset, size),
      offset,
      size,
      interval,
    });
  }
}
