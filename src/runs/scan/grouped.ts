/** The items under each of their keys, in order. An empty key is none. */
export function groupedBy<T>(items: Iterable<T>, keysOf: (item: T) => string | string[] | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      if (key && !groups.has(key)) groups.set(key, []);
      if (key) groups.get(key)?.push(item);
    }
  }
  return groups;
}
