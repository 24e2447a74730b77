/** Matches a module after passes with the module as read, to establish that only its barriers differ. */
import { areBarriersEqual, InputError } from '@fenceline/ir';
import type {
  Block,
  Instruction,
  InstructionList,
  Operand,
  ShaderFunction,
  ShaderModule,
  SourceLocation,
} from '@fenceline/ir';

/** Creates the error for a change that is not an edit of barrier statements. */
export function createUnwritableError(change: string, location?: SourceLocation): InputError {
  const message = `cannot write the result as WGSL, because the pipeline ${change}; write SPIR-V (a .spv output) instead`;
  return new InputError(message, location);
}

export function isEditableBarrier(instruction: Instruction): boolean {
  return instruction.opcode === 'barrier' && !instruction.asBarrier()!.isPinned;
}

/** Returns the instructions of a function in layout order, less the barriers that may be edited. */
function listInstructions({ declaration, parameters, blocks }: ShaderFunction): Instruction[] {
  const instructions = [declaration, ...parameters];
  for (const block of blocks) {
    instructions.push(block.label);
    if (block.merge) instructions.push(block.merge);
    block.forEach((instruction) => isEditableBarrier(instruction) || instructions.push(instruction));
  }
  return instructions;
}

/** Whether the instructions have the same operation, and ids for which `isSameValue` holds. */
function areInstructionsEqual(
  original: Instruction,
  actual: Instruction,
  isSameValue: (original: Instruction, actual: Instruction) => boolean,
): boolean {
  if (original.opcode !== actual.opcode) return false;
  if (original.opcode === 'barrier') return areBarriersEqual(original.asBarrier()!, actual.asBarrier()!);
  const isSameOperand = (left: Operand | undefined, right: Operand | undefined): boolean =>
    typeof left === 'object' && typeof right === 'object' ? isSameValue(left, right) : left === right;
  return (
    isSameOperand(original.type, actual.type) &&
    original.operands.length === actual.operands.length &&
    original.operands.every((operand, index) => isSameOperand(operand, actual.operands[index]))
  );
}

/** Specialising an override does not change the text, so a specialisation constant may have become any constant. */
function isSameDeclaration(original: Instruction, actual: Instruction | undefined): boolean {
  if (!actual) return false;
  if (original.opcode.startsWith('SpecConstant')) return original.id === actual.id;
  return original.id === actual.id && areInstructionsEqual(original, actual, (left, right) => left.id === right.id);
}

/** Passes may append types and constants, but nothing else outside functions. */
function compareSection(original: InstructionList, actual: InstructionList): void {
  const isCompared = (instruction: Instruction): boolean => instruction.operands[1] !== 'SpecId';
  const expected = original.toArray().filter(isCompared);
  const found = actual.toArray().filter(isCompared);
  const changed =
    expected.find((instruction, index) => !isSameDeclaration(instruction, found[index])) ??
    found.slice(expected.length).find(({ opcode }) => !/^(Type|Constant)/.test(opcode));
  if (changed) throw createUnwritableError(`changed a module-scope ${changed.opcode} instruction`, changed.location);
}

/** Compares two functions, and passes each pair of their callees to `addPair`. */
function compareFunctions(
  original: ShaderFunction,
  actual: ShaderFunction,
  addPair: (original: ShaderFunction, actual: ShaderFunction) => boolean,
): void {
  const expected = listInstructions(original);
  const found = listInstructions(actual);
  const counterparts = new Map(expected.map((instruction, index) => [instruction, found[index]]));
  const isSameValue = (left: Instruction, right: Instruction): boolean => {
    if (left.opcode === 'Function') return right.opcode === 'Function' && addPair(left.function!, right.function!);
    return left.function ? counterparts.get(left) === right : left.id === right.id;
  };
  const changed =
    expected.find(
      (instruction, index) => !found[index] || !areInstructionsEqual(instruction, found[index], isSameValue),
    ) ?? found[expected.length];
  if (changed)
    throw createUnwritableError(`changed more than barriers in function '${original.name}'`, changed.location);
}

/**
 * Returns each reachable block of `actual` with the block of `original` that it stands for; a pass may have cloned
 * functions. Throws an `InputError` if anything but barriers differs.
 */
export function matchBlocks(original: ShaderModule, actual: ShaderModule): Map<Block, Block> {
  for (const name of ['entryPoints', 'executionModes', 'decorations', 'globals'] as const) {
    compareSection(original.sections[name], actual.sections[name]);
  }
  const { entryPoints } = original;
  const sources = new Map(
    actual.entryPoints.map((entryPoint, index) => [entryPoint.function, entryPoints[index]!.function]),
  );
  const addPair = (source: ShaderFunction, callee: ShaderFunction): boolean => {
    if (!sources.has(callee)) sources.set(callee, source);
    return sources.get(callee) === source;
  };
  const blocks = new Map<Block, Block>();
  for (const [changed, source] of sources) {
    compareFunctions(source, changed, addPair);
    changed.blocks.forEach((block, index) => blocks.set(block, source.blocks[index]!));
  }
  return blocks;
}
