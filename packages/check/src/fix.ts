import { workgroupDivergenceAnalysis } from '@fenceline/analysis';
import {
  Builder,
  cloneModule,
  createAnalysisProvider,
  type Instruction,
  type ShaderModule,
  type SourceLocation,
} from '@fenceline/ir';
import { checkModule } from './check.ts';
import { InstructionIndex } from './locations.ts';
import { applySuppressions } from './suppressions.ts';
import type { CheckOptions, CheckResult, Finding, SuggestedBarrier } from './types.ts';

/** The most checks that one call of {@link fixRaces} makes for one finding. */
const MAX_ATTEMPT_COUNT = 32;

/** A barrier and where it goes. */
export interface Insertion extends SuggestedBarrier {
  /** The index of the instruction that it precedes. */
  readonly instruction: number;
  /** The position of the statement that it precedes. */
  readonly location?: SourceLocation;
  /** Whether it is only a fence, which completes the control barrier that it precedes. */
  readonly isFence: boolean;
}

/** Inserts barriers into one form of a shader, such as its source text. */
export interface BarrierEditor<Source> {
  /** Returns the module of `source`. */
  load(source: Source): ShaderModule;
  /** Returns `source` with the barrier, or nothing if it cannot be written there. `source` stays as it is. */
  insertBarrier(source: Source, insertion: Insertion): Source | undefined;
  /** Returns the text of `file` in `source`. A race that a comment in it suppresses gets no barrier. */
  readText?(source: Source, file: string): string | undefined;
}

/** The outcome of {@link fixRaces}. */
export interface FixResult<Source> {
  /** The shader with the barriers. */
  readonly source: Source;
  /** The barriers, each with its position at the time it was inserted. */
  readonly insertions: readonly Insertion[];
  /** The check of `source`. */
  readonly result: CheckResult;
}

/** Inserts barriers into a copy of a module. */
export const moduleEditor: BarrierEditor<ShaderModule> = {
  load: (module) => module,
  insertBarrier(module, { instruction, scope, mode, isFence }) {
    const copy = cloneModule(module);
    const coherence = copy.usesVulkanMemoryModel ? (['make-available', 'make-visible'] as const) : [];
    new Builder(copy).setCursorBefore(new InstructionIndex(copy).getInstruction(instruction)!).createBarrier({
      executionScope: isFence ? 'none' : scope,
      memoryScope: scope,
      semantics: ['acquire', 'release', ...coherence],
      modes: mode === 'ssbo' || mode === 'global' ? ['ssbo', 'global'] : [mode],
    });
    return copy;
  },
};

interface State<Source> extends FixResult<Source> {
  readonly module: ShaderModule;
}

type Position = readonly [instruction: Instruction, location: SourceLocation | undefined];

/** Lists the positions before `access` and before each construct or call around it, the outermost first. */
function listEnclosingPositions(module: ShaderModule, access: Instruction): Position[] {
  const analyses = createAnalysisProvider(module);
  const positions: Position[] = [];
  const starts = new Set([access]);
  for (const start of starts) {
    const target = start.function!;
    const structure = analyses.get('structure', target);
    positions.push([start, start.location]);
    for (let construct = structure.getConstruct(start.block!); construct.parent; construct = construct.parent) {
      const { header } = construct;
      const predecessors = analyses.get('control-flow-graph', target).getPredecessors(header);
      const before =
        construct.kind === 'loop' ? predecessors.find((block) => !structure.contains(construct, block))! : header;
      positions.push([before.terminator!, header.merge!.location ?? header.terminator!.location]);
    }
    for (const caller of target.declaration.getUsers()) if (caller.opcode === 'FunctionCall') starts.add(caller);
  }
  return positions.reverse();
}

