/** Type checks statements and computes their behaviors. */
import type * as ast from '../syntax/ast.ts';
import { findAttribute, getRootVariable, Phase } from '../syntax/ast.ts';
import { checkExpression, checkLoad, isSwizzleView } from './check-expressions.ts';
import { checkBinaryOperator } from './check-operators.ts';
import { checkConstAssert, checkVariable } from './check-variables.ts';
import type { CheckContext } from './context.ts';
import { BOOL, findCommonType, I32, isConstructible, U32, VOID, type Type } from './types.ts';

/** How a statement can complete. */
export const Behavior = { Next: 1, Return: 2, Break: 4, Continue: 8 } as const;

/** The jumps that are valid at a statement. */
interface JumpTargets {
  canBreak: boolean;
  loop: ast.Loop | undefined;
  isInContinuing: boolean;
}

export function checkFunctionBody(context: CheckContext, declaration: ast.FunctionDeclaration): void {
  const behaviors = new StatementChecker(context, declaration).checkStatement(declaration.body);
  if (declaration.type !== VOID && behaviors & Behavior.Next) {
    const { end } = declaration.body;
    throw context.createError({ start: end - 1, end }, `missing 'return' at the end of '${declaration.name.text}'`);
  }
}

class StatementChecker {
  private readonly context: CheckContext;
  private readonly declaration: ast.FunctionDeclaration;
  private targets: JumpTargets = { canBreak: false, loop: undefined, isInContinuing: false };
  private readonly firstContinues = new Map<ast.Loop, ast.Statement>();

  constructor(context: CheckContext, declaration: ast.FunctionDeclaration) {
    this.context = context;
    this.declaration = declaration;
  }

  /** Returns the behaviors of `statement`. */
  checkStatement(statement: ast.Statement): number {
    switch (statement.kind) {
      case 'block':
        return this.checkBlock(statement);
      case 'if':
        return (statement.behaviors = this.checkIf(statement));
      case 'switch':
        return (statement.behaviors = this.checkSwitch(statement));
      case 'loop':
        return (statement.behaviors = this.checkLoop(statement));
      case 'return':
        return this.checkReturn(statement);
      case 'break':
      case 'continue':
        return this.checkJump(statement);
      case 'discard':
        this.declaration.discard ??= statement;
        break;
      case 'assignment':
        this.checkAssignment(statement);
        break;
      case 'call':
        this.checkCallStatement(statement.call);
        break;
      case 'const_assert':
        checkConstAssert(this.context, statement);
        break;
      default:
        checkVariable(this.context, statement);
    }
    return Behavior.Next;
  }

  private checkBlock({ statements }: ast.Block): number {
    let behaviors: number = Behavior.Next;
    for (const statement of statements) {
      const next = this.checkStatement(statement);
      if (behaviors & Behavior.Next) behaviors = (behaviors & ~Behavior.Next) | next;
    }
    return behaviors;
  }

  private checkCondition(condition: ast.Expression): void {
    this.context.checkValue(condition);
    this.context.convertExpression(condition, BOOL, 'the condition');
  }

  private checkIf({ clauses, otherwise }: ast.If): number {
    for (const clause of clauses) {
      this.checkCondition(clause.condition);
      clause.behaviors = this.checkBlock(clause.body);
    }
    let behaviors = otherwise ? this.checkBlock(otherwise) : Behavior.Next;
    // Each clause ends up with the behaviors of the nested `if` that it starts.
    for (let index = clauses.length - 1; index >= 0; index--) behaviors = clauses[index]!.behaviors |= behaviors;
    return behaviors;
  }

  private checkSelectors(statement: ast.Switch): void {
    const { context } = this;
    const selectors = statement.clauses.flatMap((clause) => clause.selectors);
    let common: Type = context.checkValue(statement.selector);
    for (const selector of selectors) common = findCommonType(common, context.checkValue(selector)) ?? common;
    const type = context.types.getConcreteType(common) === U32 ? U32 : I32;
    context.convertExpression(statement.selector, type, 'the switch selector');
    const values = new Set<unknown>();
    for (const selector of selectors) {
      context.requirePhase(selector, Phase.Constant, 'a case selector');
      context.convertExpression(selector, type, 'the case selector');
      if (values.has(selector.value)) throw context.createError(selector, `duplicate case selector ${selector.value}`);
      values.add(selector.value);
    }
    const defaults = statement.clauses.filter((clause) => clause.isDefault);
    if (defaults.length !== 1)
      throw context.createError(defaults[1] ?? statement, "a switch must have exactly one 'default' selector");
  }

  private checkSwitch(statement: ast.Switch): number {
    this.checkSelectors(statement);
    const outer = this.targets;
    this.targets = { ...outer, canBreak: true };
    let behaviors = 0;
    for (const { body } of statement.clauses) behaviors |= this.checkBlock(body);
    this.targets = outer;
    return behaviors & Behavior.Break ? (behaviors & ~Behavior.Break) | Behavior.Next : behaviors;
  }

