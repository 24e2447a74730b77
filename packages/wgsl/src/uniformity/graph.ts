/** The graph of the specification's uniformity analysis, and the summaries that it yields for callers. */
import type { Call, Severity } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';

export interface Note {
  span: Span;
  message: string;
}

/** A list of notes, linked from the last to the first so that paths share their prefixes. */
export interface Trace {
  note: Note;
  previous: Trace | undefined;
  first: Note;
}

export function extendTrace(previous: Trace | undefined, note: Note): Trace {
  return { note, previous, first: previous?.first ?? note };
}

/** A point of control flow, a value or the contents of a variable. It is uniform when all its dependencies are. */
export class GraphNode {
  readonly dependents: GraphNode[] = [];
  readonly note: Note | undefined;
  /** The source of the last `markDependents` that reached this node. */
  markedSource: GraphNode | undefined;

  constructor(note?: Note) {
    this.note = note;
    this.markedSource = undefined;
  }

  addDependency(dependency: GraphNode): this {
    dependency.dependents.push(this);
    return this;
  }
}

/** Maps each node that depends on `sources` to the notes on a shortest path from one of them. */
export function findDependents(sources: Iterable<[GraphNode, Trace | undefined]>): Map<GraphNode, Trace | undefined> {
  const traces = new Map(sources);
  for (const [node, trace] of traces) {
    for (const dependent of node.dependents) {
      if (!traces.has(dependent)) traces.set(dependent, dependent.note ? extendTrace(trace, dependent.note) : trace);
    }
  }
  return traces;
}

/** Sets `markedSource` on `source` and on every node that depends on it. */
export function markDependents(source: GraphNode): void {
  source.markedSource = source;
  for (const pending = [source]; pending.length > 0;) {
    for (const dependent of pending.pop()!.dependents) {
      if (dependent.markedSource === source) continue;
      dependent.markedSource = source;
      pending.push(dependent);
    }
  }
}

/** A requirement at `node`, which `call` imposes. */
export interface RequirementSite {
  node: GraphNode;
  requirement: Requirement;
  call: Call;
}

/** A demand for uniformity, made by the call of a built-in function. */
export interface Requirement {
  severity: Exclude<Severity, 'off'>;
  rule: string | undefined;
  builtinCall: Call;
  /** The index of the argument that must be uniform; undefined for control flow. */
  argumentIndex: number | undefined;
  /** For the requirement of a user-defined function: its input `source`, on which `site` in its body depends. */
  cause?: { source: GraphNode; site: RequirementSite; notes?: Note[] };
}

/** How the value of a parameter, or the contents of a function-space pointer parameter, affects uniformity. */
export interface InputSummary {
  parameterIndex: number;
  isContents: boolean;
  requirement: Requirement | undefined;
  affectsResult: boolean;
  /** The indices of the pointer parameters whose contents depend on this input after the call. */
  affectedOutputs: number[];
}

export interface FunctionSummary {
  callSite: Requirement | undefined;
  inputs: InputSummary[];
  /** Why the result may be non-uniform whatever the arguments are. */
  resultTrace: Trace | undefined;
  /** For each function-space pointer parameter by index, why its contents may be non-uniform after the call. */
  outputTraces: Map<number, Trace | undefined>;
}
