import type { SourceLocation } from '@fenceline/ir';
import { Evaluator } from './evaluator.ts';
import type { HostFile } from './host-file.ts';
import { MappedText } from './mapped-text.ts';

/** A WGSL module in a string expression. */
export interface EmbeddedShader {
  readonly source: MappedText;
  /** The whole expression. */
  readonly location: SourceLocation;
  /** The first part of it that is not constant. */
  readonly dynamicLocation: SourceLocation | undefined;
  /** Whether another shader of the file includes it, so that it need not be valid on its own. */
  readonly isIncluded: boolean;
}

const ENTRY_POINT = /@(compute|vertex|fragment)\s*(@\w|fn\s)|@workgroup_size\s*\(/;
/** In a string with dynamic parts, one of those may hold the entry point. */
const SYNCHRONIZATION = /\b(workgroup|storage|texture)Barrier\(\);|\bvar\s*<workgroup>/;

/** Whether `outer` is assembled from `inner` and more. A segment belongs to one literal, so identity shows that. */
function includesText(outer: MappedText, inner: MappedText): boolean {
  const start = outer.segments.length > inner.segments.length ? outer.segments.indexOf(inner.segments[0]!) : -1;
  return start >= 0 && inner.segments.every((segment, index) => segment === outer.segments[start + index]);
}

/** Returns the shaders in the template literals and the concatenations of `file`, in source order. */
export function findShaders(file: HostFile): EmbeddedShader[] {
  const evaluator = new Evaluator(file);
  const candidates = evaluator.scopes.stringExpressions.flatMap((node) => {
    const source = evaluator.evaluate(node);
    if (!(source instanceof MappedText)) return [];
    const dynamic = source.segments.find(({ kind }) => kind === 'dynamic');
    if (!ENTRY_POINT.test(source.text) && !(dynamic && SYNCHRONIZATION.test(source.text))) return [];
    return [
      {
        source,
        location: file.getLocation(node.start!, node.end! - node.start!),
        dynamicLocation: dynamic?.file.getLocation(dynamic.offset),
      },
    ];
  });
  return candidates.map((candidate) => ({
    ...candidate,
    isIncluded: candidates.some((other) => includesText(other.source, candidate.source)),
  }));
}
