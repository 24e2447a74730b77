import {
  Phase,
  type Attribute,
  type Expression,
  type FunctionDeclaration,
  type TranslationUnit,
} from '../syntax/ast.ts';
import type { SourceFile, Span } from '../syntax/source-file.ts';
import { convertConstant, EvaluationError, getZeroValue, type Constant } from './constants.ts';
import { isConvertible, TypeTable, type Type } from './types.ts';

/** The state of type checking one module, with the operations that all of its parts use. */
export class CheckContext {
  readonly file: SourceFile;
  readonly extensions: Set<string>;
  readonly types = new TypeTable();
  /** Types contain expressions and expressions contain types; this field breaks the import cycle. */
  readonly checkValue: (expression: Expression) => Type;
  currentFunction: FunctionDeclaration | undefined;
  /** Counts the operations that must not run speculatively. */
  effectCount = 0;
  /** Positive within an operand that a constant short-circuit skips. */
  unevaluatedDepth = 0;

  constructor(unit: TranslationUnit, checkValue: (context: CheckContext, expression: Expression) => Type) {
    this.file = unit.file;
    this.extensions = unit.extensions;
    this.checkValue = (expression) => checkValue(this, expression);
  }

  createError(span: Span, message: string): Error {
    return this.file.createError(span, message);
  }

  requireExtension(span: Span, extension: string, feature: string): void {
    if (!this.extensions.has(extension)) throw this.createError(span, `'${feature}' requires 'enable ${extension};'`);
  }

  /** Stores the result of `evaluate` as the value of `expression`, whose type and phase are already set. */
  foldExpression(expression: Expression, evaluate: () => Constant): void {
    try {
      expression.value = evaluate();
    } catch (error) {
      // The default of an override may be replaced, so an error that depends on it is not an error of the module.
      if (expression.phase === Phase.Constant || !(error instanceof EvaluationError))
        this.reportEvaluationError(expression, error);
      expression.value = getZeroValue(expression.type);
    }
  }

  /** Runs a check of constant operands. */
  validateConstants(span: Span, validate: () => void): void {
    try {
      validate();
    } catch (error) {
      this.reportEvaluationError(span, error);
    }
  }

  private reportEvaluationError(span: Span, error: unknown): void {
    if (!(error instanceof EvaluationError)) throw error;
    if (this.unevaluatedDepth === 0) throw this.createError(span, error.message);
  }

  /** Applies the automatic conversion to `type`. `subject` names the expression in the error. */
  convertExpression(expression: Expression, type: Type, subject = 'the operand'): void {
    const from = expression.type;
    if (from === type) return;
    if (!isConvertible(from, type)) {
      throw this.createError(expression, `expected '${type.name}' for ${subject}, found '${from.name}'`);
    }
    expression.type = type;
    this.foldExpression(expression, () => convertConstant(expression.value!, from, type));
  }

  concretizeExpression(expression: Expression): Type {
    this.convertExpression(expression, this.types.getConcreteType(expression.type));
    return expression.type;
  }

  requirePhase(expression: Expression, phase: number, subject: string): void {
    if (expression.phase <= phase) return;
    const expected = phase === Phase.Constant ? 'a const-expression' : 'a const-expression or an override-expression';
    throw this.createError(expression, `${subject} must be ${expected}`);
  }

  /** Checks an integer expression of at most `phase`. Returns its value, or its default value for an override. */
  checkInteger(expression: Expression, subject: string, minimum: number, phase: number = Phase.Constant): number {
    const type = this.checkValue(expression);
    if (type.kind !== 'scalar' || !type.isInteger) {
      throw this.createError(expression, `expected an integer for ${subject}, found '${type.name}'`);
    }
    this.requirePhase(expression, phase, subject);
    const value = Number(expression.value);
    if (expression.phase === Phase.Constant && (value < minimum || value >= 2 ** 32)) {
      throw this.createError(
        expression,
        `${subject} must be in the range [${minimum}, 2^32), found ${expression.value}`,
      );
    }
    return value;
  }

  /** Returns the value of an attribute that takes one constant integer. */
  checkIntegerAttribute(attribute: Attribute | undefined, minimum = 0): number | undefined {
    if (!attribute) return undefined;
    const value = this.checkInteger(attribute.operands[0]!, `'@${attribute.name}'`, minimum);
    this.concretizeExpression(attribute.operands[0]!);
    return value;
  }

  /** Rejects attributes that are not `allowed`, are repeated, or have the wrong number of arguments. */
  validateAttributes(attributes: Attribute[], allowed: readonly string[], subject: string): void {
    for (const attribute of attributes) {
      const { name } = attribute;
      const range = ATTRIBUTE_ARGUMENT_COUNTS.get(name);
      if (!range) throw this.createError(attribute, `unknown attribute '@${name}'`);
      if (!allowed.includes(name)) throw this.createError(attribute, `'@${name}' is not valid on ${subject}`);
      if (name !== 'diagnostic' && attributes.find((other) => other.name === name) !== attribute) {
        throw this.createError(attribute, `duplicate attribute '@${name}'`);
      }
      const count = attribute.operands.length + attribute.words.length;
      if (count < range[0] || count > range[1]) {
        const expected = range[0] === range[1] ? range[0] : range.join(' to ');
        throw this.createError(
          attribute,
          `'@${name}' takes ${expected} argument${expected === 1 ? '' : 's'}, found ${count}`,
        );
      }
    }
  }
}

// prettier-ignore
const ATTRIBUTE_ARGUMENT_COUNTS = new Map<string, [minimum: number, maximum: number]>(Object.entries({
  align: [1, 1], binding: [1, 1], blend_src: [1, 1], builtin: [1, 2], compute: [0, 0], diagnostic: [2, 2],
  fragment: [0, 0], group: [1, 1], id: [1, 1], interpolate: [1, 2], invariant: [0, 0], location: [1, 1],
  must_use: [0, 0], size: [1, 1], subgroup_size: [1, 1], vertex: [0, 0], workgroup_size: [1, 3],
}));
