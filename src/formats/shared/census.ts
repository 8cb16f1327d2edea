/** Finds replies, tool calls and results by their look, whatever the format, to check an importer against its file. */
import type { Message } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { isObject, type JsonObject } from "../../wire/json.ts";

const NOUNS = {
  reply: ["model reply", "model replies"],
  call: ["tool call", "tool calls"],
  result: ["tool result", "tool results"],
  prompt: ["message to the model", "messages to the model"],
  stranger: ["message of no known role", "messages of no known role"],
} as const;

export type Kind = keyof typeof NOUNS;

/** `key` tells it from others of its kind: an id, or else a call's name or a reply's text. */
export type Sighting = { kind: Kind; key?: string };

export type Census = Record<Kind, number>;

const NAMES = ["name", "tool", "toolName", "tool_name", "function_name"];
const ARGUMENTS = ["arguments", "args", "input", "tool_input"];
const CALL_IDS = ["call_id", "callId", "callID", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId"];
const OUTPUTS = ["content", "output", "result", "observation"];

// What the provider runs by itself is part of its reply.
const SERVER_TOOL = /^(?:server|mcp)_|_tool_result$/;

const firstString = (object: JsonObject, keys: string[]) =>
  keys.map((key) => object[key]).find((value): value is string => typeof value === "string" && value !== "");
const has = (object: JsonObject, keys: string[]) => keys.some((key) => (object[key] ?? undefined) !== undefined);

function sight(object: JsonObject, holder: JsonObject): Sighting | undefined {
  const [name, callId] = [firstString(object, NAMES), firstString(object, CALL_IDS)];
  if (name && has(object, ARGUMENTS)) {
    const id = callId ?? firstString(holder.function === object ? holder : object, ["id"]);
    return { kind: "call", key: id ?? name };
  }
  if (object.functionResponse || object.role === "tool" || (callId && has(object, OUTPUTS)))
    return { kind: "result", key: callId };
  const speaker = firstString(object, ["role", "from", "source", "type"]) ?? "";
  if (/^\W*(?:assistant|model|ai|gpt|gemini)\W*$/i.test(speaker) || (object.source === "agent" && object.message))
    return { kind: "reply", key: firstString(object, ["content"])?.trim() };
  // A record of the type `system` is a notice as a rule, and no prompt.
  const isPrompt = /^(?:user|human|developer)$/.test(speaker) || object.role === "system";
  return isPrompt && object.content ? { kind: "prompt" } : undefined;
}

export function sightingsIn(value: unknown): Sighting[] {
  const found: Sighting[] = [];
  function visit(inner: unknown, holder: JsonObject, isInMessage: boolean): void {
    if (Array.isArray(inner)) for (const item of inner) visit(item, holder, isInMessage);
    if (!isObject(inner) || (typeof inner.type === "string" && SERVER_TOOL.test(inner.type))) return;
    const seen = sight(inner, holder);
    const isMessage = seen?.kind === "reply" || seen?.kind === "prompt";
    if (seen && !(isMessage && isInMessage)) found.push(seen);
    // Arguments and results may hold anything.
    if (!seen || isMessage) for (const key in inner) visit(inner[key], inner, isInMessage || isMessage);
  }
  visit(value, {}, false);
  return found;
}

/** The sightings that none of these messages accounts for. */
export function missingFrom(messages: Message[], sightings: Sighting[]): Sighting[] {
  const having = (role: Message["role"]) => messages.filter((message) => message.role === role);
  const keys: Record<Kind, unknown[]> = {
    reply: having("assistant").map(({ text }) => text.trim()),
    call: messages.flatMap(({ toolCalls = [] }) => toolCalls.flatMap(({ id, name }) => [id, name])),
    result: having("tool").map(({ callId }) => callId),
    prompt: messages,
    stranger: [],
  };
  return sightings.filter(({ kind, key }) => (key ? !keys[kind].includes(key) : keys[kind].length === 0));
}

export function takeCensus(
  sightings: Sighting[],
  census: Census = { reply: 0, call: 0, result: 0, prompt: 0, stranger: 0 },
): Census {
  for (const { kind } of sightings) census[kind]++;
  return census;
}

/** `2 model replies, 1 tool call`, or nothing for an empty census. */
export function describeCensus(census: Census): string {
  const kinds = (Object.keys(NOUNS) as Kind[]).filter((kind) => census[kind] > 0);
  return kinds.map((kind) => counted(census[kind], NOUNS[kind][0], NOUNS[kind][1])).join(", ");
}
