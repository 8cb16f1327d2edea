import { LRUCache } from "lru-cache";

/** A map of what was used last, which keeps memory flat on runs of any length. It grows as it fills. */
export function createRecent<Key extends string | number, Value extends {}>(
  maxSize: number,
  sizeOf: (value: Value) => number = () => 1,
): LRUCache<Key, Value> {
  return new LRUCache({ maxSize, sizeCalculation: (value) => Math.min(Math.ceil(sizeOf(value)) || 1, maxSize) });
}
