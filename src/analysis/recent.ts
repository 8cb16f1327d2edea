/** A map that forgets what has not been used for a long time, which keeps memory flat on runs of any length. */
export type Recent<Key, Value> = {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): void;
};

/** It holds at least the latest entries that weigh `capacity` together, and at most twice that. */
export function createRecent<Key, Value>(
  capacity: number,
  weigh: (value: Value) => number = () => 1,
): Recent<Key, Value> {
  let young = new Map<Key, Value>();
  let old: Map<Key, Value> | undefined;
  let weight = 0;

  function set(key: Key, value: Value): void {
    if (weight >= capacity) [old, young, weight] = [young, new Map(), 0];
    if (!young.has(key)) weight += weigh(value);
    young.set(key, value);
  }

  function get(key: Key): Value | undefined {
    const value = young.get(key) ?? old?.get(key);
    if (value !== undefined && old && !young.has(key)) set(key, value);
    return value;
  }

  return { get, set };
}
