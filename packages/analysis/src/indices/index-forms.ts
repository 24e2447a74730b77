import { type Construct, getPointerMode, type Instruction, NO_MODES, type StructureTree } from '@fenceline/ir';
import { isInt32, type LinearForm, LinearForms } from '../alias/linear-forms.ts';
import type { Divergence } from '../divergence/index.ts';
import { memoize } from '../memoize.ts';
import {
  addRanges,
  type Atom,
  FULL_RANGE,
  getTableRange,
  isNonNegative,
  isUnbounded,
  PHASE_COUNT,
  type Range,
  type Table,
  UNKNOWN_ATOM,
} from './atoms.ts';
import { findConstantStep, findPeriodicPhis, matchLoopPhi } from './induction.ts';
import { type BuiltInComponent, findBuiltInComponent, type Workgroup } from './invocation-ids.ts';
import { findScalarFunction, isIndexScalar, type ScalarFunction } from './scalar-functions.ts';

const MAX_DEPTH = 24;
const CONSTANT_MODES = NO_MODES.union(['push-constant', 'ubo']);
const UNIFORM_BUILT_INS = new Set(['WorkgroupId', 'NumWorkgroups', 'WorkgroupSize', 'NumSubgroups', 'PrimitiveId']);
const UNIFORM_INPUT: Atom = { range: FULL_RANGE, loopDepth: 0, isUniform: () => true };

/** What the forms ask for only when they need it. */
export interface IndexContext {
  getDivergence(): Divergence;
  /** Returns the greatest number of completed iterations of `loop`. */
  getCounterLimit(loop: Construct): number;
}

/**
 * Linear forms whose unknowns can be compared between invocations and between iterations. A loop's induction variables
 * become multiples of its counter, and a non-linear function of the invocation or of a loop's phase becomes a table.
 */
export class IndexForms extends LinearForms {
  private readonly atoms = new Map<number, Atom>();
  private readonly conditionForms = new Map<Instruction, LinearForm>();
  private readonly componentForms = new Map<string, LinearForm>();
  private readonly getPeriodicPhis = memoize((loop: Construct) => findPeriodicPhis(loop, this.structure));

  constructor(
    readonly workgroup: Workgroup,
    private readonly structure: StructureTree,
    private readonly context: IndexContext,
  ) {
    super();
  }

  /** Returns what is known about the unknown `valueNumber` of a form. */
  getAtom(valueNumber: number): Atom {
    return this.atoms.get(valueNumber) ?? UNKNOWN_ATOM;
  }

  /** Returns the form of an integer, or of a boolean as 0 or 1. */
  getScalarForm(value: Instruction, depth = 0): LinearForm {
    if (value.type?.opcode !== 'TypeBool') return this.decomposeCached(value, depth);
    let form = this.conditionForms.get(value);
    if (!form) {
      const constant = value.asConstant();
      form = constant === undefined ? undefined : this.createForm(Number(constant), []);
      form ??= depth < MAX_DEPTH ? this.decomposeNonLinear(value, depth + 1) : this.createOpaqueForm(value);
      this.conditionForms.set(value, form);
    }
    return form;
  }

  /** Returns the range of `form` as a sum of integers that does not wrap. */
  getRange(form: LinearForm, getAtomRange = (atom: Atom): Range => atom.range): Range {
    const constant: Range = [form.constant, form.constant];
    return form.terms.reduce(
      (sum, [number, coefficient]) => addRanges(sum, getAtomRange(this.getAtom(number)), coefficient),
      constant,
    );
  }

  /** Returns the sum of the terms of `form` that are tabulated over `source`, without its constant. */
  sumTables(form: LinearForm, source: Table['source']): Int32Array {
    const sum = new Int32Array(source === 'invocation' ? this.workgroup.invocationCount! : PHASE_COUNT);
    for (const [number, coefficient] of form.terms) {
      const { table } = this.getAtom(number);
      if (table?.source !== source) continue;
      for (let index = 0; index < sum.length; index++) sum[index]! += Math.imul(coefficient, table.values[index]!);
    }
    return sum;
  }

