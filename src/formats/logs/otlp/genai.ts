/** The messages of a span by each generation of OpenTelemetry's GenAI conventions, respelled as a provider's. */
import * as z from "zod";
import { asText, isObject, type JsonObject } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { isMessage } from "../../shared/messages.ts";
import { listUnder, type SpanEvent } from "./spans.ts";

/** Messages and tools in shapes that `readMessage` and `readTools` take. */
export type Content = { input: unknown[]; output: JsonObject[]; tools: unknown[] };

const { structured } = maybe;
const List = maybe.json(maybe.items);
const Fields = maybe.json(maybe.record);

/** Current: `gen_ai.input.messages`, each a role and typed parts. */
export function partsContent(attributes: JsonObject): Content {
  const list = (key: string) => List.parse(attributes[key]);
  const instructions = list("gen_ai.system_instructions");
  const input = list("gen_ai.input.messages").map(messageOfParts);
  const addsSystem = instructions.length > 0 && input.length > 0 && input[0]?.role !== "system";
  return {
    input: addsSystem ? [messageOfParts({ role: "system", parts: instructions }), ...input] : input,
    // Several output messages are alternatives.
    output: list("gen_ai.output.messages").slice(0, 1).map(messageOfParts),
    tools: list("gen_ai.tool.definitions").map(structured),
  };
}

function messageOfParts(raw: unknown): JsonObject {
  if (!isObject(raw)) return { role: "user", content: raw };
  const { parts, ...message } = raw;
  if (parts === undefined) return message;
  const content = [parts].flat().map(blockOf);
  const holdsResults = content.some((block) => isObject(block) && block.type === "tool_result");
  return { ...message, role: holdsResults ? "user" : message.role, content };
}

// Some instrumentations of the Responses API give a call the id of its item, which no result refers to.
const ITEM_ID = /^fc_[\da-f]{32,}$/;

function blockOf(part: unknown): unknown {
  if (!isObject(part)) return part;
  const { type, id, name, content } = part;
  if (type === "text" || type === "reasoning" || type === "thinking")
    return { type, text: asText(content ?? part.text) };
  if (type === "tool_call")
    return { type: "tool_use", id: ITEM_ID.test(asText(id)) ? undefined : id, name, input: part.arguments };
  if (type === "tool_call_response")
    return { type: "tool_result", tool_use_id: id, name, content: part.response ?? part.result };
  if (part.modality !== "image") return type === "blob" ? `[${asText(part.mime_type)}]` : part;
  return { type: "image", source: { media_type: part.mime_type, data: content, url: part.uri } };
}

const InlinedEvents = maybe.json(maybe.list(z.looseObject({ "event.name": z.string() })));

/** Before that: an event for each message, and `gen_ai.choice` for the reply. */
export function eventsContent(attributes: JsonObject, spanEvents: SpanEvent[]): Content {
  const inlined = InlinedEvents.parse(attributes.events).map((one) => ({ name: one["event.name"], attributes: one }));
  const content: Content = { input: [], output: [], tools: [] };
  for (const { name, attributes: fields } of [...spanEvents, ...inlined]) {
    const body = { ...fields, ...Fields.parse(fields["gen_ai.event.content"]) };
    const [, role] = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(name) ?? [];
    if (role) content.input.push(messageOfEvent(role, body));
    if (name !== "gen_ai.choice" || content.output.length > 0) continue;
    const message = structured(body.message);
    const said = isObject(message) ? { ...body, ...message } : message ? { content: message } : body;
    content.output.push({ ...messageOfEvent("assistant", said), finish_reason: body.finish_reason });
  }
  return content;
}

function messageOfEvent(role: string, { content, tool_calls, id }: JsonObject): JsonObject {
  const value = blocksOrText(content);
  if (isObject(value) && value.parts) return value;
  return { role, content: value, tool_calls: structured(tool_calls), tool_call_id: role === "tool" ? id : undefined };
}

/** A message's content is a string here even when it was a list of blocks, but other JSON is the message's own text. */
export function blocksOrText(content: unknown): unknown {
  if (typeof content !== "string" || !content.startsWith("[")) return content;
  const blocks = List.parse(content);
  const isBlock = ({ type, text, toolUse, toolResult }: JsonObject) =>
    /^(?:text|image|tool_|thinking)/.test(asText(type)) || (text ?? toolUse ?? toolResult);
  return blocks.filter(isObject).some(isBlock) ? blocks : content;
}

/** The oldest: `gen_ai.prompt.N.*` and `gen_ai.completion.N.*`, or each of them whole. */
export function indexedContent(attributes: JsonObject): Content {
  function read(key: string, role: string): JsonObject[] {
    const whole = structured(attributes[key]);
    if (whole === undefined) return listUnder(attributes, key).map((flat) => messageOfFlat(flat, role));
    const messages = [(isObject(whole) && whole.messages) || whole].flat();
    return messages.some(isMessage) ? messages.filter(isObject) : [{ role, content: asText(attributes[key]) }];
  }
  return {
    input: read("gen_ai.prompt", "user"),
    output: read("gen_ai.completion", "assistant").slice(0, 1),
    tools: listUnder(attributes, "llm.request.functions").map((tool) => ({
      ...tool,
      parameters: structured(tool.parameters ?? tool.input_schema),
    })),
  };
}

function messageOfFlat(flat: JsonObject, usualRole: string): JsonObject {
  const name = flat["function_call.name"];
  const calls = listUnder(flat, "tool_calls").map((call) => ({
    name: call["function.name"],
    arguments: call["function.arguments"],
    ...call,
  }));
  return {
    ...flat,
    role: flat.role ?? usualRole,
    content: flat.role === "tool" ? flat.content : blocksOrText(flat.content),
    tool_calls: name ? [{ name, arguments: flat["function_call.arguments"] }] : calls,
  };
}
