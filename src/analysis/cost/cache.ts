/** Whether a call paid again for a prefix that was in the provider's cache, and why. */
import { describeCall, type Tool } from "../../trace/message.ts";
import { compact, counted } from "../../trace/text.ts";
import { canonical, shorten } from "../digest.ts";
import type { Entry, StoredContext } from "../inputs/contexts.ts";
import type { PricedCall } from "./prices.ts";
import type { BreakCause, CacheBreak } from "./profile.ts";
import { BREAK_CAUSES } from "./wording.ts";

export type CachedCall = PricedCall & { turn: number; context: StoredContext };

/** `detail` follows the cause's title. `resent` is the most tokens that the input can share with the one before. */
type Explained = { cause: BreakCause; detail?: string; resent?: number };

// Providers cache no shorter prefix.
const FEWEST_TOKENS = 1024;
// With no cause in sight, a smaller loss is the provider's own housekeeping, such as dropping old reasoning.
const UNEXPLAINED_SHARE = 0.2;
const LIFE_MINUTES = { usual: 5, long: 60 };
const COMPACTED_SHARE = 0.7;
const SHRUNK_SHARE = 0.1;
const SHOWN = { before: 24, after: 48 };

/** `before` is the conversation's latest earlier call that has counts. */
export function cacheBreakAt(before: CachedCall, now: CachedCall): Omit<CacheBreak, "dollars"> | undefined {
  const { input: sent = 0, cached: read = 0, cacheWrite } = before.usage ?? {};
  const { input = 0, cached = 0 } = now.usage ?? {};
  // A provider that charges for writing says what it holds. The others keep the whole input, as far as they can.
  const known = read + (cacheWrite ?? 0);
  const held = cacheWrite === undefined && before.usage?.cached !== undefined ? sent : known;
  if (Math.min(held, input) - cached < FEWEST_TOKENS) return undefined;

  const head = changedHead(before.context, now.context);
  // Nothing was ever served from the cache. That is the agent's doing only if its inputs differ from the very start.
  if (known === 0 && (!head || now.usage?.cached === undefined)) return undefined;
  const { cause, detail, resent = input } = changedModel(before, now) ?? head ?? explainBody(before, now);
  const isExplained = cause !== "unknown" && cause !== "provider-missed";
  const isSure = isExplained && (now.context.hasHistory || head !== undefined);
  const tokens = Math.round(Math.min(isSure || cause === "compaction" ? held : known, resent, input) - cached);
  if (tokens < Math.max(FEWEST_TOKENS, isExplained ? 0 : known * UNEXPLAINED_SHARE)) return undefined;
  const { title } = BREAK_CAUSES[cause];
  const summary = `${title.charAt(0).toUpperCase()}${title.slice(1)}${detail ? `: ${detail}` : ""}.`;
  return { turn: now.turn, cause, tokens, summary };
}

function changedModel({ model: was }: CachedCall, { model }: CachedCall): Explained | undefined {
  return was && model && was !== model ? { cause: "model-changed", detail: `from ${was} to ${model}` } : undefined;
}

/** The tools and the system prompt come first, so a change in them loses everything. */
function changedHead(before: StoredContext, now: StoredContext): Explained | undefined {
  const tools = changedTools(before.tools ?? [], now.tools ?? []);
  if (tools || before.system?.fingerprint.exact === now.system?.fingerprint.exact) return tools;
  return changedSystem(before.system, now.system);
}

function changedSystem(was: Entry | undefined, is: Entry | undefined): Explained {
  const [old, text] = [was?.message.text ?? "", is?.message.text ?? ""];
  const isClock = was?.masked === is?.masked || old.replace(/\d+/g, "") === text.replace(/\d+/g, "");
  return { cause: isClock ? "system-clock" : "system-changed", detail: firstChange(old, text) };
}

function changedTools(before: Tool[], now: Tool[]): Explained | undefined {
  if (before === now) return undefined;
  const namesOf = (tools: Tool[]) => tools.map(({ name }) => name);
  const [old, names] = [namesOf(before), namesOf(now)];
  const [added, gone] = [names.find((name) => !old.includes(name)), old.find((name) => !names.includes(name))];
  if (added ?? gone) return { cause: "tools-changed", detail: added ? `${added} was added` : `${gone} was taken away` };
  const moved = names.findIndex((name, at) => name !== old[at]);
  if (moved >= 0) return { cause: "tools-reordered", detail: `${names[moved]} stands where ${old[moved]} did` };
  const at = now.findIndex((tool, at) => JSON.stringify(tool) !== JSON.stringify(before[at]));
  if (at < 0) return undefined;
  const change = firstChange(JSON.stringify(before[at]), JSON.stringify(now[at]));
  return { cause: "tools-changed", detail: `in the schema of ${names[at]}, ${change}` };
}

