import {
  cloneModule,
  createAnalysisProvider,
  type Instruction,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { removeTrivialPhis, ValueReplacements } from '../ssa/value-replacements.ts';
import { promoteVariables } from '../ssa/variables.ts';
import { inlineCalls, type InliningOptions } from './inliner.ts';

/** Where an instruction of an inlined copy comes from. */
export interface InstructionOrigin {
  /** The instruction in the original module. */
  readonly instruction: Instruction;
  /** The origin of the innermost inlined call. All instructions of one inlined call share the object. */
  readonly caller: InstructionOrigin | undefined;
  /** The original `FunctionCall` instructions that were inlined to reach it, outermost first. */
  readonly callPath: readonly Instruction[];
}

/** A copy of a module for analysis, with calls inlined and variables promoted. */
export interface InlinedCopy {
  /** The copy. What was not inlined keeps its id, and entry points keep their order. Unused functions are gone. */
  readonly module: ShaderModule;
  /** The instructions of the copy that still call a function, or take one as an operand. */
  readonly remainingCalls: readonly Instruction[];
  /**
   * Returns the origin of an instruction of the copy. Those that the transformations created have none: phis, composite
   * operations, and the branches and merges that replace early returns or split a loop header.
   */
  getOrigin(instruction: Instruction): InstructionOrigin | undefined;
}

class Origin implements InstructionOrigin {
  constructor(
    readonly instruction: Instruction,
    readonly caller: Origin | undefined,
  ) {}

  get callPath(): Instruction[] {
    const calls: Instruction[] = [];
    for (let call = this.caller; call; call = call.caller) calls.push(call.instruction);
    return calls.reverse();
  }
}

/** Maps instructions to origins. An array by id is faster than a map, but not every instruction has an id. */
class OriginTable {
  private readonly originsById: (Origin | undefined)[];
  private readonly originsWithoutId = new Map<Instruction, Origin>();

  constructor(idBound: number) {
    this.originsById = new Array<Origin | undefined>(idBound);
  }

  get(instruction: Instruction): Origin | undefined {
    return instruction.id === 0 ? this.originsWithoutId.get(instruction) : this.originsById[instruction.id];
  }

  set(instruction: Instruction, origin: Origin): void {
    while (this.originsById.length <= instruction.id) this.originsById.push(undefined);
    if (instruction.id === 0) this.originsWithoutId.set(instruction, origin);
    else this.originsById[instruction.id] = origin;
  }
}

/** Removes the copies and trivial phis of `target`, and appends its calls to `calls`. */
function removeCopies(target: ShaderFunction, replacements: ValueReplacements, calls: Instruction[]): void {
  const phis: Instruction[] = [];
  target.forEachInstruction((instruction) => {
    if (instruction.opcode === 'Phi') phis.push(instruction);
    else if (instruction.getCallees().length > 0) calls.push(instruction);
    else if (instruction.opcode === 'CopyObject') {
      for (const annotation of instruction.annotations ?? []) annotation.remove();
      replacements.replace(instruction, instruction.getOperand(0));
    }
  });
  removeTrivialPhis(phis, replacements);
  replacements.apply(target);
}

/**
 * Returns a copy of `module` in which calls are inlined within the budget, and local and private variables are in SSA
 * form. Loops stay as written. The copy is for analysis: it lacks debug records and the decorations of inlined
 * instructions. A module with unknown instructions is only copied.
 * @throws An `InputError` if the module is recursive.
 */
export function createInlinedCopy(module: ShaderModule, options: Pick<InliningOptions, 'budget'> = {}): InlinedCopy {
  const origins = new OriginTable(module.idBound);
  const recordClone = (original: Instruction, clone: Instruction): void => {
    if (clone.id !== 0 || original.block) origins.set(clone, new Origin(original, undefined));
  };
  const recordInlining = (template: Instruction, clone: Instruction, call: Instruction): void => {
    const origin = origins.get(template);
    if (origin) origins.set(clone, new Origin(origin.instruction, origins.get(call)));
  };
  const copy = cloneModule(module, recordClone, { includeDebugRecords: false });
  const remainingCalls: Instruction[] = [];
  if (module.hasUnknownInstructions) {
    copy.forEachInstruction(
      (instruction) => void (instruction.getCallees().length > 0 && remainingCalls.push(instruction)),
    );
  } else {
    const analyses = createAnalysisProvider(copy);
    inlineCalls(copy, analyses, { ...options, keepsDecorations: false, observe: recordInlining });
    promoteVariables(copy, analyses);
    const replacements = new ValueReplacements(copy);
    for (const target of copy.functions) removeCopies(target, replacements, remainingCalls);
  }
  return { module: copy, remainingCalls, getOrigin: (instruction) => origins.get(instruction) };
}
