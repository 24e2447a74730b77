import type { Constant } from '../semantics/constants.ts';
import { BOOL, F16, VOID, type Type } from '../semantics/types.ts';
import type { Binary, BinaryOperator, Call, Expression, Identifier, Literal, UnaryOperator } from './ast.ts';
import { Lexer } from './lexer.ts';
import { parseFloatLiteral, parseIntegerLiteral } from './literals.ts';
import type { SourceFile, Span } from './source-file.ts';
import type { Token, TokenKind } from './tokens.ts';

/** Bounds every recursive walk of an expression. Chains of binary operators do not count. */
const MAX_EXPRESSION_DEPTH = 256;

const BINARY_OPERATORS = new Set<TokenKind>('+ - * / % == != < <= > >= & | ^ << >> && ||'.split(' ') as TokenKind[]);

// prettier-ignore
export function createLiteral({ start, end }: Span, type: Type, value: Constant): Literal {
  return { kind: 'literal', start, end, type, view: undefined, phase: 0, value };
}

/** The token cursor and the grammar of expressions. */
export class ExpressionParser {
  protected readonly file: SourceFile;
  protected readonly extensions = new Set<string>();
  protected token: Token;
  protected previousEnd = 0;
  /** Collects the identifiers of the current module-scope declaration that resolve outside it. */
  protected references: Identifier[] = [];
  private readonly lexer: Lexer;
  private expressionDepth = 0;

  constructor(file: SourceFile) {
    this.file = file;
    this.lexer = new Lexer(file);
    this.token = this.lexer.getNextToken();
  }

  protected consumeToken(): Token {
    const { token } = this;
    this.previousEnd = token.end;
    this.token = this.lexer.getNextToken(token);
    return token;
  }

  protected isAt(kind: TokenKind): boolean {
    return this.token.kind === kind;
  }

  protected acceptToken(kind: TokenKind): boolean {
    if (this.token.kind !== kind) return false;
    this.consumeToken();
    return true;
  }

  protected expectToken(kind: TokenKind): Token {
    if (this.token.kind === kind) return this.consumeToken();
    throw this.createSyntaxError(kind === 'identifier' ? 'an identifier' : `'${kind.replace('template', '')}'`);
  }

  protected createSyntaxError(expected: string): Error {
    const { token, file } = this;
    const text = `'${file.getExcerpt(token)}'`;
    const found =
      token.kind === 'end' ? 'the end of the file' : token.kind === 'reserved' ? `the reserved word ${text}` : text;
    return file.createError(token, `expected ${expected}, found ${found}`);
  }

  protected parseExpression(): Expression {
    const { start } = this.token;
    let left = this.parseUnary();
    const { kind } = this.token;
    if (kind === ';' || kind === ')' || kind === ',') return left;
    if (kind === '&' || kind === '|' || kind === '^') {
      while (this.acceptToken(kind)) left = this.createBinary(start, kind, left, this.parseUnary());
    } else {
      left = this.parseRelational(start, left);
      const operator = this.token.kind;
      while ((operator === '&&' || operator === '||') && this.acceptToken(operator)) {
        left = this.createBinary(start, operator, left, this.parseRelational(this.token.start, this.parseUnary()));
      }
    }
    if (left.kind === 'binary' && BINARY_OPERATORS.has(this.token.kind)) {
      throw this.file.createError(
        this.token,
        `mixing '${left.operator}' and '${this.token.kind}' requires parentheses`,
      );
    }
    return left;
  }

  private parseRelational(start: number, first: Expression): Expression {
    const left = this.parseShift(start, first);
    const { kind } = this.token;
    if (kind !== '<' && kind !== '>' && kind !== '<=' && kind !== '>=' && kind !== '==' && kind !== '!=') return left;
    this.consumeToken();
    return this.createBinary(start, kind, left, this.parseShift(this.token.start, this.parseUnary()));
  }

  private parseShift(start: number, first: Expression): Expression {
    const { kind } = this.token;
    if (kind === '<<' || kind === '>>') {
      this.consumeToken();
      return this.createBinary(start, kind, first, this.parseUnary());
    }
    let left = this.parseMultiplicative(start, first);
    for (;;) {
      const operator = this.token.kind;
      if (operator !== '+' && operator !== '-' && operator !== '--') return left;
      this.consumeOperator();
      const right = this.parseMultiplicative(this.token.start, this.parseUnary());
      left = this.createBinary(start, operator === '+' ? '+' : '-', left, right);
    }
  }

  /** Consumes an operator. Within an expression `--` is two operators, of which only the first is consumed. */
  private consumeOperator(): void {
    if (this.token.kind === '--') this.token = { ...this.token, kind: '-', start: this.token.start + 1 };
    else this.consumeToken();
  }

