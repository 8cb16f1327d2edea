/** What a home-made record says came back: a provider's body, a message or plain text, and the calls read from it. */
import type { ToolResult } from "../../../trace/events.ts";
import type { ToolCall, Usage } from "../../../trace/message.ts";
import type { Answer } from "../../../wire/codec.ts";
import { readArguments, readCall } from "../../../wire/content.ts";
import { DECODERS, decodeReply, dialectOfReply } from "../../../wire/decode.ts";
import { asText, defined, isObject, type JsonObject, nonEmpty, without } from "../../../wire/json.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { isMessage, readMessage, replyOfMessages, textOf, usageOf } from "../../shared/messages.ts";
import type { Fields } from "./fields.ts";

export type Response = Answer & { results?: ToolResult[] };

export function readResponse(fields: Fields, record: JsonObject): Response {
  const logged = readCalls(fields.tool_calls, fields.args);
  // With nothing else to be the reply, `result` is the call's result rather than a tool's.
  const isResultReply = fields.reply === undefined && logged.length === 0;
  const status = maybe.number.parse(fields.status);
  const answer = readAnswer(isResultReply ? fields.result : fields.reply, status);
  const usage = answer.usage ?? readUsage(fields.usage) ?? readUsage(record);
  const text = answer.reply?.text ?? "";
  const toolCalls = nonEmpty(answer.reply?.toolCalls ?? []) ?? logged;

  if (text === "" && toolCalls.length === 0) {
    const error =
      answer.error ??
      (fields.error ? readError(fields.error === true ? "The call failed." : fields.error, status) : undefined);
    return { ...answer, reply: error ? undefined : answer.reply, error, usage };
  }
  // The model did answer. A bare flag then says that its action could not be parsed, and a text that the action failed.
  if (fields.error === true) {
    return { ...answer, reply: { toolCalls: [], ...answer.reply, text, finish: "malformed" }, usage };
  }
  const results = readResults(isResultReply ? undefined : fields.result, fields.error, toolCalls);
  return { ...answer, reply: { ...answer.reply, text, toolCalls }, usage, results };
}

/** What an HTTP client, or a logger of one, puts around a body. */
const Envelope = maybe.object({
  status_code: maybe.number,
  status: maybe.number,
  body: maybe.anything,
  data: maybe.anything,
  json: maybe.anything,
});

function readAnswer(raw: unknown, knownStatus?: number): Answer {
  if (raw === undefined || raw === null) return {};
  const envelope = Envelope.parse(raw);
  const status = envelope.status_code ?? envelope.status ?? knownStatus;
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
  const items = maybe.items.parse(raw);
  const body = maybe.record.parse(raw);
  const usage = readUsage(body.usage ?? body.usage_metadata);
  if (items.some(isMessage)) {
    const messages = items.filter(isObject).map((item) => (item.parts ? { ...item, role: "model" } : item));
    return { reply: replyOfMessages(messages.flatMap(readMessage)), usage };
  }
  // The older Gemini SDK wraps its result.
  if (isObject(body.response)) return readAnswer(body.response);

  const calls = readCalls(body.tool_calls ?? body.toolCalls ?? body.function_calls ?? body.functionCalls);
  const content = Array.isArray(raw)
    ? raw
    : (body.content ?? body.text ?? body.output_text ?? body.completion ?? body.response);
  const isOwnJson = (content === undefined && calls.length === 0) || "action" in body;
  const reply = replyOfMessages(readMessage({ role: "assistant", content: isOwnJson ? asText(raw) : content }));
  return { reply: calls.length > 0 ? { ...reply, toolCalls: calls } : reply, usage };
}

const Entries = maybe.json(maybe.items);

const NAME_KEYS = ["name", "tool", "tool_name", "toolName", "function", "action", "type"];
const ARGS_KEYS = ["args", "arguments", "input", "parameters", "params", "tool_input"];

/** `args` is for a record that gives its one call as a name, with the arguments in a field of their own. */
function readCalls(raw: unknown, args?: unknown): ToolCall[] {
  return Entries.parse(raw).flatMap((entry): ToolCall[] => {
    if (!isObject(entry)) return typeof entry === "string" && entry ? [{ name: entry, args: readArguments(args) }] : [];
    const call = maybe.record.parse(entry.functionCall ?? entry.function_call ?? entry);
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
  const id = maybe.string.parse(call.call_id ?? call.tool_call_id ?? call.toolCallId ?? (argsKey && call.id));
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
    const {
      content,
      output = content,
      result: value = output,
      is_error,
      isError = is_error,
    } = maybe.record.parse(result);
    const text = value === undefined ? asText(result) : textOf(value);
    return defined({ callId: calls[at]?.id, name: calls[at]?.name, text, isError: isError === true || undefined });
  });
}

function readUsage(raw: unknown): Usage | undefined {
  if (!isObject(raw)) return undefined;
  const loose = {
    input: maybe.number.parse(raw.promptTokens ?? raw.inputTokens ?? raw.tokens_in ?? raw.input ?? raw.prompt),
    output: maybe.number.parse(
      raw.completionTokens ?? raw.outputTokens ?? raw.tokens_out ?? raw.output ?? raw.completion,
    ),
  };
  return DECODERS.chat.usage(raw) ?? usageOf(loose) ?? DECODERS.gemini.usage(raw);
}
