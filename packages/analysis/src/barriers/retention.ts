// The rules that keep a barrier although no ordered pair of accesses depends on it.
import { type Channel, MEMORY_CHANNELS, SHARED } from '../conflicts/channels.ts';
import type { SharedEvent } from '../conflicts/events.ts';
import { FENCE, type Ordering, RELEASE_WAIT, RELEASE_WAIT_ACQUIRE, WAIT } from '../conflicts/ordering.ts';
import type { PathQuery, PathSearch, SearchResult } from '../conflicts/path-search.ts';
import type { SyncGraph, SyncNode } from '../conflicts/sync-graph.ts';
import { memoize } from '../memoize.ts';
import { describePair } from './reasons.ts';
import type { Site } from './site.ts';
import { getSiteOrdering } from './site-ordering.ts';
import type { SiteTable } from './site-table.ts';

/** Returns the nodes that some path connects to an event with `isSource`, in the given direction from that event. */
function findReached(
  graph: SyncGraph,
  isSource: (event: SharedEvent) => boolean,
  direction: 'successors' | 'predecessors',
): Set<SyncNode> {
  const reached = new Set(graph.nodes.filter(({ events }) => events.some(isSource)));
  for (const node of reached) for (const neighbour of node[direction]) reached.add(neighbour);
  return reached;
}

/** Returns a test for whether a node lies on a path from an event with `isEarlier` to one with `isLater`. */
function createBetweenTest(
  graph: SyncGraph,
  isEarlier: (event: SharedEvent) => boolean,
  isLater: (event: SharedEvent) => boolean,
): (node: SyncNode) => boolean {
  const [after, before] = [findReached(graph, isEarlier, 'successors'), findReached(graph, isLater, 'predecessors')];
  return (node) => after.has(node) && before.has(node);
}

const isDeviceAccess = ({ channel }: SharedEvent): boolean => channel.isDeviceMemory;
const isDeviceFlag = (event: SharedEvent): boolean => event.isFlag && isDeviceAccess(event);

/** Applies the rules to the barriers of one graph. */
export class Retention {
  private readonly barrierNodes: SyncNode[];
  /** What orders a pair in the module's memory model. */
  private readonly ordered: Ordering;

  constructor(
    private readonly graph: SyncGraph,
    private readonly search: PathSearch,
    private readonly table: SiteTable,
  ) {
    this.barrierNodes = graph.nodes.filter(({ point }) => point?.position === 'existing');
    this.ordered = graph.entryPoint.function.module.usesVulkanMemoryModel ? RELEASE_WAIT_ACQUIRE : RELEASE_WAIT;
  }

  /** Marks what must stay. */
  markSites(): void {
    const flags = MEMORY_CHANNELS.flatMap((channel) => this.graph.getEvents(channel)).filter(({ isFlag }) => isFlag);
    const hasDeviceFlag = flags.some(isDeviceFlag);
    if (hasDeviceFlag) this.keepBarriersNextToDeviceFlags();
    for (const channel of MEMORY_CHANNELS) {
      const isFenced = this.barrierNodes.some((node) => this.table.getSite(node).namesChannel(channel));
      if (isFenced && flags.length > 0) this.keepMessagePassingFences(channel, hasDeviceFlag && channel.isDeviceMemory);
      if (isFenced || flags.some(({ fencedModes }) => fencedModes.hasAny(channel.modes)))
        this.keepIncompleteOrderings(channel);
    }
  }

  /** The reader of a buffer or image flag may be code that the analysis cannot see. */
  private keepBarriersNextToDeviceFlags(): void {
    const isAfterFlag = createBetweenTest(this.graph, isDeviceFlag, isDeviceAccess);
    const isBeforeFlag = createBetweenTest(this.graph, isDeviceAccess, isDeviceFlag);
    const reason = 'it lies between an atomic, coherent or volatile access and another buffer or image access';
    for (const node of this.barrierNodes.filter((candidate) => isAfterFlag(candidate) || isBeforeFlag(candidate))) {
      const site = this.table.getSite(node);
      const channels = MEMORY_CHANNELS.filter((channel) => channel.isDeviceMemory && site.namesChannel(channel));
      // A fence on workgroup memory alone stays too, but not its scope beyond the workgroup.
      if (site.fields.modes.equals(SHARED.modes) && site.namesChannel(SHARED)) channels.push(SHARED);
      if (channels.length === 0) site.forbidChanges(reason);
      for (const channel of channels) keepChannel(site, channel, () => reason);
    }
  }

  /**
   * Flags may order a pair that control barriers do not. Within a workgroup a control barrier needs no such care: a
   * pair that uses it as a fence is also ordered by it directly.
   */
  private keepMessagePassingFences(channel: Channel, crossesWorkgroups: boolean): void {
    const isInvolved = (event: SharedEvent): boolean => event.isFlag || event.channel === channel;
    const isBetween = createBetweenTest(this.graph, isInvolved, isInvolved);
    const findUnorderedPair = memoize((key: Channel) => this.findUnorderedPair(key));
    for (const node of this.barrierNodes) {
      const site = this.table.getSite(node);
      if (!site.namesChannel(channel) || !isBetween(node) || (site.isWorkgroupBarrier && !crossesWorkgroups)) continue;
      if (crossesWorkgroups) {
        if (this.graph.getEvents(channel).length > 0)
          keepChannel(site, channel, () => 'it may pass a message to another workgroup');
        continue;
      }
      const pair = findUnorderedPair(channel);
      if (pair) keepChannel(site, channel, () => `it may order ${describePair(pair)} through an atomic`);
    }
  }

  private findUnorderedPair(channel: Channel): SearchResult {
    const waits = this.barrierNodes.filter((node) => this.table.getSite(node).isWorkgroupBarrier);
    const query = this.createQuery(channel, (original) => (original & this.ordered) === 0);
    const untilWait = { ...query, isSettled: (ordering: Ordering) => (ordering & WAIT) !== 0 };
    for (const node of [this.graph.nodes[0]!, ...waits]) {
      const pair =
        this.search.findPairAfter(node, untilWait) ?? (node.point && this.search.findPairThrough(node, query));
      if (pair) return pair;
    }
    return undefined;
  }

  /** `barrier(); memoryBarrierBuffer();` orders nothing by the specifications, and works on real GPUs. */
  private keepIncompleteOrderings(channel: Channel): void {
    const query = this.createQuery(channel, (original) => (original & FENCE) !== 0 && (original & this.ordered) === 0);
    for (const node of this.barrierNodes) {
      const site = this.table.getSite(node);
      const isRelevant = site.original.hasControl || site.namesChannel(channel);
      if (site.isFixed || !isRelevant || query.getOriginal(node) & this.ordered) continue;
      const pair = this.search.findPairThrough(node, query);
      if (pair) keepChannel(site, channel, () => `it is among fences that do not fully order ${describePair(pair)}`);
    }
  }

  private createQuery(channel: Channel, matches: (original: Ordering) => boolean): PathQuery {
    const getOriginal = (node: SyncNode): Ordering => {
      const site = this.table.getSite(node);
      return getSiteOrdering(site, site.original, channel) | (site.namesChannel(channel) ? FENCE : 0);
    };
    return {
      channel,
      getOriginal,
      getProposed: getOriginal,
      isSettled: (ordering) => (ordering & this.ordered) !== 0,
      matches,
    };
  }
}

function keepChannel(site: Site, channel: Channel, getReason: () => string): void {
  site.keepsControl = true;
  if (site.namesChannel(channel)) site.keptChannels.add(channel);
  if (!site.reasons.has(channel)) site.reasons.set(channel, getReason);
}
