/** Divides a run's inputs among their uses, counting each message every time that it was sent. */
import { estimateTokens, type Reply, type Section, type Tool, type ToolCall } from "../../trace/message.ts";
import { canonical, shorten } from "../digest.ts";
import type { Entry, StoredContext } from "../inputs/contexts.ts";
import { actionOf, describeAction } from "../steps/action.ts";
import type { CostItem, CostPart } from "./profile.ts";

type Use = Omit<CostPart, "tokens">;

/** A message or a schema. `weight` adds up, over the inputs that had it, reported tokens for each estimated one. */
type Item = { text: string; turn: number; shares: [Use, number][]; size: number; times: number; weight: number };

export type Parts = {
  /** `scaleOf` is given the input's estimated size, and says how many tokens each estimated one stands for. */
  addInput(turn: number, context: StoredContext, asked: Reply | undefined, scaleOf: (size: number) => number): void;
  add(use: Use, tokens: number): void;
  /** `total` is what the parts must add up to. */
  finish(total: number): { parts: CostPart[]; largest: CostItem[] };
};

export const REPLIES: Use = { name: "replies", kind: "reply" };
export const REASONING: Use = { name: "reasoning", kind: "reasoning" };
export const UNLOGGED: Use = { name: "system prompt and tools (not in the log)", kind: "unlogged" };
export const ASIDES: Use = { name: "sub-agents and other calls (not in the log)", kind: "unlogged" };
const PICTURES: Use = { name: "pictures", kind: "picture" };

const SECTIONS: Record<Section, string> = {
  task: "task",
  plan: "plan and notes",
  history: "earlier steps",
  change: "change line",
  page: "page view",
};

// Providers charge from a few hundred to under two thousand for a screenshot.
const PICTURE_TOKENS = 1000;
const MOST_ITEMS = 10;
const TEXT_LENGTH = 80;

export function createParts(): Parts {
  /** By content, so that a message which is written out again on each turn is still one item. */
  const items = new Map<number | string, Item>();
  const schemas = new WeakMap<Tool[], Item[]>();
  const calls = new Map<string | undefined, ToolCall>();
  const totals = new Map<string, CostPart>();
  // By message number. A range of any length is counted at its two ends, and `finish` adds up along the numbers.
  const numbered: { item?: Item; sizeSoFar: number; times: number; weight: number }[] = [];

  function slot(number: number) {
    while (numbered.length <= number)
      numbered.push({ sizeSoFar: numbered.at(-1)?.sizeSoFar ?? 0, times: 0, weight: 0 });
    return numbered[number] as (typeof numbered)[number];
  }

  function itemFor(key: number | string, turn: number, describe: () => Pick<Item, "text" | "shares">): Item {
    const known = items.get(key);
    if (known) return known;
    const { text, shares } = describe();
    const size = shares.reduce((sum, [, tokens]) => sum + tokens, 0);
    const item = { text: shorten(text, TEXT_LENGTH), turn, shares, size, times: 0, weight: 0 };
    items.set(key, item);
    return item;
  }

  function schemasOf(turn: number, tools: Tool[]): Item[] {
    const described = (tool: Tool) => {
      const text = canonical(tool);
      const use: Use = { name: `${tool.name} schema`, kind: "schema", tool: tool.name };
      return itemFor(text, turn, () => ({ text: tool.description ?? "", shares: [[use, estimateTokens(text)]] }));
    };
    const known = schemas.get(tools) ?? tools.map(described);
    schemas.set(tools, known);
    return known;
  }

  function enter(entry: Entry, answered: ToolCall | undefined): Item {
    const { message, number, turn, fingerprint } = entry;
    for (const call of message.toolCalls ?? []) calls.set(call.id, call);
    const call = message.role === "tool" ? calls.get(message.callId) : answered;
    const item = itemFor(fingerprint.exact, turn, () => describeMessage(entry, call));
    if (number !== undefined) Object.assign(slot(number), { item, sizeSoFar: slot(number - 1).sizeSoFar + item.size });
    return item;
  }

  const addInput: Parts["addInput"] = (turn, { pieces, tools = [], told, lastReply }, asked, scaleOf) => {
    // An agent that writes its calls as text is answered by a user's message.
    const written = lastReply && !lastReply.message.toolCalls?.length ? asked?.toolCalls[0] : undefined;
    const ranges = pieces.flatMap((piece) => ("ref" in piece ? [piece.ref] : []));
    const whole = pieces.flatMap((piece) =>
      "ref" in piece ? [] : enter(piece, piece === told[0] ? written : undefined),
    );
    whole.push(...schemasOf(turn, tools));
    const inRanges = ranges.reduce((sum, [first, last]) => sum + slot(last).sizeSoFar - slot(first - 1).sizeSoFar, 0);
    const weight = scaleOf(whole.reduce((sum, { size }) => sum + size, inRanges));
    const count = (tally: Pick<Item, "times" | "weight">, sign: number) => {
      tally.times += weight > 0 ? sign : 0;
      tally.weight += sign * weight;
    };
    for (const item of whole) count(item, 1);
    for (const [first, last] of ranges) {
      count(slot(first), 1);
      count(slot(last + 1), -1);
    }
  };

  function add(use: Use, tokens: number): void {
    totals.set(use.name, { ...use, tokens: (totals.get(use.name)?.tokens ?? 0) + tokens });
  }

  function finish(total: number): ReturnType<Parts["finish"]> {
    let [times, weight] = [0, 0];
    for (const { item, ...step } of numbered) {
      times += step.times;
      weight += step.weight;
      if (item) Object.assign(item, { times: item.times + times, weight: item.weight + weight });
    }
    const sent = [...items.values()].filter((item) => item.times > 0);
    for (const item of sent) for (const [use, tokens] of item.shares) add(use, tokens * item.weight);
    // The two differ when a log states only the run's totals.
    const found = [...totals.values()].reduce((sum, { tokens }) => sum + tokens, 0);
    add(UNLOGGED, Math.max(total - found, 0));
    const scale = found > total ? total / found : 1;
    const parts = [...totals.values()].map((part) => ({ ...part, tokens: Math.round(part.tokens * scale) }));
    const largest = sent.sort((a, b) => b.size * b.weight - a.size * a.weight).slice(0, MOST_ITEMS);
    return {
      parts: parts.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens),
      largest: largest.map(listed),
    };
  }

  return { addInput, add, finish };
}

function listed({ text, turn, shares, size, times, weight }: Item): CostItem {
  const [main] = shares.toSorted((a, b) => b[1] - a[1]);
  const tokens = Math.round(size * weight);
  return { part: main?.[0].name ?? "", text, turn, size: Math.round(tokens / times), times, tokens };
}

/** `call` is the one that it answers. */
function describeMessage({ message, fingerprint }: Entry, call: ToolCall | undefined): Pick<Item, "text" | "shares"> {
  const { role, section, text, toolName, toolCalls = [], images = [], reasoning = "" } = message;
  const tool = toolName ?? call?.name ?? (role === "tool" ? "tool" : undefined);
  function use(): Use {
    if (role === "assistant") return REPLIES;
    if (role === "system") return { name: "system prompt", kind: "system" };
    if (tool) return { name: `${tool} results`, kind: "result", tool };
    return { name: section ? SECTIONS[section] : "user messages", kind: "user" };
  }
  const named = call ?? toolCalls[0];
  return {
    text: named ? describeAction(actionOf(named)) : text || reasoning,
    shares: [
      [use(), fingerprint.tokens],
      [PICTURES, images.length * PICTURE_TOKENS],
      [REASONING, estimateTokens(reasoning)],
    ],
  };
}
