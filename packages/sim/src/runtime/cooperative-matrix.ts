import type { ScalarFormat } from '@fenceline/analysis';
import type { Scalar } from '@fenceline/ir';
import type { Invocation } from './invocation.ts';
import { type CollectiveSite, Level } from './sites.ts';
import { VALUE_ARITHMETIC } from './subgroup-operations.ts';

/** One invocation's components of a cooperative matrix, or the value of all of them. */
export type MatrixFragment = Scalar | readonly Scalar[];

/** Returns the component at `index` of `fragment`. */
export function getComponent(fragment: MatrixFragment, index: number): Scalar {
  return typeof fragment === 'object' ? (fragment[index] ?? fragment[0]!) : fragment;
}

/** A cooperative-matrix type. Elements are assigned to the invocations of the scope round-robin, in row-major order. */
export class MatrixShape {
  constructor(
    readonly rowCount: number,
    readonly columnCount: number,
    readonly level: number,
    readonly format: ScalarFormat,
  ) {}

  /** Returns the number of components of each invocation. */
  getLength(invocation: Invocation): number {
    return Math.ceil((this.rowCount * this.columnCount) / this.getOwnerCount(invocation));
  }

  /** Returns the row-major index of the element that is component `index` of `invocation`, or -1 for padding. */
  getElementIndex(invocation: Invocation, index: number): number {
    const rank = this.level === Level.subgroup ? invocation.lane : invocation.localIndex;
    const elementIndex = index * this.getOwnerCount(invocation) + rank;
    return elementIndex < this.rowCount * this.columnCount ? elementIndex : -1;
  }

  /** Returns `fragment` with `value` as its component `index`. */
  setComponent(invocation: Invocation, fragment: MatrixFragment, index: number, value: Scalar): MatrixFragment {
    return Array.from({ length: this.getLength(invocation) }, (_, position) =>
      position === index ? value : getComponent(fragment, position),
    );
  }

  /** Collects the matrix that is operand `operandIndex` of `members`. */
  gather(members: readonly Invocation[], operandIndex: number): Scalar[] {
    const elements = new Array<Scalar>(this.rowCount * this.columnCount).fill(
      VALUE_ARITHMETIC.getNumber(0, this.format),
    );
    for (const member of members) {
      for (let index = this.getLength(member) - 1; index >= 0; index--) {
        const elementIndex = this.getElementIndex(member, index);
        if (elementIndex >= 0)
          elements[elementIndex] = getComponent(member.operands[operandIndex] as MatrixFragment, index);
      }
    }
    return elements;
  }

  /** Gives each of `members` its components of the matrix that `getElement` defines. */
  scatter(members: readonly Invocation[], getElement: (row: number, column: number) => Scalar): void {
    for (const member of members) {
      const components = Array.from({ length: this.getLength(member) }, (_, index) => {
        const elementIndex = Math.max(0, this.getElementIndex(member, index));
        return getElement(Math.floor(elementIndex / this.columnCount), elementIndex % this.columnCount);
      });
      member.results = [components];
    }
  }

  private getOwnerCount({ workgroup, subgroupIndex }: Invocation): number {
    return (this.level === Level.subgroup ? workgroup.subgroups[subgroupIndex]! : workgroup.invocations).length;
  }
}

/** Returns the operation `A * B + C`. Bits 0 to 2 of `signedMask` say which integer operands are signed. */
export function createMultiplyAdd(
  shapes: readonly MatrixShape[],
  result: MatrixShape,
  signedMask: number,
): CollectiveSite['execute'] {
  const innerCount = shapes[0]!.columnCount;
  const { format, columnCount } = result;
  return (members) => {
    const [left, right, addend] = shapes.map((shape, index) => {
      const elements = shape.gather(members, index) as number[];
      if (format.kind === 'float') return elements;
      return elements.map((value) =>
        Number(VALUE_ARITHMETIC.convert(value, shape.format, format, (signedMask >> index) % 2 === 1)),
      );
    });
    result.scatter(members, (row, column) => {
      let sum = addend![row * columnCount + column]!;
      for (let inner = 0; inner < innerCount; inner++)
        sum += left![row * innerCount + inner]! * right![inner * columnCount + column]!;
      return format.kind === 'float'
        ? VALUE_ARITHMETIC.round(sum, format)
        : VALUE_ARITHMETIC.convert(BigInt(sum), { kind: 'int', width: 64 }, format, true);
    });
  };
}

/** Returns the operation that transposes a matrix of shape `source`. */
export function createTranspose(source: MatrixShape, result: MatrixShape): CollectiveSite['execute'] {
  return (members) => {
    const elements = source.gather(members, 0);
    result.scatter(members, (row, column) =>
      VALUE_ARITHMETIC.convert(elements[column * source.columnCount + row]!, source.format, result.format, true),
    );
  };
}

/** Returns the reduction over rows (bit 0 of `mask`), columns (bit 1) or 2x2 blocks. Operand 1 combines two elements. */
export function createMatrixReduction(
  source: MatrixShape,
  result: MatrixShape,
  mask: number,
): CollectiveSite['execute'] {
  const getGroup = (row: number, column: number): number =>
    (mask & 1 ? 0 : column) + (mask & 2 ? 0 : row) * source.columnCount;
  return (members) => {
    const combine = members[0]!.operands[1] as (left: Scalar, right: Scalar) => Scalar;
    const totals: Scalar[] = [];
    source.gather(members, 0).forEach((value, index) => {
      const [row, column] = [Math.floor(index / source.columnCount), index % source.columnCount];
      const group = mask & 4 ? getGroup(row >> 1, column >> 1) : getGroup(row, column);
      totals[group] = totals[group] === undefined ? value : combine(totals[group], value);
    });
    result.scatter(members, (row, column) => totals[getGroup(row, column)]!);
  };
}
