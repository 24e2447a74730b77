import { memoize } from '../memoize.ts';
import type { IterationDistance } from '../indices/index-analysis.ts';
import { type Channel, CONVERGENCE } from './channels.ts';
import type { ConflictingPair } from './conflict-analysis.ts';
import type { SharedEvent } from './events.ts';
import { concatenate, FENCE, NO_ORDERING, type Ordering, ORDERING_COUNT, RELEASE_WAIT, WAIT } from './ordering.ts';
import { getUnknownDistance, SAME_ITERATION, type SyncGraph, type SyncNode } from './sync-graph.ts';

/** Once a search has passed more distinct sync points than this, its open paths are assumed to lead anywhere. */
export const MAX_POINTS_PER_SEARCH = 128;

/** Comparing all with all is given up beyond this number of distinct events. */
const MAX_DISTINCT_EVENT_COUNT = 256;

const BASE_BUDGET = 3_000_000;
const BUDGET_PER_ITEM = 3000;

/** Describes the paths to look for, by what the barriers on them do as written and as proposed. */
export interface PathQuery {
  readonly channel: Channel;
  /** Returns the ordering of the sync point `node` as written. */
  getOriginal(node: SyncNode): Ordering;
  /** Returns its ordering as proposed. */
  getProposed(node: SyncNode): Ordering;
  /** Whether no extension of a path with this proposed ordering can match. */
  isSettled(proposed: Ordering): boolean;
  /** Whether a whole path with these orderings is one of those sought. */
  matches(original: Ordering, proposed: Ordering): boolean;
}

/** The result of a search: a pair, `unknown` if there were too many events to rule one out, or nothing. */
export type SearchResult = ConflictingPair | 'unknown' | undefined;

/** What lies on a path between an event and the sync point of a search. */
interface PathState {
  readonly original: Ordering;
  readonly proposed: Ordering;
  readonly distance: IterationDistance;
}

/** The events at the far ends of the paths with one state. `undefined` stands for too many to list. */
type EventsByState = Map<PathState, SharedEvent[] | undefined>;

type Direction = 'predecessors' | 'successors';

let lastSearchNumber = 0;

/** Records that a search reached `node` in `state`, and returns false if it had before. */
function markVisited(node: SyncNode, state: PathState, searchNumber: number): boolean {
  if (node.searchNumber !== searchNumber) {
    node.searchNumber = searchNumber;
    node.firstState = state;
    node.laterStates = undefined;
    return true;
  }
  if (node.firstState === state || node.laterStates?.includes(state)) return false;
  return (node.laterStates ??= []).push(state) > 0;
}

function addEvents(found: EventsByState, state: PathState, events: readonly SharedEvent[], channel: Channel): void {
  let group: SharedEvent[] | undefined;
  for (let index = 0; index < events.length; index++) {
    const event = events[index]!;
    if (event.channel !== channel) continue;
    if (!group && !found.has(state)) found.set(state, []);
    (group ??= found.get(state))?.push(event);
  }
}

/** Finds conflicting pairs whose paths run through a sync point. */
export class PathSearch {
  /** The work that remains. It is proportional to the graph's size, and below zero every result is `unknown`. */
  private budget: number;
  private readonly statesByDistance = new Map<IterationDistance, Map<number, PathState>>();

  private readonly getDistinctEvents = memoize((channel: Channel): SharedEvent[] | undefined => {
    const events = this.removeDuplicates(this.graph.getEvents(channel));
    return events.length <= MAX_DISTINCT_EVENT_COUNT ? events : undefined;
  });

  private readonly hasFlags: boolean;
  /** The queue of a search: each node that it has passed, with the state after it. All searches reuse the arrays. */
  private readonly queuedNodes: SyncNode[] = [];
  private readonly queuedStates: PathState[] = [];

  constructor(private readonly graph: SyncGraph) {
    this.hasFlags = graph.nodes.some(({ events }) => events.some(({ isFlag }) => isFlag));
    this.budget = graph.nodes.reduce((sum, { events }) => sum + (1 + events.length) * BUDGET_PER_ITEM, BASE_BUDGET);
  }

  /** Whether the budget has run out. */
  get isExhausted(): boolean {
    return this.budget < 0;
  }

  /** Finds a conflicting pair with a path through `node` that `query` matches. */
  findPairThrough(node: SyncNode, query: PathQuery): SearchResult {
    const events = this.graph.getEvents(query.channel);
    const needsWrite = query.channel !== CONVERGENCE;
    if (!events.some(({ isWrite }) => isWrite === needsWrite)) return undefined;
    const [ownOriginal, ownProposed] = [query.getOriginal(node), query.getProposed(node)];
    const before = this.collectEvents(node, 'predecessors', query);
    const after = before.size > 0 ? this.collectEvents(node, 'successors', query) : before;

    let result: SearchResult;
    for (const [prefix, earlierEvents] of before) {
      for (const [suffix, laterEvents] of after) {
        const original = concatenate(concatenate(prefix.original, ownOriginal), suffix.original);
        if (!query.matches(original, concatenate(concatenate(prefix.proposed, ownProposed), suffix.proposed))) continue;
        // Without a wait between them, two invocations need not be in related iterations.
        const distance =
          original & WAIT ? this.graph.addDistances(prefix.distance, suffix.distance) : getUnknownDistance(1);
        result = this.findPair(earlierEvents, laterEvents, distance, (original & RELEASE_WAIT) !== 0) ?? result;
        if (typeof result === 'object') return result;
      }
    }
    return this.isExhausted ? 'unknown' : result;
  }

