/** What a home-made record says came back: a provider's body, a message or plain text, and the calls read from it. */
import type { ToolResult } from "../../../trace/events.ts";
import type { ToolCall } from "../../../trace/message.ts";
import type { Answer } from "../../../wire/codec.ts";
import { readArguments, readCall } from "../../../wire/content.ts";
import { decodeReply, dialectOfReply } from "../../../wire/decode.ts";
import {
  asList,
  asNumber,
  asObject,
  asString,
  asText,
  defined,
  isObject,
  type JsonObject,
  without,
} from "../../../wire/json.ts";
import { readError } from "../../shared/errors.ts";
import { roleNamed } from "../../shared/frameworks.ts";
import * as maybe from "../../shared/maybe.ts";
import { isMessage, readMessage, readUsage, replyOfMessages, textOf } from "../../shared/messages.ts";
import type { Fields } from "./fields.ts";

export type Response = Answer & { results?: ToolResult[] };

export function readResponse(fields: Fields, record: JsonObject): Response {
  const logged = readCalls(fields.tool_calls, fields.args);
  // With nothing else to be the reply, `result` is the call's result rather than a tool's.
  const isResultReply = fields.reply === undefined && logged.length === 0;
  const status = asNumber(fields.status);
  const answer = readAnswer(isResultReply ? fields.result : fields.reply, status);
  const { reply = { text: "", toolCalls: [] }, error, modelVersion, responseId } = answer;
  const counts = answer.usage ?? readUsage(fields.usage) ?? readUsage(record);
  // Libraries write 0 for a model whose price they do not know.
  const dollars = asNumber(fields.cost);
  const usage = dollars ? { ...counts, dollars } : counts;

  if (reply.text === "" && reply.toolCalls.length + logged.length === 0) {
    const failure = fields.error === true ? "The call failed." : fields.error;
    const cause = error ?? (failure ? readError(failure, status) : undefined);
    return { reply: cause ? undefined : answer.reply, error: cause, usage, modelVersion, responseId };
  }
  // The model did answer. A bare flag then says that its action could not be parsed, and a text that the action failed.
  if (fields.error === true)
    return { reply: { ...reply, finish: "malformed" }, error, usage, modelVersion, responseId };
  if (reply.toolCalls.length === 0) reply.toolCalls = logged;
  const results = readResults(isResultReply ? undefined : fields.result, fields.error, reply.toolCalls);
  return { reply, error, usage, modelVersion, responseId, results };
}

function readAnswer(raw: unknown, knownStatus?: number): Answer {
  if (raw === undefined || raw === null) return {};
  // What an HTTP client, or a logger of one, puts around a body.
  const envelope = asObject(raw);
  const status = asNumber(envelope.status_code) ?? asNumber(envelope.status) ?? knownStatus;
  const wrapped = envelope.body ?? (status && (envelope.data ?? envelope.json));
  if (wrapped) return readAnswer(wrapped, status);
  if (status !== undefined && status >= 400) return { error: readError(raw, status) };

  const json = maybe.structured(raw);
  const isStream = typeof raw === "string" && /^\s*(?:data|event): ?\S/.test(raw);
  if (isStream || isProviderBody(json) || isErrorBody(raw, json)) {
    const answer = decodeReply(isStream ? raw : json);
    if (answer.reply || answer.error) return answer;
  }
  return typeof raw === "string" ? { reply: { text: raw, toolCalls: [] } } : readLooseAnswer(raw);
}

function isProviderBody(json: unknown): boolean {
  return dialectOfReply(json) !== undefined || (isObject(json) && isMessage(json.message));
}

/** In a string, `{"error": "text"}` is more likely something that the model wrote. */
function isErrorBody(raw: unknown, json: unknown): boolean {
  if (!isObject(json) || !json.error) return false;
  const { error, ...others } = without(json, ["type", "request_id"]);
  return Object.keys(others).length === 0 && (isObject(error) || typeof raw !== "string");
}

