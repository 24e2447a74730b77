import { ACQUIRE_RELEASE, ACQUIRE_SIDE, NO_SEMANTICS, RELEASE_SIDE, type SemanticSet } from '@fenceline/ir';
import { type Channel, CONVERGENCE, MEMORY_CHANNELS, OUTPUT } from '../conflicts/channels.ts';
import { ACQUIRE, type Ordering, RELEASE, RELEASE_WAIT, RELEASE_WAIT_ACQUIRE, WAIT } from '../conflicts/ordering.ts';
import { MAX_POINTS_PER_SEARCH, type PathQuery, type PathSearch, type SearchResult } from '../conflicts/path-search.ts';
import type { SyncGraph, SyncNode } from '../conflicts/sync-graph.ts';
import type { BarrierPlanOptions } from './decisions.ts';
import { describeNeed } from './reasons.ts';
import { REMOVED, type Site, type SiteState, withSemantics } from './site.ts';
import { getSiteOrdering } from './site-ordering.ts';
import type { SiteTable } from './site-table.ts';

const POSITION_ORDER = ['before-loop', 'after-loop', 'existing'];

/** Of barriers that could replace each other, one without a fence goes first and one on workgroup memory alone stays. */
function getFenceRank({ original: { semantics } }: Site): number {
  if (semantics.size === 0) return 0;
  return [...semantics.keys()].some(({ isDeviceMemory }) => isDeviceMemory) ? 1 : 2;
}

/**
 * Chooses a cheap set of barriers. It first makes every control barrier, and every position next to a loop, as strong
 * as any barrier of the shader. Then it weakens them one step at a time, the deepest loops first, and keeps a step only
 * if each conflicting pair is still ordered, on every path, as well as it was in the input.
 */
export class Planner {
  /** For each channel that the shader fences, the semantics of all those fences together. */
  private readonly fullSemantics = new Map<Channel, SemanticSet>();
  private readonly sites: Site[];
  /** For a site, a channel in which it is the only fence of some ordered pair. That need not be searched for again. */
  private readonly neededChannels = new Map<Site, Channel>();
  /** For each channel, the sites that now do less for it than as written. Without one, no pair can have lost anything. */
  private readonly weakenedSites = new Map(
    [...MEMORY_CHANNELS, CONVERGENCE].map((channel) => [channel, new Set<Site>()]),
  );

  constructor(
    private readonly table: SiteTable,
    private readonly searches: ReadonlyMap<SyncGraph, PathSearch>,
    private readonly options: BarrierPlanOptions & { readonly isVulkanModel: boolean },
  ) {
    this.sites = table.sites.filter(({ isFixed }) => !isFixed);
    for (const { original } of table.sites) {
      for (const [channel, semantics] of original.semantics) {
        this.fullSemantics.set(channel, semantics.union(this.fullSemantics.get(channel) ?? ACQUIRE_RELEASE));
      }
    }
  }

  /** Sets the state of every site. */
  planSites(): void {
    for (const site of this.table.sites) site.state = site.original;
    // A search that is cut short could not undo the strengthening.
    const pointCount = this.table.sites.reduce((sum, { occurrences }) => sum + occurrences.length, 0);
    if (pointCount <= MAX_POINTS_PER_SEARCH) this.sites.forEach((site) => this.strengthen(site));
    for (const depth of [...new Set(this.sites.map(({ loopDepth }) => loopDepth))].sort(
      (left, right) => right - left,
    )) {
      const sites = this.sites.filter(({ loopDepth }) => loopDepth === depth);
      this.removeControlBarriers(sites);
      for (const channel of this.fullSemantics.keys()) this.undoStrengthening(sites, channel);
      if (this.options.narrows !== false) this.narrowModes(sites);
    }
  }

  private strengthen(site: Site): void {
    const isExisting = site.position === 'existing';
    if (!site.isWorkgroupBarrier || (isExisting && (this.options.narrows === false || site.keptChannels.size > 0)))
      return;
    site.state = { ...site.state, hasControl: true };
    if (this.options.addsModes === false) return;
    for (const [channel, semantics] of this.fullSemantics) site.state = withSemantics(site.state, channel, semantics);
  }

  private removeControlBarriers(sites: readonly Site[]): void {
    // New barriers go first, so that one stays only if a deeper barrier went because of it.
    const getRank = (site: Site): number => 3 * POSITION_ORDER.indexOf(site.position) + getFenceRank(site);
    const removable = sites.filter(({ state, keepsControl }) => state.hasControl && !keepsControl);
    for (const site of removable.sort((left, right) => getRank(left) - getRank(right))) {
      this.tryState(site, REMOVED, [...MEMORY_CHANNELS.toReversed(), CONVERGENCE]);
    }
  }

  private undoStrengthening(sites: readonly Site[], channel: Channel): void {
    for (const site of sites) {
      const written = site.original.semantics.get(channel) ?? NO_SEMANTICS;
      if (site.state.semantics.get(channel)?.equals(written) === false) this.trySemantics(site, channel, written);
    }
  }

