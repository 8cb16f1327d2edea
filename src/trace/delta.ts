/** Finds what a text has in common with an earlier one, in time that depends mostly on what differs. */
import type { Delta, TextSpan } from "./events.ts";

// A copy shorter than this takes more room than the text that it stands for.
const SHORTEST_COPY = 32;
// Copies are of whole lines, which keeps each line whole for `grep`. A longer line, such as JSON, is cut at commas.
const LONGEST_LINE = 1000;
const SOFT_END = /\\n|[}\]"],|[.,;] /g;
// For each line that is not found, the search reaches this much further into the earlier text.
const LINES_AHEAD = 8;

/** The spans of `text` that `base` has too, in order. */
export function spansIn(text: string, base: string): TextSpan[] {
  const spans: TextSpan[] = [];
  const starts = new Map<string, number>();
  let searched = 0;

  function find(anchor: string): number | undefined {
    for (let lines = 0; lines < LINES_AHEAD && searched < base.length && !starts.has(anchor); lines++) {
      starts.set(anchorAt(base, searched), searched);
      searched = endOfLine(base, searched);
    }
    return starts.get(anchor);
  }

  for (let at = 0; at < text.length; ) {
    const start = find(anchorAt(text, at));
    const length = start === undefined ? 0 : wholeLines(text, at, commonLength(text, at, base, start));
    if (start === undefined || length < SHORTEST_COPY) {
      at = endOfLine(text, at);
      continue;
    }
    spans.push([at, start, length]);
    searched = Math.max(searched, start + length);
    at += length;
  }
  return spans;
}

function endOfLine(text: string, at: number): number {
  const ahead = text.slice(at, at + LONGEST_LINE);
  return at + (ahead.indexOf("\n") + 1 || softEndsIn(ahead).next().value || ahead.length);
}

function* softEndsIn(text: string): Generator<number, undefined> {
  for (const { 0: end, index } of text.matchAll(SOFT_END)) yield index + end.length;
}

/** A line, with enough of what follows a short one to tell it from others. */
function anchorAt(text: string, at: number): string {
  return text.slice(at, Math.max(endOfLine(text, at), at + SHORTEST_COPY));
}

/** How much of these `length` characters ends at the end of a line. */
function wholeLines(text: string, at: number, length: number): number {
  if (at + length === text.length) return length;
  const start = Math.max(length - LONGEST_LINE, 0);
  const behind = text.slice(at + start, at + length);
  return start + (behind.lastIndexOf("\n") + 1 || ([...softEndsIn(behind)].at(-1) ?? 0));
}

/** Comparing long slices is many times quicker than comparing their characters. */
export function commonLength(text: string, at: number, base: string, start: number): number {
  let length = 0;
  const isSame = (step: number) =>
    at + length + step <= text.length &&
    text.slice(at + length, at + length + step) === base.slice(start + length, start + length + step);
  for (let step = 4096; step >= 1; step /= 8) while (isSame(step)) length += step;
  return length;
}

/** `text` as new text and copies, in turn. */
export function deltaOf(text: string, spans: TextSpan[]): Delta {
  const delta: Delta = [];
  let done = 0;
  for (const [at, start, length] of spans) {
    delta.push(text.slice(done, at), [start, length]);
    done = at + length;
  }
  return [...delta, text.slice(done)].filter((part) => part !== "");
}

export function deltaBetween(base: string, text: string): Delta {
  return deltaOf(text, spansIn(text, base));
}

export function applyDelta(base: string, delta: Delta): string {
  return delta.map((part) => (typeof part === "string" ? part : base.slice(part[0], part[0] + part[1]))).join("");
}
