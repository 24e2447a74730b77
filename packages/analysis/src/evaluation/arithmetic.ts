import { getFloatOperations } from './float-formats.ts';
import { FLOAT_OPERATIONS, LOGICAL_OPERATIONS } from './float-operations.ts';
import {
  getIntegerOperation,
  INTEGER_DEFINITIONS,
  NARROW,
  TRUNCATE,
  WIDEN,
  ZERO_EXTEND,
} from './integer-operations.ts';
import { memoize } from '../memoize.ts';
import type { ScalarDomain, ScalarFormat, ScalarOperation } from './scalar.ts';

const TO_NUMBER: ScalarOperation = {
  compute: (a: bigint) => Number(a),
  isExact: (a: bigint) => BigInt(Number(a)) === a,
};

/** Returns the saturating conversion of a float to an integer. A negative `signedWidth` stands for a signed type. */
const getFloatToInteger = memoize((signedWidth: number): ScalarOperation => {
  const width = Math.abs(signedWidth);
  const [low, limit] = signedWidth < 0 ? [-(2 ** (width - 1)), 2 ** (width - 1)] : [0, 2 ** width];
  const convertWide = (a: number): bigint =>
    a >= limit ? BigInt(limit) - 1n : BigInt(Math.trunc(Math.max(a, low)) || 0);
  return {
    compute: width === 64 ? convertWide : (a: number) => Math.min(Math.max(a, low), limit - 1) | 0,
    isDefined: (a: number) => Math.trunc(a) >= low && a < limit,
  };
});

/** Whether `name` is an opcode or a GLSL.std.450 name that {@link Arithmetic.compute} applies to each component. */
export function isScalarOperation(name: string): boolean {
  return [INTEGER_DEFINITIONS, FLOAT_OPERATIONS, LOGICAL_OPERATIONS].some((table) => Object.hasOwn(table, name));
}

/** Scalar arithmetic at every width, over any domain. Operands and results are canonical. */
export class Arithmetic<Value> {
  /** Creates the arithmetic of `domain`. */
  constructor(
    /** The domain that applies each primitive operation. */
    readonly domain: ScalarDomain<Value>,
  ) {}

  /** Applies the scalar operation `name`, such as `IAdd` or `FMax`, to `operands` of `format`. */
  compute(name: string, format: ScalarFormat, ...operands: Value[]): Value {
    const { domain } = this;
    const logical = LOGICAL_OPERATIONS[name];
    if (logical) return domain.apply(logical, ...operands);
    const isPredicate = /Equal|Than|^Is/.test(name);
    const definition = INTEGER_DEFINITIONS[name];
    if (!definition) {
      const result = domain.apply(FLOAT_OPERATIONS[name]!, ...operands);
      return isPredicate ? result : this.round(result, format);
    }
    const { width } = format;
    const needsExtension = definition.isUnsigned && width !== 32;
    const extended = needsExtension ? operands.map((operand) => domain.apply(ZERO_EXTEND[width]!, operand)) : operands;
    let result = domain.apply(getIntegerOperation(definition, width), ...extended);
    if (name === 'BitReverse' && width < 32) result = this.shiftRight(result, { kind: 'int', width: 32 }, 32 - width);
    return isPredicate ? result : this.truncate(result, width);
  }

  /** Returns `value`, a small integer or any float, in `format`. */
  getNumber(value: number, format: ScalarFormat): Value {
    if (format.kind === 'bool') return this.domain.getLiteral(value !== 0);
    return this.domain.getLiteral(format.kind === 'int' && format.width === 64 ? BigInt(value) : value);
  }

  /** Rounds the number `value` to the float format `format`. */
  round(value: Value, format: ScalarFormat): Value {
    return this.domain.apply(getFloatOperations(format).round, value);
  }

  /** Converts `value` between numeric formats. `isSigned` says how the integer side is interpreted. */
  convert(value: Value, source: ScalarFormat, target: ScalarFormat, isSigned: boolean): Value {
    const { domain } = this;
    if (source.kind === 'float') {
      if (target.kind === 'float') return this.round(value, target);
      return this.truncate(
        domain.apply(getFloatToInteger(isSigned ? -target.width : target.width), value),
        target.width,
      );
    }
    if (target.kind === 'int' && target.width <= source.width) {
      if (target.width === source.width) return value;
      return this.truncate(source.width === 64 ? domain.apply(NARROW, value) : value, target.width);
    }
    const extended = isSigned ? value : domain.apply(ZERO_EXTEND[source.width]!, value);
    if (target.kind === 'int') return target.width === 64 ? domain.apply(WIDEN, extended) : extended;
    return this.round(source.width === 64 ? domain.apply(TO_NUMBER, extended) : extended, target);
  }

  /** Reinterprets the bits of `values` of format `source` as scalars of format `target`, low bits first. */
  reinterpret(values: readonly Value[], source: ScalarFormat, target: ScalarFormat): Value[] {
    const { domain } = this;
    const sourceBits: ScalarFormat = { kind: 'int', width: source.width };
    const targetBits: ScalarFormat = { kind: 'int', width: target.width };
    const inputs = values.map((value) =>
      source.kind === 'float' ? domain.apply(getFloatOperations(source).encode, value) : value,
    );
    const outputs: Value[] = [];
    inputs.forEach((input, index) => {
      const position = (index * source.width) % target.width;
      for (let offset = 0; offset < source.width; offset += target.width) {
        const part = this.convert(this.shiftRight(input, sourceBits, offset), sourceBits, targetBits, false);
        if (position === 0) {
          outputs.push(part);
          continue;
        }
        const shifted = this.compute('ShiftLeftLogical', targetBits, part, this.getNumber(position, targetBits));
        outputs.push(this.compute('BitwiseOr', targetBits, outputs.pop()!, shifted));
      }
    });
    return target.kind === 'float'
      ? outputs.map((bits) => domain.apply(getFloatOperations(target).decode, bits))
      : outputs;
  }

  private shiftRight(value: Value, format: ScalarFormat, count: number): Value {
    return count === 0 ? value : this.compute('ShiftRightArithmetic', format, value, this.getNumber(count, format));
  }

  private truncate(value: Value, width: number): Value {
    return width === 32 ? value : this.domain.apply(TRUNCATE[width]!, value);
  }
}