  private checkLoop(loop: ast.Loop): number {
    const { initializer, condition, continuing, breakCondition } = loop;
    const outer = this.targets;
    if (initializer) this.checkStatement(initializer);
    if (condition) this.checkCondition(condition);
    this.targets = { canBreak: true, loop, isInContinuing: outer.isInContinuing };
    const bodyBehaviors = this.checkBlock(loop.body);
    this.targets = { canBreak: false, loop: undefined, isInContinuing: true };
    if (continuing) this.checkStatement(continuing);
    if (breakCondition) this.checkCondition(breakCondition);
    this.targets = outer;
    if (continuing?.kind === 'block') this.checkBypassedDeclarations(loop, continuing);
    loop.canRepeat = (bodyBehaviors & (Behavior.Next | Behavior.Continue)) !== 0;
    const canExit = condition ?? (bodyBehaviors & Behavior.Break || (loop.canRepeat && breakCondition));
    const behaviors = (bodyBehaviors & Behavior.Return) | (canExit ? Behavior.Next : 0);
    if (behaviors === 0) throw this.context.createError(loop, 'the loop does not exit');
    return behaviors;
  }

  private checkBypassedDeclarations(loop: ast.Loop, continuing: ast.Block): void {
    const jump = this.firstContinues.get(loop);
    if (!jump) return;
    for (const statement of loop.body.statements) {
      if (statement.start > jump.start && 'lastUseOffset' in statement && statement.lastUseOffset >= continuing.start) {
        throw this.context.createError(
          jump,
          `'continue' bypasses the declaration of '${statement.name.text}', which the continuing block uses`,
        );
      }
    }
  }

  private checkJump(statement: ast.Jump): number {
    const { canBreak, loop, isInContinuing } = this.targets;
    if (statement.kind === 'break' && canBreak) return Behavior.Break;
    if (statement.kind === 'continue' && loop) {
      if (!this.firstContinues.has(loop)) this.firstContinues.set(loop, statement);
      return Behavior.Continue;
    }
    const problem = isInContinuing
      ? 'cannot exit a continuing block'
      : `must be inside a loop${statement.kind === 'break' ? ' or a switch' : ''}`;
    throw this.context.createError(statement, `'${statement.kind}' ${problem}`);
  }

  private checkReturn(statement: ast.Return): number {
    const { context, declaration } = this;
    if (this.targets.isInContinuing) throw context.createError(statement, "'return' cannot exit a continuing block");
    if (statement.value) {
      context.checkValue(statement.value);
      context.convertExpression(statement.value, declaration.type, 'the return value');
    } else if (declaration.type !== VOID) {
      throw context.createError(statement, `expected a return value of type '${declaration.type.name}'`);
    }
    return Behavior.Return;
  }

  private checkCallStatement(call: ast.Call): void {
    checkExpression(this.context, call);
    const { target } = call;
    const isOptional =
      target?.kind === 'fn' ? !findAttribute(target.attributes, 'must_use') : target?.category === 'atomic';
    if (call.type !== VOID && !isOptional) {
      throw this.context.createError(call, `the result of '${call.callee.name.text}' must be used`);
    }
  }

  private checkAssignment(statement: ast.Assignment): void {
    const { context } = this;
    const { target, operator, source } = statement;
    if (!target) {
      context.checkValue(source);
      return;
    }
    this.checkTarget(target);
    context.checkValue(source);
    if (!operator) return context.convertExpression(source, target.type, 'the assigned value');
    if (statement.isIncrement && target.type !== I32 && target.type !== U32) {
      throw context.createError(
        target,
        `expected an integer for the operand of '${operator}${operator}', found '${target.type.name}'`,
      );
    }
    checkLoad(context, target);
    const type = checkBinaryOperator(context, statement, operator, target, source);
    if (type !== target.type)
      throw context.createError(statement, `cannot assign '${type.name}' to '${target.type.name}'`);
  }

  private checkTarget(target: ast.Expression): void {
    const { context } = this;
    checkExpression(context, target);
    const { view, type } = target;
    const swizzle = target.kind === 'index' ? target.base : target;
    let problem;
    if (!view) problem = type.kind === 'pointer' ? "it is a pointer; use '*'" : "it is not a reference to a 'var'";
    else if (view.access === 'read') problem = `it is read-only in the '${view.space}' address space`;
    else if (!isConstructible(type)) problem = `'${type.name}' is not constructible`;
    else if (isSwizzleView(swizzle) && new Set(swizzle.indices).size < swizzle.indices.length)
      problem = 'the swizzle repeats a component';
    if (problem) throw context.createError(target, `cannot assign to '${context.file.getExcerpt(target)}': ${problem}`);
    this.declaration.writes.push({ offset: target.start, root: getRootVariable(target), call: undefined });
  }
}