/** Lists the barriers that might fix `finding`, the narrowest first. */
function listInsertions(module: ShaderModule, { locations, suggestedBarrier }: Finding): Insertion[] {
  const index = new InstructionIndex(module);
  const divergence = createAnalysisProvider(module).get(workgroupDivergenceAnalysis);
  const accesses = locations.map(({ instruction }) => index.getInstruction(instruction!)!).reverse();
  const [first, last] = locations.map(({ instruction }) => instruction!).sort((left, right) => left - right) as [
    number,
    number,
  ];
  const barriers: Position[] = [];
  module.forEachBarrier(({ instruction, executionScope, modes }) => {
    const isBetween = index.getIndex(instruction) > first && index.getIndex(instruction) < last;
    if (isBetween && executionScope === 'workgroup' && !modes.has(suggestedBarrier!.mode))
      barriers.push([instruction, instruction.location]);
  });
  const positions = accesses
    .flatMap((access) => listEnclosingPositions(module, access))
    .filter(([{ block }]) => divergence.isUniformControlFlow(block!));
  const create = (list: Position[], scope: Insertion['scope'], isFence: boolean): Insertion[] =>
    list.map(([instruction, location]) => ({
      ...suggestedBarrier!,
      scope,
      isFence,
      location,
      instruction: index.getIndex(instruction),
    }));
  const insertions = [
    ...create(module.usesVulkanMemoryModel ? [] : barriers, 'workgroup', true),
    ...create(suggestedBarrier!.scope === 'subgroup' ? positions : [], 'subgroup', false),
    ...create(positions, 'workgroup', false),
  ];
  return [...new Map(insertions.map((insertion) => [JSON.stringify(insertion), insertion])).values()];
}

function countDivergentBarriers(module: ShaderModule): number {
  const divergence = createAnalysisProvider(module).get(workgroupDivergenceAnalysis);
  let count = 0;
  module.forEachBarrier(
    ({ instruction, isControlBarrier }) =>
      (count += Number(isControlBarrier && !divergence.isUniformControlFlow(instruction.block!))),
  );
  return count;
}

function countFaults({ findings }: CheckResult): number {
  return findings.filter(({ kind }) => kind === 'race' || kind === 'atomic-order' || kind === 'divergent-barrier')
    .length;
}

/** Searches for one barrier, or else two, after which the shader has fewer faults. */
function fixFinding<Source>(
  initial: State<Source>,
  finding: Finding,
  editor: BarrierEditor<Source>,
  options: CheckOptions,
): State<Source> | undefined {
  const divergentCount = countDivergentBarriers(initial.module);
  const single = listInsertions(initial.module, finding);
  // The later barrier goes in first, so that the position of the earlier one stays valid.
  const pairs = single.flatMap((later) =>
    single
      .filter((earlier) => earlier.instruction < later.instruction && earlier.scope === later.scope)
      .map((earlier) => [later, earlier]),
  );
  for (const insertions of [...single.map((insertion) => [insertion]), ...pairs].slice(0, MAX_ATTEMPT_COUNT)) {
    let source: Source | undefined = initial.source;
    for (const insertion of insertions)
      source = source === undefined ? undefined : editor.insertBarrier(source, insertion);
    if (source === undefined) continue;
    const module = editor.load(source);
    if (countDivergentBarriers(module) > divergentCount) continue;
    const result = applySuppressions(checkModule(module, options), (file) => editor.readText?.(source, file));
    const isComplete = result.reason === undefined || initial.result.reason !== undefined;
    if (isComplete && countFaults(result) < countFaults(initial.result))
      return { source, module, result, insertions: [...initial.insertions, ...insertions] };
  }
  return undefined;
}

/** Inserts the narrowest barriers that remove races, only in uniform control flow, and checks each result again. */
export function fixRaces<Source>(
  source: Source,
  editor: BarrierEditor<Source>,
  options: CheckOptions = {},
): FixResult<Source> {
  const module = editor.load(source);
  const result = applySuppressions(checkModule(module, options), (file) => editor.readText?.(source, file));
  let state: State<Source> = { source, module, insertions: [], result };
  for (let next: State<Source> | undefined = state; next;) {
    state = next;
    next = undefined;
    for (const finding of state.result.findings)
      if (finding.suggestedBarrier) next ??= fixFinding(state, finding, editor, options);
  }
  return { source: state.source, insertions: state.insertions, result: state.result };
}
