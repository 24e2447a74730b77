/** The syntax tree. The parser resolves function-scope names; the type checker fills in the remaining annotations. */
import type { Builtin } from '../semantics/builtins.ts';
import type { Constant } from '../semantics/constants.ts';
import type { InterfaceAttributes } from '../semantics/interface.ts';
import type { PointerType, Type } from '../semantics/types.ts';
import type { SourceFile, Span } from './source-file.ts';
import type { Name } from './tokens.ts';

/** When an expression can be evaluated. The phase of an operation is the maximum of its operands' phases. */
export const Phase = { Constant: 0, Override: 1, Runtime: 2 } as const;

interface ExpressionBase extends Span {
  /** The type of the value; for a reference, its store type. */
  type: Type;
  /** Set when the expression is a reference: the type that `&` would give. */
  view: PointerType | undefined;
  phase: number;
  /** The value of a const-expression, or the default value of an override-expression. */
  value: Constant | undefined;
}

export interface Literal extends ExpressionBase {
  kind: 'literal';
}

export interface Identifier extends ExpressionBase {
  kind: 'identifier';
  name: Name;
  templateArguments: Expression[] | undefined;
  /** Undefined for a predeclared name. */
  declaration: LocalDeclaration | GlobalDeclaration | undefined;
}

export interface Call extends ExpressionBase {
  kind: 'call';
  callee: Identifier;
  operands: Expression[];
  /** Undefined for a value constructor. */
  target: FunctionDeclaration | Builtin | undefined;
}

export type UnaryOperator = '-' | '!' | '~' | '*' | '&';

