/** Messages as logs hold them: in any provider's shape, or a framework's, with nothing to say which. */
import type { Message, Reply, Usage } from "../../trace/message.ts";
import { readContent } from "../../wire/content.ts";
import { DECODERS } from "../../wire/decode.ts";
import { asNumber, defined, isObject, nonEmpty } from "../../wire/json.ts";
import { hasRole, hasTypedParts, inChatShape } from "./frameworks.ts";
import * as maybe from "./maybe.ts";

const RESPONSES_ITEM = /^reasoning$|_call(?:_output)?$/;

/** One entry of a history. It gives several messages when it holds several results. */
export function readMessage(raw: unknown): Message[] {
  if (!isObject(raw)) return DECODERS.chat.message(raw);
  if (raw.parts && !raw.content && !hasTypedParts(raw)) return DECODERS.gemini.message(raw);
  return isResponsesItem(raw) ? DECODERS.responses.message(raw) : DECODERS.chat.message(inChatShape(raw));
}

export function isResponsesItem(raw: unknown): boolean {
  return isObject(raw) && raw.role === undefined && typeof raw.type === "string" && RESPONSES_ITEM.test(raw.type);
}

/** Whether this is a message of some shape that `readMessage` knows. */
export function isMessage(raw: unknown): boolean {
  return isObject(raw) && (Array.isArray(raw.parts) || isResponsesItem(raw) || hasRole(raw));
}

/** The text of a string, or of a list of content blocks. */
export function textOf(content: unknown): string {
  return readContent(content).texts.join("\n");
}

/** A message of plain text, or none when there is no text. */
export function said(role: Message["role"], content: unknown): Message[] {
  const text = textOf(content);
  return text === "" ? [] : [{ role, text }];
}

export function replyOfMessages(messages: Message[]): Reply {
  return messages
    .filter(({ role }) => role === "assistant")
    .reduce<Reply>((reply, { text, reasoning, toolCalls = [] }) => joinReplies(reply, { text, reasoning, toolCalls }), {
      text: "",
      toolCalls: [],
    });
}

export function joinReplies(first: Reply | undefined, second: Reply | undefined): Reply {
  const join = (a?: string, b?: string) => (a && b ? `${a}\n${b}` : a || b || "");
  return defined({
    ...first,
    ...second,
    text: join(first?.text, second?.text),
    reasoning: join(first?.reasoning, second?.reasoning) || undefined,
    toolCalls: [...(first?.toolCalls ?? []), ...(second?.toolCalls ?? [])],
  });
}

/** The counts that were reported, if any. `output` must include the reasoning, and `input` should the cache's tokens. */
export function usageOf(counts: Usage): Usage | undefined {
  const { input, cached = 0, cacheWrite = 0 } = counts;
  if (input === undefined || input >= cached + cacheWrite) return nonEmpty(defined(counts));
  // Some libraries pass on Anthropic's count, which has neither, and LiteLLM has added only the reads.
  return defined({ ...counts, input: input + cacheWrite + (input < cached ? cached : 0) });
}

const LibraryUsage = maybe.object({
  // LangChain's.
  input_token_details: maybe.object({ cache_read: maybe.number, cache_creation: maybe.number }),
  // The AI SDK's.
  cachedInputTokens: maybe.number,
});

/** Token counts as a provider, a library or a home-made logger names them. */
export function readUsage(raw: unknown): Usage | undefined {
  if (!isObject(raw)) return undefined;
  const geminiCount = raw.promptTokenCount ?? raw.prompt_token_count;
  const known =
    DECODERS[geminiCount === undefined ? "chat" : "gemini"].usage(raw) ??
    usageOf({
      input: asNumber(raw.promptTokens ?? raw.inputTokens ?? raw.tokens_in ?? raw.input ?? raw.prompt),
      output: asNumber(raw.completionTokens ?? raw.outputTokens ?? raw.tokens_out ?? raw.output ?? raw.completion),
    });
  if (!known || !(raw.input_token_details ?? raw.cachedInputTokens)) return known;
  const { input_token_details: cache, cachedInputTokens } = LibraryUsage.parse(raw);
  return usageOf({ cached: cache.cache_read ?? cachedInputTokens, cacheWrite: cache.cache_creation, ...known });
}
