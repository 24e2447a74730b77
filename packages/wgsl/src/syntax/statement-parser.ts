import { ABSTRACT_INT, VOID } from '../semantics/types.ts';
import type * as ast from './ast.ts';
import { createLiteral, ExpressionParser } from './expression-parser.ts';
import type { Span } from './source-file.ts';
import type { TokenKind } from './tokens.ts';

/** Bounds every recursive walk of statements. The specification guarantees 127. */
const MAX_BLOCK_DEPTH = 255;

const COMPOUND_OPERATORS = new Map(
  (['+', '-', '*', '/', '%', '&', '|', '^', '<<', '>>'] as const).map((operator) => [`${operator}=`, operator]),
);
const WORD_ATTRIBUTES = new Set(['builtin', 'interpolate', 'diagnostic']);
const SEVERITIES = ['error', 'warning', 'info', 'off'];
const TARGET_START_TOKENS = new Set<TokenKind>(['identifier', '*', '&', '(']);
const NO_ATTRIBUTES: ast.Attribute[] = [];
const NO_REFERENCES: ast.Identifier[] = [];

/** The grammar of attributes and statements. Resolves function-scope names, which are declared before their uses. */
export class StatementParser extends ExpressionParser {
  protected readonly filters: ast.DiagnosticFilter[] = [];
  /** The declarations in scope, each with the one that it shadows. */
  private readonly bindings: { variable: ast.Variable; shadowed: ast.Variable | undefined }[] = [];
  private scopeDepth = 0;

  protected openScope(): void {
    if (++this.scopeDepth <= MAX_BLOCK_DEPTH) return;
    throw this.file.createError(this.token, `statement nesting exceeds the limit of ${MAX_BLOCK_DEPTH}`);
  }

  protected closeScope(): void {
    const { bindings } = this;
    while (bindings.length > 0 && bindings[bindings.length - 1]!.variable.scopeDepth === this.scopeDepth) {
      const { variable, shadowed } = bindings.pop()!;
      variable.name.local = shadowed;
    }
    this.scopeDepth--;
  }

  protected declareLocal(variable: ast.Variable): void {
    const shadowed = variable.name.local;
    if (shadowed?.scopeDepth === this.scopeDepth) {
      throw this.file.createError(variable.nameSpan, `redeclaration of '${variable.name.text}'`);
    }
    this.bindings.push({ variable, shadowed });
    variable.scopeDepth = this.scopeDepth;
    variable.name.local = variable;
  }

  protected parseAttributes(): ast.Attribute[] {
    if (!this.isAt('@')) return NO_ATTRIBUTES;
    const attributes: ast.Attribute[] = [];
    while (this.isAt('@')) {
      const { start } = this.consumeToken();
      const name = this.parseWord();
      const hasWords = WORD_ATTRIBUTES.has(name);
      const words = hasWords ? this.parseWordArguments() : [];
      const operands = !hasWords && this.acceptToken('(') ? this.parseExpressionList(')') : [];
      attributes.push({ name, start, end: this.previousEnd, operands, words });
    }
    return attributes;
  }

  /** Parses a context-dependent name, which may be spelled like a keyword. */
  protected parseWord(): string {
    if (!this.token.name) throw this.createSyntaxError('a name');
    return this.consumeToken().name!.text;
  }

  protected parseWordArguments(): string[] {
    const words: string[] = [];
    this.expectToken('(');
    do {
      const word = this.parseWord();
      words.push(this.acceptToken('.') ? `${word}.${this.parseWord()}` : word);
    } while (this.acceptToken(',') && !this.isAt(')'));
    this.expectToken(')');
    return words;
  }

  /** Records `@diagnostic` attributes as filters on `range`. Any other attribute is an error. */
  protected addFilters(attributes: ast.Attribute[], { start, end }: Span): void {
    if (attributes.length === 0) return;
    const severities = new Map<string, string>();
    for (const attribute of attributes) {
      const [severity = '', rule = ''] = attribute.words;
      let message;
      if (attribute.name !== 'diagnostic') message = `'@${attribute.name}' is not valid on a statement`;
      else if (attribute.words.length !== 2) message = 'expected a severity and a rule name';
      else if (!SEVERITIES.includes(severity))
        message = `unknown severity '${severity}'; expected ${SEVERITIES.join(', ')}`;
      else if ((severities.get(rule) ?? severity) !== severity)
        message = `conflicting diagnostic filters for '${rule}'`;
      if (message) throw this.file.createError(attribute, message);
      severities.set(rule, severity);
      this.filters.push({ start, end, severity: severity as ast.Severity, rule });
    }
  }

