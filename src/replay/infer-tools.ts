/** Many logs keep the calls and not the tools. A model cannot call what it is not offered, so they are made up again. */
import type { Tool, ToolCall } from "../trace/message.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import { objectArguments } from "../wire/tools.ts";

const DEEPEST = 6;

/** An argument is required if every call has it. */
export function inferTools(calls: ToolCall[]): Tool[] {
  const seen = new Map<string, JsonObject[]>();
  for (const { name, args } of calls) {
    const earlier = seen.get(name) ?? [];
    earlier.push(objectArguments(args, () => {}));
    seen.set(name, earlier);
  }
  return [...seen].map(([name, examples]) => ({ name, parameters: schemaOf(examples, 0) }));
}

function schemaOf(examples: unknown[], depth: number): JsonObject {
  const values = examples.filter((value) => value !== null && value !== undefined);
  const [type, ...others] = new Set(values.map((value) => (Array.isArray(value) ? "array" : typeof value)));
  if (type === undefined || others.length > 0 || depth > DEEPEST) return {};
  if (type === "array") return { type, items: schemaOf(values.flat(), depth + 1) };
  if (type !== "object") return { type };
  const objects = values.filter(isObject);
  const names = [...new Set(objects.flatMap(Object.keys))];
  const examplesOf = (name: string) => objects.map((object) => (Object.hasOwn(object, name) ? object[name] : null));
  return {
    type,
    properties: Object.fromEntries(names.map((name) => [name, schemaOf(examplesOf(name), depth + 1)])),
    required: names.filter((name) => !examplesOf(name).includes(null)),
  };
}
