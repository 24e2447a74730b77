/** Instructions, blocks, functions and modules are compared by identity. Duck typing works across copies of `ir`. */
function isPartOfModule(value: object): boolean {
  return 'debugRecords' in value || 'nextBlock' in value || 'mutationCount' in value;
}

function getEntries(value: object): Map<unknown, unknown> {
  if (Symbol.toStringTag in value && 'entries' in value) return new Map((value as Map<unknown, unknown>).entries());
  return new Map(Object.entries(value));
}

/** Compares two analysis results by structure. Functions and `#private` fields, such as lazy caches, are ignored. */
export function areStructurallyEqual(first: unknown, second: unknown): boolean {
  const counterparts = new Map<object, Set<object>>();
  const worklist: [unknown, unknown][] = [[first, second]];
  for (let pair = worklist.pop(); pair; pair = worklist.pop()) {
    const [left, right] = pair;
    if (Object.is(left, right) || (typeof left === 'function' && typeof right === 'function')) continue;
    if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return false;
    if (isPartOfModule(left) || isPartOfModule(right)) return false;
    // A result may keep the provider that it was computed with.
    if ('assumptions' in left && 'get' in left) continue;
    const compared = counterparts.get(left) ?? new Set();
    if (compared.has(right)) continue;
    counterparts.set(left, compared.add(right));

    const [leftEntries, rightEntries] = [getEntries(left), getEntries(right)];
    if (leftEntries.size !== rightEntries.size) return false;
    for (const [key, value] of leftEntries) {
      if (!rightEntries.has(key)) return false;
      worklist.push([value, rightEntries.get(key)]);
    }
  }
  return true;
}
