/**
 * Overload resolution for the signatures in `builtins.ts`, which have the form `CLASS: PARAMETERS -> RESULT`.
 * `T` is a scalar of the class, `vecN` a vector of `T`, and `V` either; `V<bool>` has the shape of `V`.
 */
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, createStructType, F16, F32, findCommonType } from './types.ts';
import { getComponentCount, getMatrixType, getVectorType, I32, isConvertible, TypeFlag, U32, VOID } from './types.ts';
import type { MatrixType, ScalarType, StructType, Type, TypeTable } from './types.ts';

/** The members of each class in order of conversion rank. */
const SCALAR_CLASSES: Record<string, ScalarType[]> = {
  scalar: [BOOL, ABSTRACT_INT, I32, U32, ABSTRACT_FLOAT, F32, F16],
  numeric: [ABSTRACT_INT, I32, U32, ABSTRACT_FLOAT, F32, F16],
  signed: [ABSTRACT_INT, I32, ABSTRACT_FLOAT, F32, F16],
  float: [ABSTRACT_FLOAT, F32, F16],
  integer: [I32, U32],
  f32: [F32],
  bool: [BOOL],
};

const FIXED_TYPES = new Map<string, Type>(
  [VOID, ...[BOOL, I32, U32, F32].flatMap((scalar) => scalar.vectors)].map((type) => [type.name, type]),
);

interface Signature {
  scalars: ScalarType[];
  parameters: string[];
  result: string;
}

export interface Overload {
  parameters: Type[];
  result: Type;
}

const parsedSignatures = new Map<string, Signature>();

function getSignature(text: string): Signature {
  let signature = parsedSignatures.get(text);
  if (!signature) {
    const [, scalarClass = 'scalar', parameters, result] = /^(?:(\w+): )?(.*) -> (.*)$/.exec(text)!;
    signature = {
      scalars: SCALAR_CLASSES[scalarClass]!,
      parameters: parameters ? parameters.split(', ') : [],
      result: result!,
    };
    parsedSignatures.set(text, signature);
  }
  return signature;
}

/** Returns `T` for a pointer to `atomic<T>`. */
function getAtomicElement(type: Type): Type | undefined {
  return type.kind === 'pointer' && type.element.kind === 'atomic' ? type.element.element : undefined;
}

/** Returns the type of `T` that the operands determine, or undefined when they disagree. */
function inferScalar(signature: Signature, operands: Type[], allowsAbstract: boolean): ScalarType | undefined {
  let common: ScalarType | undefined;
  for (let index = 0; index < operands.length; index++) {
    const pattern = signature.parameters[index]!;
    if (FIXED_TYPES.has(pattern) || pattern.startsWith('V<')) continue;
    const operand = operands[index]!;
    const { scalar } = getAtomicElement(operand) ?? operand;
    common = scalar && (common ? findCommonType(common, scalar) : scalar);
    if (!common) return undefined;
  }
  if (!common) return BOOL;
  return signature.scalars.find(
    (scalar) => (allowsAbstract || !(scalar.flags & TypeFlag.Abstract)) && isConvertible(common, scalar),
  );
}

function getResultStruct(types: TypeTable, name: string, scalar: ScalarType, count: number): StructType {
  const value = getVectorType(scalar, count);
  return types.internType(value, name, () => {
    const exponent = getVectorType(scalar === ABSTRACT_FLOAT ? ABSTRACT_INT : I32, count);
    const members =
      name === 'frexp_result'
        ? { fract: value, exp: exponent }
        : name === 'modf_result'
          ? { fract: value, whole: value }
          : { old_value: value, exchanged: BOOL };
    const fields = Object.entries(members).map(([member, type]) => ({ name: member, type }));
    const type = createStructType(`__${name}_${count > 1 ? `vec${count}_` : ''}${scalar.name}`, fields);
    type.withScalar = (other) => getResultStruct(types, name, other, count);
    return type;
  });
}

/** Returns the type that `pattern` denotes. Every signature takes its dimensions from `first`, the first operand. */
function instantiatePattern(types: TypeTable, pattern: string, scalar: ScalarType, first: Type): Type | undefined {
  const count = getComponentCount(first);
  switch (pattern) {
    case 'T':
      return scalar;
    case 'V':
      return getVectorType(scalar, count);
    case 'vecN':
      return count > 1 ? getVectorType(scalar, count) : undefined;
    case 'vec3<T>':
      return getVectorType(scalar, 3);
    case 'V<bool>':
      return getVectorType(BOOL, count);
    case 'V<i32>':
      return getVectorType(I32, count);
    case 'matNxN':
      return first.kind === 'matrix' ? getMatrixType(scalar, first.count, first.count) : undefined;
    case 'matCxR':
      return first.kind === 'matrix' ? getMatrixType(scalar, first.count, first.element.count) : undefined;
    case 'matRxC':
      return getMatrixType(scalar, (first as MatrixType).element.count, (first as MatrixType).count);
    case 'ptr<atomic<T>>':
      return getAtomicElement(first) === scalar ? first : undefined;
    case 'ptr<atomic<vec2<u32>>>':
      return getAtomicElement(first)?.kind === 'vector' ? first : undefined;
  }
  return FIXED_TYPES.get(pattern) ?? getResultStruct(types, pattern, scalar, count);
}

/** Finds the overload for `operands`. Abstract overloads apply only when every operand is a const-expression. */
export function resolveOverload(
  types: TypeTable,
  signatures: string[],
  operands: Type[],
  allowsAbstract: boolean,
): Overload | undefined {
  const first = operands[0] ?? VOID;
  for (const text of signatures) {
    const signature = getSignature(text);
    const scalar = signature.parameters.length === operands.length && inferScalar(signature, operands, allowsAbstract);
    if (!scalar) continue;
    const parameters = signature.parameters.map((pattern) => instantiatePattern(types, pattern, scalar, first));
    if (
      parameters.every(
        (parameter, index): parameter is Type => !!parameter && isConvertible(operands[index]!, parameter),
      )
    ) {
      return { parameters, result: instantiatePattern(types, signature.result, scalar, first)! };
    }
  }
  return undefined;
}

/** Formats a signature for an error message. */
export function formatSignature(name: string, text: string): string {
  const { scalars, parameters } = getSignature(text);
  const call = `${name}(${parameters.join(', ')})`.replace(/\bvecN\b/g, 'vecN<T>');
  if (!text.includes(':')) return call;
  const names = scalars.filter((scalar) => !(scalar.flags & TypeFlag.Abstract)).map((scalar) => scalar.name);
  return `${call} where ${parameters.includes('V') ? 'V is T or vecN<T> and ' : ''}T is ${names.join(' | ')}`;
}
