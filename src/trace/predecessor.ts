/** Tells interleaved conversations apart: which recent turn does a new input continue? */
import { hashOf } from "./hash.ts";
import type { Message, Reply } from "./message.ts";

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

/** An earlier turn. */
export type Candidate = Outline & { turn: number; reply?: Reply };

const knownKeys = new WeakMap<Message, string>();

function keyOf(message: Message): string {
  let key = knownKeys.get(message);
  if (key === undefined) {
    // Spelling a long text as JSON takes longer than hashing it.
    key = hashOf(JSON.stringify({ ...message, text: undefined }) + message.text);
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

/** The best match among `candidates` (oldest first), from the surest sign to the weakest. */
export function findPredecessor<T extends Candidate>(
  candidates: T[],
  next: Outline,
  messages: Message[],
): T | undefined {
  const extended = next.hasHistory ? candidates.findLast((earlier) => isExtension(earlier, next)) : undefined;
  if (extended) return extended;

  const peers = candidates.filter((earlier) => earlier.voice === next.voice);
  const hasSameTask = (earlier: T) => earlier.opening === next.opening;
  const keys = new Set(next.keys);
  const endsWithin = (earlier: T) => keys.has(earlier.keys.at(-1) ?? "");
  const lastReply = messages.findLast(({ role }) => role === "assistant");
  const isQuoted = ({ reply }: T) => reply !== undefined && lastReply !== undefined && quotes(lastReply, reply);
  if (next.hasHistory) {
    // A sliding window, or an edit further up, still holds the newest message of the turn before.
    const slid = peers.filter(endsWithin);
    // Where even that was cleared, the turn's reply stands just where its input ended.
    const isEdited = (earlier: T) => hasSameTask(earlier) && messages[earlier.keys.length] === lastReply;
    const found = slid.findLast(isQuoted) ?? peers.filter(isEdited).findLast(isQuoted) ?? slid.at(-1);
    if (found) return found;
    // A harness that loses its system prompt goes on with the rest.
    const beheaded = next.voice === "" ? candidates.findLast(endsWithin) : undefined;
    if (beheaded) return beheaded;
  }
  const sameTask = next.opening === next.keys.at(-1) ? undefined : peers.findLast(hasSameTask);
  if (sameTask) return sameTask;

  const latest = peers.at(-1);
  if (!latest) return undefined;
  // A history that has nothing of that turn in it belongs to a conversation whose earlier turns are not known.
  if (next.hasHistory)
    return !latest.reply || isQuoted(latest) || latest.keys.slice(1).some((key) => keys.has(key)) ? latest : undefined;
  return latest.hasHistory && !hasSameTask(latest) && !messages.some(readsAsSummary) ? undefined : latest;
}

function quotes({ text, toolCalls = [] }: Message, reply: Reply): boolean {
  const [call, made] = [toolCalls[0], reply.toolCalls[0]];
  // A harness may put a call into its history as prose, or add to what was said.
  if (!call || !made) return text.includes(made?.name ?? reply.text.trim());
  return call.id && made.id
    ? call.id === made.id
    : JSON.stringify([call.name, call.args]) === JSON.stringify([made.name, made.args]);
}

/** After compaction a conversation also starts afresh, but from a summary of itself. */
function readsAsSummary({ role, text }: Message): boolean {
  return role === "user" && /\bsummary\b|compact/i.test(text.slice(0, 400));
}
