/** The settings beyond `Params`' own that shape a reply and that both providers have, under whichever name. */
import type { Params } from "../trace/message.ts";
import { asList, asNumber, asObject, asString, asText, isObject, type JsonObject, nonEmpty } from "./json.ts";
import type { Note } from "./pairing.ts";
import { toJsonSchema } from "./schema.ts";

export type Settings = {
  stop?: string[];
  /** The reply must be JSON, of this schema if there is one. */
  json?: { schema?: JsonObject };
  effort?: string;
  topP?: number;
};

export const STOP_NAMES = ["stop", "stopSequences", "stop_sequences"];
const SCHEMA = ["responseJsonSchema", "responseSchema"];
export const EFFORT_NAMES = ["reasoning_effort", "reasoning", "thinkingConfig"];
const EFFORTS = ["none", "low", "medium", "high"];
const MOST_STOPS = 4;

/** Notes the rest as dropped. That includes `seed`, which would make the samples of a replay depend on each other. */
export function readSettings({ other = {} }: Params, note: Note): Settings {
  const stops = STOP_NAMES.flatMap((name) => asList(other[name])).map(asText);
  const json = jsonFormat(other);
  const thinking = asObject(other.thinkingConfig);
  const named = other.reasoning_effort ?? asObject(other.reasoning).effort;
  const level = asString(named ?? thinking.thinkingLevel ?? thinking.thinking_level)?.toLowerCase();
  const effort = EFFORTS.find((known) => known === level);
  const carried = [
    ...STOP_NAMES,
    ...["top_p", "topP"],
    ...(json ? ["response_format", "responseMimeType", ...SCHEMA] : []),
    ...(effort ? EFFORT_NAMES : []),
  ];
  const dropped = Object.keys(other).filter((name) => !carried.includes(name));
  if (dropped.length > 0) note(`Dropped the settings: ${dropped.join(", ")}.`);
  if (stops.length > MOST_STOPS) note(`Dropped the stop sequences beyond ${MOST_STOPS}.`);
  return { stop: nonEmpty(stops.slice(0, MOST_STOPS)), json, effort, topP: asNumber(other.top_p ?? other.topP) };
}

function jsonFormat(other: JsonObject): Settings["json"] {
  const format = asObject(other.response_format);
  if (!asText(format.type).startsWith("json") && other.responseMimeType !== "application/json") return undefined;
  const schema = [asObject(format.json_schema).schema, ...SCHEMA.map((name) => other[name])].find(isObject);
  return { schema: schema && toJsonSchema(schema) };
}
