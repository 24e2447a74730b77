/** Returns a function that calls `create` once for each key. */
export function memoize<Key, Result>(create: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, create(key));
    return results.get(key)!;
  };
}

/** Returns a function that numbers its arguments from 0, in the order in which it first sees them. */
export function createIdAllocator(): (object: object) => number {
  let nextId = 0;
  return memoize(() => nextId++);
}
