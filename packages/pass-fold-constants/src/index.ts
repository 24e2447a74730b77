/**
 * Folds constants, simplifies algebra and propagates copies.
 * @module @fenceline/pass-fold-constants
 */
import { removeTrivialPhis, ValueReplacements } from '@fenceline/analysis';
import type { AnalysisProvider, Instruction, Pass, ShaderFunction } from '@fenceline/ir';
import { simplifyAlgebra } from './algebra.ts';
import { simplifyComposite } from './composites.ts';
import { ConstantFolder } from './constants.ts';
import { DeadEdges } from './dead-edges.ts';

/** A loop phi is found trivial only after its loop, and its users then need another walk. */
const MAX_WALK_COUNT = 4;

/** An access chain without indices is a copy of its base, unless a decoration such as `NonUniform` tells them apart. */
function simplifyAccessChain(instruction: Instruction): Instruction | undefined {
  const { opcode, operands, type, annotations } = instruction;
  if ((opcode !== 'AccessChain' && opcode !== 'InBoundsAccessChain') || operands.length > 1) return undefined;
  const base = instruction.getOperand(0);
  const isDecorated = annotations?.some((annotation) => annotation.opcode !== 'Name');
  return base.type === type && !isDecorated ? base : undefined;
}

/** Returns a value that equals `instruction`: another one, or itself after a rewrite. */
function simplifyInstruction(instruction: Instruction, constantFolder: ConstantFolder): Instruction | undefined {
  switch (instruction.definition.category) {
    case 'Composite':
      return simplifyComposite(instruction);
    case 'Arithmetic':
    case 'Bit':
    case 'Conversion':
    case 'Relational_and_Logical':
      return constantFolder.fold(instruction) ?? simplifyAlgebra(instruction, constantFolder);
    case 'Memory':
      return simplifyAccessChain(instruction);
    case 'Extension':
    case 'Intrinsic':
      return instruction.type && constantFolder.fold(instruction);
    default:
      return undefined;
  }
}

/** Simplifies each instruction after its operands. Returns whether another walk may find more. */
function simplifyFunction(
  target: ShaderFunction,
  analyses: AnalysisProvider,
  constantFolder: ConstantFolder,
  replacements: ValueReplacements,
): boolean {
  const deadEdges = new DeadEdges(target, analyses);
  const remainingPhis: Instruction[] = [];
  for (const block of target.blocks) {
    if (block.first!.opcode === 'Phi') {
      for (const phi of removeTrivialPhis(block.getPhis(), replacements)) {
        const constant = deadEdges.findConstantSource(phi, replacements);
        if (constant) replacements.replace(phi, constant);
        else remainingPhis.push(phi);
      }
    }
    for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
      replacements.updateOperands(instruction);
      let result = simplifyInstruction(instruction, constantFolder);
      while (result === instruction) result = simplifyInstruction(instruction, constantFolder);
      if (result) replacements.replace(instruction, result);
    }
    deadEdges.visitBlock(block);
  }
  const hasRemovedPhis = removeTrivialPhis(remainingPhis, replacements).length < remainingPhis.length;
  replacements.apply(target);
  return hasRemovedPhis;
}

/**
 * Evaluates operations on constants, applies identities of integers, booleans and composites, and removes copies and
 * trivial phis. It changes no floating-point result, and leaves specialisation constants unknown.
 */
export const foldConstants: Pass = {
  name: 'fold-constants',
  apiVersion: 1,
  description: 'Folds constants, simplifies algebra and propagates copies.',
  preserves: ['control-flow'],
  run({ module, analyses }) {
    const constantFolder = new ConstantFolder(module);
    const replacements = new ValueReplacements(module);
    constantFolder.foldDeclarations();
    for (const target of module.functions) {
      for (
        let walkCount = 1;
        simplifyFunction(target, analyses, constantFolder, replacements) && walkCount < MAX_WALK_COUNT;
      )
        walkCount++;
    }
  },
};

export default foldConstants;
