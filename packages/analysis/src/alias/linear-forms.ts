import type { Instruction } from '@fenceline/ir';
import type { OffsetTerm } from './layout.ts';
import { SequenceTable } from './sequence-table.ts';

/** An integer as `constant` plus a sum of multiples of unknown values, modulo 2^32. */
export interface LinearForm {
  /** The constant part, as a signed 32-bit integer. */
  readonly constant: number;
  /** Identifies the sum, and is 0 for the empty one. Forms with equal ids differ by their constants alone. */
  readonly termsId: number;
  /** The number and the coefficient of each unknown value, by ascending number. */
  readonly terms: readonly (readonly [valueNumber: number, coefficient: number])[];
}

type Terms = LinearForm['terms'];

/** Beyond this depth an operand counts as an unknown value, which bounds the recursion. */
const MAX_DEPTH = 24;
const MAX_TERM_COUNT = 8;
const NO_TERMS: Terms = [];

/** @internal */
export function isInt32({ type }: Instruction): boolean {
  return type?.opcode === 'TypeInt' && type.operands[0] === 32;
}

/** Whether equal operands give `value` equal results. Floating-point results may depend on the context. */
function isDeterministic({ definition, opcode, type }: Instruction): boolean {
  if (opcode === 'CompositeExtract' || opcode === 'Select' || opcode === 'ArrayLength') return true;
  const { category } = definition;
  const isOperator = category === 'Arithmetic' || category === 'Bit' || category === 'Conversion';
  return isOperator && type?.opcode === 'TypeInt';
}

/** Returns `left + right * scale`. */
function addTerms(left: Terms, right: Terms, scale: number): Terms {
  if (right.length === 0) return left;
  if (left.length === 0 && scale === 1) return right;
  const sum: Terms[number][] = [];
  let leftIndex = 0;
  for (const [valueNumber, rightCoefficient] of right) {
    while (leftIndex < left.length && left[leftIndex]![0] < valueNumber) sum.push(left[leftIndex++]!);
    const leftCoefficient = leftIndex < left.length && left[leftIndex]![0] === valueNumber ? left[leftIndex++]![1] : 0;
    const coefficient = (leftCoefficient + Math.imul(rightCoefficient, scale)) | 0;
    if (coefficient !== 0) sum.push([valueNumber, coefficient]);
  }
  while (leftIndex < left.length) sum.push(left[leftIndex++]!);
  return sum;
}

/** Decomposes the integers that one invocation computes. Repeated computations of one value get one form. */
export class LinearForms {
  private readonly forms = new Map<Instruction, LinearForm>();
  private readonly valueNumbers = new Map<Instruction, number>();
  private readonly ids = new Map<string, number>();
  private readonly sequences = new SequenceTable();

  /** Returns the form of the integer `value`. */
  getForm(value: Instruction): LinearForm {
    return this.decomposeCached(value, 0);
  }

  /** Returns the form of the byte offset `offset` plus the sum of `terms`. */
  getOffsetForm(offset: number, terms: readonly OffsetTerm[]): LinearForm {
    let form = this.createForm(offset, NO_TERMS);
    for (const { index, stride } of terms) form = this.addForms(form, this.getForm(index), stride);
    return form;
  }

  /** @internal */
  protected decomposeCached(value: Instruction, depth: number): LinearForm {
    let form = this.forms.get(value);
    if (form) return form;
    const constant = value.asInteger();
    if (constant !== undefined && (isInt32(value) || constant === (constant | 0))) {
      form = this.createForm(constant, NO_TERMS);
    } else if (depth < MAX_DEPTH && isInt32(value)) {
      form = this.decompose(value, depth + 1);
    }
    if (!form || form.terms.length > MAX_TERM_COUNT) {
      const valueNumber = this.getValueNumber(value, depth);
      form = { constant: 0, termsId: valueNumber, terms: [[valueNumber, 1]] };
    }
    this.forms.set(value, form);
    return form;
  }

  /** @internal */
  protected decompose(value: Instruction, depth: number): LinearForm | undefined {
    const getOperandForm = (index: number): LinearForm => this.decomposeCached(value.getOperand(index), depth);
    switch (value.opcode) {
      case 'Bitcast':
      case 'CopyObject':
        return isInt32(value.getOperand(0)) ? getOperandForm(0) : undefined;
      case 'IAdd':
      case 'ISub':
        return this.addForms(getOperandForm(0), getOperandForm(1), value.opcode === 'IAdd' ? 1 : -1);
      case 'IMul':
        return this.multiplyForms(getOperandForm(0), getOperandForm(1));
      case 'ShiftLeftLogical': {
        const shift = value.getOperand(1).asInteger() ?? -1;
        return shift >= 0 && shift < 32 ? this.scaleForm(getOperandForm(0), 1 << shift) : undefined;
      }
      default:
        return undefined;
    }
  }

  /** @internal Returns the product, if it is linear. */
  protected multiplyForms(left: LinearForm, right: LinearForm): LinearForm | undefined {
    if (left.termsId === 0) return this.scaleForm(right, left.constant);
    return right.termsId === 0 ? this.scaleForm(left, right.constant) : undefined;
  }

  private scaleForm(form: LinearForm, scale: number): LinearForm {
    return this.createForm(Math.imul(form.constant, scale), addTerms(NO_TERMS, form.terms, scale));
  }

  /** @internal */
  protected addForms(left: LinearForm, right: LinearForm, scale: number): LinearForm {
    const constant = (left.constant + Math.imul(right.constant, scale)) | 0;
    if (right.termsId === 0) return { constant, termsId: left.termsId, terms: left.terms };
    return this.createForm(constant, addTerms(left.terms, right.terms, scale));
  }

  /** @internal */
  protected createForm(constant: number, terms: Terms): LinearForm {
    const [first] = terms;
    const isSingleValue = terms.length === 1 && first![1] === 1;
    const termsId = !first ? 0 : isSingleValue ? first[0] : this.getSumId(terms);
    return { constant: constant | 0, termsId, terms };
  }

  /** Returns a positive number that only values equal to `value` have. */
  private getValueNumber(value: Instruction, depth: number): number {
    if (depth >= MAX_DEPTH || !isDeterministic(value)) return value.id * 2;
    let valueNumber = this.valueNumbers.get(value);
    if (valueNumber !== undefined) return valueNumber;
    // The first element is negative, which that of a sum never is.
    const key = [-value.definition.code, value.type!.id];
    for (const operand of value.operands) {
      key.push(typeof operand === 'object' ? this.getValueNumber(operand, depth + 1) : Number(operand));
    }
    this.valueNumbers.set(value, (valueNumber = this.getSequenceId(key)));
    return valueNumber;
  }

  private getSumId(terms: Terms): number {
    const key: number[] = [];
    for (const term of terms) key.push(term[0], term[1]);
    return this.getSequenceId(key);
  }

  /** Returns an odd number for `key` that `getId` never returns. */
  private getSequenceId(key: readonly number[]): number {
    return this.sequences.getIndex(key) * 4 + 3;
  }

  /** @internal Returns an odd number for `key`. The even numbers stand for instructions. */
  protected getId(key: string): number {
    let id = this.ids.get(key);
    if (id === undefined) this.ids.set(key, (id = this.ids.size * 4 + 1));
    return id;
  }
}
