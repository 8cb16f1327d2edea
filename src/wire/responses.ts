/** Reads OpenAI's Responses API, where a history is a flat list of items. */
import type { Message, Reply } from "../trace/message.ts";
import { chat } from "./chat.ts";
import type { Answer, Decoder } from "./codec.ts";
import {
  describeServerTool,
  readCall,
  readContent,
  readParams,
  readResult,
  readTools,
  readUsage,
  summaryText,
  toReply,
} from "./content.ts";
import { asList, asObject, asObjects, asString, asText, defined, type JsonObject, nonEmpty } from "./json.ts";

/** Calls that the client runs and answers. The server runs the others within one reply, unless they say otherwise. */
const CLIENT_CALL = /^(function|custom_tool|computer|local_shell|shell|apply_patch)_call$/;

/** These give the model tools, and say nothing. */
const TOOL_LISTS = new Set<unknown>(["additional_tools", "tool_search_output", "mcp_list_tools"]);

function message(raw: unknown): Message[] {
  const item = asObject(raw);
  const type = asString(item.type) ?? "message";
  if (type === "message") return isReference(raw) ? [] : chat.message(raw);
  if (type.endsWith("_call_output")) return [readOutput(item)];
  if (type === "compaction") return [{ role: "user", text: summaryText("It is encrypted.") }];
  if (type === "reasoning")
    return thinking(readContent([...asList(item.summary), ...asList(item.content)]).texts.join("\n"));
  const isClients = item.execution === "client";
  if (type === "tool_search_output" && isClients) return [readResult(item, namesOf(item.tools))];
  const [, name] = (isClients ? /^(\w+)_call$/ : CLIENT_CALL).exec(type) ?? [];
  if (name === undefined) return /_call$|^mcp_approval/.test(type) ? thinking(describeServerTool(item)) : [];
  return [{ role: "assistant", text: "", toolCalls: [readCall({ name, args: argumentsOf(item), ...item })] }];
}

/** An item that the server holds, given by its id alone. */
export function isReference(raw: unknown): raw is { id: string } {
  const { type, id, role } = asObject(raw);
  return typeof id === "string" && (type ?? (role ? "message" : "item_reference")) === "item_reference";
}

export function thinking(reasoning: string): Message[] {
  return reasoning ? [{ role: "assistant", text: "", reasoning }] : [];
}

/** The tools that a search found. Their schemas are among the request's tools. */
function namesOf(tools: unknown): string {
  return (readTools(tools) ?? []).map(({ name }) => name).join("\n");
}

/** Computer use once had one action to a call, and now has a list. */
function argumentsOf({ action, actions, operation }: JsonObject): unknown {
  const listed = asObjects(actions);
  return listed.length > 1 ? { actions } : (listed[0] ?? action ?? operation);
}

function readOutput(item: JsonObject): Message {
  const isScreenshot = "image_url" in asObject(item.output);
  return readResult(item, isScreenshot ? [{ ...asObject(item.output), type: "input_image" }] : item.output);
}

/** One reply comes as several items: its reasoning, its text and each call. Other formats hold it as one message. */
export function joinAssistantItems(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const next of messages) {
    const last = joined.at(-1);
    if (last?.role !== "assistant" || next.role !== "assistant") joined.push(next);
    else {
      joined[joined.length - 1] = defined<Message>({
        role: "assistant",
        text: [last.text, next.text].filter(Boolean).join("\n"),
        reasoning: asString([last.reasoning, next.reasoning].filter(Boolean).join("\n")),
        toolCalls: nonEmpty([...(last.toolCalls ?? []), ...(next.toolCalls ?? [])]),
      });
    }
  }
  return joined;
}

/** The reply that the messages of its items add up to. */
export function replyOfItems(items: Message[], finish: string | undefined): Reply {
  const [said] = joinAssistantItems(items.filter(({ role }) => role === "assistant"));
  return toReply(
    { texts: [said?.text ?? ""], thoughts: [said?.reasoning ?? ""], calls: said?.toolCalls ?? [] },
    finish,
  );
}

function reply(body: JsonObject): Answer {
  const finish = asString(asObject(body.incomplete_details).reason) ?? asString(body.status);
  return defined({
    reply: "output" in body ? replyOfItems(asList(body.output).flatMap(message), finish) : undefined,
    usage: readUsage(body.usage),
    modelVersion: asString(body.model),
    responseId: asString(body.id),
  });
}

/** The closing event repeats the whole reply. Without it, the reply is the items and fragments so far. */
function merge(events: JsonObject[]): JsonObject {
  const items = new Map<unknown, JsonObject>();
  let body: JsonObject = {};
  for (const event of events) {
    const index = event.output_index ?? 0;
    const item = items.get(index) ?? { role: "assistant" };
    if (event.response) body = { ...asObject(event.response) };
    else if (event.item) items.set(index, asObject(event.item));
    else if (event.type === "error") body.error = event.error ?? event;
    else if (event.type === "response.output_text.delta") {
      items.set(index, { ...item, content: (asString(item.content) ?? "") + asText(event.delta) });
    } else if (event.type === "response.function_call_arguments.delta") {
      items.set(index, { ...item, arguments: asText(item.arguments) + asText(event.delta) });
    }
  }
  return asObjects(body.output).length > 0 || items.size === 0 ? body : { ...body, output: [...items.values()] };
}

export const responses: Decoder = {
  message,
  tools: readTools,
  usage: readUsage,
  request(body) {
    const instructions = body.instructions ? chat.message({ role: "system", content: body.instructions }) : [];
    const messages = [...instructions, ...joinAssistantItems(asList(body.input).flatMap(message))];
    const added = asObjects(body.input).flatMap(({ type, tools }) => (TOOL_LISTS.has(type) ? asList(tools) : []));
    return defined({
      input: defined({ messages, tools: readTools([...asList(body.tools), ...added]), params: readParams(body) }),
      model: asString(body.model),
      continues: asString(body.previous_response_id),
    });
  },
  reply,
  merge,
};
