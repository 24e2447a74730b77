import { isInputError } from '@fenceline/ir';
import { checkSource } from '../read.ts';
import type { Program } from '../semantics/check-module.ts';
import { analyzeUniformity } from '../uniformity/analyze.ts';

function countBarrierCalls({ functions }: Program): number {
  return functions
    .flatMap(({ calls }) => calls)
    .filter(({ target }) => target?.kind === 'builtin' && target.category === 'barrier').length;
}

function countUniformityErrors(program: Program): number {
  return analyzeUniformity(program).filter(({ severity }) => severity === 'error').length;
}

/**
 * Whether `code`, an edit of `program` that should have `addedCount` more barriers, is as valid as the original. An
 * inserted call may be non-uniform, may reach another stage, or may name a declaration that shadows the built-in.
 */
export function areInsertionsValid(program: Program, code: string, addedCount: number): boolean {
  let edited;
  try {
    edited = checkSource(code, {});
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
  const hasAllBarriers = countBarrierCalls(edited) === countBarrierCalls(program) + addedCount;
  return hasAllBarriers && countUniformityErrors(edited) <= countUniformityErrors(program);
}
