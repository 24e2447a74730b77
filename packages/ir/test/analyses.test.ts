import fc from 'fast-check';
import { Builder, createAnalysisProvider, ShaderModule } from '../src/index.ts';
import { listNames, LOOP_BODY, parseKernel } from './support.ts';

/** Builds a function whose block `i` branches to the blocks `edges[i]`, or returns. */
function createGraph(edges) {
  const module = new ShaderModule();
  const target = module.createFunction(module.types.getVoid());
  const blocks = edges.map(() => target.createBlock());
  const builder = new Builder(module);
  edges.forEach((successors, index) => {
    const labels = successors.flatMap((successor, position) => [
      ...(position ? [position] : []),
      blocks[successor].label,
    ]);
    builder.setCursorAtEnd(blocks[index]);
    if (labels.length === 0) builder.create('Return', undefined);
    else builder.create('Switch', undefined, [module.constants.getUint(0), ...labels]);
  });
  return { blocks, get: (name) => createAnalysisProvider(module).get(name, target) };
}

function findReachable(edges, roots, excluded) {
  const reachable = new Set(roots.filter((root) => root !== excluded));
  for (const node of reachable) for (const next of edges[node]) if (next !== excluded) reachable.add(next);
  return reachable;
}

const reverseEdges = (edges) =>
  edges.map((_, node) => [...edges.keys()].filter((source) => edges[source].includes(node)));

/** Irreducible loops, endless loops and unreachable blocks are all included. No edge leads to the entry block. */
const randomEdges = fc.integer({ min: 2, max: 12 }).chain((count) => {
  const successors = fc.array(fc.integer({ min: 1, max: count - 1 }), { maxLength: 3 });
  return fc.array(successors, { minLength: count, maxLength: count });
});

