import type { AnalysisProvider, Block, Construct, EntryPoint, Instruction } from '@fenceline/ir';
import { getBlockType } from '../alias/roots.ts';
import { memoize } from '../memoize.ts';
import type { IterationDistance } from '../indices/index-analysis.ts';
import { BUFFER, type Channel, CONVERGENCE, IMAGE } from './channels.ts';
import { ConflictAnalysis } from './conflict-analysis.ts';
import { EventCollector, SharedEvent } from './events.ts';

/** Where a barrier is, or could be put. */
export type BarrierPosition = 'existing' | 'before-loop' | 'after-loop';

/** A barrier, or a position next to a loop at which one could take over from those inside. */
export interface SyncPoint {
  readonly position: BarrierPosition;
  /** The barrier, or the loop's `LoopMerge`. */
  readonly anchor: Instruction;
  /** The block in which the barrier executes. */
  readonly block: Block;
  readonly loopDepth: number;
}

/** Events that no barrier separates, a sync point, or the back edge of a loop. */
export class SyncNode {
  readonly successors: SyncNode[] = [];
  readonly predecessors: SyncNode[] = [];
  readonly events: SharedEvent[] = [];
  /** The number of the last search that visited the node, and the states in which it did. */
  searchNumber = 0;
  firstState: unknown = undefined;
  laterStates: unknown[] | undefined = undefined;

  constructor(
    readonly index: number,
    readonly point: SyncPoint | undefined,
    /** For a back edge, the distance of one iteration of its loop. */
    readonly distance: IterationDistance | undefined,
  ) {}
}

/** The distance between two events of one iteration. */
export const SAME_ITERATION: IterationDistance = { depth: Infinity };

/** Distances are interned, so that they can be compared and used as keys. */
export const getUnknownDistance = memoize((depth: number): IterationDistance => ({ depth }));

const NO_POINTS: readonly SyncPoint[] = [];

function isTexelBuffer(event: SharedEvent): boolean {
  if (event.channel !== IMAGE) return false;
  const type = event.path && getBlockType(event.path.root);
  return type?.opcode !== 'TypeImage' || type.operands[1] === 'Buffer';
}

/** The control flow of one inlined entry function, reduced to what matters for synchronisation. */
export class SyncGraph {
  /** The nodes, the entry first. */
  readonly nodes: SyncNode[] = [];
  readonly conflicts: ConflictAnalysis;
  /** Why no barrier of this entry point may change, if that is so. */
  obstacle: string | undefined = undefined;
  private readonly eventsByChannel = new Map<Channel, SharedEvent[]>();
  private readonly getManyIterations = memoize((loop: Construct): IterationDistance => ({
    depth: loop.loopDepth,
    loop,
  }));

  constructor(
    readonly entryPoint: EntryPoint,
    private readonly analyses: AnalysisProvider,
  ) {
    this.conflicts = new ConflictAnalysis(entryPoint, analyses);
    this.addNodes();
    const hasTexelBuffer = this.nodes.some(({ events }) => events.some(isTexelBuffer));
    for (const { events } of this.nodes) {
      // A texel buffer and a storage buffer may be one allocation, so both kinds of fence may matter to both.
      const deviceEvents = hasTexelBuffer
        ? events.filter(({ channel }) => channel === BUFFER || channel === IMAGE)
        : [];
      for (const event of deviceEvents)
        events.push(event.copy(event.instruction, event.channel === BUFFER ? IMAGE : BUFFER));
      for (const event of events) this.getEvents(event.channel).push(event);
    }
  }

  /** Returns all events of `channel`. */
  getEvents(channel: Channel): SharedEvent[] {
    let events = this.eventsByChannel.get(channel);
    if (!events) this.eventsByChannel.set(channel, (events = []));
    return events;
  }

  /** Returns the distance of a path that covers both distances. */
  addDistances(left: IterationDistance, right: IterationDistance): IterationDistance {
    if (left.depth !== right.depth) return left.depth < right.depth ? left : right;
    if (left === SAME_ITERATION) return left;
    return left.loop && left.loop === right.loop ? this.getManyIterations(left.loop) : getUnknownDistance(left.depth);
  }

