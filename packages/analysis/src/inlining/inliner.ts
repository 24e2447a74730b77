import {
  type AnalysisProvider,
  type CallGraph,
  InputError,
  type Instruction,
  mayHaveMemoryDecoration,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { ValueReplacements } from '../ssa/value-replacements.ts';
import { CallExpander } from './call-expansion.ts';
import { findContinueBlocks } from './continue-constructs.ts';
import { isReturnBlock, mergeReturns } from './merge-returns.ts';
import { findRootFunctions } from './root-functions.ts';

/** How {@link inlineCalls} works. */
export interface InliningOptions {
  /** The most instructions to copy, beyond ten times the size of all functions. The default is {@link DEFAULT_INLINING_BUDGET}. */
  readonly budget?: number;
  /** Whether calls to `callee` may be inlined. By default all may. */
  readonly shouldInline?: (callee: ShaderFunction) => boolean;
  /** Whether copies get the names and decorations of their templates. The default is true. */
  readonly keepsDecorations?: boolean;
  /** Called with each instruction that is copied, its copy, and the call that is being replaced. */
  readonly observe?: (template: Instruction, copy: Instruction, call: Instruction) => void;
}

/** The default of {@link InliningOptions.budget}. */
export const DEFAULT_INLINING_BUDGET = 100_000;
const BUDGET_PER_INSTRUCTION = 10;

interface FunctionSummary {
  /** The instructions that call a function or take one as an operand, in layout order. */
  readonly calls: Instruction[];
  /** The number of instructions once all calls are inlined. */
  inlinedSize: number;
  /** Whether a terminator such as `Kill` ends the invocation. */
  endsInvocation: boolean;
  /** Whether some call path reaches the function from a continue construct. */
  isCalledInContinue: boolean;
  hasMergedReturns: boolean;
}

interface PendingCall {
  readonly call: Instruction;
  readonly isInContinue: boolean;
  /** Whether the budget was already charged, together with the call that contained this one. */
  readonly isCharged: boolean;
}

/** Whether a parameter is `Coherent` or `Volatile` while its argument is not. Inlining would lose the decoration. */
function addsMemoryDecoration(call: Instruction): boolean {
  let index = 1;
  for (let parameter = call.getOperand(0).function!.parameters.first; parameter; parameter = parameter.next) {
    const argument = call.getOperand(index++);
    for (const decoration of ['Coherent', 'Volatile'] as const) {
      if (parameter.hasDecoration(decoration) && !mayHaveMemoryDecoration(argument, decoration)) return true;
    }
  }
  return false;
}

/** Inlines from callers to callees, so that each instruction is copied straight to its final function. */
class Inliner {
  private readonly summaries = new Map<ShaderFunction, FunctionSummary>();
  private readonly callsInContinue = new Set<Instruction>();
  private readonly usedFunctions: Set<ShaderFunction>;
  private readonly replacements: ValueReplacements;
  private readonly expander: CallExpander;
  private readonly worklist: PendingCall[] = [];
  private current: PendingCall | undefined = undefined;
  private remainingBudget: number;

  constructor(
    module: ShaderModule,
    private readonly analyses: AnalysisProvider,
    private readonly options: InliningOptions,
  ) {
    this.usedFunctions = findRootFunctions(module);
    this.replacements = new ValueReplacements(module);
    this.remainingBudget = options.budget ?? DEFAULT_INLINING_BUDGET;
    this.expander = new CallExpander(
      module,
      this.replacements,
      options.keepsDecorations ?? true,
      this.observeCopy.bind(this),
    );
  }

  run(callGraph: CallGraph): void {
    for (const target of callGraph.bottomUpOrder) this.summaries.set(target, this.summarize(target));
    const topDownOrder = callGraph.bottomUpOrder.toReversed();
    for (const target of topDownOrder) this.markCallsInContinue(target);
    for (const target of topDownOrder) if (this.usedFunctions.has(target)) this.inlineInto(target);
    for (const target of topDownOrder) if (!this.usedFunctions.has(target)) target.remove();
  }

  private observeCopy(template: Instruction, copy: Instruction, call: Instruction): void {
    this.options.observe?.(template, copy, call);
    if (copy.getCallees().length === 0) return;
    const isInContinue = this.current!.isInContinue || this.callsInContinue.has(template);
    this.worklist.push({ call: copy, isInContinue, isCharged: true });
  }

  private summarize(target: ShaderFunction): FunctionSummary {
    const summary: FunctionSummary = {
      calls: [],
      inlinedSize: 0,
      endsInvocation: false,
      isCalledInContinue: false,
      hasMergedReturns: false,
    };
    for (const block of target.blocks) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        summary.inlinedSize++;
        this.remainingBudget += BUDGET_PER_INSTRUCTION;
        const [callee] = instruction.getCallees();
        if (callee) summary.calls.push(instruction);
        if (instruction.opcode === 'FunctionCall') summary.inlinedSize += this.summaries.get(callee!)!.inlinedSize;
      }
      const { opcode } = block.last!;
      const isBranch = opcode === 'Branch' || opcode === 'BranchConditional' || opcode === 'Switch';
      if (!isBranch && !isReturnBlock(block) && opcode !== 'Unreachable') summary.endsInvocation = true;
    }
    return summary;
  }

  private markCallsInContinue(caller: ShaderFunction): void {
    const { calls, isCalledInContinue } = this.summaries.get(caller)!;
    if (calls.length === 0) return;
    const continueBlocks = findContinueBlocks(caller);
    for (const call of calls) {
      if (continueBlocks.has(call.block!)) this.callsInContinue.add(call);
      else if (!isCalledInContinue) continue;
      for (const callee of call.getCallees()) this.summaries.get(callee)!.isCalledInContinue = true;
    }
  }

  private inlineInto(caller: ShaderFunction): void {
    for (const call of this.summaries.get(caller)!.calls) {
      this.worklist.push({ call, isInContinue: this.callsInContinue.has(call), isCharged: false });
    }
    while ((this.current = this.worklist.pop())) {
      const { call, isCharged } = this.current;
      if (!this.canInline(this.current)) {
        for (const callee of call.getCallees()) this.usedFunctions.add(callee);
        continue;
      }
      const callee = call.getOperand(0).function!;
      const summary = this.summaries.get(callee)!;
      if (!isCharged) this.remainingBudget -= summary.inlinedSize;
      if (!summary.hasMergedReturns) mergeReturns(callee, this.analyses, summary.isCalledInContinue);
      summary.hasMergedReturns = true;
      this.expander.expand(call);
    }
    this.replacements.apply(caller);
  }

  private canInline({ call, isInContinue, isCharged }: PendingCall): boolean {
    const callee = call.opcode === 'FunctionCall' ? call.getOperand(0).function : undefined;
    if (!callee?.entryBlock || this.options.shouldInline?.(callee) === false) return false;
    const { inlinedSize, endsInvocation } = this.summaries.get(callee)!;
    if (!isCharged && inlinedSize > this.remainingBudget) return false;
    return !(isInContinue && endsInvocation) && !addsMemoryDecoration(call);
  }
}

/**
 * Inlines calls, and removes the functions that are then unused. Structured control flow stays valid; early returns
 * leave local variables behind. A call stays if its callee, with all that it calls, exceeds the rest of the budget, or
 * if it is in a continue construct and the callee ends the invocation.
 * @throws An `InputError` if the module is recursive.
 */
export function inlineCalls(module: ShaderModule, analyses: AnalysisProvider, options: InliningOptions = {}): void {
  const callGraph = analyses.get('call-graph');
  if (callGraph.isRecursive) {
    const visited = new Set<ShaderFunction>();
    const recursive = callGraph.bottomUpOrder.find((caller) => {
      const callsUnvisited = callGraph.getCallees(caller).some((callee) => !visited.has(callee));
      visited.add(caller);
      return callsUnvisited;
    })!;
    throw new InputError(
      `function ${recursive.name} is recursive, which shaders do not allow`,
      recursive.declaration.location,
    );
  }
  if (module.functions.length > 1) new Inliner(module, analyses, options).run(callGraph);
}
