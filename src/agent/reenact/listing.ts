/** Reads the text of a page as an agent's model was shown it: its elements, a line each, and the words on it. */

/** One line. An outline gives a `role` and a `name`; markup gives a `tag` and `attributes`. */
export type Listed = {
  handle?: string;
  role?: string;
  tag?: string;
  attributes: Record<string, string>;
  /** Its name, or else its text. */
  words: string;
  depth: number;
};

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"`;

// Playwright's `- button "Pay" [ref=e7]: text`, which YAML may have put in single quotes.
const OUTLINE = new RegExp(String.raw`^- '?([a-z]+)(?: (${LITERAL}))?((?: \[[^\]]*\])*)'?(?:: ?(.*))?$`);
// Ours, `[e7] button "Pay"`; Stagehand's, `[0-7] button: Pay`; and Chrome DevTools', `uid=1_7 button "Pay"`.
const NUMBERED = new RegExp(
  String.raw`^(?:\[([\w-]+)\]|uid=(\w+)) (?:scrollable, )?([A-Za-z]+)(?: (${LITERAL})|: (.*))?`,
);
// browser-use's `[7]<button id=pay />`, with its text after it or on the lines below.
const TAGGED = /\[(\d+)\] ?<([\w-]+)([^>]*)>([^<[]*)/g;
// The line numbers of a tool that shows a file.
const GUTTER = /^ *\d+[\t→]/;

export function listingOf(page: string): Listed[] {
  const text = /<browser_state>(.*)<\/browser_state>/s.exec(page)?.[1] ?? page;
  const lines = text.split("\n").map((line) => read(line.replace(GUTTER, "")));
  // What comes before the first element and after the last is the prompt's own.
  const isElement = (line: Listed[]) => line.some(({ role, tag }) => role ?? tag);
  const last = lines.findLastIndex(isElement);
  const isOutside = ([line]: Listed[], at: number) => at > last && (line?.depth ?? 0) <= (lines[last]?.[0]?.depth ?? 0);
  const end = lines.findIndex(isOutside);
  const listed = last < 0 ? [] : lines.slice(lines.findIndex(isElement), end < 0 ? undefined : end).flat();
  const isOutline = listed.some(({ role }) => role);
  return isOutline ? listed.filter(({ role }) => role) : listed;
}

function read(line: string): Listed[] {
  const rest = line.trim();
  const blank = { attributes: {}, depth: line.length - line.trimStart().length };
  const [, role, name, marks = "", inline] = OUTLINE.exec(rest) ?? [];
  if (role && (name ?? (marks || /^(?:text|option)$/.test(role))))
    return [{ ...blank, role, handle: /\[ref=(\w+)\]/.exec(marks)?.[1], words: unquoted(name ?? inline) }];
  const [, ref, uid, kind, label, plain] = NUMBERED.exec(rest) ?? [];
  if (kind) return [{ ...blank, role: kind, handle: ref ?? uid, words: unquoted(label ?? plain) }];
  const tagged = [...rest.matchAll(TAGGED)].map(([, handle, tag = "", attributes = "", words = ""]) => ({
    ...blank,
    handle,
    tag: tag.toLowerCase(),
    attributes: attributesIn(attributes),
    words: words.replace(/ ?\/>$/, "").trim(),
  }));
  if (tagged.length > 0) return tagged;
  // A line that opens with a bar or a bracket is the harness's remark about the page.
  const pieces = /^[|[]|^\.\.\./.test(rest) ? [] : rest.split(/<[^>]*>/);
  return pieces.map((words) => ({ ...blank, tag: /<\w/.test(rest) ? "" : undefined, words: words.trim() }));
}

function attributesIn(text: string): Record<string, string> {
  const pairs = text.replace(/\/$/, "").matchAll(/([\w-]+)=(.*?)(?= [\w-]+=|$)/g);
  return Object.fromEntries([...pairs].map(([, name, value = ""]) => [name, value.trim().replace(/^["']|["']$/g, "")]));
}

function unquoted(text = ""): string {
  return /^".*"$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/g, "$1") : text;
}

/** The words of a line and of those that it holds. */
export function wordsWithin(listing: Listed[], line: Listed): string {
  const rest = listing.slice(listing.indexOf(line) + 1);
  const end = rest.findIndex(({ depth }) => depth <= line.depth);
  return [line, ...rest.slice(0, end < 0 ? undefined : end)].map(({ words }) => words).join(" ");
}

/** Letters and digits alone, in lower case: two tools space, cut and capitalise one text differently. */
export function compacted(text: string): string {
  return text.toLowerCase().replace(/&\w+;|[^\p{L}\p{N}]/gu, "");
}
