/**
 * Lets an input copy from a recent one: spans of a message's text, and a long row of ranges. In memory an input is
 * whole, and only notes its copies. `abridge` leaves them out for the disk, and a restorer puts them back.
 */
import { LRUCache } from "lru-cache";
import { deltaOf } from "./delta.ts";
import type { MessageRange, StoredInput, TextSpan } from "./events.ts";
import { isRange, type Piece } from "./input.ts";

/** What can be copied from an input: of each piece, the text or the range. */
export type Copyable = (string | MessageRange)[];

/** Part of the format: a turn copies only from the latest inputs that weigh this much, which readers keep. */
export const WINDOW = 8 << 20;
export const RANGE_WEIGHT = 16;
const LEAST_WEIGHT = 2048;

const LOST = "[This text was on a line of the trace that cannot be read.]\n";
/** No message has this number. */
const LOST_RANGE: MessageRange = { ref: [2 ** 40, 2 ** 40] };

export const copyableOf = (pieces: Piece[]): Copyable => pieces.map((piece) => (isRange(piece) ? piece : piece.text));

export function weightOf(pieces: Copyable): number {
  return pieces.reduce((sum: number, piece) => sum + (typeof piece === "string" ? piece.length : RANGE_WEIGHT), 0);
}

/** Read with `peek` alone, it forgets in the order of writing, and so alike in a writer and its readers. */
export function createWindow<Kept extends { pieces: Copyable }>(): LRUCache<number, Kept> {
  return new LRUCache({ maxSize: WINDOW, sizeCalculation: ({ pieces }) => Math.max(weightOf(pieces), LEAST_WEIGHT) });
}

/** The turns that an input copies from. */
export function sourcesOf({ copiedText = [], copiedRanges }: StoredInput): number[] {
  return [...copiedText, ...(copiedRanges ? [copiedRanges] : [])].map(({ from: [turn] }) => turn);
}

/** An input as it is written to disk. */
export function abridge(input: StoredInput): StoredInput {
  const { copiedText = [], copiedRanges } = input;
  const messages = [...input.messages];
  for (const { at, spans } of copiedText) {
    const message = messages[at];
    if (!message || isRange(message)) continue;
    const news = deltaOf(message.text, spans).filter((part) => typeof part === "string");
    messages[at] = { ...message, text: news.join("") };
  }
  if (copiedRanges) messages.splice(copiedRanges.at, copiedRanges.count);
  return { ...input, messages };
}

export type Restorer = {
  /** For turns that come in their order. */
  restore(turn: number, input: StoredInput): StoredInput;
  /** For a turn in any order. `read` gives those that it copies from, and theirs, as they are on disk. */
  restoreAny(turn: number, input: StoredInput, read: (turn: number) => StoredInput | undefined): StoredInput;
};

export function createRestorer(): Restorer {
  const window = createWindow();
  const peek = (turn: number) => window.peek(turn)?.pieces;

  function restore(turn: number, input: StoredInput, held?: Map<number, Copyable>): StoredInput {
    const { copiedText = [], copiedRanges } = input;
    const piecesOf = (source: number) => (source < turn && (held?.get(source) ?? peek(source))) || [];
    let messages = [...input.messages];
    if (copiedRanges) {
      const { at, from, count } = copiedRanges;
      const ranges = piecesOf(from[0]).slice(from[1], from[1] + count);
      const copied = Array.from({ length: Math.min(count, WINDOW / RANGE_WEIGHT) }, (_, index): Piece => {
        const range = ranges[index];
        return typeof range === "object" ? range : LOST_RANGE;
      });
      messages = [...messages.slice(0, at), ...copied, ...messages.slice(at)];
    }
    for (const { at, from, spans } of copiedText) {
      const [message, base] = [messages[at], piecesOf(from[0])[from[1]]];
      if (!message || isRange(message)) continue;
      messages[at] = { ...message, text: interleave(message.text, spans, typeof base === "string" ? base : "") };
    }
    window.set(turn, { pieces: copyableOf(messages) });
    return { ...input, messages };
  }

  const restoreAny: Restorer["restoreAny"] = (turn, input, read) => {
    // Held apart, as restoring the others may push them out of the window.
    const held = new Map<number, Copyable>();
    const unread = new Map<number, StoredInput>();
    const wanted = new Set(sourcesOf(input));
    for (const source of wanted) {
      const known = peek(source);
      const earlier = known || source >= turn ? undefined : read(source);
      if (known) held.set(source, known);
      if (!earlier) continue;
      unread.set(source, earlier);
      for (const next of sourcesOf(earlier)) wanted.add(next);
    }
    for (const [source, earlier] of [...unread].sort(([a], [b]) => a - b)) restore(source, earlier, held);
    return restore(turn, input, held);
  };

  return { restore, restoreAny };
}

/** A span whose source is lost keeps its length, as later turns count on that. */
function interleave(news: string, spans: TextSpan[], base: string): string {
  const parts: string[] = [];
  let [done, used] = [0, 0];
  for (const [at, start, length] of spans) {
    if (at < done || at + length > WINDOW) return LOST + news;
    const copy = base.slice(start, start + length);
    parts.push(
      news.slice(used, used + at - done),
      copy.length === length ? copy : LOST.padEnd(length).slice(0, length),
    );
    [done, used] = [at + length, used + at - done];
  }
  return [...parts, news.slice(used)].join("");
}