  /** Eliminates an unbounded unknown of `form` by a new one for `greater - lesser`, which lies in `range`. */
  substituteDifference(form: LinearForm, greater: LinearForm, lesser: LinearForm, range: Range): LinearForm {
    const difference = this.addForms(greater, lesser, -1);
    for (const [number, sign] of difference.terms) {
      const coefficient = form.terms.find(([candidate]) => candidate === number)?.[1];
      if (coefficient === undefined || Math.abs(sign) !== 1 || !isUnbounded(this.getAtom(number))) continue;
      const bounded = this.createAtomForm(getKey(`within ${range}`, [difference]), () => ({ ...UNKNOWN_ATOM, range }));
      return this.addForms(form, this.addForms(bounded, difference, -1), Math.imul(coefficient, sign));
    }
    return form;
  }

  /** Whether all invocations that enter `loop` run the same number of its iterations. */
  isLoopUniform(loop: Construct | undefined): boolean {
    for (let current = loop; current; current = current.parent?.loop) {
      if (this.context.getDivergence().hasDivergentExit(current.header)) return false;
    }
    return true;
  }

  protected override decompose(value: Instruction, depth: number): LinearForm {
    return super.decompose(value, depth) ?? this.decomposeNonLinear(value, depth);
  }

  private decomposeNonLinear(value: Instruction, depth: number): LinearForm {
    if (value.opcode === 'Phi') return this.decomposePhi(value, depth) ?? this.createOpaqueForm(value);
    const builtIn = findBuiltInComponent(value);
    if (builtIn) return this.decomposeBuiltIn(builtIn) ?? this.createOpaqueForm(value);
    const scalarFunction = findScalarFunction(value);
    if (scalarFunction) return this.decomposeFunction(scalarFunction, depth);
    if (value.opcode === 'CompositeExtract' && value.operands.length === 2 && isInt32(value))
      return this.getComponentForm(value.getOperand(0), value.getLiteral(1), depth);
    return this.decomposeConstantLoad(value, depth) ?? this.createOpaqueForm(value);
  }

  /** Returns the form of the 32-bit integer at `index` in `composite`. */
  private getComponentForm(composite: Instruction, index: number, depth: number): LinearForm {
    const key = `${composite.id} ${index}`;
    let form = this.componentForms.get(key);
    if (!form) {
      form = depth < MAX_DEPTH ? this.decomposeComponent(composite, index, depth + 1) : undefined;
      this.componentForms.set(key, (form ??= this.createOpaqueForm(composite, index)));
    }
    return form;
  }

  private decomposeComponent(composite: Instruction, index: number, depth: number): LinearForm | undefined {
    const getOperandForm = (operandIndex: number, componentIndex = index): LinearForm =>
      this.getComponentForm(composite.getOperand(operandIndex), componentIndex, depth);
    switch (composite.opcode) {
      case 'CompositeConstruct':
      case 'ConstantComposite':
      case 'SpecConstantComposite':
        return composite.getIdOperands().every(isInt32)
          ? this.decomposeCached(composite.getOperand(index), depth)
          : undefined;
      case 'Load': {
        const builtIn = findBuiltInComponent(composite, index);
        return builtIn && this.decomposeBuiltIn(builtIn);
      }
      case 'VectorShuffle': {
        const selected = composite.getLiteral(2 + index);
        const firstCount = countInt32Components(composite.getOperand(0));
        if (selected < firstCount) return getOperandForm(0, selected);
        // A selector past both operands makes the component undefined.
        const isDefined = selected - firstCount < countInt32Components(composite.getOperand(1));
        return isDefined ? getOperandForm(1, selected - firstCount) : undefined;
      }
      case 'Bitcast':
        return countInt32Components(composite.getOperand(0)) > 0 ? getOperandForm(0) : undefined;
      case 'IAdd':
      case 'ISub':
        return this.addForms(getOperandForm(0), getOperandForm(1), composite.opcode === 'IAdd' ? 1 : -1);
      case 'IMul':
        return this.multiplyForms(getOperandForm(0), getOperandForm(1));
      default:
        return undefined;
    }
  }

  private decomposePhi(phi: Instruction, depth: number): LinearForm | undefined {
    const loopPhi = matchLoopPhi(phi, this.structure);
    if (!loopPhi) return undefined;
    const { loop, initial } = loopPhi;
    const step = findConstantStep(loopPhi);
    if (step === undefined) {
      const values = this.getPeriodicPhis(loop).get(phi);
      return values && this.createTableForm(`phi ${phi.id}`, { source: loop, values });
    }
    const counter = this.createAtomForm(`counter ${loop.header.label.id}`, () => ({
      range: FULL_RANGE,
      loopDepth: loop.loopDepth,
      isUniform: () => this.isLoopUniform(loop),
      countedLoop: loop,
    }));
    return this.addForms(this.decomposeCached(initial, depth), counter, step);
  }

