/** For logs that resend the whole history with each call: decodes only the messages that earlier calls lacked. */
import type { Message } from "../../trace/message.ts";
import { isObject } from "../../wire/json.ts";
import { joinAssistantItems } from "../../wire/responses.ts";
import { isResponsesItem, readMessage } from "./messages.ts";

export type History = {
  /** A message that was sent before is the same object as then, so it is not hashed again. */
  messages: Message[];
  /** Set when the history is the whole of the call before, and more: how many messages that call had. */
  keep?: number;
};

type Sent = { raws: unknown[]; decoded: Message[][]; length: number; hasItems: boolean };

const INTERLEAVED_CONVERSATIONS = 16;

// A history no longer than a system prompt and a task continues no conversation, so none is searched for.
const OPENING = 2;

// How far ahead a message is looked for, when a sliding window has dropped some.
const LOOKAHEAD = 32;

export function createHistoryReader(decode: (raw: unknown) => Message[] = readMessage): (raws: unknown[]) => History {
  const recent: Sent[] = [];

  return (raws) => {
    const { base, shared } = closest(raws.length > OPENING ? recent : recent.slice(-1), raws);
    const decoded = base?.decoded.slice(0, shared) ?? [];
    let cursor = shared;
    const hasItems = (shared > 0 && base?.hasItems) || raws.slice(shared).some(isResponsesItem);
    for (const raw of raws.slice(shared)) {
      const at = base ? findFrom(base.raws, raw, cursor) : -1;
      if (at >= 0) cursor = at + 1;
      decoded.push(base?.decoded[at] ?? decode(raw));
    }

    const flat: Message[] = [];
    for (const group of decoded) for (const message of group) flat.push(message);
    const messages = hasItems ? joinAssistantItems(flat) : flat;

    const isContinued =
      base !== undefined && shared === base.raws.length && messages[base.length]?.role === "assistant";
    const keep = isContinued && base === recent.at(-1) ? base.length : undefined;
    if (base && (isContinued || cursor === base.raws.length)) recent.splice(recent.indexOf(base), 1);
    recent.push({ raws, decoded, length: messages.length, hasItems });
    if (recent.length > INTERLEAVED_CONVERSATIONS) recent.shift();
    return { messages, keep };
  };
}

/** The recent history with which `raws` shares the longest start; of equals, the latest. */
function closest(recent: Sent[], raws: unknown[]): { base?: Sent; shared: number } {
  let best: { base?: Sent; shared: number } = { base: recent.at(-1), shared: 0 };
  for (const base of recent.toReversed()) {
    // It can do better only if it agrees where the best so far does not.
    if (!isSameJson(base.raws[best.shared], raws[best.shared])) continue;
    const most = Math.min(base.raws.length, raws.length);
    let shared = 0;
    while (shared < most && isSameJson(base.raws[shared], raws[shared])) shared++;
    if (shared > best.shared) best = { base, shared };
  }
  return best;
}

function findFrom(raws: unknown[], wanted: unknown, start: number): number {
  const end = Math.min(raws.length, start + LOOKAHEAD);
  for (let at = start; at < end; at++) if (isSameJson(raws[at], wanted)) return at;
  return -1;
}

/** Several times faster than `util.isDeepStrictEqual`, and it sees every byte of a big log. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object") return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!isSameJson(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

/** Remembers the latest result, for what most calls repeat: the system prompt and the tools. */
export function rememberLast<Raw, T>(decode: (raw: Raw) => T): (raw: Raw) => T {
  let last: { raw: Raw; result: T } | undefined;
  return (raw) => {
    if (!last || !isSameJson(last.raw, raw)) last = { raw, result: decode(raw) };
    return last.result;
  };
}