/** After a long enough pause the cache is gone whatever was edited, but a compacted history would have missed anyway. */
function explainBody(before: CachedCall, now: CachedCall): Explained {
  const changed = changedMessages(before.context, now.context, now.usage?.input ?? 0);
  const idle = changed?.cause === "compaction" ? undefined : idleBetween(before, now);
  return idle ? { ...idle, resent: changed?.resent } : (changed ?? explainByCounts(before, now));
}

/** A harness may change what it sends and not log that. The counts still show a history that shrank, and where it broke. */
function explainByCounts({ usage: was = {} }: CachedCall, { usage = {}, context }: CachedCall): Explained {
  const [sent, input, cached] = [was.input ?? 0, usage.input ?? 0, usage.cached ?? 0];
  if (sent - input >= sent * SHRUNK_SHARE) {
    const detail = `the input fell from ${compact(sent)} to ${compact(input)} tokens, though the log does not show what went`;
    return { cause: "history-trimmed", detail };
  }
  if (!was.cacheWrite && !usage.cacheWrite && context.system && context.hasHistory)
    return { cause: "provider-missed", detail: "nothing that the log holds had changed" };
  return {
    cause: "unknown",
    detail: cached > 0 ? `only the first ${compact(cached)} tokens were still cached` : undefined,
  };
}

function idleBetween(before: CachedCall, now: CachedCall): Explained | undefined {
  const minutes = (Date.parse(now.timestamp ?? "") - Date.parse(before.timestamp ?? "")) / 60_000;
  const life = before.usage?.cacheWriteHour || now.usage?.cacheWriteHour ? LIFE_MINUTES.long : LIFE_MINUTES.usual;
  if (!(minutes > life)) return undefined;
  const pause = minutes < 120 ? counted(Math.ceil(minutes), "minute") : counted(Math.round(minutes / 60), "hour");
  return { cause: "idle", detail: `${pause} passed since turn ${before.turn}, and it lives for about ${life} minutes` };
}

function changedMessages(before: StoredContext, now: StoredContext, input: number): Explained | undefined {
  const [old, entries] = [before.latest(before.length), now.latest(now.length)];
  const at = old.findIndex(({ fingerprint }, at) => fingerprint.exact !== entries[at]?.fingerprint.exact);
  const [was, is] = [old[at], entries[at]];
  if (!was) return undefined;
  if (was.fingerprint.role === "system" && is?.fingerprint.role === "system") return changedSystem(was, is);

  const earlier = new Set(old.map(({ fingerprint }) => fingerprint.exact));
  const isOld = ({ fingerprint }: Entry) => earlier.has(fingerprint.exact);
  const isShorter = now.length < before.length && now.tokens < before.tokens * COMPACTED_SHARE;
  const sizes = `${counted(before.length, "message")} became ${now.length}`;
  const isSummary = is !== undefined && !isOld(is) && at <= old.findIndex(isReply);
  if (isShorter && isSummary) return { cause: "compaction", detail: sizes };

  const fresh = entries.reduce((sum, entry) => sum + (isOld(entry) ? 0 : entry.fingerprint.tokens), 0);
  const resent = input - fresh + (is && !isOld(is) ? sharedTokens(was, is) : 0);
  if (!is || isOld(is) || isShorter)
    return { cause: "history-trimmed", resent, detail: `from message ${at + 1}, ${quoted(contentOf(was))}` };
  const change = firstChange(contentOf(was), contentOf(is));
  return { cause: "message-edited", resent, detail: `in message ${at + 1} (${was.fingerprint.role}), ${change}` };
}

const isReply = ({ fingerprint }: Entry): boolean => fingerprint.role === "assistant";

const quoted = (text: string): string => `"${shorten(text, SHOWN.before + SHOWN.after)}"`;

function contentOf({ message: { text, toolCalls = [], reasoning = "", images } }: Entry): string {
  return [text, ...toolCalls.map(describeCall), reasoning, images ? canonical(images) : ""].join(" ").trim();
}

function sharedStart(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** How much of an edited message was there before: the text on both sides of the edit. */
function sharedTokens({ message: { text: a } }: Entry, { message: { text: b }, fingerprint }: Entry): number {
  const start = sharedStart(a, b);
  let end = 0;
  while (start + end < Math.min(a.length, b.length) && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return (fingerprint.tokens * (start + end)) / (b.length || 1);
}

/** `"Time: 09:14:02" became "Time: 09:14:07"`, from the start of a word before the first byte that differs. */
function firstChange(before: string, now: string): string {
  if (before === now) return "something other than its text differs";
  const at = sharedStart(before, now);
  const near = Math.max(at - SHOWN.before, 0);
  const start = near === 0 ? 0 : near + before.slice(near, at).search(/\s/) + 1;
  const [was, is] = [before, now].map((text) => quoted(text.slice(start, at + SHOWN.after)));
  return was === is ? `the spacing changed in ${was}` : `${was} became ${is}`;
}
