import { evaluateOperation, type ScalarFormat } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';
import { createUnsupportedError } from '../errors.ts';
import type { BarrierSite, CollectiveSite } from '../runtime/sites.ts';
import { CodeWriter, formatTerm, formatTerms, type Term } from './code-writer.ts';
import { createVariablePointer, decodePointer, encodePointer, type Pointer } from './pointers.ts';
import type { Program } from './program.ts';

/** The most scalars that one value may have. */
const MAX_SCALAR_COUNT = 1 << 16;

/**
 * The values of the function being compiled. Its code sees the machine as `S`, the detector as `D`, the invocation as
 * `I`, that invocation's cells as `m` and its path as `P`, of which the callers use the first `d` entries.
 */
export class Frame {
  readonly writer: CodeWriter;
  /** The number of path entries that the loops around the current block use. */
  pathDepth = 0;
  private positionCount = 0;
  private readonly values = new Map<Instruction, readonly Term[]>();
  private readonly pointers = new Map<Instruction, Pointer>();

  constructor(readonly program: Program) {
    this.writer = new CodeWriter(program.externals);
  }

  /** Returns the number of scalars of `type`. */
  getScalarCount(type: Instruction): number {
    const count = this.program.constants.getScalarCount(type);
    if (!(count <= MAX_SCALAR_COUNT)) throw createUnsupportedError(`a value of more than ${MAX_SCALAR_COUNT} scalars`);
    return count;
  }

  /** Returns the scalars of `value`. A pointer is one number. */
  getTerms(value: Instruction): readonly Term[] {
    const terms = this.values.get(value);
    if (terms) return terms;
    if (this.pointers.has(value) || value.opcode === 'Variable') return [encodePointer(this, this.getPointer(value))];
    if (!value.block || value.opcode === 'Undef') return this.program.getConstant(value);
    // The value is not live, or its definition is unsupported and has ended the run before this use.
    return this.program.constants.flattenValue(value.type!, 0);
  }

  /** Returns the only scalar of `value`. */
  getTerm(value: Instruction): Term {
    return this.getTerms(value)[0]!;
  }

  /** Returns the integer `value` as a JavaScript number. */
  getIndex(value: Instruction): Term {
    const term = this.getTerm(value);
    if ((value.type!.asType() as ScalarFormat).width !== 64) return term;
    return typeof term === 'string' ? this.writer.define(`Number(${term})`) : Number(term);
  }

  /** Returns the pointer `value`. */
  getPointer(value: Instruction): Pointer {
    let pointer = this.pointers.get(value);
    if (!pointer && value.opcode === 'Variable')
      this.pointers.set(value, (pointer = createVariablePointer(this, value)));
    return pointer ?? decodePointer(this, value);
  }

  /** Makes `terms` the scalars of `value`, as they are. */
  bindTerms(value: Instruction, terms: readonly Term[]): void {
    this.values.set(value, terms);
  }

  /** Makes `terms` the scalars of the result `value`, in variables that other blocks see if they need to. */
  setTerms(value: Instruction, terms: readonly Term[]): void {
    this.values.set(
      value,
      terms.map((term, index) => this.persist(value, term, index)),
    );
  }

  /** Makes `pointer` the result `value`. */
  setPointer(value: Instruction, pointer: Pointer): void {
    const persist = (term: Term | undefined, index: number): Term | undefined =>
      term === undefined ? term : this.persist(value, term, index);
    const { base, offset, component, vectorOffset } = pointer;
    this.pointers.set(value, {
      ...pointer,
      base: persist(base, 0)!,
      offset: persist(offset, 1)!,
      component: persist(component, 2),
      vectorOffset: persist(vectorOffset, 3),
    });
  }

  /** Emits the pure operation `instruction`, and returns its scalars. */
  evaluate(instruction: Instruction, getScalars = (value: Instruction) => this.getTerms(value)): readonly Term[] {
    const context = {
      arithmetic: this.writer.arithmetic,
      getScalars,
      getScalarCount: (type: Instruction) => this.getScalarCount(type),
    };
    const terms = evaluateOperation(instruction, context);
    if (!terms) throw createUnsupportedError(instruction.glslOpcode ?? instruction.describe());
    return terms;
  }

  /** Records that the invocation is at the next call, loop or suspension in program order. */
  emitPosition(depth = this.pathDepth): void {
    this.writer.emit(`P[d+${depth}]=${this.positionCount++};`);
  }

  /** Suspends the invocation at `site`. */
  emitWait(site: BarrierSite | CollectiveSite): void {
    this.emitPosition();
    this.writer.emit(`I.pathLength=d+${this.pathDepth + 1};yield ${this.program.externals.getName(site)};`);
  }

  /** Suspends the invocation at `site` with `operands`, and sets the result of the site's instruction. */
  emitCollective(site: CollectiveSite, operands: readonly Term[]): void {
    this.writer.emit(`I.operands=[${formatTerms(operands)}];`);
    this.emitWait(site);
    this.setTerms(site.instruction, this.writer.unpack('I.results', this.getScalarCount(site.instruction.type!)));
  }

  /** Only temporaries and phis are overwritten while a value that holds them is still in use. */
  private persist(value: Instruction, term: Term, index: number): Term {
    if (typeof term !== 'string' || !/^[tp]\d/.test(term) || !this.program.graph.nonLocalValues.has(value)) return term;
    const name = this.writer.declare(`v${value.id}_${index}`);
    this.writer.emit(`${name}=${formatTerm(term)};`);
    return name;
  }
}
