import type { Instruction, ShaderModule } from '@fenceline/ir';
import { Random } from '../random.ts';
import { Lane } from './lane.ts';
import { isTraced, type TraceEntry } from './tangles.ts';

/** The state of one execution of `bar_set_nv`. */
interface ConvergenceBarrier {
  /** The recorded lanes that have not broken out. */
  recordedMask: number;
  waitingLanes: Lane[];
}

/** How the scheduler selects among the runnable groups, of which the last is the newest. */
const SCHEDULERS: readonly ((groupCount: number, random: Random) => number)[] = [
  (groupCount, random) => random.nextInteger(0, groupCount - 1),
  (groupCount) => groupCount - 1,
  () => 0,
];

function getMask(lanes: readonly Lane[]): number {
  return lanes.reduce((mask, lane) => mask | (1 << lane.index), 0);
}

/** A warp with independent thread scheduling: lanes that a branch separates meet again only at a `bar_sync_nv`. */
class Warp {
  private readonly groups: Lane[][];
  private readonly barriers: ConvergenceBarrier[] = [];
  private readonly awaitedBarriers = new Set<ConvergenceBarrier>();
  private readonly traceIndices: number[];
  private exitedMask = 0;

  constructor(
    module: ShaderModule,
    private readonly traces: readonly TraceEntry[][],
    seed: number,
  ) {
    this.groups = [traces.map((_, index) => new Lane(index, module.entryPoints[0]!.function, seed))];
    this.traceIndices = traces.map(() => 0);
  }

  run(random: Random): void {
    const selectGroup = random.pickItem(SCHEDULERS);
    while (this.groups.length > 0) {
      const [group] = this.groups.splice(selectGroup(this.groups.length, random), 1);
      this.stepGroup(group!, random);
      this.releaseBarriers();
    }
    if (this.awaitedBarriers.size > 0) throw new Error('deadlock: every remaining lane waits at a sync');
    if (this.traces.some((trace, index) => this.traceIndices[index] !== trace.length)) {
      throw new Error('a lane exited before the end of its trace');
    }
  }

  private stepGroup(group: Lane[], random: Random): void {
    const instruction = group[0]!.instruction!;
    const mask = getMask(group);
    if (instruction.opcode === 'bar_sync_nv') {
      const barrier = this.getBarrier(group, instruction);
      barrier.waitingLanes.push(...group);
      this.awaitedBarriers.add(barrier);
      return;
    }
    if (instruction.opcode === 'bar_set_nv') {
      const handle = this.barriers.push({ recordedMask: mask, waitingLanes: [] }) - 1;
      for (const lane of group) lane.step(handle);
    } else if (instruction.opcode === 'bar_break_nv') {
      this.getBarrier(group, instruction).recordedMask &= ~mask;
      for (const lane of group) lane.step(lane.getValue(instruction.getOperand(0)));
    } else {
      for (const lane of group) {
        lane.step();
        if (isTraced(instruction)) this.checkTrace(lane, instruction, mask);
      }
    }
    this.splitGroup(group, random);
  }

  private splitGroup(group: readonly Lane[], random: Random): void {
    const parts = new Map<Instruction, Lane[]>();
    for (const lane of group) {
      if (!lane.instruction) this.exitedMask |= 1 << lane.index;
      else if (!parts.get(lane.instruction)?.push(lane)) parts.set(lane.instruction, [lane]);
    }
    const ordered = [...parts.values()];
    this.groups.push(...(random.nextBoolean() ? ordered : ordered.reverse()));
  }

  private getBarrier(group: readonly Lane[], user: Instruction): ConvergenceBarrier {
    const handles = group.map((lane) => lane.getValue(user.getOperand(0)));
    const barrier = this.barriers[handles[0]!];
    if (!barrier || handles.some((handle) => handle !== handles[0]) || getMask(group) & ~barrier.recordedMask) {
      throw new Error(`${user.describe()} is executed by a lane that its barrier does not record`);
    }
    return barrier;
  }

  private releaseBarriers(): void {
    for (const barrier of this.awaitedBarriers) {
      const { recordedMask, waitingLanes } = barrier;
      if (recordedMask & ~this.exitedMask & ~getMask(waitingLanes)) continue;
      if (waitingLanes.some(({ instruction }) => instruction !== waitingLanes[0]!.instruction)) {
        throw new Error('the lanes of one barrier wait at different syncs');
      }
      for (const lane of waitingLanes) lane.step();
      barrier.recordedMask = 0;
      this.awaitedBarriers.delete(barrier);
      this.groups.push(waitingLanes);
    }
  }

  private checkTrace(lane: Lane, instruction: Instruction, activeMask: number): void {
    const expected = this.traces[lane.index]![this.traceIndices[lane.index]!++];
    if (expected?.instruction.id !== instruction.id || expected.value !== lane.getValue(instruction)) {
      throw new Error(`lane ${lane.index} leaves its trace at ${instruction.describe()}`);
    }
    if (expected.tangle.laneMask !== activeMask) {
      const [actual, required] = [activeMask, expected.tangle.laneMask].map((mask) => (mask >>> 0).toString(2));
      throw new Error(`no reconvergence: lanes ${actual} execute ${instruction.describe()}, expected ${required}`);
    }
  }
}

/**
 * Runs `module`, which has convergence barriers, under the schedule `scheduleSeed`. `traces` come from the module
 * without them, at the same `seed`. Throws on a deadlock, or if the active lanes of an instruction are not its tangle.
 */
export function runWarp(
  module: ShaderModule,
  traces: readonly TraceEntry[][],
  seed: number,
  scheduleSeed: number,
): void {
  new Warp(module, traces, seed).run(new Random(scheduleSeed));
}
