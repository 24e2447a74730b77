/** The uniformity rules for expressions and calls. */
import { usesDerivatives, type Builtin } from '../semantics/builtins.ts';
import { getCompositeType, isSwizzleView } from '../semantics/check-expressions.ts';
import type * as ast from '../syntax/ast.ts';
import { flattenBinaryChain, getRootVariable, Phase } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import { extendTrace, GraphNode, type FunctionSummary, type RequirementSite, type Trace } from './graph.ts';

/** The set of invocations that must agree. `workgroup` also stands for a draw command. */
export type UniformityScope = 'workgroup' | 'subgroup';

export interface AnalysisContext {
  scope: UniformityScope;
  summaries: Map<ast.FunctionDeclaration, FunctionSummary>;
  getSeverity(rule: string, offset: number): ast.Severity;
}

const SUBGROUP_UNIFORM_RESULTS = /^subgroup(Add|All|And|Any|Ballot|Broadcast|BroadcastFirst|Max|Min|Mul|Or|Xor)$/;
const UNIFORM_SECOND_ARGUMENTS = /^subgroupShuffle(Up|Down|Xor)$/;

/** Returns the scope in which a call of `builtin` requires uniform control flow, if it does. */
export function getRequiredScope(builtin: Builtin): UniformityScope | undefined {
  if (builtin.category === 'subgroup') return 'subgroup';
  return builtin.category === 'barrier' || usesDerivatives(builtin) ? 'workgroup' : undefined;
}

export class ExpressionGraph {
  /** The nodes that may be non-uniform by themselves. */
  readonly sources = new Map<GraphNode, Trace>();
  readonly requirements: RequirementSite[] = [];
  /** The nodes of `let` declarations and parameters; for a pointer, of its address. */
  protected readonly values = new Map<ast.Variable, GraphNode>();
  /** The current contents of each function-space root identifier. */
  protected readonly contents = new Map<ast.Variable, GraphNode>();
  /** The keys of `contents` in the order of their changes. */
  protected readonly changes: ast.Variable[] = [];
  /** The `let` declarations that point to a part of their root identifier. */
  protected readonly partialPointers = new Set<ast.Variable>();
  private readonly context: AnalysisContext;
  /** Positive in an operand that may be skipped, where a write does not replace the previous contents. */
  private shortCircuitDepth = 0;

  constructor(context: AnalysisContext) {
    this.context = context;
  }

  protected createSource(span: Span, message: string, previous?: Trace): GraphNode {
    const node = new GraphNode();
    this.sources.set(node, extendTrace(previous, { span, message }));
    return node;
  }

  protected setContents(variable: ast.Variable, node: GraphNode): void {
    this.contents.set(variable, node);
    this.changes.push(variable);
  }

  protected joinNodes(first: GraphNode, second: GraphNode): GraphNode {
    return first === second ? first : new GraphNode().addDependency(first).addDependency(second);
  }

  protected visitValue(flow: GraphNode, expression: ast.Expression): GraphNode {
    if (expression.phase !== Phase.Runtime) return flow;
    const node = this.visitExpression(flow, expression);
    return expression.view ? this.joinNodes(node, this.getContents(node, expression)) : node;
  }

  /** Returns the node of the memory that `view`, a reference or a pointer, refers to. */
  protected getContents(address: GraphNode, view: ast.Expression): GraphNode {
    const root = getRootVariable(view);
    const { space, access } = view.view ?? (view.type as NonNullable<ast.Expression['view']>);
    if (space === 'function') return this.contents.get(root)!;
    if (access === 'read') return address;
    return this.createSource(
      view,
      `reading '${root.name.text}' in the writable '${space}' address space may give a non-uniform value`,
    );
  }

  /** Returns the node of a value, or of the address of a reference. */
  protected visitExpression(flow: GraphNode, expression: ast.Expression): GraphNode {
    switch (expression.kind) {
      case 'literal':
        return flow;
      case 'identifier':
        return this.joinNodes(flow, this.values.get(expression.declaration as ast.Variable) ?? flow);
      case 'unary':
        return expression.operator === '&'
          ? this.visitExpression(flow, expression.operand)
          : this.visitValue(flow, expression.operand);
      case 'member':
        return this.visitExpression(flow, expression.base);
      case 'index':
        return this.joinNodes(this.visitExpression(flow, expression.base), this.visitValue(flow, expression.index));
      case 'binary':
        return this.visitBinaryChain(flow, expression);
      case 'call':
        return this.visitCall(flow, expression);
    }
  }

  protected visitCondition(flow: GraphNode, condition: ast.Expression): GraphNode {
    return this.createBranch(this.visitValue(flow, condition), condition);
  }

  private createBranch(value: GraphNode, span: Span): GraphNode {
    return new GraphNode({ span, message: 'control flow depends on this condition' }).addDependency(value);
  }