  /** Finds a conflicting pair among the events that follow `node` on the paths that `query` does not settle. */
  findPairAfter(node: SyncNode, query: PathQuery): SearchResult {
    const groups = [...this.collectEvents(node, 'successors', query).values()];
    const ownEvents = node.events.filter(({ channel }) => channel === query.channel);
    const events = groups.includes(undefined) ? undefined : [...ownEvents, ...(groups as SharedEvent[][]).flat()];
    return this.findPair(events, events, getUnknownDistance(1), false);
  }

  private findPair(
    earlierEvents: SharedEvent[] | undefined,
    laterEvents: SharedEvent[] | undefined,
    distance: IterationDistance,
    isMemoryOrdered: boolean,
  ): SearchResult {
    if (!earlierEvents || !laterEvents) return 'unknown';
    // Most searches end at the first few pairs, so duplicates are removed only after those.
    const sampleCount = 8;
    const isLarge = earlierEvents.length * laterEvents.length > MAX_DISTINCT_EVENT_COUNT;
    if (!isLarge) return this.compareAll(earlierEvents, laterEvents, distance, isMemoryOrdered);
    const sample = (events: SharedEvent[]): SharedEvent[] =>
      [true, false].flatMap((writes) => events.filter(({ isWrite }) => isWrite === writes).slice(0, sampleCount));
    if (!earlierEvents.some(({ isWrite }) => isWrite) && !laterEvents.some(({ isWrite }) => isWrite)) return undefined;
    return (
      this.compareAll(sample(earlierEvents), sample(laterEvents), distance, isMemoryOrdered) ??
      this.compareAll(
        this.removeDuplicates(earlierEvents),
        this.removeDuplicates(laterEvents),
        distance,
        isMemoryOrdered,
      )
    );
  }

  private compareAll(
    firsts: SharedEvent[],
    seconds: SharedEvent[],
    distance: IterationDistance,
    isMemoryOrdered: boolean,
  ): SearchResult {
    const writes = seconds.filter(({ isWrite }) => isWrite);
    for (const earlier of firsts) {
      for (const later of earlier.isWrite ? seconds : writes) {
        if ((this.budget -= 4) < 0) return 'unknown';
        if (this.graph.conflicts.mayConflict(earlier, later, distance, isMemoryOrdered)) return [earlier, later];
      }
    }
    return undefined;
  }

  private removeDuplicates(events: readonly SharedEvent[]): SharedEvent[] {
    this.budget -= events.length;
    return [...new Map(events.map((event) => [this.graph.conflicts.getEventKey(event), event])).values()];
  }

  private collectEvents(start: SyncNode, direction: Direction, query: PathQuery): EventsByState {
    const found: EventsByState = new Map();
    const searchNumber = ++lastSearchNumber;
    const { queuedNodes, queuedStates } = this;
    queuedNodes[0] = start;
    queuedStates[0] = this.getState(NO_ORDERING, NO_ORDERING, SAME_ITERATION);
    let pointCount = 0;
    // The order is breadth-first, so that a search that is cut short has seen the nearest events.
    for (let index = 0, length = 1; index < length && this.budget >= 0; index++) {
      const state = queuedStates[index]!;
      if (pointCount > MAX_POINTS_PER_SEARCH) {
        this.assumeAllEvents(found, state, query.channel);
        continue;
      }
      const neighbours = direction === 'successors' ? queuedNodes[index]!.successors : queuedNodes[index]!.predecessors;
      for (let neighbourIndex = 0; neighbourIndex < neighbours.length; neighbourIndex++) {
        const node = neighbours[neighbourIndex]!;
        if (!markVisited(node, state, searchNumber)) continue;
        this.budget--;
        const next =
          node.point || node.distance || this.hasFlags ? this.passNode(node, state, direction, query) : state;
        if (node.events.length > 0) addEvents(found, next, node.events, query.channel);
        if (next !== state && query.isSettled(next.proposed)) continue;
        queuedNodes[length] = node;
        queuedStates[length++] = next;
        if (node.point && node.laterStates === undefined) pointCount++;
      }
    }
    return found;
  }

  /** Lets a path that is cut short lead to any event, with the strongest ordering as written or with none. */
  private assumeAllEvents(found: EventsByState, { original, proposed }: PathState, channel: Channel): void {
    for (const ordering of [ORDERING_COUNT - 1, original | FENCE]) {
      found.set(this.getState(ordering, proposed, getUnknownDistance(1)), this.getDistinctEvents(channel)?.slice());
    }
  }

  private passNode(node: SyncNode, state: PathState, direction: Direction, query: PathQuery): PathState {
    const { original, proposed, distance } = state;
    if (node.distance) return this.getState(original, proposed, this.graph.addDistances(distance, node.distance));
    if (!node.point) {
      const isFenced = this.hasFlags && node.events.some(({ fencedModes }) => fencedModes.hasAny(query.channel.modes));
      return isFenced ? this.getState(original | FENCE, proposed, distance) : state;
    }
    const ownOriginal = query.getOriginal(node);
    const ownProposed = query.getProposed(node);
    if (ownOriginal === NO_ORDERING && ownProposed === NO_ORDERING) return state;
    return direction === 'successors'
      ? this.getState(concatenate(original, ownOriginal), concatenate(proposed, ownProposed), distance)
      : this.getState(concatenate(ownOriginal, original), concatenate(ownProposed, proposed), distance);
  }

  private getState(original: Ordering, proposed: Ordering, distance: IterationDistance): PathState {
    let states = this.statesByDistance.get(distance);
    if (!states) this.statesByDistance.set(distance, (states = new Map()));
    const key = original * ORDERING_COUNT + proposed;
    let state = states.get(key);
    if (!state) states.set(key, (state = { original, proposed, distance }));
    return state;
  }
}
