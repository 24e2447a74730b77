import type { Block, Instruction, ShaderModule } from '@fenceline/ir';
import { Lane } from './lane.ts';

/** The lanes that SPV_KHR_maximal_reconvergence requires to execute some instructions together. */
export class Tangle {
  laneMask = 0;
  private readonly children = new Map<unknown, Tangle>();

  /** Adds `lane` to the tangle of the lanes of this one for which `event` happens, and returns that tangle. */
  joinChild(event: unknown, lane: Lane): Tangle {
    let child = this.children.get(event);
    if (!child) this.children.set(event, (child = new Tangle()));
    child.laneMask |= 1 << lane.index;
    return child;
  }
}

/** Whether traces record `instruction`. Lowering deletes the scoped barriers of a single warp. */
export function isTraced({ opcode, definition }: Instruction): boolean {
  return !definition.isTerminator && opcode !== 'FunctionCall' && opcode !== 'barrier';
}

/** One execution of a traced instruction. Phis are executed with the branch before them. */
export interface TraceEntry {
  readonly instruction: Instruction;
  readonly value: number;
  readonly tangle: Tangle;
}

/** A block at which the lanes of `tangle` reconverge, or a call if `block` is `undefined`. */
interface ReconvergencePoint {
  readonly block: Block | undefined;
  readonly tangle: Tangle;
}

/** Follows the tangles of one lane. It reads only merge instructions, and none of the analyses under test. */
class TangleTracker {
  private readonly points: ReconvergencePoint[] = [];

  constructor(
    private readonly lane: Lane,
    public tangle: Tangle,
  ) {}

  enterCall(): void {
    this.points.push({ block: undefined, tangle: this.tangle });
    this.tangle = this.tangle.joinChild('call', this.lane);
  }

  /** Reconverges at `block`, if it ends an open construct, or after the innermost call. */
  reconvergeAt(block: Block | undefined): void {
    const index = this.points.findLastIndex((point) => point.block === block || point.block === undefined);
    const point = this.points[index];
    if (!point || point.block !== block) return;
    this.tangle = point.tangle.joinChild(block?.label ?? 'return', this.lane);
    this.points.length = index;
  }

  followEdge(source: Block, target: Block): void {
    const { points } = this;
    if (source.merge && !source.continueTarget) points.push({ block: source.mergeBlock, tangle: this.tangle });
    this.tangle = this.tangle.joinChild(target, this.lane);
    this.reconvergeAt(target);
    if (!target.continueTarget) return;
    const isBackEdge = points.at(-1)?.block === target.mergeBlock;
    if (!isBackEdge) points.push({ block: target.mergeBlock, tangle: this.tangle });
    if (target.continueTarget !== target) points.push({ block: target.continueTarget, tangle: this.tangle });
  }
}

function traceLane(lane: Lane, root: Tangle, maxStepCount: number): TraceEntry[] | undefined {
  const tracker = new TangleTracker(lane, root.joinChild('entry', lane));
  const trace: TraceEntry[] = [];
  for (let stepCount = 0; lane.instruction; stepCount++) {
    if (stepCount === maxStepCount) return undefined;
    const { instruction, callDepth } = lane;
    lane.step();
    const next = lane.instruction as Instruction | undefined;
    if (lane.callDepth > callDepth) tracker.enterCall();
    else if (lane.callDepth < callDepth) tracker.reconvergeAt(undefined);
    else if (isTraced(instruction)) {
      trace.push({ instruction, value: lane.getValue(instruction), tangle: tracker.tangle });
    } else if (next && instruction.definition.isTerminator) tracker.followEdge(instruction.block!, next.block!);
  }
  return trace;
}

/** Runs each lane of the first entry point alone. Returns `undefined` if some lane exceeds `maxStepCount`. */
export function traceLanes(
  module: ShaderModule,
  laneCount: number,
  seed: number,
  maxStepCount = 5000,
): TraceEntry[][] | undefined {
  const root = new Tangle();
  const traces: TraceEntry[][] = [];
  for (let index = 0; index < laneCount; index++) {
    const trace = traceLane(new Lane(index, module.entryPoints[0]!.function, seed), root, maxStepCount);
    if (!trace) return undefined;
    traces.push(trace);
  }
  return traces;
}
