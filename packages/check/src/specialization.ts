import { ConstantEvaluator } from '@fenceline/analysis';
import type { EntryPoint, Instruction, Scalar, SpecializationValues, WorkgroupDimension } from '@fenceline/ir';
import type { CheckOptions } from './types.ts';

const GUESSED_WORKGROUP_SIZE = 64;
const GUESSED_ARRAY_LENGTH = 1024;
/** Every device with cooperative matrices has this size, and none has one below the minimum. */
const [GUESSED_MATRIX_SIZE, MIN_MATRIX_SIZE] = [16, 8];

/** The values of the specialisation constants for one check. */
export interface Specialization {
  /** The given values and the chosen ones. */
  readonly values: SpecializationValues;
  /** Describes each value that the module does not suggest, by `SpecId`. */
  readonly guesses: ReadonlyMap<string, string>;
  /** The constants that the user has not fixed. */
  readonly freeConstants: readonly Instruction[];
  /** Whether a specialisable dimension of the workgroup is guessed or left at 1. */
  readonly isWorkgroupSizeOpen: boolean;
  /** Whether the default workgroup has one invocation, which shows that the host is meant to replace the defaults. */
  readonly hasPlaceholders: boolean;
}

/** Returns the `SpecId` of `constant` as a key. */
export function getSpecId(constant: Instruction): string | undefined {
  return constant.getDecoration('SpecId')?.[0]?.toString();
}

/** Names a specialisation constant in messages. */
export function describeSpecConstant(constant: Instruction, value: unknown): string {
  return `specialisation constant ${constant.name || getSpecId(constant)} = ${value}`;
}

/**
 * Chooses values for the constants whose defaults check nothing: a workgroup of one invocation, or a workgroup array of
 * one element. Of several defaults for one `SpecId`, the largest applies. `change` is a further guess.
 */
export function chooseSpecialization(
  entryPoint: EntryPoint,
  options: CheckOptions,
  change?: readonly [id: string, value: number],
): Specialization {
  const { module } = entryPoint.function;
  const values: Record<string, Scalar> = { ...options.specialization };
  const given = new ConstantEvaluator({ specialization: options.specialization });
  const defaults = new ConstantEvaluator({ specialization: options.specialization, useDefaults: true });
  const all = module.sections.globals.toArray().filter((constant) => getSpecId(constant) !== undefined);
  // A value that is given by name applies to every constant with the same id.
  for (const constant of all)
    if (given.getValue(constant) !== undefined) values[getSpecId(constant)!] = given.getValue(constant) as Scalar;
  const freeConstants = all.filter((constant) => !Object.hasOwn(values, getSpecId(constant)!));
  const largest = new Map<string, Scalar>();
  for (const constant of freeConstants) {
    const [id, value] = [getSpecId(constant)!, defaults.getValue(constant) as Scalar];
    const previous = largest.get(id) ?? value;
    largest.set(id, value > previous ? value : previous);
    if (previous !== value) values[id] = largest.get(id)!;
  }

  const guesses = new Map<string, string>();
  const isOpen = (constant: Instruction): boolean =>
    freeConstants.includes(constant) && Number(values[getSpecId(constant)!] ?? largest.get(getSpecId(constant)!)) <= 1;
  const guess = (constant: Instruction, value: number): void => {
    values[getSpecId(constant)!] = value;
    guesses.set(getSpecId(constant)!, describeSpecConstant(constant, value));
  };
  const dimensions: readonly WorkgroupDimension[] =
    (options.workgroupSize ? undefined : entryPoint.getWorkgroupSize()) ?? [];
  const getSize = (size: number | Instruction): number =>
    typeof size === 'number'
      ? size
      : Number(new ConstantEvaluator({ specialization: values, useDefaults: true }).getScalars(size)?.[0]);
  const deciding = new Set(dimensions.filter((size) => typeof size === 'object'));
  for (const constant of deciding) for (const operand of constant.getIdOperands()) deciding.add(operand);
  const open = [...deciding].filter(isOpen);
  const isWorkgroupSizeOpen = open.length > 0;
  if (open[0] && dimensions.every((size) => getSize(size) <= 1)) guess(open[0], GUESSED_WORKGROUP_SIZE);
  // An override without a default reads as zero.
  for (const constant of open.filter(isOpen)) if (getSize(constant) === 0) guess(constant, 1);
  for (const variable of module.variables) {
    const type = variable.operands[0] === 'Workgroup' ? variable.type!.getOperand(1).asType() : undefined;
    const length = type?.kind === 'array' ? type.length : undefined;
    // A length that nothing else uses cannot bound an index, so the host must choose one that is large enough.
    if (
      length &&
      isOpen(length) &&
      !deciding.has(length) &&
      length.getUsers().every(({ opcode }) => opcode === 'TypeArray')
    )
      guess(length, GUESSED_ARRAY_LENGTH);
  }
  const hasPlaceholders =
    [...deciding].some((constant) => freeConstants.includes(constant)) &&
    dimensions.every((size) => (typeof size === 'number' ? size === 1 : Number(defaults.getScalars(size)?.[0]) <= 1));
  for (const type of hasPlaceholders ? module.sections.globals : []) {
    const sizes = type.opcode.startsWith('TypeCooperativeMatrix') ? type.getIdOperands(2).slice(0, 2) : [];
    for (const size of sizes)
      if (freeConstants.includes(size) && getSize(size) < MIN_MATRIX_SIZE) guess(size, GUESSED_MATRIX_SIZE);
  }
  if (change)
    guess(
      freeConstants.find((constant) => getSpecId(constant) === change[0])!,
      change[1],
    );
  return { values, guesses, freeConstants, isWorkgroupSizeOpen, hasPlaceholders };
}
