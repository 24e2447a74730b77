import { Arithmetic, type ScalarDomain, type ScalarFormat, type ScalarOperation } from '@fenceline/analysis';
import type { Scalar } from '@fenceline/ir';

/** A known scalar, or the name of a JavaScript variable. No text of the shader is ever part of one. */
export type Term = Scalar | string;

/** Returns the JavaScript for `term`. */
export function formatTerm(term: Term): string {
  if (typeof term === 'string') return term;
  const text = typeof term === 'bigint' ? `${term}n` : Object.is(term, -0) ? '-0' : String(term);
  return text.startsWith('-') ? `(${text})` : text;
}

/** Returns the JavaScript for a list of terms. */
export function formatTerms(terms: readonly Term[]): string {
  return terms.map(formatTerm).join();
}

/** The objects that generated code refers to. */
export class ExternalTable {
  readonly values: unknown[] = [];
  private readonly names = new Map<unknown, string>();

  /** Returns the name under which generated code sees `value`. */
  getName(value: unknown): string {
    if (!this.names.has(value)) this.names.set(value, `x${this.values.push(value) - 1}`);
    return this.names.get(value)!;
  }

  /** Returns the object called `name`, if that is one of these names. */
  findValue(name: string): unknown {
    return name.startsWith('x') ? this.values[Number(name.slice(1))] : undefined;
  }
}

const IDENTIFIER_PATTERN = /((?<![\w$.])[A-Za-z_$][\w$]*)/;
const GLOBAL_NAMES = new Set(['Math', 'BigInt', 'Number', 'Infinity']);
const templates = new WeakMap<ScalarOperation, readonly (string | number)[] | undefined>();

/** Splits the body of an arrow function into text and parameter indices, if it is one expression that captures nothing. */
function parseTemplate(source: string): (string | number)[] | undefined {
  const match = /^\(?([\w$, ]*)\)?\s*=>\s*([\w$\s.,()+\-*/%&|^~!?:<>=]+)$/.exec(source);
  if (!match) return undefined;
  const parameters = match[1]!.split(',').map((name) => name.trim());
  const parts = match[2]!.split(IDENTIFIER_PATTERN);
  const isClosed = parts.every((part, index) => index % 2 === 0 || parameters.includes(part) || GLOBAL_NAMES.has(part));
  return isClosed
    ? parts.map((part, index) => (index % 2 === 1 && parameters.includes(part) ? parameters.indexOf(part) : part))
    : undefined;
}

/** Replaces 32-bit operations on a known operand by cheaper ones, which an interpreter does not do by itself. */
class ReducingArithmetic extends Arithmetic<Term> {
  override compute(name: string, format: ScalarFormat, ...operands: Term[]): Term {
    const [left, right, alternative] = operands as [Term, Term, Term];
    if (name === 'Select' && typeof left === 'boolean') return left ? right : alternative;
    if (name === 'LogicalAnd' && operands.includes(false)) return false;
    if (name === 'LogicalOr' && operands.includes(true)) return true;
    if (format.kind === 'int' && format.width === 32 && typeof left === 'string' && typeof right === 'number') {
      const shift = right > 0 ? Math.log2(right) : NaN;
      if (name === 'UMod' && Number.isInteger(shift)) return super.compute('BitwiseAnd', format, left, right - 1);
      if (name === 'UDiv' && Number.isInteger(shift)) return super.compute('ShiftRightLogical', format, left, shift);
      if (name === 'IMul' && Number.isInteger(shift)) return super.compute('ShiftLeftLogical', format, left, shift);
    }
    return super.compute(name, format, ...operands);
  }
}

/** Collects the statements of one function, block by block. Operations on known scalars are folded. */
export class CodeWriter implements ScalarDomain<Term> {
  readonly arithmetic: Arithmetic<Term> = new ReducingArithmetic(this);
  private code = '';
  private readonly declarations = new Map<string, string | undefined>();
  private temporaryCount = 0;

  constructor(readonly externals: ExternalTable) {}

  getLiteral(value: Scalar): Term {
    return value;
  }

  apply(operation: ScalarOperation, ...operands: Term[]): Term {
    if (operands.every((operand) => typeof operand !== 'string')) return operation.compute(...(operands as never[]));
    if (!templates.has(operation)) templates.set(operation, parseTemplate(operation.compute.toString()));
    const template = templates.get(operation);
    if (!template) return this.call(operation.compute, operands);
    let expression = '';
    for (const part of template) expression += typeof part === 'string' ? part : formatTerm(operands[part]!);
    return this.define(expression);
  }

  /** Emits a call of `callee`, and returns its result. */
  call(callee: unknown, operands: readonly Term[]): string {
    return this.define(`${this.externals.getName(callee)}(${formatTerms(operands)})`);
  }

  /** Emits `statement`. */
  emit(statement: string): void {
    this.code += statement;
  }

  /** Evaluates `expression` into a variable that is valid to the end of the block. */
  define(expression: string): string {
    const name = this.declare(`t${this.temporaryCount++}`);
    this.code += `${name}=${expression};`;
    return name;
  }

  /** Defines each of the first `count` elements of the array `name`. */
  unpack(name: string, count: number): string[] {
    return Array.from({ length: count }, (_, index) => this.define(`${name}[${index}]`));
  }

  /** Declares the function-level variable `name`, and returns it. */
  declare(name: string, initializer?: string): string {
    if (!this.declarations.has(name)) this.declarations.set(name, initializer);
    return name;
  }

  /** Returns the statements since the last call. Later ones reuse the temporaries, which keeps frames small. */
  takeBlock(): string {
    const { code } = this;
    this.code = '';
    this.temporaryCount = 0;
    return code;
  }

  /** Returns the statement that declares the variables. */
  formatDeclarations(): string {
    const declarators = [...this.declarations].map(([name, initializer]) =>
      initializer ? `${name}=${initializer}` : name,
    );
    return declarators.length > 0 ? `var ${declarators.join()};` : '';
  }
}