  private addNodes(): void {
    const target = this.entryPoint.function;
    const graph = this.analyses.get('control-flow-graph', target);
    const structure = this.analyses.get('structure', target);
    const collector = new EventCollector(target.module, this.analyses);
    const loopPoints = this.findLoopPoints();
    const firstNodes = new Map<Block, SyncNode>();
    const lastNodes = new Map<Block, SyncNode>();

    for (const block of graph.reversePostorder) {
      const predecessors = graph.getPredecessors(block);
      // A block that is its predecessor's only successor continues that predecessor's node.
      const isContinuation = predecessors.length === 1 && graph.getSuccessors(predecessors[0]!).length === 1;
      let node = (isContinuation && lastNodes.get(predecessors[0]!)) || this.createNode();
      if (!isContinuation) firstNodes.set(block, node);
      const addPoint = (point: SyncPoint): void => void (node = this.createNode(this.createNode(node, point)));
      const points = loopPoints.get(block) ?? NO_POINTS;
      for (const point of points) if (point.position === 'after-loop') addPoint(point);
      for (let instruction = block.first; instruction; instruction = instruction.next) {
        if (instruction === block.last)
          for (const point of points) if (point.position === 'before-loop') addPoint(point);
        if (collector.collectEvents(instruction, node.events)) continue;
        // A subgroup barrier waits only for the lanes that reach it together.
        if (instruction.getEffects().barrier!.executionScope === 'subgroup')
          node.events.push(new SharedEvent(instruction, CONVERGENCE, false));
        addPoint({ position: 'existing', anchor: instruction, block, loopDepth: structure.getLoopDepth(block) });
      }
      lastNodes.set(block, node);
    }

    for (const [block, first] of firstNodes) {
      for (const predecessor of graph.getPredecessors(block)) {
        const last = lastNodes.get(predecessor);
        if (last) connectNodes(last.index >= first.index ? this.createBackEdge(last, block) : last, first);
      }
    }
    if (collector.hasUnknownSynchronization)
      this.obstacle = 'the shader synchronises in a way that the analysis cannot see';
  }

  private createBackEdge(latch: SyncNode, header: Block): SyncNode {
    const loop = this.analyses.get('structure', header.function).getConstructOfHeader(header);
    if (loop?.kind !== 'loop') this.obstacle = 'the control flow is not structured';
    return this.createNode(latch, undefined, { depth: loop?.loopDepth ?? 0, loop, isOneIteration: true });
  }

  /** Returns, by block, the positions before and after each loop that contains a workgroup barrier. */
  private findLoopPoints(): Map<Block, SyncPoint[]> {
    const target = this.entryPoint.function;
    const structure = this.analyses.get('structure', target);
    const loops = new Set<Construct>();
    target.forEachInstruction((instruction) => {
      if (instruction.asBarrier()?.executionScope !== 'workgroup') return;
      for (let loop = structure.getLoop(instruction.block!); loop && !loops.has(loop); loop = loop.parent?.loop)
        loops.add(loop);
    });
    const points = new Map<Block, SyncPoint[]>();
    for (const loop of loops) {
      const addPoint = (position: BarrierPosition, block: Block | undefined): void => {
        const point = block && { position, anchor: loop.header.merge!, block, loopDepth: loop.loopDepth - 1 };
        if (point) points.set(block, [...(points.get(block) ?? []), point]);
      };
      addPoint('before-loop', findPreheader(loop.header, this.analyses));
      addPoint('after-loop', loop.mergeBlock);
    }
    return points;
  }

  private createNode(predecessor?: SyncNode, point?: SyncPoint, distance?: IterationDistance): SyncNode {
    const node = new SyncNode(this.nodes.length, point, distance);
    this.nodes.push(node);
    if (predecessor) connectNodes(predecessor, node);
    return node;
  }
}

function connectNodes(from: SyncNode, to: SyncNode): void {
  from.successors.push(to);
  to.predecessors.push(from);
}

/** Returns the one block that enters the loop of `header`, if it branches nowhere else. */
export function findPreheader(header: Block, analyses: AnalysisProvider): Block | undefined {
  const structure = analyses.get('structure', header.function);
  const loop = structure.getConstructOfHeader(header)!;
  const predecessors = analyses.get('control-flow-graph', header.function).getPredecessors(header);
  const [preheader, ...others] = predecessors.filter((block) => !structure.contains(loop, block));
  return others.length === 0 && preheader?.terminator?.opcode === 'Branch' ? preheader : undefined;
}
