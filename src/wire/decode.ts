/** Provider JSON into our messages, whichever provider it came from. Nothing here throws on a bad body. */
import type { Message, Reply } from "../trace/message.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import type { Answer, DecodedRequest, Decoder, Dialect } from "./codec.ts";
import { converse } from "./converse.ts";
import { decodeError } from "./errors.ts";
import { gemini } from "./gemini.ts";
import { interactions } from "./interactions.ts";
import {
  asList,
  asObject,
  asObjects,
  asText,
  defined,
  isObject,
  type JsonObject,
  nonEmpty,
  parseJson,
} from "./json.ts";
import { responses } from "./responses.ts";
import { eventsOf } from "./stream.ts";

export const DECODERS: Record<Dialect, Decoder> = { chat, gemini, anthropic, responses, interactions, converse };

/** Undefined for a path that is not a model call, such as a listing or a token count. */
export function dialectOfPath(path: string): Dialect | undefined {
  const [route = ""] = path.split("?");
  if (/(?::|%3A)(?:streamG|g)enerateContent$/.test(route)) return "gemini";
  if (/\/chat\/completions\/?$/.test(route)) return "chat";
  if (/\/responses\/?$/.test(route)) return "responses";
  if (/\/v1\w*\/interactions\/?$/.test(route)) return "interactions";
  if (/\/model\/.+\/converse(?:-stream)?$/.test(route)) return "converse";
  return /\/messages\/?$/.test(route) && !route.includes("/threads/") ? "anthropic" : undefined;
}

/** Gemini and Bedrock name the model in the path, and Azure its deployment. */
export function modelOfPath(path: string): string | undefined {
  const [, gemini] = /\/(?:models|tunedModels)\/([^/?]+?)(?::|%3A)/.exec(path) ?? [];
  const [, other] = /\/(?:model|deployments)\/([^/?]+)\//.exec(path) ?? [];
  return gemini ?? other?.replace(/%3A/gi, ":").replace(/%2F/gi, "/");
}

function dialectOfRequest(raw: unknown): Dialect | undefined {
  const body = asObject(raw);
  if (body.contents) return "gemini";
  if (Array.isArray(body.messages)) {
    const blocks = asObjects(body.messages).flatMap(({ content }) => asObjects(content));
    const hasOwnBlocks = blocks.some(({ type }) => type === "tool_use" || type === "tool_result");
    return body.system || hasOwnBlocks || asObjects(body.tools)[0]?.input_schema ? "anthropic" : "chat";
  }
  return Array.isArray(body.input) || (typeof body.input === "string" && body.model) ? "responses" : undefined;
}

/** From a whole reply, or from the first event of a stream. */
export function dialectOfReply(raw: unknown): Dialect | undefined {
  const body = asObject(asList(raw)[0]);
  const type = asText(body.type);
  if (body.choices) return "chat";
  if (body.candidates || body.promptFeedback || body.prompt_feedback || body.usageMetadata) return "gemini";
  if (body.stopReason && asObject(body.output).message) return "converse";
  if (body.object === "response" || Array.isArray(body.output) || type.startsWith("response.")) return "responses";
  return type === "message" || type === "message_start" || "stop_reason" in body ? "anthropic" : undefined;
}

/** Undefined when the body is not a JSON object, or its dialect is neither given nor plain. */
export function decodeRequest(raw: unknown, dialect?: Dialect): DecodedRequest | undefined {
  const body = typeof raw === "string" ? parseJson(raw) : raw;
  const spoken = dialect ?? dialectOfRequest(body);
  return spoken && isObject(body) ? DECODERS[spoken].request(body) : undefined;
}

/**
 * `raw` is a response's text, streamed or not, or its parsed JSON, or a list of a stream's events.
 * The answer has neither a reply nor an error when the body is nothing that we know.
 */
export function decodeReply(raw: unknown, { dialect, status }: { dialect?: Dialect; status?: number } = {}): Answer {
  if (status !== undefined && status >= 400) return { error: decodeError(raw, status) };
  const json = parseBody(raw);
  const decoder = DECODERS[dialect ?? asList(json).map(dialectOfReply).find(Boolean) ?? "chat"];
  const body = Array.isArray(json) ? decoder.merge(asObjects(json)) : asObject(json);
  return withError(decoder.reply(body), body);
}

function parseBody(raw: unknown): unknown {
  return typeof raw === "string" ? (parseJson(raw.trim()) ?? eventsOf(raw.trimStart())) : raw;
}

/** The items of a reply of the Responses API, as a later request may refer to them. */
export function outputItems(response: string): JsonObject[] {
  const json = parseBody(response);
  return asObjects((Array.isArray(json) ? responses.merge(asObjects(json)) : asObject(json)).output);
}

function withError(answer: Answer, body: JsonObject): Answer {
  const error = body.error ?? asObjects(body.choices)[0]?.error;
  if (!error) return answer;
  const { reply } = answer;
  const hasSaid = reply && (reply.text !== "" || reply.toolCalls.length > 0);
  return defined({ ...answer, reply: hasSaid ? reply : undefined, error: decodeError({ error }) });
}

/** A reply as the next request's history holds it. */
export function replyAsMessage({ text, reasoning, toolCalls }: Reply): Message {
  return defined<Message>({ role: "assistant", text, reasoning, toolCalls: nonEmpty(toolCalls) });
}
