import { chooseDispatch, type Finding, replayWitness } from '@fenceline/check';
import type { SourceLocation } from '@fenceline/ir';
import type { Participant, TraceEvent, Violation } from '@fenceline/sim';
import type { ShaderInput } from '../input.ts';
import { readShader } from './read.ts';

const TRACE_TIMEOUT = 3000;
const MAX_INTERVAL_COUNT = 24;
const MAX_CELL_COUNT = 20_000;

/** The accesses of one kind that one invocation makes to one element between two barriers. */
export interface AccessCell {
  readonly row: number;
  readonly column: number;
  readonly action: Participant['action'];
  /** The position of the first such access, or of the one that races. */
  readonly location?: SourceLocation;
  readonly isRacing: boolean;
}

export interface AccessInterval {
  /** The number of control barriers that precede the interval. */
  readonly barrierCount: number;
  readonly cells: readonly AccessCell[];
}

/** The accesses to one variable. Only the invocations and elements that take part have a row or a column. */
export interface AccessMap {
  readonly variable: string;
  readonly rows: readonly Pick<Participant, 'workgroup' | 'invocation'>[];
  readonly columns: readonly string[];
  readonly intervals: readonly AccessInterval[];
  /** Whether intervals or cells are left out. */
  readonly isTruncated: boolean;
}

export interface AccessReport {
  /** The variable of the finding comes first, then those that are accessed in the most intervals. */
  readonly maps: readonly AccessMap[];
  readonly workgroups: readonly number[];
  /** Why the run ended early. */
  readonly reason?: string;
}

function groupBy<Key, Item>(items: readonly Item[], getKey: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = getKey(item);
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

function isAccessOf(event: TraceEvent, { instruction, workgroup, invocation, action }: Participant): boolean {
  return (
    event.instruction === instruction &&
    event.workgroup === workgroup &&
    event.invocation === invocation &&
    event.action === action
  );
}

/** Returns the first of the `items` with each key. */
function listDistinct<Item>(items: readonly Item[], getKey: (item: Item) => unknown): Item[] {
  return [...groupBy(items, getKey).values()].map(([item]) => item!);
}

/** Returns the two events of a race. A loop repeats both accesses; the pair with the fewest barriers between races. */
function findRacingEvents(events: readonly TraceEvent[], { participants, element }: Violation): TraceEvent[] {
  const [earlier, later] = participants as [Participant, Participant];
  const target = events.find((event) => event.element === element && isAccessOf(event, later));
  if (!target) return [];
  const overlapping = events.filter(
    ({ offset, size }) => offset < target.offset + target.size && target.offset < offset + size,
  );
  const candidates = listDistinct(
    overlapping.filter((event) => isAccessOf(event, earlier) || isAccessOf(event, later)),
    (event) => `${event.interval} ${isAccessOf(event, later)}`,
  ).sort((left, right) => left.interval - right.interval);
  const pairs = candidates
    .slice(1)
    .map((event, index) => [candidates[index]!, event] as const)
    .filter(([left, right]) => isAccessOf(left, later) !== isAccessOf(right, later));
  const getDistance = ([left, right]: (typeof pairs)[number]): number => right.interval - left.interval;
  return [...(pairs.sort((left, right) => getDistance(left) - getDistance(right))[0] ?? [])];
}

/** Numbers the distinct keys of `events` in the order of `compare`. Returns the first event of each, and the numbering. */
function createAxis(
  events: readonly TraceEvent[],
  getKey: (event: TraceEvent) => string,
  compare: (left: TraceEvent, right: TraceEvent) => number,
): [TraceEvent[], (event: TraceEvent) => number] {
  const firstEvents = listDistinct(events, getKey).sort(compare);
  const indices = new Map(firstEvents.map((event, index) => [getKey(event), index]));
  return [firstEvents, (event) => indices.get(getKey(event))!];
}

function createAccessMap(variable: string, events: readonly TraceEvent[], races: readonly Violation[]): AccessMap {
  // The simulator reports two statements once for each order in which they race.
  const getPositions = ({ participants }: Violation): string =>
    String(participants.map(({ instruction }) => JSON.stringify(instruction.location)).sort());
  const racingEvents = new Set(listDistinct(races, getPositions).flatMap((race) => findRacingEvents(events, race)));
  // Racing events come first, so that no limit drops them.
  const intervals = [...groupBy([...racingEvents, ...events], ({ interval }) => interval)];
  let isTruncated = intervals.length > MAX_INTERVAL_COUNT;
  const shownIntervals = intervals
    .slice(0, MAX_INTERVAL_COUNT)
    .sort(([left], [right]) => left - right)
    .map(([barrierCount, members]) => {
      const cells = listDistinct(
        members,
        (event) => `${event.workgroup} ${event.invocation} ${event.action} ${event.element}`,
      );
      isTruncated ||= cells.length > MAX_CELL_COUNT;
      return { barrierCount, events: cells.slice(0, MAX_CELL_COUNT) };
    });
  const shownEvents = shownIntervals.flatMap((interval) => interval.events);
  const [rows, getRow] = createAxis(
    shownEvents,
    ({ workgroup, invocation }) => `${workgroup} ${invocation}`,
    (left, right) => left.workgroup - right.workgroup || left.invocation - right.invocation,
  );
  const [columns, getColumn] = createAxis(
    shownEvents,
    ({ element }) => element,
    (left, right) => left.offset - right.offset,
  );
  const createCell = (event: TraceEvent): AccessCell => ({
    row: getRow(event),
    column: getColumn(event),
    action: event.action,
    location: event.instruction.location,
    isRacing: racingEvents.has(event),
  });
  return {
    variable,
    rows: rows.map(({ workgroup, invocation }) => ({ workgroup, invocation })),
    columns: columns.map(({ element }) => element),
    intervals: shownIntervals.map((interval) => ({
      barrierCount: interval.barrierCount,
      cells: interval.events.map(createCell),
    })),
    isTruncated,
  };
}

/** Runs the dispatch that shows `finding`, or else a typical one, and maps the accesses of the workgroups involved. */
export function traceAccesses(input: ShaderInput, finding: Finding | undefined): AccessReport {
  const module = readShader(input);
  const witness = finding?.witness ?? chooseDispatch(module);
  const options = { addressesOnly: true, trace: true, timeout: TRACE_TIMEOUT };
  const { trace, violations, reason } = replayWitness(module, witness, options);
  const workgroups = new Set(finding?.invocations.map(({ workgroup }) => workgroup));
  if (workgroups.size === 0) workgroups.add(0);
  const isShown = ({ workgroup }: Participant): boolean => workgroups.has(workgroup);
  const races = violations.filter(
    ({ kind, participants, followsDivergence }) => kind === 'race' && !followsDivergence && participants.every(isShown),
  );
  const maps = [...groupBy(trace.filter(isShown), ({ variable }) => variable)].map(([variable, events]) =>
    createAccessMap(
      variable,
      events,
      races.filter((race) => race.variable === variable),
    ),
  );
  const getRank = ({ variable, intervals }: AccessMap): number =>
    variable === finding?.variable ? MAX_INTERVAL_COUNT + 1 : intervals.length;
  return { maps: maps.sort((left, right) => getRank(right) - getRank(left)), workgroups: [...workgroups], reason };
}
