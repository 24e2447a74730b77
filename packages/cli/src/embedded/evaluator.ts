import type { BinaryExpression, MemberExpression, Node, TemplateLiteral } from '@babel/types';
import { isInputError } from '@fenceline/ir';
import { isHostFileName } from './file-names.ts';
import { HostFile } from './host-file.ts';
import { MappedText, type Segment, splitLiteral } from './mapped-text.ts';
import { analyzeScopes, type Binding, findBinding, type ScopeTable } from './scopes.ts';

/** An object or array literal under `as const`, whose members are evaluated on demand. */
interface Aggregate {
  readonly literal: Node;
  readonly owner: Evaluator;
}

/** `undefined` stands for a value that is not constant. */
type Value = number | boolean | MappedText | Aggregate | undefined;

/** Repeated doubling of a string reaches these within a few lines. */
const MAX_TEXT_LENGTH = 4 << 20;
const MAX_SEGMENT_COUNT = 1 << 16;
/** A deeper expression counts as not constant, so that it cannot overflow the stack. */
const MAX_DEPTH = 500;

const OPERATORS: Readonly<Record<string, (left: number, right: number) => number | boolean>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
  '**': (left, right) => left ** right,
  '<<': (left, right) => left << right,
  '>>': (left, right) => left >> right,
  '>>>': (left, right) => left >>> right,
  '&': (left, right) => left & right,
  '|': (left, right) => left | right,
  '<': (left, right) => left < right,
  '>': (left, right) => left > right,
  '===': (left, right) => left === right,
};

/** The state that the evaluators of a file and of its imports share. */
interface Project {
  readonly evaluatorsByPath: Map<string, Evaluator>;
  depth: number;
}

/** Computes the constant expressions of one file, without running it. */
export class Evaluator {
  readonly scopes: ScopeTable;
  private readonly values = new Map<Node, Value>();

  constructor(
    private readonly file: HostFile,
    private readonly project: Project = { evaluatorsByPath: new Map(), depth: 0 },
  ) {
    this.scopes = analyzeScopes(file.parse());
    project.evaluatorsByPath.set(file.path, this);
  }

  evaluate(node: Node): Value {
    const { values, project } = this;
    if (values.has(node) || project.depth > MAX_DEPTH) return values.get(node);
    // A cycle finds this entry.
    values.set(node, undefined);
    project.depth++;
    values.set(node, this.computeValue(node));
    project.depth--;
    return values.get(node);
  }

  private computeValue(node: Node): Value {
    switch (node.type) {
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value;
      case 'StringLiteral':
        return new MappedText(splitLiteral(this.file, node.start! + 1, node.end! - 1, node.value, 'string'));
      case 'TemplateLiteral':
        return this.evaluateTemplate(node);
      case 'TaggedTemplateExpression':
        // Tags such as `wgsl` select syntax highlighting. Any other may change the text.
        return this.evaluateTemplate(
          node.quasi,
          /(^|\.)(wgsl|dedent)$|^String\.raw$/i.test(this.file.text.slice(node.tag.start!, node.tag.end!))
            ? undefined
            : node.tag,
        );
      case 'Identifier':
        return this.evaluateBinding(findBinding(this.scopes.scopesByIdentifier.get(node), node.name));
      case 'TSAsExpression':
        if (
          /^(Object|Array)Expression$/.test(node.expression.type) &&
          this.file.text.slice(node.typeAnnotation.start!, node.typeAnnotation.end!) === 'const'
        ) {
          return { literal: node.expression, owner: this };
        }
        return this.evaluate(node.expression);
      case 'TSSatisfiesExpression':
      case 'TSNonNullExpression':
        return this.evaluate(node.expression);
      case 'UnaryExpression': {
        const value = this.evaluate(node.argument);
        if (typeof value === 'object' || value === undefined) return undefined;
        if (node.operator === '-') return -value;
        return node.operator === '!' ? !value : undefined;
      }
      case 'ConditionalExpression': {
        const test = this.evaluate(node.test);
        return typeof test === 'boolean' ? this.evaluate(test ? node.consequent : node.alternate) : undefined;
      }
      case 'BinaryExpression':
        return this.evaluateBinary(node);
      case 'MemberExpression':
        return this.evaluateMember(node);
      default:
        return undefined;
    }
  }

