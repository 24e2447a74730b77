import { InputError, type Scalar, type ShaderModule, type SpecializationValues } from '@fenceline/ir';
import { type CompileOptions, type Dispatch, runShader, type SimulationResult } from '@fenceline/sim';
import { createFinding, listPrimaryViolations, mergeFindings } from './findings.ts';
import { isCount, isObject, isOptionalList } from './json-validation.ts';
import { InstructionIndex } from './locations.ts';
import type { Subject } from './subject.ts';
import { type Finding, type Witness, WITNESS_VERSION } from './types.ts';

/** Returns the witness for one dispatch of `subject`. */
export function createWitness({ shader, specialization, options }: Subject, dispatch: Dispatch): Witness {
  const entries = Object.entries(specialization.values).map(([key, value]) => [
    key,
    typeof value === 'bigint' ? String(value) : value,
  ]);
  const witness = {
    version: WITNESS_VERSION,
    entryPoint: shader.entryPoint.name,
    specialization: Object.fromEntries(entries),
    workgroupSize: options.workgroupSize,
    dispatch: { ...dispatch, buffers: dispatch.buffers?.map((buffer) => ({ ...buffer, data: undefined })) },
  };
  const plain = JSON.parse(JSON.stringify(witness)) as Witness;
  // The words are most of a witness, and copying them is much faster than a round trip through JSON.
  for (const [index, { data }] of (dispatch.buffers ?? []).entries()) {
    if (data) Object.assign(plain.dispatch.buffers![index]!, { data: Array.from(data) });
  }
  return plain;
}

function isResource(input: unknown): boolean {
  if (!isObject(input) || !Array.isArray(input.bindings) || !input.bindings.every(isObject)) return false;
  const hasSizes = ['size', 'width', 'height', 'depth'].every((key) => input[key] === undefined || isCount(input[key]));
  return hasSizes && isOptionalList(input.data, Number.isInteger);
}

/** Parses the text of a witness file. */
export function parseWitness(text: string): Witness {
  let witness: unknown;
  try {
    witness = JSON.parse(text);
  } catch (error) {
    throw new InputError(`the witness is not JSON: ${(error as Error).message}`);
  }
  if (!isObject(witness) || witness.version !== WITNESS_VERSION) {
    throw new InputError(
      `the witness must have "version": ${WITNESS_VERSION}, not ${JSON.stringify(isObject(witness) ? witness.version : witness)}`,
    );
  }
  const { dispatch, specialization, workgroupSize } = witness;
  const isValid =
    isObject(dispatch) &&
    isObject(specialization) &&
    Object.values(specialization).every(
      (value) => /^(number|boolean)$/.test(typeof value) || /^-?\d+$/.test(String(value)),
    ) &&
    [dispatch.buffers, dispatch.images].every((inputs) => isOptionalList(inputs, isResource)) &&
    [dispatch.pushConstants, dispatch.workgroupCount, workgroupSize].every((words) =>
      isOptionalList(words, Number.isInteger),
    );
  if (!isValid) throw new InputError('the witness has no valid "specialization" and "dispatch"');
  return witness as unknown as Witness;
}

/** The outcome of one dispatch, with its violations as findings. */
export interface Replay extends SimulationResult {
  /** The violations. */
  readonly findings: readonly Finding[];
}

/** Runs the dispatch of `witness`. With `addressesOnly`, the schedule is exactly that of the check. */
export function replayWitness(
  module: ShaderModule,
  witness: Witness,
  options: Pick<CompileOptions, 'addressesOnly' | 'trace'> & Pick<Dispatch, 'timeout'> = {},
): Replay {
  const { entryPoint, workgroupSize, dispatch } = witness;
  const entries = Object.entries(witness.specialization).map(([key, value]): [string, Scalar] => [
    key,
    typeof value === 'string' ? BigInt(value) : value,
  ]);
  const specialization: SpecializationValues = Object.fromEntries(entries);
  const result = runShader(module, { ...dispatch, entryPoint, specialization, workgroupSize, ...options });
  const index = new InstructionIndex(module);
  return {
    ...result,
    findings: mergeFindings(listPrimaryViolations(result).map((violation) => createFinding(violation, index))),
  };
}
