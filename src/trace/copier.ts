/** Chooses what an input copies from the recent ones. */
import { type Copyable, copyableOf, createWindow, RANGE_WEIGHT, sourcesOf, WINDOW, weightOf } from "./copies.ts";
import { commonLength, spansIn } from "./delta.ts";
import type { MessageRange, StoredInput, TextCopy, TextSpan } from "./events.ts";
import { isRange, type Piece } from "./input.ts";

type Written = { turn: number; previous: number | null; pieces: Copyable; depth: number };

const SHORTEST_TEXT = 200;
const FEWEST_RANGES = 8;
// A page and the one before it may be some calls apart.
const TURNS_SEARCHED = 4;
const TEXTS_TRIED = 8;
// A secret's label is no further from its value than this.
const SEAM = 200;

/** Gives an input with its texts redacted and its copies noted. Of a text that is mostly copied, only the rest is searched. */
export function createCopier(
  redact: (text: string) => string,
): (turn: number, previous: number | null, input: StoredInput) => StoredInput {
  const window = createWindow<Written>();

  /** Reading a turn takes every line that it leans on, so a chain of copies is no longer than the input is large. */
  function sourcesFor(latest: number, input: StoredInput): Written[] {
    const deepest = Math.max(weightOf(copyableOf(input.messages)) / RANGE_WEIGHT, 100);
    const sources: Written[] = [];
    let source = window.peek(latest);
    for (; source && sources.length < TURNS_SEARCHED; source = window.peek(source.previous ?? 0)) sources.push(source);
    return sources.filter(({ depth }) => depth < deepest);
  }

  function copyText(raw: string, at: number, sources: Written[]): { text: string; copy?: TextCopy } {
    const base = raw.length >= SHORTEST_TEXT && raw.length < WINDOW ? likest(raw, sources) : undefined;
    if (!base) return { text: redact(raw) };
    const rawSpans = spansIn(raw, base.text);
    const text = newsIn(raw, rawSpans).every((news) => redact(news) === news) ? raw : redact(raw);
    const spans = text === raw ? rawSpans : spansIn(text, base.text);
    const copied = spans.reduce((sum, [, , length]) => sum + length, 0);
    return { text, copy: copied >= SHORTEST_TEXT / 2 ? { at, from: base.from, spans } : undefined };
  }

  return (turn, previous, input) => {
    const sources = sourcesFor(previous ?? turn - 1, input);
    const copiedText: TextCopy[] = [];
    const messages = input.messages.map((piece, at) => {
      if (isRange(piece)) return piece;
      const { text, copy } = copyText(piece.text, at, sources);
      if (copy) copiedText.push(copy);
      return { ...piece, text };
    });
    const copiedRanges = sources[0] && rangesShared(messages, sources[0]);
    const copied = { ...input, messages, copiedText: copiedText.length > 0 ? copiedText : undefined, copiedRanges };
    const depth = Math.max(0, ...sourcesOf(copied).map((source) => (window.peek(source)?.depth ?? 0) + 1));
    window.set(turn, { turn, previous, pieces: copyableOf(messages), depth });
    return copied;
  };
}

/** The recent text that opens most like this one. Of equals, the latest. */
function likest(text: string, sources: Written[]): { text: string; from: TextCopy["from"] } | undefined {
  const found: { text: string; from: TextCopy["from"]; likeness: number }[] = [];
  for (const { turn, pieces } of sources) {
    for (let at = pieces.length - 1; at >= 0 && found.length < TEXTS_TRIED; at--) {
      const other = pieces[at];
      if (typeof other !== "string" || other.length < SHORTEST_TEXT) continue;
      // A window that slides opens in the middle of the one before, and is about as long.
      const sizeRatio = Math.min(text.length, other.length) / Math.max(text.length, other.length);
      found.push({
        text: other,
        from: [turn, at],
        likeness: commonLength(text, 0, other, 0) + SHORTEST_TEXT * sizeRatio,
      });
    }
  }
  return found.sort((a, b) => b.likeness - a.likeness)[0];
}

/** What is not copied, and each place where two copies meet, with the text around it. */
function newsIn(text: string, spans: TextSpan[]): string[] {
  const ends = [0, ...spans.map(([at, , length]) => at + length)];
  return ends.map((end, index) => text.slice(Math.max(end - SEAM, 0), (spans[index]?.[0] ?? text.length) + SEAM));
}

/** A history whose old messages are edited falls into more ranges each turn, most of them as they were. */
function rangesShared(pieces: Piece[], { turn, pieces: earlier }: Written): StoredInput["copiedRanges"] {
  if (pieces.length < FEWEST_RANGES) return undefined;
  const rangeOf = (piece: Piece | string | undefined) =>
    typeof piece === "object" && isRange(piece) ? piece.ref : undefined;
  const places = new Map(earlier.map((piece, at) => [rangeOf(piece)?.[0], at]));
  let longest = { at: 0, start: 0, count: 0 };
  for (let at = 0; at < pieces.length; at++) {
    const start = places.get(rangeOf(pieces[at])?.[0]) ?? -1;
    let count = 0;
    while (isSameRange(rangeOf(pieces[at + count]), rangeOf(earlier[start + count]))) count++;
    if (count > longest.count) longest = { at, start, count };
    at += Math.max(count - 1, 0);
  }
  const { at, start, count } = longest;
  return count >= FEWEST_RANGES ? { at, from: [turn, start], count } : undefined;
}

function isSameRange(a?: MessageRange["ref"], b?: MessageRange["ref"]): boolean {
  return a !== undefined && a[0] === b?.[0] && a[1] === b[1];
}
