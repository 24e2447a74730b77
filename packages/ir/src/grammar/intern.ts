const keys: Record<string, 0> = Object.create(null);

/** Returns `text` as the engine stores property keys and literals, so that comparing it with one compares pointers. */
export function internString(text: string): string {
  keys[text] = 0;
  const [key] = Object.keys(keys);
  Reflect.deleteProperty(keys, text);
  return key!;
}
