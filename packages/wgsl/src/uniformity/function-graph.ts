/** The uniformity rules for statements, with the value analysis of function-scope variables. */
import { Behavior } from '../semantics/check-statements.ts';
import { flattenInterface } from '../semantics/interface.ts';
import type * as ast from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import { ExpressionGraph, type AnalysisContext } from './expression-graph.ts';
import { GraphNode } from './graph.ts';

/** The contents of some variables at one point of the function. */
type Snapshot = Map<ast.Variable, GraphNode>;

const UNIFORM_INPUTS = ['workgroup_id', 'workgroup_index', 'num_workgroups', 'num_subgroups'];

export class FunctionGraph extends ExpressionGraph {
  readonly start = new GraphNode();
  readonly result = new GraphNode();
  readonly inputs: { node: GraphNode; parameterIndex: number; isContents: boolean }[] = [];
  /** The contents of the function-space pointer parameters on return. */
  readonly outputs: Snapshot = new Map();
  private readonly writes: ast.FunctionDeclaration['writes'];
  private breakTarget: Snapshot = new Map();
  private continueTarget: Snapshot = new Map();
  /** The length of `changes` at the last branch to each join. */
  private readonly changeCounts = new Map<Snapshot, number>();
  private isReachable = true;

  constructor(context: AnalysisContext, declaration: ast.FunctionDeclaration) {
    super(context);
    this.writes = declaration.writes.toSorted((first, second) => first.offset - second.offset);
    declaration.parameters.forEach((parameter, index) => {
      if (declaration.stage) this.declareStageInput(context, declaration, parameter, index);
      else this.declareParameter(parameter, index);
    });
    this.visitStatement(this.start, declaration.body);
    this.jumpTo(this.outputs);
  }

  private declareStageInput(
    { scope }: AnalysisContext,
    declaration: ast.FunctionDeclaration,
    parameter: ast.Variable,
    index: number,
  ): void {
    const name = parameter.name.text;
    const values = flattenInterface(name, parameter.type, declaration.parameterInterfaces[index]);
    const input = values.find(({ attributes }) => {
      const builtin = attributes?.builtin ?? '';
      if (builtin === 'subgroup_size') return declaration.stage !== 'compute';
      return builtin === 'subgroup_id' ? scope !== 'subgroup' : !UNIFORM_INPUTS.includes(builtin);
    });
    if (!input) return;
    const description = input.attributes?.builtin
      ? `the built-in value '${input.attributes.builtin}'`
      : 'a user-defined input';
    const message = `'${name}' ${parameter.type.kind === 'struct' ? 'contains' : 'is'} ${description}, which may be non-uniform`;
    this.values.set(parameter, this.createSource(parameter.nameSpan, message));
  }

  private declareParameter(parameter: ast.Variable, parameterIndex: number): void {
    const addInput = (isContents: boolean): GraphNode => {
      const node = new GraphNode();
      this.inputs.push({ node, parameterIndex, isContents });
      return node;
    };
    this.values.set(parameter, addInput(false));
    if (parameter.type.kind !== 'pointer' || parameter.type.space !== 'function') return;
    this.contents.set(parameter, addInput(true));
    this.outputs.set(parameter, new GraphNode());
  }

  /** Returns a node without dependencies for each variable that is declared before `span` and may be written in it. */
  private createJoin({ start, end }: Span): Snapshot {
    const { writes } = this;
    let low = 0;
    for (let high = writes.length; low < high;) {
      const middle = (low + high) >> 1;
      if (writes[middle]!.offset < start) low = middle + 1;
      else high = middle;
    }
    const join: Snapshot = new Map();
    for (; low < writes.length && writes[low]!.offset < end; low++) {
      const { root } = writes[low]!;
      if (this.contents.has(root) && !join.has(root)) join.set(root, new GraphNode());
    }
    return join;
  }

  /** Adds the current contents to `join`, unless this point is unreachable. */
  private branchTo(join: Snapshot): void {
    if (!this.isReachable || join.size === 0) return;
    // Adding only what changed since the previous branch keeps a join with many predecessors linear.
    const { changes } = this;
    const previousCount = this.changeCounts.get(join) ?? -Infinity;
    for (const variable of changes.length - previousCount < join.size ? changes.slice(previousCount) : join.keys()) {
      join.get(variable)?.addDependency(this.contents.get(variable) ?? this.start);
    }
    this.changeCounts.set(join, changes.length);
  }

  private jumpTo(join: Snapshot): void {
    this.branchTo(join);
    this.isReachable = false;
  }

  private resumeAt(snapshot: Snapshot, isReachable = true): void {
    for (const [variable, node] of snapshot) this.setContents(variable, node);
    this.isReachable = isReachable;
  }

  /** Visits one alternative of an `if` or `switch` that ends at `exit`, and restores the contents at its start. */
  private visitAlternative(flow: GraphNode, body: ast.Block, exit: Snapshot): GraphNode {
    const entry = this.createJoin(body);
    this.branchTo(entry);
    const end = this.visitStatement(flow, body);
    this.jumpTo(exit);
    this.resumeAt(entry);
    return end;
  }