  private createDynamicSegment(node: Node): Segment {
    return { text: '', file: this.file, offset: node.start!, kind: 'dynamic' };
  }

  private convertToSegments(node: Node): readonly Segment[] {
    const value = this.evaluate(node);
    if (value instanceof MappedText) return value.segments;
    if (value === undefined || typeof value === 'object') return [this.createDynamicSegment(node)];
    return [{ text: String(value), file: this.file, offset: node.start!, kind: 'computed' }];
  }

  private concatenate(parts: readonly (readonly Segment[])[]): Value {
    if (parts.reduce((count, { length }) => count + length, 0) > MAX_SEGMENT_COUNT) return undefined;
    const segments = parts.flat();
    return segments.reduce((length, { text }) => length + text.length, 0) > MAX_TEXT_LENGTH
      ? undefined
      : new MappedText(segments);
  }

  private evaluateTemplate({ quasis, expressions }: TemplateLiteral, unknownTag?: Node): Value {
    const parts = quasis.flatMap(({ start, end, value }, index) => [
      splitLiteral(this.file, start!, end!, value.cooked ?? '', 'template'),
      index < expressions.length ? this.convertToSegments(expressions[index]!) : [],
    ]);
    return this.concatenate(unknownTag ? [[this.createDynamicSegment(unknownTag)], ...parts] : parts);
  }

  private evaluateBinary({ operator, left, right }: BinaryExpression): Value {
    const [first, second] = [this.evaluate(left), this.evaluate(right)];
    if (typeof first === 'number' && typeof second === 'number') return OPERATORS[operator]?.(first, second);
    if (operator !== '+' || !(first instanceof MappedText || second instanceof MappedText)) return undefined;
    return this.concatenate([this.convertToSegments(left), this.convertToSegments(right)]);
  }

  private evaluateMember({ object, property, computed }: MemberExpression): Value {
    const aggregate = this.evaluate(object);
    if (typeof aggregate !== 'object' || aggregate instanceof MappedText) return undefined;
    const { literal, owner } = aggregate;
    let member: Node | null | undefined;
    if (
      literal.type === 'ArrayExpression' &&
      computed &&
      literal.elements.every((element) => element?.type !== 'SpreadElement')
    ) {
      member = literal.elements[this.evaluate(property) as number];
    } else if (literal.type === 'ObjectExpression' && !computed && property.type === 'Identifier') {
      // A later spread or computed key may replace the member.
      const last = literal.properties.findLast(
        (item) =>
          item.type === 'SpreadElement' ||
          item.computed ||
          item.key.type !== 'Identifier' ||
          item.key.name === property.name,
      );
      if (last?.type === 'ObjectProperty' && !last.computed && last.key.type === 'Identifier') member = last.value;
    }
    if (!member) return undefined;
    return /^(Object|Array)Expression$/.test(member.type) ? { literal: member, owner } : owner.evaluate(member);
  }

  private evaluateBinding(binding: Binding | undefined): Value {
    if (!binding) return undefined;
    if ('initializer' in binding) return this.evaluate(binding.initializer);
    const path = this.file.resolveImport(binding.specifier);
    if (path === undefined || this.project.depth > MAX_DEPTH) return undefined;
    this.project.depth++;
    try {
      return this.evaluateImport(path, binding.exportName);
    } catch (error) {
      if (isInputError(error)) return undefined;
      throw error;
    } finally {
      this.project.depth--;
    }
  }

  private evaluateImport(path: string, exportName: string): Value {
    if (/\.wgsl$/i.test(path) && exportName === 'default') {
      const file = HostFile.read(path);
      const offset = Number(file.text.startsWith('\ufeff'));
      return new MappedText([{ text: file.text.slice(offset), file, offset, kind: 'template' }]);
    }
    if (!isHostFileName(path)) return undefined;
    const evaluator = this.project.evaluatorsByPath.get(path) ?? new Evaluator(HostFile.read(path), this.project);
    return evaluator.evaluateBinding(evaluator.scopes.exports.get(exportName));
  }
}
