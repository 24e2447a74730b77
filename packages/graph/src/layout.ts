import { Graph, layout } from '@dagrejs/dagre';
import type { Block, DominatorTree } from '@fenceline/ir';

/** A position in pixels. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

/** An extent in pixels. */
export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The route of one control-flow edge. */
export interface EdgeLayout {
  readonly source: Block;
  readonly target: Block;
  readonly isBackEdge: boolean;
  readonly points: readonly Point[];
}

/** The positions in the drawing of one function. */
export interface FunctionLayout extends Size {
  /** The top left corner and the size of each block. */
  readonly boxes: ReadonlyMap<Block, Point & Size>;
  readonly edges: readonly EdgeLayout[];
}

/** Arranges the blocks of `sizes` from top to bottom, so that only back edges point upward. */
export function layOutBlocks(sizes: ReadonlyMap<Block, Size>, dominance: DominatorTree): FunctionLayout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 28, ranker: 'tight-tree' });
  const getKey = (block: Block): string => `b${block.label.id}`;
  for (const [block, size] of sizes) graph.setNode(getKey(block), { ...size });
  const edges = [...sizes.keys()].flatMap((source) =>
    source.getSuccessors().map((target) => {
      const isBackEdge = dominance.dominates(target, source);
      const route: { points?: Point[] } = {};
      const [upper, lower] = isBackEdge ? [target, source] : [source, target];
      graph.setEdge(getKey(upper), getKey(lower), route, String(isBackEdge));
      return { source, target, isBackEdge, route };
    }),
  );
  layout(graph);

  // The layout's own bounds do not include the edges.
  const xs = edges.flatMap(({ route }) => route.points?.map(({ x }) => x) ?? []);
  const { width: blocksWidth, height } = graph.graph() as Size;
  const left = xs.reduce((minimum, x) => Math.min(minimum, x), 0);
  const right = xs.reduce((maximum, x) => Math.max(maximum, x), blocksWidth);

  const boxes = new Map<Block, Point & Size>();
  for (const [block, size] of sizes) {
    const { x, y } = graph.node(getKey(block)) as Point;
    boxes.set(block, { x: x - left - size.width / 2, y: y - size.height / 2, ...size });
  }
  const routed = edges.map(({ route, ...edge }) => {
    const points = route.points?.map(({ x, y }) => ({ x: x - left, y })) ?? [];
    return { ...edge, points: edge.isBackEdge ? points.toReversed() : points };
  });
  return { width: right - left, height, boxes, edges: routed };
}
