/** Tells interleaved conversations apart: which recent turn does a new input continue? */
import { hashOf } from "./hash.ts";
import type { Message } from "./message.ts";

/** An input reduced to what identifies its conversation. */
export type Outline = {
  /** One per message, equal for equal messages. */
  keys: string[];
  /** How the system prompt opens, which outlasts the clocks and state that agents put in the rest of it. */
  voice: string;
  /** The key of the first message that is not a system prompt. */
  opening?: string;
  /** The input holds earlier replies. */
  hasHistory: boolean;
};

const knownKeys = new WeakMap<Message, string>();

function keyOf(message: Message): string {
  let key = knownKeys.get(message);
  if (key === undefined) {
    key = hashOf(JSON.stringify(message));
    knownKeys.set(message, key);
  }
  return key;
}

export function outlineOf(messages: Message[]): Outline {
  const system = messages[0]?.role === "system" ? messages[0].text : "";
  const opening = messages.find((message) => message.role !== "system");
  return {
    keys: messages.map(keyOf),
    voice: (
      system
        .slice(0, 80)
        .trimStart()
        .split(/[.:\n]/, 1)[0] ?? ""
    ).replace(/\d+/g, ""),
    opening: opening && keyOf(opening),
    hasHistory: messages.some((message) => message.role === "assistant"),
  };
}

/** Adds messages to an outline, taking over its keys. */
export function extendOutline({ keys, voice, opening, hasHistory }: Outline, added: Message[]): Outline {
  const more = outlineOf(added);
  for (const key of more.keys) keys.push(key);
  return { keys, voice, opening: opening ?? more.opening, hasHistory: hasHistory || more.hasHistory };
}

/** True when `next` is `earlier` with more messages after it. */
export function isExtension(earlier: Outline, next: Outline): boolean {
  const { keys } = earlier;
  return (
    keys.length > 0 &&
    keys.length < next.keys.length &&
    keys.at(-1) === next.keys[keys.length - 1] &&
    keys.every((key, at) => key === next.keys[at])
  );
}

/** The best match among `recent` (oldest first), from the surest sign to the weakest. */
export function findPredecessor<T extends Outline>(recent: T[], messages: Message[]): T | undefined {
  const next = outlineOf(messages);
  const extended = next.hasHistory ? recent.findLast((earlier) => isExtension(earlier, next)) : undefined;
  if (extended) return extended;

  const peers = recent.filter((earlier) => earlier.voice === next.voice);
  if (next.hasHistory) {
    // A sliding window, or an edit further up, still holds the newest message of the turn before.
    const slid = peers.findLast((earlier) => next.keys.lastIndexOf(earlier.keys.at(-1) ?? "") >= 0);
    if (slid) return slid;
  }
  if (next.hasHistory && next.voice === "") {
    // A harness that loses its system prompt goes on with the rest.
    const beheaded = recent.findLast((earlier) => next.keys.includes(earlier.keys.at(-1) ?? ""));
    if (beheaded) return beheaded;
  }
  if (next.opening !== next.keys.at(-1)) {
    const sameTask = peers.findLast((earlier) => earlier.opening === next.opening);
    if (sameTask) return sameTask;
  }

  const latest = peers.at(-1);
  const startsAfresh = latest?.hasHistory && !next.hasHistory && latest.opening !== next.opening;
  return startsAfresh && !messages.some(readsAsSummary) ? undefined : latest;
}

/** After compaction a conversation also starts afresh, but from a summary of itself. */
function readsAsSummary({ role, text }: Message): boolean {
  return role === "user" && /\bsummary\b|compact/i.test(text.slice(0, 400));
}
