/** Makes a request that was refused as too large smaller, giving up the least useful things first. */
import { estimateTokens, type Input, type Message } from "../trace/message.ts";
import { counted } from "../trace/text.ts";

// Reasoning counts against the cap, and can spend a smaller one before the model has said anything.
export const MODEST_CAP = 2048;
// Our count of tokens is an estimate.
const MARGIN = 0.85;
const KEPT_CHARS = 200;

/** The size of an input in tokens, estimated. */
export function tokensOf({ messages, tools }: Input): number {
  return messages.reduce((sum, message) => sum + sizeOf(message), tools ? estimateTokens(JSON.stringify(tools)) : 0);
}

function sizeOf({ text, toolCalls = [] }: Message): number {
  return toolCalls.reduce(
    (sum, { name, args }) => sum + estimateTokens(JSON.stringify([name, args])),
    estimateTokens(text),
  );
}

/** Undefined when nothing can be made smaller. `refusal` is the provider's message, which often names the limit. */
export function shrink(input: Input, refusal: string): { input: Input; note: string } | undefined {
  const recordedCap = input.params?.maxOutputTokens;
  const cap = Math.min(recordedCap ?? MODEST_CAP, MODEST_CAP);
  const size = tokensOf(input);
  const excess = size - budgetFor(size, refusal, recordedCap ?? 0, cap);
  const messages = excess > 0 ? trim(input.messages, excess) : input.messages;
  const smaller = { ...input, messages, params: { ...input.params, maxOutputTokens: cap } };
  const saved = size - tokensOf(smaller);
  const changes = [
    ...(cap === recordedCap ? [] : [`limited the output to ${counted(cap, "token")}`]),
    ...(saved > 0 ? [`cut about ${counted(saved, "token")} of input, oldest first`] : []),
  ];
  return changes.length > 0
    ? { input: smaller, note: `Too large for the provider: ${changes.join(" and ")}.` }
    : undefined;
}

/** How much input fits, in the tokens of our own estimate. */
function budgetFor(size: number, refusal: string, recordedCap: number, cap: number): number {
  const limit = Number(/(?:Limit|maximum context length is) (\d+)/.exec(refusal)?.[1]);
  if (!limit) return recordedCap > cap ? size : size / 2;
  const requested = Number(/requested (\d+)/i.exec(refusal)?.[1] ?? 0);
  // The provider's own count, less the cap, shows how far the estimate is out. Without a cap it holds a default one.
  const actual = recordedCap > 0 ? Math.max(size, requested - recordedCap) : size;
  return (limit - cap) * MARGIN * (size / actual);
}

/** Shortens old messages; then drops whole old steps; then, if it must, cuts the end off the longest that is left. */
function trim(original: Message[], excess: number): Message[] {
  const messages = [...original];
  const firstStep = messages.findIndex(({ role }) => role === "assistant");
  const lastStep = messages.findLastIndex(({ role }) => role === "assistant");
  let left = excess;
  for (let at = firstStep; at < lastStep && left > 0; at++) left -= cut(messages, at, left);

  let end = firstStep;
  for (const message of original.slice(firstStep, lastStep)) {
    if (left <= 0 && message.role === "assistant") break;
    left -= sizeOf(messages[end++] ?? message);
  }
  messages.splice(firstStep, end - firstStep);

  const longestFirst = [...messages.entries()].sort(([, a], [, b]) => b.text.length - a.text.length);
  for (const [at] of longestFirst) if (left > 0) left -= cut(messages, at, left);
  return messages;
}

/** Takes up to `tokens` off the end of one message, and gives how many it took. */
function cut(messages: Message[], at: number, tokens: number): number {
  const message = messages[at];
  if (!message || message.text.length <= 2 * KEPT_CHARS) return 0;
  const mark = "\n[the rest was cut to fit]";
  const share = 1 - (tokens + estimateTokens(mark) + 1) / estimateTokens(message.text);
  const head = message.text.slice(0, Math.max(KEPT_CHARS, Math.floor(message.text.length * share)));
  const shorter = { ...message, text: head.replace(/[\ud800-\udbff]$/, "") + mark };
  messages[at] = shorter;
  return sizeOf(message) - sizeOf(shorter);
}
