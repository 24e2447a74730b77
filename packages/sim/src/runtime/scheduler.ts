import { comparePaths, type Invocation, type Workgroup } from './invocation.ts';
import type { Machine } from './machine.ts';
import { Level } from './sites.ts';

/** After this many rounds in which only polling invocations ran, a subgroup no longer waits for them to reconverge. */
const MAX_POLLING_ROUND_COUNT = 1 << 14;

/** Returns the suspended invocations of `candidates` whose dynamic position is the earliest. */
function findEarliest(
  candidates: readonly Invocation[],
  isEligible: (invocation: Invocation) => boolean,
): Invocation[] {
  let earliest: Invocation[] = [];
  for (const invocation of candidates) {
    if (!isEligible(invocation)) continue;
    const comparison = earliest.length === 0 ? 0 : comparePaths(invocation, earliest[0]!);
    if (comparison < 0) earliest = [invocation];
    else if (comparison === 0) earliest.push(invocation);
  }
  return earliest;
}

const isRunnable = ({ coroutine, site }: Invocation): boolean => coroutine !== undefined && site === undefined;
const isWaiting = ({ site }: Invocation): boolean => site !== undefined;
const isWaitingForSubgroup = ({ site }: Invocation): boolean => site?.executionLevel === Level.subgroup;

/**
 * Runs each invocation alone until it waits or polls, so a subgroup is never in lockstep. Subgroups reconverge
 * maximally. A workgroup starts when the earlier ones have ended or can only poll.
 */
export class Scheduler {
  private pollingRoundCount = 0;

  constructor(
    private readonly machine: Machine,
    private readonly isReversed: boolean,
  ) {}

  /** Runs `workgroupCount` workgroups to their end: the first ones, or those with `indices`. */
  run(workgroupCount: number, indices?: readonly number[]): void {
    let active: Workgroup[] = [];
    for (let startedCount = 0; startedCount < workgroupCount || active.length > 0;) {
      if (startedCount < workgroupCount) {
        const index = this.isReversed ? workgroupCount - 1 - startedCount : startedCount;
        active.push(this.machine.createWorkgroup(indices?.[index] ?? index));
        startedCount++;
      }
      active = active.filter((workgroup) => !this.runWorkgroup(workgroup));
      this.pollingRoundCount++;
    }
  }

  /** Runs `workgroup` until it ends, and then returns true, or until some invocation polls. */
  private runWorkgroup(workgroup: Workgroup): boolean {
    const { invocations } = workgroup;
    const subgroups = this.isReversed ? workgroup.subgroups.toReversed() : workgroup.subgroups;
    for (;;) {
      for (const subgroup of subgroups) this.runSubgroup(subgroup);
      if (invocations.some(isRunnable)) return false;
      const members = findEarliest(invocations, isWaiting);
      if (members.length === 0) return true;
      const first = members[0]!;
      if (members.length < invocations.length) {
        const present = new Set(members);
        this.machine.log.addDivergence(
          first,
          invocations.find((invocation) => !present.has(invocation))!,
        );
      }
      // After a divergent barrier all invocations resume, as on hardware that counts arrivals.
      const isBarrier = 'orderings' in first.site!;
      if (isBarrier) workgroup.barrierCount++;
      this.executeSite(first, isBarrier ? invocations : members);
    }
  }

  private runSubgroup(subgroup: readonly Invocation[]): void {
    for (;;) {
      let isPolling = false;
      for (let index = 0; index < subgroup.length; index++) {
        const invocation = subgroup[this.isReversed ? subgroup.length - 1 - index : index]!;
        if (isRunnable(invocation)) this.machine.resume(invocation);
        isPolling ||= isRunnable(invocation);
      }
      if (isPolling && this.pollingRoundCount < MAX_POLLING_ROUND_COUNT) return;
      const members = findEarliest(subgroup, isWaitingForSubgroup);
      if (members.length === 0) return;
      this.executeSite(members[0]!, members);
      if (isPolling) return;
    }
  }

  /** Executes the site of `first` for `members`, and makes them runnable. */
  private executeSite(first: Invocation, members: readonly Invocation[]): void {
    const site = first.site!;
    const isBarrier = 'orderings' in site;
    if (isBarrier) this.machine.order.executeControlBarrier(members, site);
    else site.execute(members, this.machine.geometry.subgroupSize);
    for (const member of members) if (member.site && 'orderings' in member.site === isBarrier) member.site = undefined;
    this.pollingRoundCount = 0;
  }
}
