import { createAnalysisProvider } from '../analyses/analysis-cache.ts';
import type { ControlFlowGraph } from '../analyses/control-flow-graph.ts';
import { InputError, isInputError } from '../errors.ts';
import { OperandCursor } from '../grammar/operand-cursor.ts';
import type { Block } from '../module/block.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import { checkReferences } from '../module/references.ts';
import { checkTypes } from './type-rules.ts';

/** One way in which a module is malformed. */
export interface ValidationProblem {
  /** The instruction at fault. */
  readonly instruction: Instruction;
  /** A sentence that names the instruction and the fault. */
  readonly message: string;
}

const EXPECTED_TYPEOF = { id: 'object', literal: 'number', mask: 'number', string: 'string' } as Record<string, string>;

function checkOperandKinds(instruction: Instruction, cursor: OperandCursor): void {
  const { definition, operands, type } = instruction;
  if (definition.hasType !== (type !== undefined))
    throw new InputError(`it ${type ? 'takes no' : 'needs a'} result type`);
  cursor.reset(definition, operands);
  operands.forEach((operand, index) => {
    const kind = cursor.getNextKind();
    if (!kind) throw new InputError(`it takes ${index} operands, not ${operands.length}`);
    const isKnownName = kind.category === 'opcode' || kind.enumerants.has(operand as string);
    const expected = EXPECTED_TYPEOF[kind.category];
    if (expected ? typeof operand !== expected : typeof operand !== 'number' && !isKnownName) {
      throw new InputError(`operand ${index} is not a valid ${kind.name}`);
    }
  });
  if (!cursor.isComplete()) throw new InputError(`it needs more than ${operands.length} operands`);
}

/** Checks each instruction alone, and that definitions precede their uses in layout order. */
function checkInstructions(module: ShaderModule, check: Check): void {
  const cursor = new OperandCursor();
  const defined = new Map<number, Instruction>();
  module.forEachInLayoutOrder((instruction) =>
    check(instruction, () => {
      const values = instruction.getIdOperands();
      if (instruction.type) values.push(instruction.type);
      const forwardTargets = values.filter((value) => defined.get(value.id) !== value);
      if (defined.has(instruction.id) || instruction.id >= module.idBound) throw new InputError('its id is not unique');
      if (instruction.id !== 0) defined.set(instruction.id, instruction);
      checkOperandKinds(instruction, cursor);
      if (forwardTargets.some(({ parent }) => parent && parent.module !== module)) {
        throw new InputError('it uses a value of another module');
      }
      checkReferences(module, instruction, forwardTargets);
    }),
  );
}

function checkPosition(instruction: Instruction, block: Block): void {
  const { opcode, previous, next, definition } = instruction;
  if (definition.isTerminator && next) throw new InputError('it is not last in its block');
  if (opcode === 'Phi' && previous && previous.opcode !== 'Phi')
    throw new InputError('it follows an instruction that is not a phi');
  if (opcode === 'Variable' && (block.previousBlock || (previous && !previous.opcode.includes('Variable')))) {
    throw new InputError('it is not at the start of the entry block');
  }
}

function checkPhiSources(phi: Instruction, graph: ControlFlowGraph): void {
  const predecessors = graph.getPredecessors(phi.block!);
  const sources = new Set(phi.operands.filter((_, index) => index % 2 === 1));
  if (phi.operands.length !== 2 * predecessors.length || !predecessors.every(({ label }) => sources.has(label))) {
    throw new InputError(
      `its sources are not the block's predecessors, ${predecessors.map(({ label }) => `%${label.id}`).join(' ')}`,
    );
  }
}

function checkBlockEnd({ merge, terminator, last }: Block): void {
  if (!terminator && last?.opcode !== 'Unknown') throw new InputError('its block has no terminator');
  const allowed = merge?.opcode === 'LoopMerge' ? 'Branch' : 'Switch';
  if (merge && terminator?.opcode !== allowed && terminator?.opcode !== 'BranchConditional') {
    throw new InputError(`its block has a ${merge.opcode} before ${terminator?.opcode}`);
  }
}

function checkFunction(target: ShaderFunction, check: Check): void {
  const analyses = createAnalysisProvider(target.module);
  const graph = analyses.get('control-flow-graph', target);
  const dominance = analyses.get('dominance', target);

  const checkDominance = (user: Instruction, value: Instruction, index: number): void => {
    if (!value.function || value.opcode === 'Function' || value.opcode === 'Label') return;
    if (value.function !== target) throw new InputError(`it uses %${value.id} of another function`);
    const usingBlock = user.opcode === 'Phi' ? user.getBlock(index + 1) : user.block!;
    if (value.block && graph.isReachable(usingBlock) && !dominance.dominates(value.block, usingBlock)) {
      throw new InputError(`the definition of %${value.id} does not dominate this use`);
    }
  };

  for (const block of graph.blocks) {
    check(block.label, () => {
      checkBlockEnd(block);
      const dominator = dominance.getImmediateDominator(block);
      if (dominator && graph.getIndex(dominator) > graph.getIndex(block))
        throw new InputError('it precedes its dominator');
      if (!block.previousBlock && graph.getPredecessors(block).length > 0)
        throw new InputError('the entry block is a branch target');
    });
    block.forEach((instruction) =>
      check(instruction, () => {
        checkPosition(instruction, block);
        if (instruction.opcode === 'Phi') checkPhiSources(instruction, graph);
        instruction.operands.forEach((value, index) => {
          if (typeof value === 'object') checkDominance(instruction, value, index);
        });
        const typeProblem = target.module.hasUnknownInstructions ? undefined : checkTypes(instruction);
        if (typeProblem) throw new InputError(typeProblem);
      }),
    );
  }
}

/** Runs `rule`, and records the {@link InputError} that it throws as a problem of `instruction`. */
type Check = (instruction: Instruction, rule: () => void) => void;

/**
 * Checks the IR's invariants: operand kinds, SSA form, block structure and the types of common operations. It does not
 * replace `spirv-val`, which also knows the rules of capabilities, decorations and Vulkan.
 */
export function validateModule(module: ShaderModule): ValidationProblem[] {
  const problems: ValidationProblem[] = [];
  const check: Check = (instruction, rule) => {
    try {
      rule();
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push({ instruction, message: `${instruction.describe()}: ${error.message}` });
    }
  };
  checkInstructions(module, check);
  // The control-flow analyses rely on well-formed operands.
  if (problems.length === 0) for (const target of module.functions) checkFunction(target, check);
  return problems;
}
