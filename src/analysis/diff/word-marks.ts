/** Marks the words that differ between a line and its counterpart. Runs in a browser too. */
import { diffArrays } from "diff";
import type { DiffLine } from "./lines.ts";

export type WordSpan = { text: string; changed: boolean };

// Chinese and Japanese have no spaces, so each of their characters counts as a word.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_]){1,200}|\s{1,200}|./gsu;
const MOST_EDITS = 200;
const LONGEST_LINE = 20_000;

/** The spans join up to the line's text. It costs too much for a whole diff: call it for the lines in view. */
export function markWords({ kind, text, counterpart }: DiffLine): WordSpan[] {
  if (counterpart === undefined) return [{ text, changed: false }];
  const [before, after] = kind === "dropped" ? [text, counterpart] : [counterpart, text];
  const parts =
    before.length + after.length <= LONGEST_LINE &&
    diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MOST_EDITS });
  if (!parts) return markMiddle(text, counterpart);
  return parts
    .filter((part) => !(kind === "dropped" ? part.added : part.removed))
    .map((part) => ({ text: part.value.join(""), changed: part.added || part.removed }));
}

/** The coarse view: everything between the shared start and the shared end. */
function markMiddle(text: string, other: string): WordSpan[] {
  const { start, end } = sharedEnds(text, other);
  const splitsPair = (at: number) => /[\udc00-\udfff]/.test(text.charAt(at));
  const from = splitsPair(start) ? start - 1 : start;
  const to = splitsPair(text.length - end) ? text.length - end + 1 : text.length - end;
  return [
    { text: text.slice(0, from), changed: false },
    { text: text.slice(from, to), changed: true },
    { text: text.slice(to), changed: false },
  ].filter((span) => span.text !== "");
}

/** How many items two sequences share at their start, and then at their end. */
export function sharedEnds<T>(a: ArrayLike<T>, b: ArrayLike<T>): { start: number; end: number } {
  const most = Math.min(a.length, b.length);
  let start = 0;
  while (start < most && a[start] === b[start]) start++;
  let end = 0;
  while (end < most - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return { start, end };
}
