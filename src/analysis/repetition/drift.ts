/** Lines up two texts that have the same words, to find the values in which they differ. */

/** A value that is not what it was. `lead` is the words that come before it, by which it is found in other texts. */
export type Drift = {
  before: string;
  after: string;
  lead: string;
  /** Its line, and the one above if that holds its label. */
  line: string;
  /** It stands apart from the body of the text, on a line of its own or in brackets, near the start or the end. */
  isAside: boolean;
};

// A number, or a word with a digit in it.
const VALUE = /(?<![\w-])((?=[a-z_-]*\d)[\w-]+(?:[.,]\d+)*)/i;
const MOST_DRIFTS = 6;
const LEAD_LENGTH = 32;
const EDGE = 300;

/** Undefined when the texts differ in their words, or in more than a few values. */
export function driftsBetween(before: string, after: string): Drift[] | undefined {
  if (Math.abs(before.length - after.length) > MOST_DRIFTS * 8) return undefined;
  // Words are at the even places, and values at the odd.
  const [old, now] = [before.split(VALUE), after.split(VALUE)];
  if (old.length !== now.length) return undefined;
  const drifts: Drift[] = [];
  let offset = 0;
  for (const [at, part] of now.entries()) {
    if (part !== old[at]) {
      if (at % 2 === 0 || drifts.length === MOST_DRIFTS) return undefined;
      drifts.push({ before: old[at] ?? "", after: part, ...placeOf(after, offset, now[at - 1] ?? "") });
    }
    offset += part.length;
  }
  return drifts;
}

function placeOf(text: string, offset: number, words: string): Pick<Drift, "lead" | "line" | "isAside"> {
  const own = words.slice(words.lastIndexOf("\n") + 1);
  const lead = (/\p{L}{2}/u.test(own) ? own : words.trimStart()).slice(-LEAD_LENGTH);
  const start = text.lastIndexOf("\n", offset - lead.length) + 1;
  const lineEnd = text.indexOf("\n", offset);
  const end = lineEnd < 0 ? text.length : lineEnd;
  const isBracketed = /\w.*[[(<][^\])>]*$/.test(text.slice(Math.max(start, offset - EDGE), offset));
  const hasBody = isBracketed || (text.slice(0, start) + text.slice(end)).trim() !== "";
  return { lead, line: text.slice(start, end), isAside: hasBody && Math.min(offset, text.length - offset) < EDGE };
}

/** The value that follows the same words in another text, if just one does. */
export function readingIn(text: string, { lead }: Drift): string | undefined {
  const at = text.indexOf(lead);
  if (at < 0 || at !== text.lastIndexOf(lead)) return undefined;
  const [words, value] = text.slice(at + lead.length, at + lead.length + 80).split(VALUE, 2);
  return words === "" ? value : undefined;
}