  /** Returns the control flow after `statement`. */
  private visitStatement(flow: GraphNode, statement: ast.Statement): GraphNode {
    switch (statement.kind) {
      case 'block':
        for (const inner of statement.statements) if (this.isReachable) flow = this.visitStatement(flow, inner);
        break;
      case 'if':
        return this.visitIf(flow, statement);
      case 'switch':
        return this.visitSwitch(flow, statement);
      case 'loop':
        return this.visitLoop(flow, statement);
      case 'break':
        this.jumpTo(this.breakTarget);
        break;
      case 'continue':
        this.jumpTo(this.continueTarget);
        break;
      case 'return':
        if (statement.value) this.result.addDependency(this.visitValue(flow, statement.value));
        this.jumpTo(this.outputs);
        break;
      case 'call':
        this.visitExpression(flow, statement.call);
        break;
      case 'assignment':
        this.visitAssignment(flow, statement);
        break;
      case 'var':
      case 'let':
        this.visitDeclaration(flow, statement);
    }
    return flow;
  }

  private visitDeclaration(flow: GraphNode, variable: ast.Variable): void {
    const { initializer, nameSpan, name } = variable;
    const node = new GraphNode({ span: nameSpan, message: `it reaches '${name.text}' here` });
    node.addDependency(initializer ? this.visitValue(flow, initializer) : flow);
    if (variable.kind === 'var') this.setContents(variable, node);
    else this.values.set(variable, node);
    if (variable.type.kind === 'pointer' && this.isPartialView(initializer!)) this.partialPointers.add(variable);
  }

  private visitAssignment(flow: GraphNode, { target, operator, source }: ast.Assignment): void {
    let node = target ? this.visitExpression(flow, target) : flow;
    if (operator) node = this.joinNodes(node, this.getContents(node, target!));
    node = this.joinNodes(node, this.visitValue(flow, source));
    if (target) this.storeContents(target, node);
  }

  private visitIf(flow: GraphNode, statement: ast.If): GraphNode {
    const exit = this.createJoin(statement);
    const end = new GraphNode();
    let hasReconverged = false;
    for (const { condition, body, behaviors } of statement.clauses) {
      // The rest of the chain is a nested `if`, after which control flow is as before it if it can only fall through.
      if (!hasReconverged && behaviors === Behavior.Next) end.addDependency(flow);
      hasReconverged = behaviors === Behavior.Next;
      flow = this.visitCondition(flow, condition);
      const bodyEnd = this.visitAlternative(flow, body, exit);
      if (!hasReconverged) end.addDependency(bodyEnd);
    }
    if (statement.otherwise) flow = this.visitStatement(flow, statement.otherwise);
    if (!hasReconverged) end.addDependency(flow);
    this.jumpTo(exit);
    this.resumeAt(exit, (statement.behaviors & Behavior.Next) !== 0);
    return end;
  }

  private visitSwitch(flow: GraphNode, statement: ast.Switch): GraphNode {
    const selector = this.visitCondition(flow, statement.selector);
    const { breakTarget } = this;
    const exit = (this.breakTarget = this.createJoin(statement));
    const end = new GraphNode();
    for (const { body } of statement.clauses) end.addDependency(this.visitAlternative(selector, body, exit));
    this.breakTarget = breakTarget;
    this.resumeAt(exit, (statement.behaviors & Behavior.Next) !== 0);
    return statement.behaviors === Behavior.Next ? flow : end;
  }

  private visitLoop(flow: GraphNode, loop: ast.Loop): GraphNode {
    const { breakTarget, continueTarget } = this;
    if (loop.initializer) this.visitStatement(flow, loop.initializer);
    const header = this.createJoin(loop);
    const exit = (this.breakTarget = this.createJoin(loop));
    const iteration = new GraphNode().addDependency(flow);
    const visitExitCondition = (current: GraphNode, condition: ast.Expression | undefined): GraphNode => {
      if (!condition) return current;
      const node = this.visitCondition(current, condition);
      this.branchTo(exit);
      return node;
    };
    this.continueTarget = this.createJoin(loop);
    // A variable of the body is live in the continuing block.
    for (const statement of loop.continuing ? loop.body.statements : []) {
      if (statement.kind === 'var') this.continueTarget.set(statement, new GraphNode());
    }
    this.branchTo(header);
    this.resumeAt(header);
    let end = this.visitStatement(visitExitCondition(iteration, loop.condition), loop.body);
    if (loop.canRepeat) {
      this.jumpTo(this.continueTarget);
      this.resumeAt(this.continueTarget);
      if (loop.continuing) end = this.visitStatement(end, loop.continuing);
      iteration.addDependency(visitExitCondition(end, loop.breakCondition));
      this.jumpTo(header);
      end = iteration;
    }
    this.breakTarget = breakTarget;
    this.continueTarget = continueTarget;
    this.resumeAt(exit, (loop.behaviors & Behavior.Next) !== 0);
    return loop.behaviors & Behavior.Return ? end : flow;
  }
}
