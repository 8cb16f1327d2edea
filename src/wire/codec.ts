/** What each provider's decoder offers. No function of it throws, whatever it is given. */
import type { CallError } from "../trace/events.ts";
import type { Input, Message, Reply, Tool, Usage } from "../trace/message.ts";
import type { JsonObject } from "./json.ts";

/** `chat` is OpenAI's chat completions, which Groq and most local servers speak too. */
export type Dialect = "chat" | "gemini" | "anthropic" | "responses" | "interactions" | "converse";

export type DecodedRequest = {
  input: Input;
  /** Gemini names it in the path instead. */
  model?: string;
  /** `previous_response_id` or `previous_interaction_id`: the server holds the history up to that reply. */
  continues?: string;
};

/** What came back from a call. A stream that broke off has both a reply and an error. */
export type Answer = {
  reply?: Reply;
  error?: CallError;
  usage?: Usage;
  modelVersion?: string;
  /** Where the server can hold a history, a later request `continues` this reply by it. */
  responseId?: string;
};

export type Decoder = {
  /** One entry of a history: a message, a Gemini content or a Responses item. Several results make several messages. */
  message(raw: unknown): Message[];
  tools(raw: unknown): Tool[] | undefined;
  usage(raw: unknown): Usage | undefined;
  request(body: JsonObject): DecodedRequest;
  reply(body: JsonObject): Answer;
  /** The events of a stream, as the body that the same call would have had without streaming. */
  merge(events: JsonObject[]): JsonObject;
};
