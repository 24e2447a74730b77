import { type BarrierDecision, explainBarrierDecision, isBarrierChanged, planBarriers } from '@fenceline/analysis';
import {
  createAnalysisProvider,
  type Diagnostic,
  type Instruction,
  type ShaderModule,
  SYNCHRONIZABLE_MODES,
} from '@fenceline/ir';
import { readInputFile } from '../../files/read.ts';
import type { FileJob } from '../../jobs/file-job.ts';
import type { Shader } from '../format.ts';
import { BARRIER_FUNCTION, formatNewBarrier, formatReplacement } from './barrier-statements.ts';
import { type CallStatement, GlslText, type TextEdit, type TextRange } from './source-text.ts';

/** The barrier optimiser's result for GLSL source. */
export interface GlslOptimization {
  /** The contents of the file, in which only barrier statements differ. */
  readonly bytes: Uint8Array;
  readonly isEdited: boolean;
  /** Why some barrier that could go in SPIR-V stays in the text, if one does. */
  readonly limitation: string | undefined;
  readonly remarks: readonly Diagnostic[];
}

/** Returns why no edit is safe: the analysis sees one compilation, and the text serves all. */
function findRefusalReason(job: FileJob, text: GlslText, { includedFiles = [] }: Shader): string | undefined {
  const settings = { ...job.options.define, ...job.specValues };
  if (job.input.variant || Object.keys(settings).length > 0)
    return 'an edit would hold only for the given macros and constants';
  const texts = [text, ...includedFiles.map((file) => new GlslText(readInputFile(file)))];
  if (texts.some(({ hasConditionalCode }) => hasConditionalCode))
    return 'the source has conditional code, which an edit could break';
  const redefinesBarrier = (directive: string): boolean =>
    BARRIER_FUNCTION.test(/^#\s*define\s+(\w+)/.exec(directive)?.[1] ?? '');
  return texts.some(({ directives, renumbersLines }) => renumbersLines || directives.some(redefinesBarrier))
    ? 'the source renumbers its lines or redefines a barrier'
    : undefined;
}

/** Returns the barriers and loop merges of `file`, by line. */
function groupByLine(module: ShaderModule, file: string, opcode: 'barrier' | 'LoopMerge'): Map<number, Instruction[]> {
  const groups = new Map<number, Instruction[]>();
  module.forEachInLayoutOrder((instruction) => {
    const { location } = instruction;
    if (instruction.opcode !== opcode || location?.file !== file) return;
    groups.set(location.line, [...(groups.get(location.line) ?? []), instruction]);
  });
  return groups;
}

/** Pairs barriers with calls, on each line that has as many of one as of the other, of the same kinds. */
function matchCalls(module: ShaderModule, file: string, text: GlslText): Map<Instruction, CallStatement> {
  const matches = new Map<Instruction, CallStatement>();
  for (const [line, barriers] of groupByLine(module, file, 'barrier')) {
    const calls = text.findCalls(line, BARRIER_FUNCTION);
    const isSameKind = (barrier: Instruction, index: number): boolean =>
      calls[index] !== undefined && barrier.asBarrier()!.isControlBarrier !== /memory/i.test(calls[index].name);
    // Within a `for` statement, the order of the code is not that of the text.
    const isInOrder = barriers.every(({ block }) => block === barriers[0]!.block);
    if (calls.length !== barriers.length || !isInOrder || !barriers.every(isSameKind)) continue;
    barriers.forEach((barrier, index) => matches.set(barrier, calls[index]!));
  }
  return matches;
}

/**
 * Whether a statement before the loop of `merge` is equivalent to a barrier at its entry. The initialiser of a `for`
 * lies between the two, so it may not branch, call a function or involve other invocations.
 */
function hasPrivateInitializer({ block, location }: Instruction): boolean {
  const isInLoopText = (instruction: Instruction): boolean =>
    instruction.location?.file === location!.file && instruction.location!.line >= location!.line;
  // glslang lays a loop's header out directly after the block that enters it.
  const { blocks } = block!.function;
  const preheader = blocks[blocks.indexOf(block!) - 1]!;
  if (preheader.getSuccessors()[0] !== block) return false;
  for (let instruction = preheader.last!.previous; instruction; instruction = instruction.previous) {
    if (instruction.location && !isInLoopText(instruction)) return true;
    const { reads, writes, barrier, isConvergent, isOpaque } = instruction.getEffects();
    if (barrier || isConvergent || isOpaque || instruction.opcode === 'FunctionCall') return false;
    if (reads.union(writes).hasAny(SYNCHRONIZABLE_MODES)) return false;
  }
  return !blocks.some(({ merge, mergeBlock }) => mergeBlock === preheader && isInLoopText(merge!));
}

/** Runs the barrier optimiser within what edits of the input file of `job` can express. `shader` is not changed. */
export function optimizeGlsl(job: FileJob, shader: Shader): GlslOptimization {
  const { module } = shader;
  const text = new GlslText(job.readBytes());
  const refusalReason = findRefusalReason(job, text, shader);
  const calls = refusalReason ? new Map<Instruction, CallStatement>() : matchCalls(module, job.input.file, text);
  const isCompute = module.entryPoints.every(({ stage }) => stage === 'compute');
  // The fence that carries an added mode exists only in compute shaders, and makes nothing available or visible.
  const addsModes = isCompute && !module.usesVulkanMemoryModel;
  const merges = groupByLine(module, job.input.file, 'LoopMerge');
  const findLoop = ({ location }: Instruction): TextRange | undefined =>
    addsModes && !refusalReason && location?.file === job.input.file && merges.get(location.line)?.length === 1
      ? text.findLoop(location.line)
      : undefined;

  const isEditable = (anchor: Instruction, position: BarrierDecision['position']): boolean =>
    position === 'existing'
      ? calls.has(anchor)
      : findLoop(anchor) !== undefined && (position === 'after-loop' || hasPrivateInitializer(anchor));

  const analyses = createAnalysisProvider(module, job.options);
  const decisions = planBarriers(module, analyses, { clonesFunctions: false, addsModes, isEditable });

  const createEdit = ({ anchor, position, original, planned }: BarrierDecision): TextEdit | undefined => {
    if (!original)
      return text.insertStatements(findLoop(anchor)!, position === 'before-loop', formatNewBarrier(planned!.modes));
    const statements = planned ? formatReplacement(calls.get(anchor)!, original, planned, isCompute) : [];
    return statements && text.replaceCall(calls.get(anchor)!, statements);
  };
  const edits = new Map(decisions.filter(isBarrierChanged).map((decision) => [decision, createEdit(decision)]));
  const remarks = decisions.map((decision) =>
    explainBarrierDecision(edits.get(decision) ? decision : { ...decision, planned: decision.original }),
  );

  const keptBarriers = new Set(decisions.filter(({ planned }) => planned).map(({ anchor }) => anchor));
  const isUneditableRemoval = ({ anchor, planned, callPath }: BarrierDecision): boolean =>
    !planned && keptBarriers.has(anchor) && (callPath.length > 0 || !calls.has(anchor));
  const fullPlan = planBarriers(module, analyses);
  const needsInsertion =
    fullPlan.some(({ anchor, original, position }) => !original && !isEditable(anchor, position)) &&
    fullPlan.some(({ anchor, planned }) => !planned && keptBarriers.has(anchor));
  const limitation = fullPlan.some(isUneditableRemoval)
    ? 'some barriers are in a macro, an included file, or a function whose calls need different ones'
    : needsInsertion
      ? 'a barrier could leave its loop, but no statement can be inserted next to that loop'
      : undefined;
  const applied = [...edits.values()].filter((edit) => edit !== undefined);
  return {
    bytes: text.applyEdits(applied),
    isEdited: applied.length > 0,
    limitation: limitation && (refusalReason ?? limitation),
    remarks,
  };
}
