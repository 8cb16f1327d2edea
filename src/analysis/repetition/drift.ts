/** Lines up two texts that have the same words, to find the values in which they differ. */

/** A value that is not what it was. `lead` is the words that come before it, by which it is found in other texts. */
export type Drift = {
  before: string;
  after: string;
  lead: string;
  /** Its line, and the one above if that holds its label. */
  line: string;
  /** The part of `line` that is about it: its sentence, its brackets or its field. */
  remark: string;
  /** Its remark stands apart from a body that says something else, near the start or the end. */
  isAside: boolean;
};

// A number, or a word with a digit in it.
const VALUE = /(?<![\w-])((?=[a-z_-]*\d)[\w-]+(?:[.,]\d+)*)/i;
const VALUES = new RegExp(VALUE, "gi");
const MOST_DRIFTS = 6;
const LEAD_LENGTH = 32;
const EDGE = 300;

/** Where a new sentence, a bracket or a field of JSON begins. */
export const REMARK_START = /(?<=[.!?] |。|\S[,{] ?(?="))|(?=[[(<][^/])/;

/** Undefined when the texts differ in their words, or in more than a few values. */
export function driftsBetween(before: string, after: string): Drift[] | undefined {
  if (Math.abs(before.length - after.length) > MOST_DRIFTS * 8) return undefined;
  const others = before.matchAll(VALUES);
  const found: { before: string; after: string; offset: number; words: string }[] = [];
  let [oldEnd, end] = [0, 0];
  for (const { 0: value, index: offset } of after.matchAll(VALUES)) {
    const [other, words] = [others.next().value, after.slice(end, offset)];
    if (!other || before.slice(oldEnd, other.index) !== words) return undefined;
    if (other[0] !== value && found.push({ before: other[0], after: value, offset, words }) > MOST_DRIFTS)
      return undefined;
    [oldEnd, end] = [other.index + other[0].length, offset + value.length];
  }
  if (before.slice(oldEnd) !== after.slice(end)) return undefined;
  return found.map(({ offset, words, ...values }) => ({ ...values, ...placeOf(after, offset, words) }));
}

function placeOf(text: string, offset: number, words: string): Omit<Drift, "before" | "after"> {
  const own = words.slice(words.lastIndexOf("\n") + 1);
  const label = (/\p{L}{2}/u.test(own) ? own : words.trimStart()).slice(-LEAD_LENGTH);
  const start = text.lastIndexOf("\n", offset - label.length) + 1;
  const lineEnd = text.indexOf("\n", offset);
  const end = lineEnd < 0 ? text.length : lineEnd;
  const openings = text.slice(Math.max(start, offset - EDGE), offset + 1).split(REMARK_START);
  const [closing = ""] = text.slice(offset + 1, Math.min(end, offset + EDGE)).split(/(?<=[\])])|, ?"/, 1);
  // A bare bracket, as in "Basket (3)", belongs to the words before it.
  const opening = openings.slice(/\p{L}/u.test(openings.at(-1) + closing) ? -1 : -2).join("");
  const [from, to] = [offset + 1 - opening.length, offset + 1 + closing.length];
  const hasBody = /[\p{L}\p{N}]/u.test(text.slice(0, from)) || /[\p{L}\p{N}]/u.test(text.slice(to));
  return {
    lead: from < offset ? label.slice(from - offset) : label,
    line: text.slice(start, end),
    remark: opening + closing,
    isAside: hasBody && Math.min(offset, text.length - offset) < EDGE,
  };
}

export function numberIn(value = ""): number {
  return Number.parseFloat(
    value
      .replace(/^[a-z]/i, "")
      .replace(/,(?=\d{3})/g, "")
      .replace(",", "."),
  );
}

/** The value that follows the same words in another text, if just one does. */
export function readingIn(text: string, { lead }: Drift): string | undefined {
  const at = text.indexOf(lead);
  if (at < 0 || at !== text.lastIndexOf(lead)) return undefined;
  const [words, value] = text.slice(at + lead.length, at + lead.length + 80).split(VALUE, 2);
  return words === "" ? value : undefined;
}
