import type { Divergence } from '@fenceline/analysis';
import { type Block, formatBarrier, getPointerRoot, type Instruction, type InstructionFormatter } from '@fenceline/ir';

const MAX_LINE_LENGTH = 100;

/** One line in the box of a block. `kind` is its CSS class. */
export interface BlockLine {
  readonly text: string;
  readonly kind: 'label' | 'instruction' | 'omitted' | 'barrier' | 'divergent-barrier' | 'divergent-branch';
}

/** What the lines of a block depend on. */
export interface DescriptionContext {
  readonly formatter: InstructionFormatter;
  readonly showsAllInstructions: boolean;
  readonly workgroupDivergence: Divergence;
  readonly subgroupDivergence: Divergence;
}

/** Whether a compact box lists `instruction`: it synchronises, calls, branches or accesses memory that is shared. */
function isSignificant(instruction: Instruction): boolean {
  const { hasSideEffects, isConvergent, reads, writes } = instruction.getEffects();
  const isLocal = !writes.isEmpty && reads.union(writes).difference(['function', 'private']).isEmpty;
  return (
    instruction.opcode !== 'Branch' &&
    !isLocal &&
    (hasSideEffects || isConvergent || reads.hasAny(['shared', 'ssbo', 'global', 'image']))
  );
}

/** Returns a comment with the memory that `instruction` accesses, because its address computation may be left out. */
function describeAccesses(instruction: Instruction): string {
  const targets = instruction
    .getMemoryAccesses()
    .map(({ mode, pointer }) => `${mode} ${getPointerRoot(pointer).name ?? ''}`.trimEnd());
  return targets.length > 0 ? ` ; ${targets.join(', ')}` : '';
}

function describeInstruction(instruction: Instruction, context: DescriptionContext): BlockLine {
  const block = instruction.block!;
  const { barrier } = instruction.getEffects();
  if (barrier) {
    const { executionScope } = barrier;
    const divergence = executionScope === 'subgroup' ? context.subgroupDivergence : context.workgroupDivergence;
    const waits = executionScope !== 'none' && executionScope !== 'invocation';
    const kind = waits && !divergence.isUniformControlFlow(block) ? 'divergent-barrier' : 'barrier';
    return { kind, text: `barrier ${formatBarrier(barrier)}` };
  }
  const text = context.formatter.formatInstruction(instruction) + describeAccesses(instruction);
  const isDivergent = instruction === block.terminator && context.workgroupDivergence.isBranchDivergent(block);
  return {
    kind: isDivergent ? 'divergent-branch' : 'instruction',
    text: text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH - 1)}…` : text,
  };
}

/** Returns the label of `block`, its instructions, and the number of those that are left out. */
export function describeBlock(block: Block, context: DescriptionContext): BlockLine[] {
  const instructions = block.toArray();
  const shown = context.showsAllInstructions ? instructions : instructions.filter(isSignificant);
  const location = instructions.find((instruction) => instruction.location)?.location;
  const label = [
    context.formatter.formatValue(block.label),
    block.continueTarget && 'loop header',
    location && `line ${location.line}`,
  ];
  const lines = shown.map((instruction) => describeInstruction(instruction, context));
  const omittedCount = instructions.length - shown.length - (shown.includes(block.last!) ? 0 : 1);
  if (omittedCount > 0) lines.unshift({ kind: 'omitted', text: `(${omittedCount} not shown)` });
  return [{ kind: 'label', text: label.filter(Boolean).join(' · ') }, ...lines];
}
