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
  /** An outline says so. That it does not may only mean that it never does. */
  isChecked?: boolean;
};

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"`;

// Playwright's `- button "Pay" [ref=e7]: text`, which YAML may have put in single quotes. Some versions list only what
// has changed.
const OUTLINE = new RegExp(String.raw`^- (?:<changed> )?'?([a-z]+)(?: (${LITERAL}))?((?: \[[^\]]*\])*)'?(?:: ?(.*))?$`);
// Ours, `[e7] button "Pay"`; Stagehand's, `[0-7] button: Pay`; and Chrome DevTools', `uid=1_7 button "Pay"`.
const NUMBERED = new RegExp(
  String.raw`^(?:\[([\w-]+)\]|uid=(\w+)) (?:scrollable, )?([A-Za-z]+)(?: (${LITERAL})|: (.*?)((?: \[(?:selected|checked)\])*)$)?`,
);
// browser-use's `[7]<button id=pay />`, with its text after it or on the lines below.
const TAGGED = /\[(\d+)\] ?<([\w-]+)([^>]*)>([^<[]*)/g;
const BETWEEN_TAGS =
  /<(?:a|b|button|dd|div|dt|em|h\d|label|legend|li|option|p|span|strong|summary|t[dh])(?:\s[^<>]*)?>([^<>\n]+)(?=<)/gi;
// What the harness says about the page, among the page's own words.
const REMARK = /^[|[]|^\.\.\.|^(?:(?:Open|Closed) Shadow|Shadow End)$/;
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
  if (last < 0) return wordsInMarkup(text);
  const listed = lines.slice(lines.findIndex(isElement), end < 0 ? undefined : end).flat();
  const isOutline = listed.some(({ role }) => role);
  return isOutline ? listed.filter(({ role }) => role) : listed;
}

/** Plain markup has no handles. Only words between two tags on a line are surely the page's, and not the prompt's. */
function wordsInMarkup(text: string): Listed[] {
  return [...text.matchAll(BETWEEN_TAGS)].map(([, words = ""]) => ({ attributes: {}, depth: 0, words: words.trim() }));
}

function read(line: string): Listed[] {
  const rest = line.trim();
  const blank = { attributes: {}, depth: line.length - line.trimStart().length };
  const [, role, name, marks = "", inline] = OUTLINE.exec(rest) ?? [];
  if (role && (name ?? (marks || /^(?:text|option)$/.test(role))))
    return [
      {
        ...blank,
        role,
        handle: /\[ref=(\w+)\]/.exec(marks)?.[1],
        words: unquoted(name ?? inline),
        isChecked: marks.includes("[checked]"),
      },
    ];
  const [, ref, uid, kind, label, plain, flags = ""] = NUMBERED.exec(rest) ?? [];
  if (kind)
    return [
      {
        ...blank,
        role: kind,
        handle: ref ?? uid,
        words: unquoted(label ?? plain),
        isChecked: flags.includes("[checked]"),
      },
    ];
  const tagged = [...rest.matchAll(TAGGED)].map(([, handle, tag = "", attributes = "", words = ""]) => ({
    ...blank,
    handle,
    tag: tag.toLowerCase(),
    attributes: attributesIn(attributes),
    words: words.replace(/ ?\/>$|\((?:scroll|[\d.]+ pages above[^)]*)\)/, "").trim(),
  }));
  if (tagged.length > 0) return tagged;
  const pieces = REMARK.test(rest) ? [] : rest.split(/<[^>]*>/);
  return pieces.map((words) => ({ ...blank, words: words.trim() }));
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

const TIME_WORDS =
  /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|s?day|nesday|rsday|urday)?\b|\b(?:today|yesterday|just now|ago|[ap]m|(?:second|minute|min|hour|day|week|month|year)s?)\b|\d+ ?(?:[smhdwy]|mo|yr|st|nd|rd|th)\b|\d|(?:\.\.\.|…)$/gi;

/** As `compacted`, and without the dates and numbers that would be other ones today. */
export function keyOf(text: string): string {
  return compacted(text.replace(TIME_WORDS, ""));
}
