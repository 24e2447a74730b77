function createVisitMarker<Node>(): (node: Node) => boolean {
  const visited = new Set<Node>();
  return (node) => visited.size !== visited.add(node).size;
}

/**
 * Returns the nodes that `roots` reach, each after the successors that it first discovers. It does not recurse.
 * `markVisited` returns whether a node is new; a caller with dense indices can do that faster than the default.
 */
export function getPostorder<Node>(
  roots: Iterable<Node>,
  getSuccessors: (node: Node) => readonly Node[],
  markVisited: (node: Node) => boolean = createVisitMarker(),
): Node[] {
  const postorder: Node[] = [];
  const stack: { node: Node; successors: readonly Node[]; nextIndex: number }[] = [];
  const discover = (node: Node): void => {
    if (markVisited(node)) stack.push({ node, successors: getSuccessors(node), nextIndex: 0 });
  };
  for (const root of roots) {
    discover(root);
    while (stack.length > 0) {
      const frame = stack[stack.length - 1]!;
      if (frame.nextIndex < frame.successors.length) discover(frame.successors[frame.nextIndex++]!);
      else postorder.push(stack.pop()!.node);
    }
  }
  return postorder;
}