  private narrowModes(sites: readonly Site[]): void {
    // Plain fences go first, which leaves each mode on a control barrier where one can carry it.
    const ordered = sites.toSorted((left, right) => Number(left.state.hasControl) - Number(right.state.hasControl));
    for (const channel of MEMORY_CHANNELS) {
      for (const site of ordered) {
        const semantics = site.state.semantics.get(channel);
        // In the stages that share outputs, every control barrier orders them.
        if (!semantics || site.keptChannels.has(channel) || (channel === OUTPUT && site.state.hasControl)) continue;
        // Under GLSL450 a fence before a control barrier stands for both halves, so it keeps both.
        const isSplittable = this.options.isVulkanModel && !site.state.hasControl && semantics.hasAll(ACQUIRE_RELEASE);
        const halves = isSplittable ? [semantics.intersection(RELEASE_SIDE), semantics.intersection(ACQUIRE_SIDE)] : [];
        [NO_SEMANTICS, ...halves].some((weaker) => this.trySemantics(site, channel, weaker));
      }
    }
  }

  private trySemantics(site: Site, channel: Channel, semantics: SemanticSet): boolean {
    // Workgroup memory is cheap to fence: a new barrier does not pay for taking over that mode alone.
    if (semantics.isEmpty && this.neededChannels.get(site) === channel) return false;
    const countsNewBarriers = channel.isDeviceMemory || site.position !== 'existing';
    return this.tryState(site, withSemantics(site.state, channel, semantics), [channel], countsNewBarriers);
  }

  /** Gives `site` the weaker `state` unless a pair in one of `channels` needs the present one. */
  private tryState(site: Site, state: SiteState, channels: readonly Channel[], countsNewBarriers = true): boolean {
    const previous = site.state;
    site.state = state;
    this.updateWeakened(site);
    for (const channel of channels) {
      if (this.weakenedSites.get(channel)!.size === 0) continue;
      const pair = this.findWeakenedPair(site, channel, previous.hasControl && !state.hasControl, countsNewBarriers);
      if (!pair) continue;
      site.state = previous;
      this.updateWeakened(site);
      site.reasons.set(channel, () => describeNeed(channel, pair));
      return false;
    }
    return true;
  }

  private updateWeakened(site: Site): void {
    const { original, state } = site;
    for (const [channel, sites] of this.weakenedSites) {
      const keepsFence = (state.semantics.get(channel) ?? NO_SEMANTICS).hasAll(
        original.semantics.get(channel) ?? NO_SEMANTICS,
      );
      if (keepsFence && (state.hasControl || !original.hasControl)) sites.delete(site);
      else sites.add(site);
    }
  }

  private findWeakenedPair(
    site: Site,
    channel: Channel,
    losesControl: boolean,
    countsNewBarriers: boolean,
  ): SearchResult {
    const guarantees = this.options.isVulkanModel
      ? WAIT | RELEASE_WAIT_ACQUIRE
      : WAIT | RELEASE_WAIT | RELEASE_WAIT_ACQUIRE;
    const required = this.fullSemantics.has(channel) ? guarantees : WAIT;
    // One subgroup barrier cannot stand in for another, since other lanes may take part in it.
    const implied = losesControl && site.executionScope === 'subgroup' ? WAIT : 0;
    let hasNoOtherFence = false;
    for (const demands of this.listDemands(channel)) {
      const getOrdering = (node: SyncNode, isProposed: boolean): Ordering => {
        const other = this.table.getSite(node);
        const isIgnored = !countsNewBarriers && other.position !== 'existing' && other.loopDepth < site.loopDepth;
        return getSiteOrdering(other, isProposed && !isIgnored ? other.state : other.original, channel, demands);
      };
      const query: PathQuery = {
        channel,
        getOriginal: (node) => getOrdering(node, false),
        getProposed: (node) => getOrdering(node, true),
        isSettled: (proposed) => (proposed & required) === required,
        matches(original, proposed) {
          hasNoOtherFence = (original & required & ~WAIT) !== 0 && (proposed & (RELEASE | ACQUIRE)) === 0;
          return ((original | implied) & required & ~proposed) !== 0;
        },
      };
      for (const { graph, node } of site.occurrences) {
        const pair = this.searches.get(graph)!.findPairThrough(node, query);
        if (typeof pair === 'object' && losesControl && hasNoOtherFence) this.neededChannels.set(site, channel);
        if (pair) return pair;
      }
    }
    return undefined;
  }

  /** An ordering that made writes available or visible must still do so: each combination is checked on its own. */
  private listDemands(channel: Channel): SemanticSet[] {
    const operations = this.fullSemantics.get(channel)?.difference(ACQUIRE_RELEASE) ?? NO_SEMANTICS;
    return [
      ...new Set([
        NO_SEMANTICS,
        operations.intersection(RELEASE_SIDE),
        operations.intersection(ACQUIRE_SIDE),
        operations,
      ]),
    ];
  }
}
