/** The messages of a span by each generation of OpenTelemetry's GenAI conventions, respelled as a provider's. */
import { asList, asObject, asObjects, asText, type JsonObject } from "../../../wire/json.ts";
import { isMessage } from "../../shared/messages.ts";
import type { Content } from "./content.ts";
import { listUnder, type SpanEvent, structured } from "./spans.ts";

/** Current: `gen_ai.input.messages`, each a role and typed parts. */
export function partsContent(attributes: JsonObject): Content {
  const list = (key: string) => asList(structured(attributes[key]));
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
  const { parts, ...message } = asObject(raw);
  if (parts === undefined) return typeof raw === "string" ? { role: "user", content: raw } : message;
  const content = asList(parts).map(blockOf);
  const holdsResults = content.some((block) => asObject(block).type === "tool_result");
  return { ...message, role: holdsResults ? "user" : message.role, content };
}

function blockOf(raw: unknown): unknown {
  const part = asObject(raw);
  const { type, id, name, content } = part;
  if (type === "text" || type === "reasoning" || type === "thinking")
    return { type, text: asText(content ?? part.text) };
  if (type === "tool_call") return { type: "tool_use", id, name, input: part.arguments };
  if (type === "tool_call_response")
    return { type: "tool_result", tool_use_id: id, name, content: part.response ?? part.result };
  if (part.modality !== "image") return type === "blob" ? `[${asText(part.mime_type)}]` : raw;
  return { type: "image", source: { media_type: part.mime_type, data: content, url: part.uri } };
}

/** Before that: an event for each message, and `gen_ai.choice` for the reply. */
export function eventsContent(attributes: JsonObject, spanEvents: SpanEvent[]): Content {
  const inlined = asObjects(structured(attributes.events)).map((event) => ({
    name: asText(event["event.name"]),
    attributes: event,
  }));
  const content: Content = { input: [], output: [], tools: [] };
  for (const { name, attributes: fields } of [...spanEvents, ...inlined]) {
    const body = { ...fields, ...asObject(structured(fields["gen_ai.event.content"])) };
    const [, role] = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(name) ?? [];
    if (role) content.input.push(messageOfEvent(role, body));
    if (name !== "gen_ai.choice" || content.output.length > 0) continue;
    const message = structured(body.message);
    const said =
      Array.isArray(message) || typeof message === "string" ? { content: message } : { ...body, ...asObject(message) };
    content.output.push({ ...messageOfEvent("assistant", said), finish_reason: body.finish_reason });
  }
  return content;
}

function messageOfEvent(role: string, { content, tool_calls, id }: JsonObject): JsonObject {
  const value = blocksOrText(content);
  if (asObject(value).parts) return asObject(value);
  return { role, content: value, tool_calls: structured(tool_calls), tool_call_id: role === "tool" ? id : undefined };
}

/** A message's content is a string here even when it was a list of blocks, but other JSON is the message's own text. */
function blocksOrText(content: unknown): unknown {
  const value = typeof content === "string" && content.startsWith("[") ? structured(content) : content;
  const isBlock = ({ type, text, toolUse, toolResult }: JsonObject) =>
    /^(?:text|image|tool_|thinking)/.test(asText(type)) || (text ?? toolUse ?? toolResult);
  return typeof content !== "string" || asObjects(value).some(isBlock) ? value : content;
}

/** The oldest: `gen_ai.prompt.N.*` and `gen_ai.completion.N.*`, or each of them whole. */
export function indexedContent(attributes: JsonObject): Content {
  function read(key: string, role: string): unknown[] {
    const whole = structured(attributes[key]);
    if (whole === undefined) return listUnder(attributes, key).map((flat) => messageOfFlat(flat, role));
    const messages = asList(asObject(whole).messages ?? whole);
    return messages.some(isMessage) ? messages : [{ role, content: asText(attributes[key]) }];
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
