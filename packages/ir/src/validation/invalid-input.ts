import { InputError, isInputError } from '../errors.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import { checkInputRules } from './input-rules.ts';
import { validateModule } from './validator.ts';

/**
 * Throws an {@link InputError} if `module` fails {@link validateModule}, or breaks one of the further rules of SPIR-V
 * on declarations and operand types that passes assume.
 */
export function requireValidModule(module: ShaderModule): void {
  const [problem] = validateModule(module);
  if (problem) throw new InputError(`the input is not valid: ${problem.message}`);
  const checkInstruction = (instruction: Instruction): void => {
    const message = checkInputRules(instruction);
    if (message) throw new InputError(`the input is not valid: ${instruction.describe()}: ${message}`);
  };
  module.forEachInLayoutOrder(checkInstruction, { includeDebugRecords: false });
}

/**
 * Runs `action`, which assumes that `module` is valid. If it throws an internal error while `module` is unchanged and
 * invalid, the validator's {@link InputError} replaces that error. So a valid module never pays for validation.
 */
export function runWithDeferredValidation<Result>(module: ShaderModule, action: () => Result): Result {
  const initialCount = module.mutationCount;
  try {
    return action();
  } catch (error) {
    if (!isInputError(error) && module.mutationCount === initialCount) requireValidModule(module);
    throw error;
  }
}