  private parseMultiplicative(start: number, left: Expression): Expression {
    for (;;) {
      const { kind } = this.token;
      if (kind !== '*' && kind !== '/' && kind !== '%') return left;
      this.consumeToken();
      left = this.createBinary(start, kind, left, this.parseUnary());
    }
  }

  // prettier-ignore
  private createBinary(start: number, operator: BinaryOperator, left: Expression, right: Expression): Binary {
    return {
      kind: 'binary', start, end: this.previousEnd, type: VOID, view: undefined, phase: 0, value: undefined,
      operator, left, right, hasRightEffects: false,
    };
  }

  private increaseDepth(): void {
    if (++this.expressionDepth <= MAX_EXPRESSION_DEPTH) return;
    throw this.file.createError(this.token, `expression nesting exceeds the limit of ${MAX_EXPRESSION_DEPTH}`);
  }

  protected parseUnary(): Expression {
    const outerDepth = this.expressionDepth;
    this.increaseDepth();
    const { kind, start } = this.token;
    const isPrefix = kind === '-' || kind === '!' || kind === '~' || kind === '*' || kind === '&' || kind === '--';
    const result = isPrefix
      ? this.parsePrefix(kind === '--' ? '-' : kind)
      : this.parsePostfix(start, this.parsePrimary());
    this.expressionDepth = outerDepth;
    return result;
  }

  // prettier-ignore
  private parsePrefix(operator: UnaryOperator): Expression {
    const { start } = this.token;
    this.consumeOperator();
    const operand = this.parseUnary();
    const end = this.previousEnd;
    return { kind: 'unary', start, end, type: VOID, view: undefined, phase: 0, value: undefined, operator, operand };
  }

  // prettier-ignore
  private parsePostfix(start: number, base: Expression): Expression {
    for (;; this.increaseDepth()) {
      if (this.acceptToken('.')) {
        const { name, end } = this.expectToken('identifier');
        base = {
          kind: 'member', start, end, type: VOID, view: undefined, phase: 0, value: undefined,
          base, member: name!.text, indices: [],
        };
      } else if (this.acceptToken('[')) {
        const index = this.parseExpression();
        const { end } = this.expectToken(']');
        base = { kind: 'index', start, end, type: VOID, view: undefined, phase: 0, value: undefined, base, index };
      } else {
        return base;
      }
    }
  }

  private parsePrimary(): Expression {
    const { kind } = this.token;
    if (kind === 'identifier') {
      const identifier = this.parseIdentifier();
      return this.isAt('(') ? this.parseCall(identifier) : identifier;
    }
    if (kind === 'integer' || kind === 'float') return this.parseNumber();
    if (kind === 'true' || kind === 'false') return createLiteral(this.consumeToken(), BOOL, kind === 'true');
    if (!this.acceptToken('(')) throw this.createSyntaxError('an expression');
    const inner = this.parseExpression();
    this.expectToken(')');
    return inner;
  }

  private parseNumber(): Literal {
    const { file } = this;
    const token = this.consumeToken();
    const text = file.text.slice(token.start, token.end);
    const { type, value } = token.kind === 'integer' ? parseIntegerLiteral(text) : parseFloatLiteral(text);
    if (value === undefined)
      throw file.createError(token, `${file.getExcerpt(token)} is out of range for '${type.name}'`);
    if (type === F16 && !this.extensions.has('f16')) throw file.createError(token, "'f16' requires 'enable f16;'");
    return createLiteral(token, type, value);
  }

  // prettier-ignore
  protected parseIdentifier(): Identifier {
    const token = this.expectToken('identifier');
    const name = token.name!;
    const templateArguments = this.parseTemplateArguments();
    const identifier: Identifier = {
      kind: 'identifier', start: token.start, end: this.previousEnd, type: VOID, view: undefined, phase: 0,
      value: undefined, name, templateArguments, declaration: name.local,
    };
    if (name.local) name.local.lastUseOffset = token.start;
    else this.references.push(identifier);
    return identifier;
  }

  protected parseTemplateArguments(): Expression[] | undefined {
    if (!this.acceptToken('template<')) return undefined;
    if (this.isAt('template>')) throw this.createSyntaxError('a template argument');
    return this.parseExpressionList('template>');
  }

  // prettier-ignore
  private parseCall(callee: Identifier): Call {
    this.consumeToken();
    const operands = this.parseExpressionList(')');
    return {
      kind: 'call', start: callee.start, end: this.previousEnd, type: VOID, view: undefined, phase: 0, value: undefined,
      callee, operands, target: undefined,
    };
  }

  protected parseExpressionList(terminator: TokenKind): Expression[] {
    const expressions: Expression[] = [];
    while (!this.isAt(terminator)) {
      expressions.push(this.parseExpression());
      if (!this.acceptToken(',')) break;
    }
    this.expectToken(terminator);
    return expressions;
  }
}