  private decomposeBuiltIn({ builtIn, component }: BuiltInComponent): LinearForm | undefined {
    const { workgroup } = this;
    const getLocalId = (axis: number | 'index'): LinearForm =>
      axis !== 'index' && workgroup.size[axis] === 1
        ? this.createForm(0, [])
        : this.createAtomForm(`local ${axis}`, () => workgroup.createAtom(axis));
    const getUniform = (name: string): LinearForm => this.createAtomForm(`${name} ${component}`, () => UNIFORM_INPUT);
    switch (builtIn) {
      case 'LocalInvocationId':
        return getLocalId(component);
      case 'LocalInvocationIndex':
        return getLocalId(workgroup.onlyAxis ?? 'index');
      case 'InvocationId':
        return getLocalId(0);
      case 'GlobalInvocationId': {
        const size = workgroup.size[component];
        return this.addForms(getLocalId(component), getUniform(size ? 'WorkgroupId' : 'origin'), size ?? 1);
      }
      default:
        return UNIFORM_BUILT_INS.has(builtIn) ? getUniform(builtIn) : undefined;
    }
  }

  /** Two loads of one push constant or uniform are one unknown. */
  private decomposeConstantLoad(value: Instruction, depth: number): LinearForm | undefined {
    const pointer = value.opcode === 'Load' ? value.getOperand(0) : undefined;
    if (pointer?.opcode !== 'AccessChain' || !CONSTANT_MODES.has(getPointerMode(pointer))) return undefined;
    const [variable, ...indices] = pointer.getIdOperands();
    if (variable!.opcode !== 'Variable' || !indices.every(isIndexScalar)) return undefined;
    const forms = indices.map((index) => this.decomposeCached(index, depth));
    return this.createDerivedForm(`load ${variable!.id}`, forms, FULL_RANGE);
  }

  private decomposeFunction(scalarFunction: ScalarFunction, depth: number): LinearForm {
    const { name, operands } = scalarFunction;
    const forms = operands.map((operand) => this.getScalarForm(operand, depth));
    const modulus = this.findModulus(name, forms);
    if (modulus !== undefined) return this.decomposeRemainder(forms[0]!, modulus);
    return (
      this.tabulateFunction(name, forms, scalarFunction.compute) ??
      this.createDerivedForm(name, forms, this.getResultRange(name, forms))
    );
  }

  /** Returns `m` if the operation takes its first operand modulo the constant `m`. */
  private findModulus(name: string, [dividend, divisor]: readonly LinearForm[]): number | undefined {
    if (divisor?.termsId !== 0 || divisor.constant <= 0) return undefined;
    const modulus = name === 'BitwiseAnd' ? divisor.constant + 1 : divisor.constant;
    if (name === 'BitwiseAnd') return isPowerOfTwo(modulus) ? modulus : undefined;
    if (name === 'UMod' || (name === 'SMod' && isPowerOfTwo(modulus))) return modulus;
    return (name === 'SMod' || name === 'SRem') && isNonNegative(this.getBoundedRange(dividend!)) ? modulus : undefined;
  }

  private decomposeRemainder(dividend: LinearForm, modulus: number): LinearForm {
    const compute = ([value]: readonly number[]): number => (value! >>> 0) % modulus;
    const name = `remainder ${modulus}`;
    let reduced = dividend;
    // Wrapping changes the remainder unless the modulus divides 2^32.
    if (isPowerOfTwo(modulus) || isNonNegative(this.getBoundedRange(dividend))) {
      reduced = this.createForm(((dividend.constant % modulus) + modulus) % modulus, []);
      for (const [number, coefficient] of dividend.terms) {
        const loop = PHASE_COUNT % modulus === 0 ? this.getAtom(number).countedLoop : undefined;
        const term = loop ? this.getPhaseForm(loop) : this.createForm(0, [[number, 1]]);
        reduced = this.addForms(reduced, term, ((coefficient % modulus) + modulus) % modulus);
      }
      if (!isPowerOfTwo(modulus) && !isNonNegative(this.getBoundedRange(reduced))) reduced = dividend;
    }
    return this.tabulateFunction(name, [reduced], compute) ?? this.createDerivedForm(name, [reduced], [0, modulus - 1]);
  }

  private getPhaseForm(loop: Construct): LinearForm {
    const values = new Int32Array(PHASE_COUNT).map((_, phase) => phase);
    return this.createTableForm(`phase ${loop.header.label.id}`, { source: loop, values });
  }

