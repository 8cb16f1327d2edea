/** A cost profile in the words that every front end shows. Runs in a browser too. */
import { compact, counted } from "../../trace/text.ts";
import { type BreakCause, type CacheBreak, type CostItem, type CostProfile, totalOf } from "./profile.ts";

export const BREAK_CAUSES: Record<BreakCause, { title: string; advice: string }> = {
  "system-clock": {
    title: "a clock, a counter or an id in the system prompt changed",
    advice: "Move what changes out of the system prompt, to the end of the newest message.",
  },
  "system-changed": {
    title: "the system prompt changed",
    advice: "Keep the system prompt fixed, and say what is new in a later message.",
  },
  "tools-reordered": { title: "the tools came in another order", advice: "Sort the tools before sending them." },
  "tools-changed": {
    title: "the tools changed",
    advice: "Offer the same tools on every turn, and narrow the choice with the tool choice setting.",
  },
  "message-edited": {
    title: "an earlier message was edited",
    advice: "Only add to the history. If old messages must shrink, shrink many at once, and seldom.",
  },
  "history-trimmed": {
    title: "earlier messages were dropped",
    advice: "Drop many messages at once, and seldom: a window that slides on every turn is never cached.",
  },
  compaction: {
    title: "the history was compacted",
    advice: "This is the price of a shorter history. Compact less often, or start a new session for a new task.",
  },
  "model-changed": {
    title: "the model changed",
    advice: "Each model has its own cache. Change it early in a conversation, or give the other model a short brief.",
  },
  idle: {
    title: "the cache expired while the run was idle",
    advice: "Ask for a cache that lives longer, or compact or start afresh before a pause.",
  },
  "provider-missed": {
    title: "the provider's automatic cache seems to have missed",
    advice: "Such a cache promises no hit. Cache explicitly or send a cache key, and keep a router on one provider.",
  },
  unknown: {
    title: "the log does not show why",
    advice: "Run the agent under `turnscope record`, which keeps the exact prompts and tools.",
  },
};

/** `$0.0042`, `$0.31`, `$1,204`. */
export function describeDollars(dollars: number): string {
  if (dollars >= 999.995) return `$${counted(Math.round(dollars), "", "").trim()}`;
  if (dollars > 0 && dollars < 0.0001) return "<$0.0001";
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.01 ? 4 : 2)}`;
}

/** `38%`, from a share between 0 and 1. What is not nothing or all is never rounded to it. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** `1.2M tokens, $3.10`. */
export function describeSpend(tokens: number, dollars: number | undefined, estimated = false): string {
  const price = dollars === undefined ? "" : `, ${describeDollars(dollars)}`;
  return `${estimated ? "about " : ""}${compact(Math.round(tokens))} tokens${price}`;
}

/** The totals, then how they divide, then what is not known. */
export function describeCost({ turns, tokens, dollars, estimated, models }: CostProfile): string[] {
  const kinds = { input: "input", cacheRead: "read from the cache", cacheWrite: "written to it", output: "output" };
  const split = (Object.keys(kinds) as (keyof typeof kinds)[])
    .filter((kind) => tokens[kind] > 0)
    .map((kind) => `${compact(tokens[kind])} ${kinds[kind]}`);
  const unpriced = models.filter((each) => each.dollars === undefined).map(({ model }) => model);
  return [
    `${counted(turns, "turn")}, ${describeSpend(totalOf(tokens), dollars, estimated)}`,
    ...(split.length > 0 ? [split.join(", ")] : []),
    ...(estimated ? ["Some turns report no counts, so theirs are estimated from the text."] : []),
    ...(unpriced.length > 0 ? [`No price is known for ${unpriced.join(", ")}. Give one with --prices FILE.`] : []),
  ];
}

/** `12k × 31`: its size, and how often it was sent. */
export function describeItem({ size, times }: CostItem): string {
  return `${compact(size)} × ${times}`;
}

/** `3 cache breaks: 240k tokens, $1.38`. */
export function describeBreaks(breaks: CacheBreak[]): string {
  const tokens = breaks.reduce((sum, each) => sum + each.tokens, 0);
  const isPriced = breaks.every(({ dollars }) => dollars !== undefined);
  const dollars = isPriced ? breaks.reduce((sum, each) => sum + (each.dollars ?? 0), 0) : undefined;
  return `${counted(breaks.length, "cache break")}: ${describeSpend(tokens, dollars)}`;
}

/** Undefined when every tool that was offered was called. */
export function describeUnusedTools({ unusedTools, parts }: CostProfile): string | undefined {
  if (unusedTools.length === 0) return undefined;
  const schemas = parts.filter(({ kind, tool = "" }) => kind === "schema" && unusedTools.includes(tool));
  const tokens = schemas.reduce((sum, part) => sum + part.tokens, 0);
  return `${counted(unusedTools.length, "tool")} offered and never called, about ${compact(tokens)} tokens in all`;
}
