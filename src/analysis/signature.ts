/** What makes one problem the same in two runs. */

/** `name` is a tool's or an attribute's, and is kept whole. `detail` is text from the run, and is generalised. */
export type Problem = { name?: string; detail?: string };

/** Stands for whatever differs from run to run. There is only one, since a path in one run is a number in the next. */
export const GAP = "…";

const LONGEST_READ = 20_000;
const LONGEST = 240;

// An exception's dotted name and a status of HTTP look like a path and a number, but are the cause itself.
const KEPT = /^\W*(?:\w+\.)*[A-Z]\w*(?:Error|Exception|Timeout)\W*$/;
const STATUS = String.raw`\b(?:http|error|status)(?:[ _]code)?\W{1,3}[45]\d\d\b`;
const WORDS = new RegExp(String.raw`(${STATUS})|https?://[^\s"'<>]+|[^\s"'\x60,;()<>[\]{}=]+`, "gi");
// A path, an address, a number, or an id with a digit in it.
const VARIES = /[/\\\d…]|\w\.[a-z]/i;

/** Without the paths, ids and numbers that differ from one run to the next. Lines stay lines. */
export function generalised(text: string): string {
  return text
    .slice(0, LONGEST_READ)
    .replace(WORDS, (word, status) => (status || KEPT.test(word) || !VARIES.test(word) ? word : GAP))
    .replace(/…(?:[ ,]+…)+/g, GAP);
}

export function signatureOf(kinds: (string | undefined)[], { name, detail = "" }: Problem): string {
  const general = generalised(detail).replace(/\s+/g, " ").trim().slice(0, LONGEST);
  return [...kinds, [name, general].filter(Boolean).join(" ")].filter(Boolean).join(": ");
}
