import type { SourceLocation } from '@fenceline/ir';
import { getReachableFunctions } from '../semantics/check-call-graph.ts';
import type { Program } from '../semantics/check-module.ts';
import type { Call, DiagnosticFilter, FunctionDeclaration, Severity } from '../syntax/ast.ts';
import type { SourceFile } from '../syntax/source-file.ts';
import { getRequiredScope, type UniformityScope } from './expression-graph.ts';
import { FunctionGraph } from './function-graph.ts';
import {
  findDependents,
  markDependents,
  type FunctionSummary,
  type GraphNode,
  type Note,
  type Requirement,
  type RequirementSite,
  type Trace,
} from './graph.ts';

/** One step on the path from a non-uniform value to a call that requires uniformity. */
export interface UniformityStep {
  /** What happens to the value at this step. */
  message: string;
  /** Where it happens. */
  location: SourceLocation;
}

/** A call of a barrier, derivative or subgroup function that WGSL's analysis cannot prove uniform. */
export interface UniformityDiagnostic {
  /** The severity after diagnostic filters. An `error` makes the module invalid. */
  severity: 'error' | 'warning' | 'info';
  /** `derivative_uniformity` or `subgroup_uniformity`. Undefined for a barrier, which no filter affects. */
  rule: string | undefined;
  /** The name of the built-in function. */
  builtin: string;
  /** The requirement that is not met. */
  message: string;
  /** The call of the built-in function. */
  location: SourceLocation;
  /** The path from the non-uniform value to the call. A long path is abridged. */
  chain: UniformityStep[];
}

const SEVERITY_RANKS = { info: 0, warning: 1, error: 2 };
const MAX_CHAIN_LENGTH = 16;

/** Applies the specification's uniformity analysis. The diagnostics are in source order. */
export function analyzeUniformity(program: Program): UniformityDiagnostic[] {
  const diagnostics = [...analyzeScope(program, 'workgroup'), ...analyzeScope(program, 'subgroup')];
  return diagnostics.sort((first, second) => first.location.offset! - second.location.offset!);
}

function analyzeScope({ functions, unit }: Program, scope: UniformityScope): UniformityDiagnostic[] {
  const constrained = new Set<FunctionDeclaration>();
  for (const declaration of functions) {
    const isConstraint = ({ target }: Call): boolean =>
      target!.kind === 'fn' ? constrained.has(target!) : getRequiredScope(target!) === scope;
    if (declaration.calls.some(isConstraint)) constrained.add(declaration);
  }
  if (constrained.size === 0) return [];
  const relevant = getReachableFunctions(constrained);
  const summaries = new Map<FunctionDeclaration, FunctionSummary>();
  const getSeverity = (rule: string, offset: number): Severity => findSeverity(unit.filters, rule, offset);
  const diagnostics = new Map<Call, UniformityDiagnostic>();
  for (const declaration of functions.filter((candidate) => relevant.has(candidate))) {
    const graph = new FunctionGraph({ scope, summaries, getSeverity }, declaration);
    const traces = findDependents(graph.sources);
    for (const site of graph.requirements) {
      const trace = traces.get(site.node);
      if (trace && !diagnostics.has(site.call)) diagnostics.set(site.call, createDiagnostic(unit.file, site, trace));
    }
    if (!declaration.stage) summaries.set(declaration, summarizeFunction(declaration, graph, traces));
  }
  return [...diagnostics.values()];
}

function findSeverity(filters: DiagnosticFilter[], rule: string, offset: number): Severity {
  let nearest: DiagnosticFilter | undefined;
  for (const filter of filters) {
    if (filter.rule !== rule || offset < filter.start || offset >= filter.end) continue;
    if (!nearest || filter.end - filter.start < nearest.end - nearest.start) nearest = filter;
  }
  return nearest?.severity ?? 'error';
}

function summarizeFunction(
  { parameters }: FunctionDeclaration,
  graph: FunctionGraph,
  traces: Map<GraphNode, Trace | undefined>,
): FunctionSummary {
  const outputs = [...graph.outputs].map(([parameter, node]) => ({ index: parameters.indexOf(parameter), node }));
  const openSites = graph.requirements.filter(({ node }) => !traces.has(node));
  const findStrictest = (source: GraphNode): Requirement | undefined => {
    markDependents(source);
    let site: RequirementSite | undefined;
    for (const candidate of openSites) {
      if (candidate.node.markedSource !== source) continue;
      if (!site || SEVERITY_RANKS[candidate.requirement.severity] > SEVERITY_RANKS[site.requirement.severity])
        site = candidate;
    }
    return site && { ...site.requirement, cause: { source, site } };
  };
  return {
    callSite: findStrictest(graph.start),
    resultTrace: traces.get(graph.result),
    outputTraces: new Map(outputs.map(({ index, node }) => [index, traces.get(node)])),
    inputs: graph.inputs.map(({ node, parameterIndex, isContents }) => {
      const requirement = findStrictest(node);
      const affectedOutputs = outputs.filter((output) => output.node.markedSource === node).map(({ index }) => index);
      return {
        parameterIndex,
        isContents,
        requirement,
        affectsResult: graph.result.markedSource === node,
        affectedOutputs,
      };
    }),
  };
}

/** Returns the first note of `trace` and its last `MAX_CHAIN_LENGTH`. */
function listNotes(trace: Trace | undefined): Note[] {
  const notes: Note[] = [];
  for (let link = trace; link?.previous && notes.length < MAX_CHAIN_LENGTH; link = link.previous)
    notes.unshift(link.note);
  return trace ? [trace.first, ...notes] : [];
}

/** Returns the notes from the call of `site` through its callees to the built-in function. */
function listCalleeNotes(site: RequirementSite, builtin: string): Note[] {
  const notes: Note[] = [];
  for (let { call, requirement } = site; requirement.cause && notes.length < MAX_CHAIN_LENGTH;) {
    const { cause } = requirement;
    cause.notes ??= listNotes(findDependents([[cause.source, undefined]]).get(cause.site.node));
    notes.push({ span: call, message: `this call of '${call.callee.name.text}' reaches '${builtin}'` }, ...cause.notes);
    ({ call, requirement } = cause.site);
  }
  return notes;
}

function createDiagnostic(file: SourceFile, site: RequirementSite, trace: Trace): UniformityDiagnostic {
  const { severity, rule, builtinCall, argumentIndex } = site.requirement;
  const builtin = builtinCall.callee.name.text;
  const message =
    argumentIndex === undefined
      ? `'${builtin}' must only be called from uniform control flow`
      : `argument ${argumentIndex + 1} of '${builtin}' must be uniform`;
  const notes = [...listNotes(trace), ...listCalleeNotes(site, builtin)];
  const chain = notes.map((note) => ({ message: note.message, location: file.getLocation(note.span) }));
  return { severity, rule, builtin, message, location: file.getLocation(builtinCall), chain };
}