describe.each([
  ['dominance', (edges) => [edges, [0]]],
  ['post-dominance', (edges) => [reverseEdges(edges), [...edges.keys()].filter((node) => edges[node].length === 0)]],
])('%s', (name, orientGraph) => {
  test('agrees with its definition on random graphs', () => {
    const property = fc.property(randomEdges, (originalEdges) => {
      const { blocks, get } = createGraph(originalEdges);
      const tree = get(name);
      const [edges, roots] = orientGraph(originalEdges);
      const nodes = [...edges.keys()];
      const inTree = findReachable(edges, roots);
      const bypassing = nodes.map((node) => findReachable(edges, roots, node));
      const dominates = (left, right) => inTree.has(right) && !bypassing[left].has(right);
      const dominatesStrictly = (left, right) => left !== right && dominates(left, right);
      const findParent = (node) => {
        const dominators = nodes.filter((other) => dominatesStrictly(other, node));
        return dominators.find((candidate) => dominators.every((other) => dominates(other, candidate))) ?? -1;
      };
      const isInFrontier = (node, other) =>
        !dominatesStrictly(node, other) &&
        nodes.some((source) => edges[source].includes(other) && dominates(node, source));
      const listIndices = (list) => list.map((block) => blocks.indexOf(block)).sort((left, right) => left - right);

      const actual = blocks.map((block) => ({
        dominated: nodes.filter((other) => tree.dominates(block, blocks[other])),
        parent: blocks.indexOf(tree.getImmediateDominator(block)),
        children: listIndices(tree.getChildren(block)),
        frontier: listIndices(tree.getFrontier(block)),
      }));
      const expected = nodes.map((node) => ({
        dominated: nodes.filter((other) => dominates(node, other)),
        parent: findParent(node),
        children: nodes.filter((other) => findParent(other) === node),
        frontier: nodes.filter((other) => isInFrontier(node, other)),
      }));
      expect(actual).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test('handles a chain of 30,000 blocks', () => {
    const { blocks, get } = createGraph(
      Array.from({ length: 30_000 }, (_, index) => (index < 29_999 ? [index + 1] : [])),
    );
    expect(get(name).dominates(blocks[0], blocks.at(-1))).toBe(name === 'dominance');
  });
});

test('the control-flow graph has distinct edges and orders its reachable blocks', () => {
  const { blocks, get } = createGraph([[2, 2], [], [1, 2], [1]]);
  const graph = get('control-flow-graph');
  const listIndices = (list) => list.map((block) => graph.getIndex(block));
  expect(listIndices(graph.getSuccessors(blocks[0]))).toEqual([2]);
  expect(listIndices(graph.getPredecessors(blocks[1]))).toEqual([2, 3]);
  expect(listIndices(graph.reversePostorder)).toEqual([0, 2, 1]);
  expect(graph.isReachable(blocks[3])).toBe(false);
});

describe('on a loop', () => {
  const { module, main, get } = parseKernel(LOOP_BODY);
  const analyses = createAnalysisProvider(module);

  test('the structure tree nests the if, and keeps the continue target out of it', () => {
    const structure = analyses.get('structure', main);
    const [loop, selection] = structure.constructs;
    expect(listNames(structure.blocks)).toEqual(['entry', 'header', 'body', 'then', 'merge', 'latch', 'exit']);
    expect([loop.kind, selection.kind, selection.parent === loop]).toEqual(['loop', 'if', true]);
    expect([structure.root, loop, selection].map(({ blocks }) => listNames(blocks))).toEqual([
      ['entry', 'exit'],
      ['header', 'body', 'merge', 'latch'],
      ['then'],
    ]);
    expect(['then', 'exit'].map((name) => structure.getLoopDepth(get(name).block))).toEqual([1, 0]);
    expect(['then', 'exit'].map((name) => structure.contains(loop, get(name).block))).toEqual([true, false]);
  });

  test('a value is live around the back edge, and a phi source at the end of its predecessor', () => {
    const liveness = analyses.get('liveness', main);
    expect(listNames(liveness.getLiveIn(get('header').block))).toEqual(['lane']);
    expect(listNames(liveness.getLiveOut(get('latch').block)).sort()).toEqual(['lane', 'next']);
    expect(liveness.getLiveIn(get('exit').block).size).toBe(0);
  });

  test('instruction indices follow the layout', () => {
    const indices = analyses.get('instruction-indices', main);
    expect([indices.getIndex(get('lane')), indices.getIndex(get('index')), indices.count]).toEqual([0, 2, 12]);
    expect(() => indices.getIndex(get('tile'))).toThrow(/not in a block/);
  });
});

describe('the call graph', () => {
  const createFunction = (name, line) => `function %${name}: void {\n%${name}Start:\n${line}\nReturn\n}`;

  test('counts a function operand as a call, and lists callees first', () => {
    const functions = [
      createFunction('outer', '%x: u32 = CooperativeMatrixPerElementOpNV u32(0) %inner'),
      createFunction('inner', ''),
      createFunction('unused', ''),
    ].join('\n');
    const { module, main, get } = parseKernel('%call: void = FunctionCall %outer', { functions });
    const graph = createAnalysisProvider(module).get('call-graph');
    expect(graph.getReachableFunctions(main).map(({ name }) => name)).toEqual(['inner', 'outer', 'main']);
    expect(listNames(graph.getCallSites(get('inner').function))).toEqual(['x']);
    expect(graph.isRecursive).toBe(false);
  });

  test('detects recursion, whose effects are unknown', () => {
    const functions = createFunction('callee', '%again: void = FunctionCall %callee');
    const { module, get } = parseKernel('%call: void = FunctionCall %callee', { functions });
    const analyses = createAnalysisProvider(module);
    expect(analyses.get('call-graph').isRecursive).toBe(true);
    expect(analyses.get('call-effects').getEffects(get('call')).isControlBarrier).toBe(true);
  });
});

test('a result is cached until its function changes', () => {
  const { module, main, builder } = parseKernel();
  const analyses = createAnalysisProvider(module);
  const first = analyses.get('dominance', main);
  module.constants.getUint(99);
  expect(analyses.get('dominance', main)).toBe(first);
  builder.createBarrier({});
  expect(analyses.get('dominance', main)).not.toBe(first);
  expect(() => analyses.get('missing', main)).toThrow(/no analysis is called "missing"/);
  expect(() => analyses.get('dominance')).toThrow(/takes a function/);
});