  /** Parses from the name of a declaration to the end of its initializer. */
  // prettier-ignore
  protected parseVariable(kind: ast.Variable['kind'], attributes = NO_ATTRIBUTES): ast.Variable {
    const { start } = kind === 'parameter' ? this.token : this.consumeToken();
    const templateArguments = kind === 'var' ? this.parseTemplateArguments() : undefined;
    const nameToken = this.expectToken('identifier');
    if (kind === 'parameter' && !this.isAt(':')) throw this.createSyntaxError("':'");
    const declaredType = this.acceptToken(':') ? this.parseIdentifier() : undefined;
    if ((kind === 'let' || kind === 'const') && !this.isAt('=')) throw this.createSyntaxError("'='");
    const initializer = kind !== 'parameter' && this.acceptToken('=') ? this.parseExpression() : undefined;
    return {
      kind, start, end: this.previousEnd, name: nameToken.name!, nameSpan: { start: nameToken.start, end: nameToken.end },
      isGlobal: false, scopeDepth: 0, lastUseOffset: 0, attributes, templateArguments, declaredType, initializer,
      references: NO_REFERENCES, type: VOID, view: undefined, value: undefined, root: undefined,
    };
  }

  protected parseConstAssert(): ast.ConstAssert {
    const { start } = this.consumeToken();
    const condition = this.parseExpression();
    return { kind: 'const_assert', start, end: this.previousEnd, condition, references: NO_REFERENCES };
  }

  private parseBlock(): ast.Block {
    this.openScope();
    const block = this.parseBlockInScope();
    this.closeScope();
    return block;
  }

  /** Parses a compound statement without opening a scope. `parseLast` handles a final `continuing` or `break if`. */
  protected parseBlockInScope(parseLast?: () => boolean): ast.Block {
    const attributes = this.parseAttributes();
    const { start, end: contentStart } = this.expectToken('{');
    const statements: ast.Statement[] = [];
    while (!this.isAt('}') && !parseLast?.()) {
      if (!this.acceptToken(';')) statements.push(this.parseStatement());
    }
    const block: ast.Block = { kind: 'block', start, end: this.expectToken('}').end, contentStart, statements };
    this.addFilters(attributes, block);
    return block;
  }

  private parseStatement(): ast.Statement {
    const attributes = this.parseAttributes();
    const statement = this.parseBracedStatement();
    if (statement) {
      this.addFilters(attributes, statement);
      statement.start = attributes[0]?.start ?? statement.start;
      return statement;
    }
    if (attributes.length > 0)
      throw this.file.createError(attributes[0]!, 'attributes are not valid on this statement');
    const simpleStatement = this.parseTerminatedStatement();
    simpleStatement.end = this.expectToken(';').end;
    return simpleStatement;
  }

  private parseBracedStatement(): ast.Statement | undefined {
    switch (this.token.kind) {
      case '{':
        return this.parseBlock();
      case 'if':
        return this.parseIf();
      case 'switch':
        return this.parseSwitch();
      case 'for':
      case 'while':
      case 'loop':
        return this.parseLoop();
    }
    return undefined;
  }

  private parseTerminatedStatement(): ast.Statement {
    const { kind, start, end } = this.token;
    switch (kind) {
      case 'return':
        this.consumeToken();
        return { kind, start, end, value: this.isAt(';') ? undefined : this.parseExpression() };
      case 'break':
      case 'continue':
      case 'discard':
        this.consumeToken();
        if (kind === 'break' && this.isAt('if')) {
          throw this.file.createError({ start, end }, "'break if' must be the last statement of a continuing block");
        }
        return { kind, start, end };
      case 'const_assert':
        return this.parseConstAssert();
    }
    return this.parseInitializerStatement();
  }

  /** Parses a statement that may be the initializer of a `for`. */
  private parseInitializerStatement(): ast.Statement {
    const { kind } = this.token;
    if (kind !== 'let' && kind !== 'var' && kind !== 'const') return this.parseUpdateStatement();
    const variable = this.parseVariable(kind);
    this.declareLocal(variable);
    return variable;
  }

