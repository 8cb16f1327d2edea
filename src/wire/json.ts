/**
 * Reading JSON that may hold anything. A decoder never rejects a body: one odd field must not cost a whole turn,
 * so what has the wrong type reads as absent.
 */

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** A lone value counts as a list of one. */
export function asList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

export function asObjects(value: unknown): JsonObject[] {
  return asList(value).filter(isObject);
}

/** An empty string counts as absent. */
export function asString(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

/** A string as it is, anything else as JSON. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string, revive?: (name: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, revive);
  } catch {
    return undefined;
  }
}

/** Leaves out the fields that are undefined, so that equal data compares and hashes as equal. */
export function defined<T extends object>(fields: T): T {
  const kept = {} as T;
  for (const name in fields) if (fields[name] !== undefined) kept[name] = fields[name];
  return kept;
}

/** Undefined in place of an empty list or object. */
export function nonEmpty<T extends object>(value: T): T | undefined {
  return (Array.isArray(value) ? value : Object.keys(value)).length > 0 ? value : undefined;
}

export function without(object: JsonObject, names: readonly string[]): JsonObject {
  const kept = Object.keys(object).filter((name) => !names.includes(name) && object[name] !== null);
  return Object.fromEntries(kept.map((name) => [name, object[name]]));
}

export function inCamelCase(object: JsonObject): JsonObject {
  const camel = (name: string) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [camel(name), value]));
}

/** The sum of the counts that were reported, or undefined if none was. */
export function sumOf(...values: unknown[]): number | undefined {
  const counts = values.map(asNumber).filter((count) => count !== undefined);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}
