/** Reads OpenAI's chat completions, as Groq and other compatible servers also speak them. */
import type { Message } from "../trace/message.ts";
import type { Answer, Decoder } from "./codec.ts";
import {
  type Content,
  readCall,
  readContent,
  readParams,
  readResult,
  readTools,
  readUsage,
  toMessages,
  toReply,
} from "./content.ts";
import { asList, asNumber, asObject, asObjects, asString, asText, defined, isObject, type JsonObject } from "./json.ts";

const ROLES = new Map<unknown, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["model", "assistant"],
]);

function contentOf(raw: JsonObject): Content {
  const content = readContent(raw.content ?? raw.refusal);
  const reasoning = asString(raw.reasoning) ?? asString(raw.reasoning_content) ?? asString(raw.thinking);
  if (reasoning) content.thoughts.push(reasoning);
  const calls = asObjects(raw.tool_calls ?? raw.function_call);
  // Some clients keep a call both as a block and in `tool_calls`.
  if (calls.length > 0) content.calls = calls.map(readCall);
  return content;
}

function message(raw: unknown): Message[] {
  if (!isObject(raw)) return typeof raw === "string" ? [{ role: "user", text: raw }] : [];
  // `function` is the older name, which OpenAI still takes.
  if (raw.role === "tool" || raw.role === "function") return [readResult(raw, raw.content)];
  const role = ROLES.get(raw.role);
  const messages = toMessages(role ?? "user", contentOf(raw), role ? undefined : asString(raw.role));
  const callId = asString(raw.tool_call_id);
  if (callId === undefined || messages.length > 1) return messages;
  return [defined({ ...readResult(raw, raw.content), sentAs: asString(raw.role) })];
}

// Ollama's own API has the message and the counts at the top, and no list of choices.
function choicesOf(body: JsonObject): JsonObject[] {
  return asObjects(body.choices ?? (isObject(body.message) ? { ...body, finish_reason: body.done_reason } : undefined));
}

function countsOf({ usage, x_groq, prompt_eval_count, eval_count }: JsonObject): unknown {
  const ollama =
    eval_count === undefined ? undefined : { prompt_tokens: prompt_eval_count, completion_tokens: eval_count };
  return usage ?? asObject(x_groq).usage ?? ollama;
}

function reply(body: JsonObject): Answer {
  const [choice] = choicesOf(body);
  const said = isObject(choice?.message) ? choice.message : { content: choice?.text };
  return defined({
    reply: choice && toReply(contentOf(said), asString(choice.finish_reason)),
    usage: readUsage(countsOf(body)),
    modelVersion: asString(body.model),
    responseId: asString(body.id),
  });
}

type CallSoFar = { index?: number; id?: string; name: string; arguments: string; extra_content?: unknown };

function addFragment(calls: CallSoFar[], fragment: JsonObject): void {
  const [index, id] = [asNumber(fragment.index), asString(fragment.id)];
  // Some servers send no index, and some send 0 for every call; there, a new id starts a new call.
  let call = calls.findLast((open) => (index ?? open.index) === open.index && (id ?? open.id) === (open.id ?? id));
  const { name, arguments: piece } = asObject(fragment.function);
  // Ollama sends each call whole, with neither.
  if (!call || (isObject(piece) && call.arguments !== "")) {
    call = { index, name: "", arguments: "" };
    calls.push(call);
  }
  call.id ??= id;
  call.extra_content ??= fragment.extra_content;
  if (name !== call.name) call.name += asText(name);
  call.arguments += asText(piece);
}

function merge(events: JsonObject[]): JsonObject {
  const choices = events.flatMap(choicesOf).filter((choice) => !choice.index);
  const deltas = choices.map((choice) => asObject(choice.delta ?? choice.message ?? { content: choice.text }));
  const calls: CallSoFar[] = [];
  for (const delta of deltas) {
    for (const fragment of asObjects(delta.tool_calls)) addFragment(calls, fragment);
    if (isObject(delta.function_call)) addFragment(calls, { function: delta.function_call });
  }
  const said = {
    content: deltas.map((delta) => asText(delta.content ?? delta.refusal)).join(""),
    reasoning: deltas.map((delta) => asText(delta.reasoning ?? delta.reasoning_content ?? delta.thinking)).join(""),
    tool_calls: calls,
  };
  const finish_reason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
  return {
    choices: choices.length > 0 ? [{ message: said, finish_reason }] : [],
    id: events.find((event) => event.id)?.id,
    model: events.find((event) => event.model)?.model,
    usage: events.map(countsOf).findLast(isObject),
    error: events.map((event) => event.error ?? asObject(event.x_groq).error).find(Boolean),
  };
}

export const chat: Decoder = {
  message,
  tools: readTools,
  usage: readUsage,
  request(body) {
    const messages = asList(body.messages).flatMap(message);
    const input = defined({ messages, tools: readTools(body.tools ?? body.functions), params: readParams(body) });
    return defined({ input, model: asString(body.model) });
  },
  reply,
  merge,
};
