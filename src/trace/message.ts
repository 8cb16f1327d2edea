/** What is said to and by a model, in one shape for every provider. */
import * as z from "zod";

/** Held as base64 `data` in memory and as a `blob` on disk. An image sent by address has only a `url`. */
export const Image = z.object({
  mime: z.string().optional(),
  data: z.string().optional(),
  blob: z.string().optional(),
  url: z.string().optional(),
});
export type Image = z.infer<typeof Image>;

export const ToolCall = z.object({
  id: z.string().optional(),
  name: z.string(),
  /** An object as a rule. Arguments that were not JSON stay the string they came as. */
  args: z.unknown(),
  /** The thing acted on, where the arguments hold only a handle that may change between turns. */
  target: z.string().optional(),
  /** That element's attributes, when the log has them. */
  attributes: z.record(z.string(), z.string()).optional(),
  /** What a person would call the thing acted on. Unlike `target`, it need not tell it from others. */
  label: z.string().optional(),
  /** Gemini's `thoughtSignature`, which must go back unmodified. */
  signature: z.string().optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** The parts of a request that is rebuilt each turn. Of these, only `history` is expected to grow. */
export const Section = z.enum(["task", "plan", "history", "change", "page"]);
export type Section = z.infer<typeof Section>;

/** A `tool` message holds one result; a provider's message that holds several becomes several. */
export const Message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  /** Neighbouring messages that have a section are sent as one message, joined by a blank line. */
  section: Section.optional(),
  text: z.string(),
  images: z.array(Image).optional(),
  reasoning: z.string().optional(),
  toolCalls: z.array(ToolCall).optional(),
  callId: z.string().optional(),
  toolName: z.string().optional(),
  isError: z.boolean().optional(),
  /** The role as it was sent, when that was not the provider's usual one. */
  sentAs: z.string().optional(),
});
export type Message = z.infer<typeof Message>;

export const Tool = z.object({
  name: z.string(),
  description: z.string().optional(),
  /** JSON Schema. */
  parameters: z.record(z.string(), z.unknown()).optional(),
});
export type Tool = z.infer<typeof Tool>;

export const Params = z.object({
  toolChoice: z.union([z.enum(["auto", "required", "none"]), z.object({ name: z.string() })]).optional(),
  maxOutputTokens: z.number().optional(),
  temperature: z.number().optional(),
  /** Every other setting, under the provider's own name. */
  other: z.record(z.string(), z.unknown()).optional(),
});
export type Params = z.infer<typeof Params>;

/** Everything a model is sent in one call. */
export type Input = { messages: Message[]; tools?: Tool[]; params?: Params };

export const Reply = z.object({
  text: z.string(),
  reasoning: z.string().optional(),
  toolCalls: z.array(ToolCall),
  finish: z.enum(["stop", "length", "blocked", "malformed", "other"]).optional(),
  /** The provider's own word for `finish`. */
  providerFinish: z.string().optional(),
});
export type Reply = z.infer<typeof Reply>;

/** Token counts; one that was not reported is absent. `input` includes the cache's, `output` includes `reasoning`. */
export const Usage = z.object({
  input: z.number().optional(),
  output: z.number().optional(),
  /** Read from the provider's prompt cache. */
  cached: z.number().optional(),
  /** Written to it, where that has a price of its own. */
  cacheWrite: z.number().optional(),
  /** The part of `cacheWrite` that is kept for an hour, not for five minutes. */
  cacheWriteHour: z.number().optional(),
  reasoning: z.number().optional(),
  /** The price of the call, when the provider or the log states it. */
  dollars: z.number().optional(),
});
export type Usage = z.infer<typeof Usage>;

/** What an importer puts where a log has nothing. These words are ours, so no finding may quote or blame them. */
export const STAND_INS = {
  result: "[The log holds no result for this call.]",
  rejection: "The reply held no valid action.",
  reply: "The step has no model output.",
};

/** For budgets, and for counts that no provider reported. */
export function estimateTokens(text: string): number {
  return tokensInBytes(Buffer.byteLength(text));
}

/** All of it that is words: its text, its reasoning and its calls. */
export function tokensInMessage({ text, reasoning = "", toolCalls = [] }: Message): number {
  return [text, reasoning, ...toolCalls.map(describeCall)].reduce((sum, part) => sum + estimateTokens(part), 0);
}

/** English runs near four bytes a token. Other scripts spend more bytes a character, and more tokens. */
export function tokensInBytes(bytes: number): number {
  return Math.ceil(bytes / 4);
}

/** A call on one line: `click {"ref":"e7"}`. */
export function describeCall({ name, args }: Pick<ToolCall, "name" | "args">): string {
  const shown = typeof args === "string" ? args : JSON.stringify(args ?? {});
  return shown === "{}" ? name : `${name} ${shown}`;
}
