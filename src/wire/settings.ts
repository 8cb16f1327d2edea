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

const STOP = ["stop", "stopSequences", "stop_sequences"];
const SCHEMA = ["responseJsonSchema", "responseSchema"];
const EFFORTS = ["low", "medium", "high"];
const MOST_STOPS = 4;

/** Notes the rest as dropped. That includes `seed`, which would make the samples of a replay depend on each other. */
export function readSettings({ other = {} }: Params, note: Note): Settings {
  const stops = STOP.flatMap((name) => asList(other[name])).map(asText);
  const json = jsonFormat(other);
  const thinking = asObject(other.thinkingConfig);
  const level = asString(other.reasoning_effort ?? thinking.thinkingLevel ?? thinking.thinking_level)?.toLowerCase();
  const effort = EFFORTS.find((known) => known === level);
  const carried = [
    ...STOP,
    ...["top_p", "topP"],
    ...(json ? ["response_format", "responseMimeType", ...SCHEMA] : []),
    ...(effort ? ["reasoning_effort", "thinkingConfig"] : []),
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