  private getBoundedRange(form: LinearForm): Range {
    return this.getRange(form, ({ countedLoop, range }) =>
      countedLoop ? [0, this.context.getCounterLimit(countedLoop)] : range,
    );
  }

  private getResultRange(name: string, forms: readonly LinearForm[]): Range {
    const maxima = forms
      .map((form) => this.getRange(form))
      .filter(isNonNegative)
      .map(([, maximum]) => maximum);
    if ((name === 'BitwiseAnd' || name === 'UMin') && maxima.length > 0) return [0, Math.min(...maxima)];
    if (forms[1]?.termsId !== 0 || forms[1].constant <= 0) return FULL_RANGE;
    const divisor =
      name === 'UDiv'
        ? forms[1].constant
        : name === 'ShiftRightLogical' && forms[1].constant < 32
          ? 2 ** forms[1].constant
          : 1;
    return divisor > 1 ? [0, Math.floor((maxima.length === 2 ? maxima[0]! : FULL_RANGE[1]) / divisor)] : FULL_RANGE;
  }

  /** Evaluates a function of forms that all depend on one table source, or on nothing. */
  private tabulateFunction(
    name: string,
    forms: readonly LinearForm[],
    compute: ScalarFunction['compute'],
  ): LinearForm | undefined {
    const sources = new Set(forms.flatMap(({ terms }) => terms.map(([number]) => this.getAtom(number).table?.source)));
    if (sources.size > 1 || sources.has(undefined)) return undefined;
    const [source] = sources;
    const columns = forms.map((form) => (source ? this.sumTables(form, source) : new Int32Array(1)));
    const values = new Int32Array(columns[0]!.length);
    for (let index = 0; index < values.length; index++) {
      const result = compute(
        columns.map((column, operandIndex) => (column[index]! + forms[operandIndex]!.constant) | 0),
      );
      if (result === undefined) return undefined;
      values[index] = result;
    }
    const isConstant = values.every((value) => value === values[0]);
    return isConstant
      ? this.createForm(values[0]!, [])
      : this.createTableForm(getKey(name, forms), { source: source!, values });
  }

  private createTableForm(key: string, table: Table): LinearForm {
    const loop = table.source === 'invocation' ? undefined : table.source;
    const isUniform = (): boolean => loop !== undefined && this.isLoopUniform(loop);
    return this.createAtomForm(key, () => ({
      range: getTableRange(table.values),
      loopDepth: loop?.loopDepth ?? 0,
      isUniform,
      table,
    }));
  }

  private createDerivedForm(name: string, forms: readonly LinearForm[], range: Range): LinearForm {
    return this.createAtomForm(getKey(name, forms), () => {
      const atoms = forms.flatMap(({ terms }) => terms.map(([number]) => this.getAtom(number)));
      let isUniform: boolean | undefined;
      return {
        range,
        loopDepth: Math.max(0, ...atoms.map(({ loopDepth }) => loopDepth)),
        isUniform: () => (isUniform ??= atoms.every((atom) => atom.isUniform())),
      };
    });
  }

  private createOpaqueForm(value: Instruction, componentIndex?: number): LinearForm {
    const { block } = value;
    const loop = block && this.structure.getLoop(block);
    const isUniform = (): boolean =>
      block
        ? !this.context.getDivergence().isDivergent(value) && this.isLoopUniform(loop)
        : value.opcode.includes('Constant');
    return this.createAtomForm(`value ${value.id} ${componentIndex}`, () => ({
      range: FULL_RANGE,
      loopDepth: loop?.loopDepth ?? 0,
      isUniform,
    }));
  }

  private createAtomForm(key: string, createAtom: () => Atom): LinearForm {
    const number = this.getId(`atom ${key}`);
    if (!this.atoms.has(number)) this.atoms.set(number, createAtom());
    return this.createForm(0, [[number, 1]]);
  }
}

/** Returns the length of a vector of 32-bit integers, and 0 for any other value. */
function countInt32Components({ type }: Instruction): number {
  const element = type?.opcode === 'TypeVector' ? type.getOperand(0) : undefined;
  return element?.opcode === 'TypeInt' && element.operands[0] === 32 ? type!.getLiteral(1) : 0;
}

function isPowerOfTwo(value: number): boolean {
  return (value & (value - 1)) === 0;
}

function getKey(name: string, forms: readonly LinearForm[]): string {
  return `${name}(${forms.map(({ constant, termsId }) => `${constant}+${termsId}`).join()})`;
}
