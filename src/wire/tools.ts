/** Fits tools to what every provider accepts, and reads a reply back in the tools' own terms. */
import type { Input, Reply, Tool } from "../trace/message.ts";
import { asList, asObject, isObject, type JsonObject } from "./json.ts";
import type { Note } from "./pairing.ts";
import { mapSchema, orNull, toJsonSchema } from "./schema.ts";

export type Toolbox = {
  tools: (Tool & { parameters: JsonObject })[];
  /** The name under which a tool is sent. */
  nameOf(name: string): string;
  /** Gives calls their recorded names back, and reads null in an optional argument as absent. */
  restore(reply: Reply): Reply;
};

const VALID_NAME = /^[A-Za-z_][\w-]{0,63}$/;
const MOST_TOOLS = 128;

export function toToolbox({ tools = [], messages }: Input, note: Note): Toolbox {
  const called = new Set(messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ name }) => name)));
  const declared = new Map(tools.map((tool) => [tool.name, tool]));
  if (declared.size < tools.length) note("Dropped tools that were declared twice.");
  const sentNames = validNames(new Set([...declared.keys(), ...called]), note);
  const recordedNames = new Map([...sentNames].map(([recorded, sent]) => [sent, recorded]));
  const nameOf = (name: string) => sentNames.get(name) ?? name;
  return {
    tools: fewEnough([...declared.values()], called, note).map((tool) => ({
      ...tool,
      name: nameOf(tool.name),
      parameters: objectSchema(tool, note),
    })),
    nameOf,
    restore: (reply) => ({
      ...reply,
      toolCalls: reply.toolCalls.map((call) => {
        const name = recordedNames.get(call.name) ?? call.name;
        return { ...call, name, args: withoutNulls(call.args, declared.get(name)?.parameters) };
      }),
    }),
  };
}

function validNames(names: Set<string>, note: Note): Map<string, string> {
  const taken = new Set(names);
  const renamed = new Map<string, string>();
  for (const name of [...names].filter((candidate) => !VALID_NAME.test(candidate))) {
    const stem = name
      .replace(/[^\w-]/g, "_")
      .replace(/^(?![A-Za-z_])/, "_")
      .slice(0, 58);
    let valid = stem;
    for (let n = 2; taken.has(valid); n++) valid = `${stem}_${n}`;
    taken.add(valid);
    renamed.set(name, valid);
    note(`Renamed the tool "${name}" to "${valid}".`);
  }
  return renamed;
}

function fewEnough(tools: Tool[], called: Set<string>, note: Note): Tool[] {
  if (tools.length <= MOST_TOOLS) return tools;
  note(`Dropped the tools beyond ${MOST_TOOLS}, those never called first.`);
  return tools.toSorted((a, b) => Number(called.has(b.name)) - Number(called.has(a.name))).slice(0, MOST_TOOLS);
}

function objectSchema({ name, parameters = {} }: Tool, note: Note): JsonObject {
  const { $schema: _, type = "object", ...schema } = toJsonSchema(parameters);
  if (asList(type).includes("object")) return { type: "object", properties: {}, ...schema };
  note(`Dropped the schema of the tool "${name}", which did not describe an object.`);
  return { type: "object", properties: {} };
}

/** Models write null for "not given", and Groq then rejects the whole reply unless the schema allows it. */
export function withNullableOptionals(parameters: JsonObject): JsonObject {
  return mapSchema(parameters, (schema) => {
    if (!isObject(schema.properties)) return schema;
    const required = asList(schema.required);
    const properties = Object.entries(schema.properties).map(([name, field]) => [
      name,
      required.includes(name) || !isObject(field) ? field : orNull(field),
    ]);
    return { ...schema, properties: Object.fromEntries(properties) };
  });
}

function withoutNulls(value: unknown, schema: unknown): unknown {
  const { properties, required, items } = asObject(schema);
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, items));
  if (!isObject(value) || !isObject(properties)) return value;
  const given = Object.entries(value).filter(([name, field]) => field !== null || asList(required).includes(name));
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field, properties[name])]));
}

/** Both providers want an object, and a recording may hold broken JSON or a custom tool's raw text. */
export function objectArguments(args: unknown, note: Note): JsonObject {
  if (isObject(args) || args === undefined || args === null) return asObject(args);
  note('Wrapped arguments that were not a JSON object as {"input": …}.');
  return { input: args };
}