  /** Parses a statement that may be the update of a `for`. */
  private parseUpdateStatement(): ast.Statement {
    const { start } = this.token;
    const isPhony = this.acceptToken('_');
    if (!isPhony && !TARGET_START_TOKENS.has(this.token.kind)) throw this.createSyntaxError('a statement');
    const target = isPhony ? undefined : this.parseUnary();
    const { kind } = this.token;
    if (target?.kind === 'call' && target.start === start && kind !== '=')
      return { kind: 'call', start, end: this.previousEnd, call: target };
    const isIncrement = kind === '++' || kind === '--';
    const operator = kind === '=' ? undefined : isIncrement ? (kind[0] as '+' | '-') : COMPOUND_OPERATORS.get(kind);
    if (kind !== '=' && (isPhony || !operator)) throw this.createSyntaxError("'='");
    const token = this.consumeToken();
    const source = isIncrement ? createLiteral(token, ABSTRACT_INT, 1n) : this.parseExpression();
    return { kind: 'assignment', start, end: this.previousEnd, target, operator, source, isIncrement };
  }

  private parseIf(): ast.If {
    const { start } = this.token;
    const clauses: ast.If['clauses'] = [];
    let hasElse = true;
    while (hasElse && this.acceptToken('if')) {
      clauses.push({ condition: this.parseExpression(), body: this.parseBlock(), behaviors: 0 });
      hasElse = this.acceptToken('else');
    }
    const otherwise = hasElse ? this.parseBlock() : undefined;
    return { kind: 'if', start, end: this.previousEnd, behaviors: 0, clauses, otherwise };
  }

  private parseSwitch(): ast.Switch {
    const { start } = this.consumeToken();
    const selector = this.parseExpression();
    const attributes = this.parseAttributes();
    const bodyStart = this.expectToken('{').start;
    const clauses: ast.SwitchClause[] = [];
    while (!this.acceptToken('}')) clauses.push(this.parseSwitchClause());
    this.addFilters(attributes, { start: bodyStart, end: this.previousEnd });
    return { kind: 'switch', start, end: this.previousEnd, behaviors: 0, selector, clauses };
  }

  private parseSwitchClause(): ast.SwitchClause {
    const { start, end } = this.token;
    const selectors: ast.Expression[] = [];
    let isDefault = this.acceptToken('default');
    if (!isDefault) {
      if (!this.acceptToken('case')) throw this.createSyntaxError("'case' or 'default'");
      do {
        if (!isDefault && this.acceptToken('default')) isDefault = true;
        else selectors.push(this.parseExpression());
      } while (this.acceptToken(',') && !this.isAt(':') && !this.isAt('{') && !this.isAt('@'));
    }
    this.acceptToken(':');
    return { start, end, selectors, isDefault, body: this.parseBlock() };
  }

  private parseLoop(): ast.Loop {
    const { kind, start } = this.consumeToken();
    let initializer, condition, continuing: ast.Statement | undefined, breakCondition: ast.Expression | undefined;
    const parseBreakIf = (): boolean => {
      if (!this.acceptToken('break')) return false;
      if (!this.acceptToken('if')) throw this.createSyntaxError("'if', as only 'break if' may exit a continuing block");
      breakCondition = this.parseExpression();
      this.expectToken(';');
      return true;
    };
    const parseContinuing = (): boolean => {
      if (!this.acceptToken('continuing')) return false;
      this.openScope();
      continuing = this.parseBlockInScope(parseBreakIf);
      this.closeScope();
      return true;
    };
    this.openScope();
    if (kind === 'while') condition = this.parseExpression();
    if (kind === 'for') {
      this.expectToken('(');
      if (!this.isAt(';')) initializer = this.parseInitializerStatement();
      this.expectToken(';');
      if (!this.isAt(';')) condition = this.parseExpression();
      this.expectToken(';');
      if (!this.isAt(')')) continuing = this.parseUpdateStatement();
      this.expectToken(')');
    }
    const body = kind === 'loop' ? this.parseBlockInScope(parseContinuing) : this.parseBlock();
    this.closeScope();
    return {
      kind: 'loop',
      start,
      end: body.end,
      behaviors: 0,
      initializer,
      condition,
      body,
      continuing,
      breakCondition,
      canRepeat: false,
    };
  }
}
