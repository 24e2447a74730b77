import type { Instruction, Operand } from '@fenceline/ir';
import { type Arithmetic, isScalarOperation } from './arithmetic.ts';
import { findFloatCodec } from './float-formats.ts';
import { getScalarFormat, INT32, type ScalarFormat, type ScalarOperation } from './scalar.ts';
import { VECTOR_OPERATIONS } from './vector-operations.ts';

/** What {@link evaluateOperation} needs besides the instruction. Composites are flat lists of their scalars. */
export interface EvaluationContext<Value> {
  /** The arithmetic of the domain. */
  readonly arithmetic: Arithmetic<Value>;
  /** Returns the scalars of the operand `value`. */
  getScalars(value: Instruction): readonly Value[];
  /** Returns the number of scalars in `type`. A cooperative matrix has one, which stands for each component. */
  getScalarCount(type: Instruction): number;
}

const UNDEFINED_COMPONENT: ScalarOperation = { compute: (a: number) => a, isDefined: () => false };
const CHECKED_INDEX: ScalarOperation = {
  compute: (index: number) => index,
  isDefined: (index: number, length: number) => index >= 0 && index < length,
};

function isKnownFormat(format: ScalarFormat): boolean {
  if (format.kind === 'float') return findFloatCodec(format) !== undefined;
  return format.kind !== 'opaque' && [8, 16, 32, 64].includes(format.width);
}

/** Returns the position and the number of the scalars that `indices` select in `compositeType`. */
function findRange<Value>(
  compositeType: Instruction,
  indices: readonly Operand[],
  context: EvaluationContext<Value>,
): [number, number] | undefined {
  let [type, start] = [compositeType, 0];
  for (const index of indices as number[]) {
    const description = type.asType();
    if (description.kind === 'struct' && index < description.members.length) {
      for (const member of description.members.slice(0, index)) start += context.getScalarCount(member);
      type = description.members[index]!;
    } else if (
      'length' in description &&
      index * context.getScalarCount(description.element) < context.getScalarCount(type)
    ) {
      type = description.element;
      start += index * context.getScalarCount(type);
    } else {
      return undefined;
    }
  }
  return [start, context.getScalarCount(type)];
}

/** Evaluates the operations that only move scalars. */
function evaluateComposite<Value>(
  name: string,
  operands: readonly Operand[],
  context: EvaluationContext<Value>,
): readonly Value[] | undefined {
  const { arithmetic } = context;
  const { domain } = arithmetic;
  const getType = (index: number): Instruction => (operands[index] as Instruction).type!;
  const getScalars = (index: number): readonly Value[] => context.getScalars(operands[index] as Instruction);
  const select = (...values: Value[]): Value => arithmetic.compute('Select', INT32, ...values);
  const compareIndex = (operandIndex: number): Value[] => {
    const vector = getScalars(0);
    const index = arithmetic.convert(getScalars(operandIndex)[0]!, getScalarFormat(getType(operandIndex)), INT32, true);
    const checked = domain.apply(CHECKED_INDEX, index, domain.getLiteral(vector.length));
    return vector.map((_, position) => arithmetic.compute('IEqual', INT32, checked, domain.getLiteral(position)));
  };
  switch (name) {
    case 'CopyObject':
    case 'CopyLogical':
    case 'ExpectKHR':
      return getScalars(0);
    case 'CompositeConstruct':
      return operands.flatMap((_, index) => getScalars(index));
    case 'CompositeExtract': {
      const range = findRange(getType(0), operands.slice(1), context);
      return range && getScalars(0).slice(range[0], range[0] + range[1]);
    }
    case 'CompositeInsert': {
      const range = findRange(getType(1), operands.slice(2), context);
      return (
        range &&
        getScalars(1)
          .slice(0, range[0])
          .concat(getScalars(0), getScalars(1).slice(range[0] + range[1]))
      );
    }
    case 'VectorShuffle': {
      const components = [...getScalars(0), ...getScalars(1)];
      return operands
        .slice(2)
        .map((index) => components[index as number] ?? domain.apply(UNDEFINED_COMPONENT, components[0]!));
    }
    case 'VectorExtractDynamic': {
      const vector = getScalars(0);
      return [
        compareIndex(1).reduce(
          (result, isSelected, position) => select(isSelected, vector[position]!, result),
          vector[0]!,
        ),
      ];
    }
    case 'VectorInsertDynamic':
      return compareIndex(2).map((isSelected, position) =>
        select(isSelected, getScalars(1)[0]!, getScalars(0)[position]!),
      );
    case 'Select': {
      const [conditions, alternatives] = [getScalars(0), getScalars(2)];
      return getScalars(1).map((value, index) =>
        select(conditions[index] ?? conditions[0]!, value, alternatives[index]!),
      );
    }
    default:
      return undefined;
  }
}

/**
 * Evaluates the pure operation `instruction` over any domain, and returns the scalars of its result. `Modf` and `Frexp`
 * append those of their pointer operand. Returns `undefined` for an operation or a type without a definition.
 */
export function evaluateOperation<Value>(
  instruction: Instruction,
  context: EvaluationContext<Value>,
): readonly Value[] | undefined {
  const { opcode, glslOpcode, type } = instruction;
  if (!type) return undefined;
  const name = glslOpcode ?? (opcode === 'SpecConstantOp' ? instruction.getString(0) : opcode);
  const operands = instruction.operands.slice(glslOpcode ? 2 : opcode === 'SpecConstantOp' ? 1 : 0);
  if (name === 'CompositeConstructReplicateEXT') {
    const element = context.getScalars(instruction.getOperand(0));
    return Array.from({ length: context.getScalarCount(type) }, (_, index) => element[index % element.length]!);
  }
  const moved = evaluateComposite(name, operands, context);
  const vectorOperation = Object.hasOwn(VECTOR_OPERATIONS, name) ? VECTOR_OPERATIONS[name] : undefined;
  if (moved || !(vectorOperation || isScalarOperation(name))) return moved;

  const values = operands.filter((operand) => typeof operand === 'object');
  if (name === 'Modf' || name === 'Frexp') values.pop();
  const formats = values.map((value) => getScalarFormat(value.type!));
  const description = type.asType();
  const resultFormat = getScalarFormat(description.kind === 'struct' ? description.members.at(-1)! : type);
  if (!isKnownFormat(resultFormat) || !formats.every(isKnownFormat)) return undefined;
  const { arithmetic } = context;
  const scalars = values.map((value) => context.getScalars(value));
  if (vectorOperation) {
    const resultCount = context.getScalarCount(type);
    const rowCount = description.kind === 'matrix' ? context.getScalarCount(description.element) : resultCount;
    return vectorOperation({ arithmetic, operands: scalars, formats, resultFormat, resultCount, rowCount });
  }

  const format = formats[0]!;
  if (format.kind !== 'int')
    return scalars[0]!.map((_, index) =>
      arithmetic.compute(name, format, ...scalars.map((operand) => operand[index]!)),
    );
  // Shift counts and bit-field positions have their own width, and the latter are scalars.
  return scalars[0]!.map((_, index) => {
    const components = scalars.map((operand, position) =>
      arithmetic.convert(operand[index] ?? operand[0]!, formats[position]!, format, false),
    );
    const result = arithmetic.compute(name, format, ...components);
    return resultFormat.kind === 'int' ? arithmetic.convert(result, format, resultFormat, true) : result;
  });
}