/** A message, a list of content blocks, `{text, toolCalls}`, or else the JSON that the model itself wrote. */
function readLooseAnswer(raw: unknown): Answer {
  const items = asList(raw);
  const body = asObject(raw);
  // A list of one choice.
  if (Array.isArray(raw) && raw.length === 1 && asObject(raw[0]).tool_calls) return readAnswer(raw[0]);
  const usage = readUsage(body.usage ?? body.usage_metadata);
  if (items.some(isMessage)) {
    const messages = items.filter(isObject).map(asReply);
    return { reply: replyOfMessages(messages.flatMap(readMessage)), usage };
  }
  // The older Gemini SDK wraps its result.
  if (isObject(body.response)) return readAnswer(body.response);

  const calls = readCalls(body.tool_calls ?? body.toolCalls ?? body.function_calls ?? body.functionCalls);
  const content = Array.isArray(raw)
    ? raw
    : (body.content ?? body.text ?? body.output_text ?? body.completion ?? body.response ?? (calls[0] && body.message));
  const isOwnJson = (content === undefined && calls.length === 0) || "action" in body;
  const reply = replyOfMessages(readMessage({ role: "assistant", content: isOwnJson ? asText(raw) : content }));
  return { reply: calls.length > 0 ? { ...reply, toolCalls: calls } : reply, usage };
}

/** What a call gave back is the model's, unless its role plainly says otherwise. */
function asReply(message: JsonObject): JsonObject {
  const isStrange = typeof message.role === "string" && !roleNamed(message.role) && !message.tool_call_id;
  return message.parts || isStrange ? { ...message, role: "model" } : message;
}

const NAME_KEYS = ["name", "tool", "tool_name", "toolName", "function", "action", "type"];
const ARGS_KEYS = ["args", "arguments", "input", "parameters", "params", "tool_input"];

/** `args` is for a record that gives its one call as a name, with the arguments in a field of their own. */
function readCalls(raw: unknown, args?: unknown): ToolCall[] {
  return asList(maybe.structured(raw)).flatMap((entry): ToolCall[] => {
    if (!isObject(entry)) return typeof entry === "string" && entry ? [{ name: entry, args: readArguments(args) }] : [];
    const call = asObject(entry.functionCall ?? entry.function_call ?? entry.tool_call ?? entry);
    return isObject(call.function) ? [readCall(call)] : readFlatCall(call);
  });
}

/** `{name, args}`, `{action: "click", selector}` or `{click: {selector}}`. */
function readFlatCall(call: JsonObject): ToolCall[] {
  const nameKey = NAME_KEYS.find((key) => typeof call[key] === "string" && call[key]);
  if (nameKey === undefined) {
    const [first, ...others] = Object.entries(call);
    if (!first) return [];
    return [
      others.length === 0 && isObject(first[1]) ? { name: first[0], args: first[1] } : { name: "action", args: call },
    ];
  }
  const argsKey = ARGS_KEYS.find((key) => key in call);
  // Among loose arguments, `id` may well be one of them.
  const id = asString(call.call_id ?? call.tool_call_id ?? call.toolCallId ?? (argsKey && call.id));
  const args = argsKey
    ? readArguments(call[argsKey])
    : without(call, [nameKey, "call_id", "tool_call_id", "toolCallId"]);
  return [defined({ id, name: asText(call[nameKey]), args })];
}

function readResults(raw: unknown, error: unknown, calls: ToolCall[]): ToolResult[] | undefined {
  if (error) return [defined({ name: calls[0]?.name, text: asText(error), isError: true })];
  if (raw === undefined || raw === null) return undefined;
  const each = Array.isArray(raw) && raw.length === calls.length ? raw : [raw];
  return each.map((result, at) => {
    const { content, output = content, result: value = output, is_error, isError = is_error } = asObject(result);
    const text = value === undefined ? asText(result) : textOf(value);
    return defined({ callId: calls[at]?.id, name: calls[at]?.name, text, isError: isError === true || undefined });
  });
}