export interface Unary extends ExpressionBase {
  kind: 'unary';
  operator: UnaryOperator;
  operand: Expression;
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';
export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=';
export type BinaryOperator = ArithmeticOperator | ComparisonOperator | '&' | '|' | '^' | '<<' | '>>' | '&&' | '||';

export interface Binary extends ExpressionBase {
  kind: 'binary';
  operator: BinaryOperator;
  left: Expression;
  right: Expression;
  /** Whether skipping `right` is observable: it makes a call, indexes, divides or accesses a module-scope variable. */
  hasRightEffects: boolean;
}

export interface Index extends ExpressionBase {
  kind: 'index';
  base: Expression;
  index: Expression;
}

export interface Member extends ExpressionBase {
  kind: 'member';
  base: Expression;
  member: string;
  /** The member index of a structure, or the components of a swizzle. */
  indices: number[];
}

export type Expression = Literal | Identifier | Call | Unary | Binary | Index | Member;

export interface Attribute extends Span {
  name: string;
  operands: Expression[];
  /** The arguments of an attribute that takes context-dependent names, such as `@builtin`. */
  words: string[];
}

export type Severity = 'error' | 'warning' | 'info' | 'off';

/** A diagnostic filter; its span is the affected range. */
export interface DiagnosticFilter extends Span {
  severity: Severity;
  rule: string;
}

/** A variable, a value declaration or a parameter. */
export interface Variable extends Span {
  kind: 'var' | 'let' | 'const' | 'override' | 'parameter';
  name: Name;
  nameSpan: Span;
  isGlobal: boolean;
  /** The depth of the scope of a function-scope declaration. */
  scopeDepth: number;
  /** The offset of the last identifier that resolves to a function-scope declaration. */
  lastUseOffset: number;
  attributes: Attribute[];
  templateArguments: Expression[] | undefined;
  declaredType: Identifier | undefined;
  initializer: Expression | undefined;
  /** The identifiers of a module-scope declaration that resolve outside it. */
  references: Identifier[];
  type: Type;
  /** The pointer type of a `var`. */
  view: PointerType | undefined;
  value: Constant | undefined;
  /** For a `let` of pointer type, the root identifier of its initializer. */
  root: Variable | undefined;
}

export interface Block extends Span {
  kind: 'block';
  /** The offset after the opening brace. */
  contentStart: number;
  statements: Statement[];
}

/** An assignment, a compound assignment, an increment or a decrement. */
export interface Assignment extends Span {
  kind: 'assignment';
  /** Undefined for `_ = e`. */
  target: Expression | undefined;
  operator: BinaryOperator | undefined;
  source: Expression;
  isIncrement: boolean;
}

export interface CallStatement extends Span {
  kind: 'call';
  call: Call;
}

interface ControlStatement extends Span {
  /** A set of `Behavior` bits. */
  behaviors: number;
}

/** An `if` with its whole `else if` chain, which is flat so that its length does not consume stack. */
export interface If extends ControlStatement {
  kind: 'if';
  clauses: { condition: Expression; body: Block; behaviors: number }[];
  otherwise: Block | undefined;
}

export interface SwitchClause extends Span {
  selectors: Expression[];
  isDefault: boolean;
  body: Block;
}

export interface Switch extends ControlStatement {
  kind: 'switch';
  selector: Expression;
  clauses: SwitchClause[];
}

/** A `loop`, `for` or `while`. */
export interface Loop extends ControlStatement {
  kind: 'loop';
  initializer: Statement | undefined;
  condition: Expression | undefined;
  body: Block;
  /** The update statement of a `for`, or the `continuing` block without its `break if`. */
  continuing: Statement | undefined;
  breakCondition: Expression | undefined;
  /** Whether the end of the body or a `continue` is reachable. */
  canRepeat: boolean;
}

export interface Jump extends Span {
  kind: 'break' | 'continue' | 'discard';
}

export interface Return extends Span {
  kind: 'return';
  value: Expression | undefined;
}

export interface ConstAssert extends Span {
  kind: 'const_assert';
  condition: Expression;
  references: Identifier[];
}

export type Statement =
  Variable | Block | Assignment | CallStatement | If | Switch | Loop | Jump | Return | ConstAssert;

export type Stage = 'vertex' | 'fragment' | 'compute';

export interface FunctionDeclaration extends Span {
  kind: 'fn';
  name: Name;
  nameSpan: Span;
  attributes: Attribute[];
  parameters: Variable[];
  declaredType: Identifier | undefined;
  returnAttributes: Attribute[];
  body: Block;
  references: Identifier[];
  /** The return type. */
  type: Type;
  stage: Stage | undefined;
  parameterInterfaces: (InterfaceAttributes | undefined)[];
  returnInterface: InterfaceAttributes | undefined;
  /** The calls of user-defined functions and of built-ins that are not pure, in source order. */
  calls: Call[];
  /** The root identifiers that may be written; `call` is set when one is only passed to a function. */
  writes: { offset: number; root: Variable; call: Call | undefined }[];
  /** The module-scope variables and pointer parameters that are read. */
  reads: Set<Variable>;
  discard: Span | undefined;
}

export interface StructDeclaration extends Span {
  kind: 'struct';
  name: Name;
  nameSpan: Span;
  members: { name: string; nameSpan: Span; attributes: Attribute[]; declaredType: Identifier }[];
  references: Identifier[];
  type: Type;
}

export interface AliasDeclaration extends Span {
  kind: 'alias';
  name: Name;
  nameSpan: Span;
  declaredType: Identifier;
  references: Identifier[];
  type: Type;
}

export type LocalDeclaration = Variable;
export type GlobalDeclaration = Variable | FunctionDeclaration | StructDeclaration | AliasDeclaration;

export interface TranslationUnit {
  file: SourceFile;
  extensions: Set<string>;
  filters: DiagnosticFilter[];
  declarations: (GlobalDeclaration | ConstAssert)[];
}

/**
 * Returns the operations of a left-associative chain, innermost first, so that callers iterate instead of recursing.
 */
export function flattenBinaryChain(outermost: Binary): Binary[] {
  const chain = [outermost];
  for (let left = outermost.left; left.kind === 'binary'; left = left.left) chain.push(left);
  return chain.reverse();
}

/** Returns the variable or pointer parameter that a reference or pointer expression is derived from. */
export function getRootVariable(expression: Expression): Variable {
  for (;;) {
    if (expression.kind === 'unary') expression = expression.operand;
    else if (expression.kind === 'call') expression = expression.operands[0]!;
    else if (expression.kind === 'index' || expression.kind === 'member') expression = expression.base;
    else {
      const variable = (expression as Identifier).declaration as Variable;
      return variable.root ?? variable;
    }
  }
}

export function findAttribute(attributes: Attribute[], name: string): Attribute | undefined {
  return attributes.length === 0 ? undefined : attributes.find((attribute) => attribute.name === name);
}
