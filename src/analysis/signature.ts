/** What makes one problem the same in two runs. */

/** `name` is a tool's or an attribute's, and is kept whole. `detail` is text from the run, and is generalised. */
export type Problem = { name?: string; detail?: string };

const LONGEST_READ = 1000;
const LONGEST = 160;

// An exception's dotted name and a status of HTTP look like a path and a number, but are the cause itself.
const KEPT = String.raw`\b(?:\w+\.)*[A-Z]\w*(?:Error|Exception|Timeout)\b(?!\.\w)|\b(?:HTTP|[Ss]tatus(?:[ _]code)?)\W{1,3}[45]\d\d\b`;
const PATH = String.raw`[^\s"'\x60]*(?:[/\\]|\w\.[a-zA-Z])[^\s"'\x60]*`;
const NUMBER = String.raw`(?<![\w-])(?=[a-zA-Z_-]*\d)[\w-]+(?:[.,:]\d+)*`;
const VARYING = new RegExp(`(${KEPT})|(${PATH})|${NUMBER}`, "g");

/** Without the paths, ids and numbers that differ from one run to the next. */
function generalised(text: string): string {
  return text
    .slice(0, LONGEST_READ)
    .replace(VARYING, (_, kept, path) => kept ?? (path ? "‹path›" : "‹n›"))
    .replace(/(‹\w+›)(?:[\s,]+\1)+/g, "$1")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, LONGEST);
}

export function signatureOf(kinds: (string | undefined)[], { name, detail = "" }: Problem): string {
  return [...kinds, [name, generalised(detail)].filter(Boolean).join(" ")].filter(Boolean).join(": ");
}
