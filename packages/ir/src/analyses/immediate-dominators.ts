/** A directed graph whose nodes are the indices of its edge lists. */
export interface IndexGraph {
  readonly root: number;
  readonly successors: readonly (readonly number[])[];
  readonly predecessors: readonly (readonly number[])[];
}

/** The reachable nodes in depth-first preorder, and the immediate dominator of each node: -1 where it has none. */
export interface ImmediateDominators {
  readonly preorder: readonly number[];
  readonly dominators: readonly number[];
}

/** Computes immediate dominators by the Semi-NCA algorithm. Inside, a node is its preorder number. */
export function computeImmediateDominators({ root, successors, predecessors }: IndexGraph): ImmediateDominators {
  const numbers = new Array<number>(successors.length).fill(-1);
  const preorder: number[] = [];
  const parents: number[] = [];
  for (const stack = [0, root]; stack.length > 0;) {
    const node = stack.pop()!;
    const parent = stack.pop()!;
    if (numbers[node] !== -1) continue;
    const number = (numbers[node] = preorder.push(node) - 1);
    parents.push(parent);
    for (const successor of successors[node]!) stack.push(number, successor);
  }

  const semidominators = preorder.map((_, number) => number);
  const ancestors = parents.slice();
  const minima = semidominators.slice();
  const path: number[] = [];
  /** Returns the least semidominator on the path from `start` up through the nodes after `limit`, and compresses it. */
  const findMinimum = (start: number, limit: number): number => {
    for (let node = start; node > limit && ancestors[node]! > limit; node = ancestors[node]!) path.push(node);
    for (let node = path.pop(); node !== undefined; node = path.pop()) {
      const ancestor = ancestors[node]!;
      minima[node] = Math.min(minima[node]!, minima[ancestor]!);
      ancestors[node] = ancestors[ancestor]!;
    }
    return minima[start]!;
  };
  for (let number = preorder.length - 1; number > 0; number--) {
    let semidominator = parents[number]!;
    for (const predecessor of predecessors[preorder[number]!]!) {
      if (numbers[predecessor] !== -1)
        semidominator = Math.min(semidominator, findMinimum(numbers[predecessor]!, number));
    }
    semidominators[number] = minima[number] = semidominator;
  }

  const dominators = new Array<number>(successors.length).fill(-1);
  for (let number = 1; number < preorder.length; number++) {
    let dominator = parents[number]!;
    while (dominator > semidominators[number]!) dominator = parents[dominator]!;
    // From here on `parents` is the dominator tree of the nodes before this one.
    parents[number] = dominator;
    dominators[preorder[number]!] = preorder[dominator]!;
  }
  return { preorder, dominators };
}
