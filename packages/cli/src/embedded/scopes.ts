import type { ExportSpecifier, Node } from '@babel/types';

/** What a name stands for. `null` is a binding whose value may change or is unknown. */
export type Binding =
  { readonly initializer: Node } | { readonly specifier: string; readonly exportName: string } | null;

/** A lexical scope. */
export interface Scope {
  readonly parent: Scope | undefined;
  readonly isFunction: boolean;
  readonly bindings: Map<string, Binding>;
}

/** The scopes and the exports of one file. */
export interface ScopeTable {
  readonly scopesByIdentifier: ReadonlyMap<Node, Scope>;
  readonly exports: ReadonlyMap<string, Binding>;
  /** The string expressions that are not operands of a concatenation. */
  readonly stringExpressions: readonly Node[];
}

const BLOCK_TYPE = /^(BlockStatement|For(In|Of)?Statement|SwitchStatement|CatchClause|ClassExpression)$/;
const FUNCTION_TYPE =
  /^(Program|StaticBlock|TSModuleBlock|Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;
const NAMED_DECLARATION_TYPE = /^(Function|Class|TSEnum|TSModule|TSImportEquals)Declaration$/;

function isNode(value: unknown): value is Node {
  return typeof (value as Partial<Node> | null)?.type === 'string';
}

function listPatternNames(patterns: readonly (Node | null | undefined)[]): string[] {
  return patterns.flatMap((pattern): string[] => {
    switch (pattern?.type) {
      case 'Identifier':
        return [pattern.name];
      case 'ObjectPattern':
        return listPatternNames(
          pattern.properties.map((property) => ('value' in property ? property.value : property)),
        );
      case 'ArrayPattern':
        return listPatternNames(pattern.elements);
      case 'AssignmentPattern':
        return listPatternNames([pattern.left]);
      case 'RestElement':
        return listPatternNames([pattern.argument]);
      case 'TSParameterProperty':
        return listPatternNames([pattern.parameter]);
      default:
        return [];
    }
  });
}

function getModuleName(name: ExportSpecifier['exported']): string {
  return name.type === 'Identifier' ? name.name : name.value;
}

/** Adds the names that `node` declares. `inner` is the scope that it opens, or else `outer`. */
function declareNames(node: Node, outer: Scope, inner: Scope): void {
  const declareUnknown = (scope: Scope, patterns: readonly (Node | null | undefined)[]): void => {
    for (const name of listPatternNames(patterns)) scope.bindings.set(name, null);
  };
  if ('id' in node && NAMED_DECLARATION_TYPE.test(node.type)) declareUnknown(outer, [node.id]);
  if (node.type === 'FunctionExpression' || node.type === 'ClassExpression') declareUnknown(inner, [node.id]);
  if ('params' in node && inner !== outer) declareUnknown(inner, node.params);
  if (node.type === 'CatchClause') declareUnknown(inner, [node.param]);
  if (node.type === 'VariableDeclaration') {
    let scope = outer;
    while (node.kind === 'var' && !scope.isFunction) scope = scope.parent!;
    for (const { id, init } of node.declarations) {
      if (node.kind === 'const' && id.type === 'Identifier' && init) scope.bindings.set(id.name, { initializer: init });
      else declareUnknown(scope, [id]);
    }
  }
  if (node.type !== 'ImportDeclaration') return;
  for (const item of node.specifiers) {
    const exportName = item.type === 'ImportSpecifier' ? getModuleName(item.imported) : 'default';
    outer.bindings.set(
      item.local.name,
      item.type === 'ImportNamespaceSpecifier' ? null : { specifier: node.source.value, exportName },
    );
  }
}

function listExports(node: Node): [string, Binding][] {
  if (node.type === 'ExportDefaultDeclaration') return [['default', { initializer: node.declaration }]];
  if (node.type !== 'ExportNamedDeclaration') return [];
  const { declaration, specifiers, source } = node;
  if (declaration?.type === 'VariableDeclaration') {
    return declaration.declarations.flatMap(({ id }) =>
      id.type === 'Identifier' ? [[id.name, { initializer: id }]] : [],
    );
  }
  return specifiers
    .filter((item) => item.type === 'ExportSpecifier')
    .map(({ local, exported }) => [
      getModuleName(exported),
      source ? { specifier: source.value, exportName: local.name } : { initializer: local },
    ]);
}

/** Returns the binding of `name` that is visible in `scope`. */
export function findBinding(scope: Scope | undefined, name: string): Binding {
  while (scope && !scope.bindings.has(name)) scope = scope.parent;
  return scope?.bindings.get(name) ?? null;
}

/** Collects the scopes of the tree `program`. */
export function analyzeScopes(program: Node): ScopeTable {
  const scopesByIdentifier = new Map<Node, Scope>();
  const stringExpressions: Node[] = [];
  const globalScope: Scope = { parent: undefined, isFunction: true, bindings: new Map() };
  const stack = [{ node: program, outer: globalScope, isOperand: false }];
  for (let item; (item = stack.pop());) {
    const { node, outer, isOperand } = item;
    const isFunction = FUNCTION_TYPE.test(node.type);
    const inner = isFunction || BLOCK_TYPE.test(node.type) ? { parent: outer, isFunction, bindings: new Map() } : outer;
    const isComposite =
      node.type === 'TaggedTemplateExpression' || (node.type === 'BinaryExpression' && node.operator === '+');
    declareNames(node, outer, inner);
    if (node.type === 'Identifier') scopesByIdentifier.set(node, outer);
    if (!isOperand && (isComposite || node.type === 'TemplateLiteral')) stringExpressions.push(node);
    if (node.type === 'TSLiteralType') continue;
    for (const child of Object.values(node).flat().filter(isNode))
      stack.push({ node: child, outer: inner, isOperand: isComposite });
  }
  const exports = new Map(program.type === 'Program' ? program.body.flatMap(listExports) : []);
  return {
    scopesByIdentifier,
    exports,
    stringExpressions: stringExpressions.sort((left, right) => left.start! - right.start!),
  };
}
