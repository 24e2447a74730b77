/** Returns the nodes that `roots` reach, each after the successors that it first discovers. It does not recurse. */
export function getPostorder<Node>(roots: Iterable<Node>, getSuccessors: (node: Node) => readonly Node[]): Node[] {
  const postorder: Node[] = [];
  const visited = new Set<Node>();
  const stack: { node: Node; successors: readonly Node[]; nextIndex: number }[] = [];
  const discover = (node: Node): void => {
    if (visited.has(node)) return;
    visited.add(node);
    stack.push({ node, successors: getSuccessors(node), nextIndex: 0 });
  };
  for (const root of roots) {
    discover(root);
    for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
      if (frame.nextIndex < frame.successors.length) discover(frame.successors[frame.nextIndex++]!);
      else postorder.push(stack.pop()!.node);
    }
  }
  return postorder;
}