  private visitBinaryChain(flow: GraphNode, outermost: ast.Binary): GraphNode {
    const chain = flattenBinaryChain(outermost);
    let node = this.visitValue(flow, chain[0]!.left);
    for (const { operator, left, right, hasRightEffects } of chain) {
      const isConditional = hasRightEffects && (operator === '&&' || operator === '||');
      this.shortCircuitDepth += Number(isConditional);
      node = this.joinNodes(node, this.visitValue(isConditional ? this.createBranch(node, left) : flow, right));
      this.shortCircuitDepth -= Number(isConditional);
    }
    return node;
  }

  protected isPartialView(view: ast.Expression): boolean {
    if (isSwizzleView(view) && getCompositeType(view.base) === view.type) view = view.base;
    while (view.kind === 'unary') view = view.operand;
    return view.kind !== 'identifier' || this.partialPointers.has(view.declaration as ast.Variable);
  }

  /** Records a write of `value` through `view`. */
  protected storeContents(view: ast.Expression, value: GraphNode): void {
    const root = getRootVariable(view);
    const previous = this.contents.get(root);
    if (!previous) return;
    const node = new GraphNode({ span: view, message: `it reaches '${root.name.text}' here` }).addDependency(value);
    this.setContents(
      root,
      this.shortCircuitDepth > 0 || this.isPartialView(view) ? this.joinNodes(node, previous) : node,
    );
  }

  private visitCall(flow: GraphNode, call: ast.Call): GraphNode {
    const { target } = call;
    const operands = call.operands.map((operand) => this.visitValue(flow, operand));
    if (target?.kind === 'fn') return this.visitUserCall(flow, call, operands, this.context.summaries.get(target)!);
    const result = operands.reduce((first, second) => this.joinNodes(first, second), flow);
    if (!target || target.category === 'pure') return result;
    if (getRequiredScope(target) === this.context.scope) this.addBuiltinRequirements(flow, call, target, operands);
    if (this.hasNonUniformResult(call, target))
      return this.createSource(call, `the result of '${target.name}' may be non-uniform`);
    return target.name === 'workgroupUniformLoad' ? flow : result;
  }

  private hasNonUniformResult({ operands }: ast.Call, builtin: Builtin): boolean {
    const { category, name } = builtin;
    if (category === 'subgroup') return this.context.scope !== 'subgroup' || !SUBGROUP_UNIFORM_RESULTS.test(name);
    if (name === 'textureLoad')
      return operands[0]!.type.kind === 'texture' && operands[0]!.type.access === 'read_write';
    return category === 'atomic' || usesDerivatives(builtin);
  }

  private addBuiltinRequirements(
    flow: GraphNode,
    call: ast.Call,
    { category, name }: Builtin,
    operands: GraphNode[],
  ): void {
    const rule =
      category === 'barrier' ? undefined : category === 'subgroup' ? 'subgroup_uniformity' : 'derivative_uniformity';
    const severity = rule ? this.context.getSeverity(rule, call.start) : 'error';
    if (severity === 'off') return;
    const requirement = { severity, rule, builtinCall: call, argumentIndex: undefined };
    this.requirements.push({ node: flow, requirement, call });
    const argumentIndex = name === 'workgroupUniformLoad' ? 0 : UNIFORM_SECOND_ARGUMENTS.test(name) ? 1 : -1;
    if (argumentIndex >= 0)
      this.requirements.push({ node: operands[argumentIndex]!, requirement: { ...requirement, argumentIndex }, call });
  }

  private visitUserCall(flow: GraphNode, call: ast.Call, operands: GraphNode[], summary: FunctionSummary): GraphNode {
    const name = call.callee.name.text;
    const createOutput = (trace: Trace | undefined, message: string): GraphNode =>
      (trace ? this.createSource(call, message, trace) : new GraphNode()).addDependency(flow);
    const result = createOutput(summary.resultTrace, `'${name}' returns it`);
    const outputs = new Map<number, GraphNode>();
    for (const [index, trace] of summary.outputTraces) {
      outputs.set(
        index,
        createOutput(trace, `'${name}' stores it through argument ${index + 1}`).addDependency(operands[index]!),
      );
    }
    if (summary.callSite) this.requirements.push({ node: flow, requirement: summary.callSite, call });
    for (const { parameterIndex, isContents, requirement, affectsResult, affectedOutputs } of summary.inputs) {
      const operand = call.operands[parameterIndex]!;
      const value = operands[parameterIndex]!;
      const node = new GraphNode({ span: operand, message: `it is passed to '${name}'` }).addDependency(value);
      if (isContents) node.addDependency(this.getContents(value, operand));
      if (requirement) this.requirements.push({ node, requirement, call });
      if (affectsResult) result.addDependency(node);
      for (const index of affectedOutputs) outputs.get(index)!.addDependency(node);
    }
    for (const [index, node] of outputs) this.storeContents(call.operands[index]!, node);
    return result;
  }
}
