/** The page as a model is shown it, wherever in an input another agent puts it, and what two such views leave out. */
import type { WorldChange } from "../../trace/events.ts";
import { likeness, wordsOf } from "../digest.ts";
import type { Entry, StoredContext } from "../inputs/contexts.ts";
import { perPassage } from "../inputs/passages.ts";

/** `text` is masked, and without what only tells elements apart or says where the focus is. */
export type View = {
  text: string;
  entry: Entry;
  /** What the message says before the page. Known only when it is plain where the page starts. */
  preface?: string;
};

const TREE = /\[ref=\w+\]|\buid=\w+|\[\d+-\d+\] /;
const ELEMENT = /\[(?:‹id›|e?\d+)\] ?[<a-z]|<(?:button|input|select|a|div|h1)\b/;
const HANDLES = / ?\[(?:ref=\w+|active)\]|\buid=\w+ ?|\[\d+-\d+\] |^\s*- generic(?: \[(?:ref=\w+|active)\])*:$/gm;
// browser-use puts the page between its history and its notes, all in one message.
const FRAME = /^<\/?browser_state>$/m;
const SEARCHED_CHARS = 4000;

const holdsTree = perPassage(({ masked }) => TREE.test(masked));
const opensFrame = perPassage(({ masked }) => FRAME.test(masked));

export function isPageText(text: string): boolean {
  const head = text.slice(0, SEARCHED_CHARS);
  return TREE.test(head) || ELEMENT.test(head);
}

/** Reading `masked` would join all of a long text's passages. */
function startOf({ passages }: Entry): string {
  let start = "";
  for (const { masked } of passages) if (start.length < SEARCHED_CHARS) start += masked;
  return start;
}

/** The newest view among what the model has just been told. `look` is the answer to a call that asked for one. */
export function viewIn({ told }: StoredContext, look?: Entry): View | undefined {
  const marked = told.find(({ message }) => message.section === "page");
  const framed = marked ? undefined : told.findLast(({ passages }) => passages.some(opensFrame));
  if (framed) {
    const [preface = "", text = ""] = framed.masked.split(FRAME);
    return { entry: framed, preface, text };
  }
  const entry = marked ?? told.findLast((each) => each === look || isPageText(startOf(each)));
  if (!entry) return undefined;
  const { masked } = entry;
  const first = entry.passages.some(holdsTree) ? masked.search(TREE) : -1;
  const start = first < 0 ? 0 : masked.lastIndexOf("\n", first) + 1;
  let text: string | undefined;
  return {
    entry,
    preface: first < 0 ? undefined : masked.slice(0, start),
    // Of a prompt with its whole history in it, this is long and seldom needed.
    get text() {
      text ??= masked.slice(start).replace(HANDLES, "").replace(/^\s+/gm, "");
      return text;
    },
  };
}

/** More lines than this make another page of it, whatever else was left out. */
export const MOST_OTHER_LINES = 6;

const CONTENT = /^(?:text|added|removed|shown|hidden)$/;
// What a line has besides the page's words: tags, marks, and the role that opens a line of a tree.
const MARKUP = /<[^>]*>|\[[^\]]*\]|^- '?\w+|^\w+(?=: )/g;
const CLOCK = /^\D{0,24}\d\d?:\d\d\D{0,8}$|\bago$/;

/**
 * The changes that are missing from a view in which a few lines came or went. None are, if the view shows any part of
 * what the action did, a passing message aside: the model can then tell that it worked.
 */
export function leftOut(changes: WorldChange[], lines: string[]): WorldChange[] {
  const lasting = changes.filter(({ isNotice, after = "" }) => !isNotice && !CLOCK.test(after));
  const notices = changes.filter(({ isNotice }) => isNotice);
  const others = lines.filter((line) => !notices.some((notice) => showsWordsOf(notice, line)));
  const isShown = lasting.some((change) => others.some((line) => mentions(change, line)));
  return isShown || others.some((line) => isRestated(line, others)) ? [] : lasting;
}

/** The lines that are left once those about `others` are taken out. A line that is about `own` too stays. */
export function withoutLinesOf(others: WorldChange[], own: WorldChange[], lines: string[]): string[] {
  const isAbout = (line: string) => (change: WorldChange) =>
    [nameIn(change.element), change.ref && `[${change.ref}]`].some((sign) => sign && line.includes(sign)) ||
    ((CONTENT.test(change.attribute) || change.attribute === "value") && mentions(change, line));
  return lines.filter((line) => own.some(isAbout(line)) || !others.some(isAbout(line)));
}

function showsWordsOf({ element, before, after }: WorldChange, line: string): boolean {
  const own = wordsOf(`${nameIn(element)} ${before ?? ""} ${after ?? ""}`);
  const words = [...wordsOf(line.replace(/^\(gone\) /, "").replace(MARKUP, ""))];
  return words.length > 0 && words.filter((word) => own.has(word)).length * 2 >= words.length;
}

function mentions(change: WorldChange, line: string): boolean {
  const { element, attribute, ref, before, after } = change;
  const signs = CONTENT.test(attribute) ? [before, after] : [attribute.replace(/^(?:aria|data)-/, "")];
  return (
    [nameIn(element), ref && `[${ref}]`, ...signs].some((sign) => sign && line.includes(sign.replaceAll("…", ""))) ||
    showsWordsOf(change, line)
  );
}

function nameIn(element: string): string {
  return /"(.*)"/.exec(element)?.[1] ?? "";
}

/** An element's line came back with other words on it, which may be its state under a name that we do not know. */
function isRestated(line: string, lines: string[]): boolean {
  const wordsIn = (text: string) => wordsOf(text.replace(/^\(gone\) |\d+/g, ""));
  if (!/[<[=]/.test(line) || line.startsWith("(gone) ")) return false;
  return lines.some((other) => {
    const alike = likeness(wordsIn(line), wordsIn(other));
    return other.startsWith("(gone) ") && alike >= 0.3 && alike < 1;
  });
}
