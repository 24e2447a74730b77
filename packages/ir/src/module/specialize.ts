import { InputError } from '../errors.ts';
import { decodeScalar, encodeScalar, type Scalar } from './constants.ts';
import type { Instruction } from './instruction.ts';
import type { ShaderModule } from './module.ts';

/** Values for specialisation constants or overrides, by `SpecId` or by name. */
export type SpecializationValues = Readonly<Record<number | string, Scalar>>;

function freezeConstant(constant: Instruction, key: string, value: Scalar): void {
  const type = constant.type!;
  if (type.opcode === 'TypeBool') {
    constant.rewrite(value ? 'ConstantTrue' : 'ConstantFalse', []);
  } else {
    const number = typeof value === 'boolean' ? Number(value) : value;
    const isWhole = typeof number === 'bigint' || Number.isInteger(number);
    if (
      type.opcode === 'TypeInt' &&
      !(isWhole && BigInt(decodeScalar(type, encodeScalar(type, number))!) === BigInt(number))
    ) {
      throw new InputError(`specialisation constant ${key} has an integer type that cannot hold ${value}`);
    }
    constant.rewrite('Constant', encodeScalar(type, number));
  }
  constant.annotations?.find(({ operands }) => operands[1] === 'SpecId')?.remove();
}

/**
 * Turns the specialisation constants that `values` names into ordinary constants, so that no pipeline can later give
 * them other values. Returns the keys that match no constant.
 */
export function specializeModule(module: ShaderModule, values: SpecializationValues): string[] {
  const unusedKeys = new Set(Object.keys(values));
  if (unusedKeys.size === 0) return [];
  const constants = module.sections.globals.toArray();
  const getId = (constant: Instruction): string | undefined => constant.getDecoration('SpecId')?.[0]?.toString();
  // Several constants may share one id, and a name stands for all of them.
  const keysById = new Map<string | undefined, string>();
  for (const constant of constants) {
    const id = getId(constant);
    const key =
      id && [id, constant.name].find((candidate) => candidate !== undefined && Object.hasOwn(values, candidate));
    if (key) keysById.set(id, key);
  }
  for (const constant of constants) {
    const key = keysById.get(getId(constant));
    if (key !== undefined) {
      freezeConstant(constant, key, values[key]!);
      unusedKeys.delete(key);
    } else if (constant.opcode === 'SpecConstantComposite' && keysById.size > 0) {
      const isFixed = constant.getIdOperands().every(({ opcode }) => opcode.startsWith('Constant'));
      if (isFixed) constant.rewrite('ConstantComposite', constant.operands);
    }
  }
  return [...unusedKeys];
}
