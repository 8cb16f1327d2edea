/** Whether the live page is still the one that a log describes. Clocks, dates and passing messages may differ. */
import { isNotice } from "../../page/roles.ts";
import type { PageElement, Snapshot } from "../../page/snapshot.ts";
import { childElements, elementsOf, overlaps, quoted, squash, textOf } from "../../page/tree.ts";
import type { WorldChange } from "../../trace/events.ts";
import { compacted, keyOf, type Listed } from "./listing.ts";

/** A page in the log beside the live one at the same moment. */
export type Comparison = { url?: string; text: string; listing: Listed[]; page: Snapshot };

const SHORTEST_PHRASE = 3;
// Two tools never read quite the same words from one page.
const TOLERATED = 0.15;
const NEARLY_ALL = 0.95;
const TELLING_PHRASE = 8;

/**
 * What differs, as a clause, or undefined. `earlier` is the last comparison that held, `changes` what the actions have
 * done since, and `passing` all that the live page has shown for a moment only.
 */
export function differenceBetween(
  now: Comparison,
  earlier: Comparison | undefined,
  passing: string,
  changes: WorldChange[],
): string | undefined {
  const phrases = phrasesIn(now.listing);
  const live = `${wordsOn(now.page)} ${keyOf(passing)}`;
  const missing = [...phrases].filter(([key]) => !live.includes(key));
  const lacks = (some: [string, string][]) =>
    `the log's page has ${some
      .slice(0, 2)
      .map(([, text]) => quoted(text, 60))
      .join(" and ")}, and this one does not`;
  if (missing.length > phrases.size * TOLERATED) return lacks(missing);
  const unticked = now.listing.find((line) => line.isChecked && isUnchecked(line, now.page));
  if (unticked) return `${unticked.role} ${quoted(unticked.words, 60)} is checked in the log, and not here`;
  if (!earlier) return undefined;

  // Numbers may differ, but not one that an action has just changed here and left alone there.
  const outdated = changes.find(
    ({ attribute, isNotice, before = "" }) =>
      attribute === "text" &&
      !isNotice &&
      compacted(before) !== "" &&
      now.listing.some(({ words }) => words === before) &&
      now.text.split(before).length >= earlier.text.split(before).length &&
      !compacted(textOf(now.page.root)).includes(compacted(before)),
  );
  if (outdated) return lacks([["", outdated.before ?? ""]]);

  // A menu that did not open is a small part of a page, but it is all that was new.
  const fresh = freshIn(now, earlier);
  const freshMissing =
    changes.length > 0 ? fresh.filter(([key]) => !live.includes(key)) : unmatchedNews(now, earlier, passing);
  if (freshMissing.length > 1 && freshMissing.length * 2 > fresh.length) return lacks(freshMissing);

  // A view that kept all the text until now would have kept new text too. One that drops text may be blind to it.
  const [shownThen, shownNow] = [earlier, now].map(({ text }) => keyOf(text));
  const before = textsInView(earlier.page);
  const keepsText =
    before.length >= 3 &&
    before.filter((text) => shownThen?.includes(keyOf(text))).length >= before.length * NEARLY_ALL;
  const wasThere = wordsOn(earlier.page, true);
  const extra = textsInView(now.page).filter(
    (text) => keyOf(text).length >= TELLING_PHRASE && !wasThere.includes(keyOf(text)),
  );
  const [unlogged] = extra.every((text) => !shownNow?.includes(keyOf(text))) ? extra : [];
  return keepsText && unlogged ? `this page has ${quoted(unlogged, 60)}, and the log's does not` : undefined;
}

/** For a live page on which nothing has happened: whether something did on the log's, a clock or a scroll aside. */
export function hasMovedOn(now: Comparison, earlier: Comparison, passing: string): boolean {
  const statesIn = ({ listing }: Comparison) =>
    listing
      .filter(({ handle }) => handle)
      .map(({ attributes: { value, checked }, isChecked }) => [value, checked, isChecked].join());
  const [then, later] = [statesIn(earlier), statesIn(now)];
  return (
    now.url !== earlier.url ||
    (then.length === later.length && then.join() !== later.join()) ||
    unmatchedNews(now, earlier, passing).length > 0
  );
}

/** The phrases that the log's page has gained, and that no one can see or has seen on the live one. */
function unmatchedNews(now: Comparison, earlier: Comparison, passing: string): [string, string][] {
  const live = `${wordsOn(now.page, true)} ${keyOf(passing)}`;
  return freshIn(now, earlier).filter(([key]) => !live.includes(key));
}

function freshIn(now: Comparison, earlier: Comparison): [string, string][] {
  const known = phrasesIn(earlier.listing);
  return [...phrasesIn(now.listing)].filter(([key]) => !known.has(key));
}

function isUnchecked({ role, words }: Listed, { root }: Snapshot): boolean {
  const alike = elementsOf(root).filter((each) => each.role === role && words !== "" && each.name === words);
  return (
    alike.length > 0 &&
    alike.every(({ properties, attributes }) => (properties?.checked ?? attributes["aria-checked"]) === "false")
  );
}

function phrasesIn(listing: Listed[]): Map<string, string> {
  return new Map(
    listing.map(({ words }) => [keyOf(words), words] as const).filter(([key]) => key.length >= SHORTEST_PHRASE),
  );
}

/** All the words that a tool might have read from the page, however far it is scrolled. */
function wordsOn({ root, title }: Snapshot, isVisibleOnly = false): string {
  const keysIn = (element: PageElement): string =>
    element.children
      .map((child) => (typeof child !== "string" ? keysIn(child) : isVisibleOnly && element.hidden ? "" : keyOf(child)))
      .join("");
  const labels = elementsOf(root)
    .filter(({ hidden }) => !hidden)
    .flatMap(({ name, attributes: { title, alt, placeholder, value }, properties }) => [
      name,
      title,
      alt,
      placeholder,
      value,
      properties?.value,
    ]);
  return [keysIn(root), ...[title, ...labels].map((label) => keyOf(label ?? ""))].join(" ");
}

function textsInView({ root, viewport }: Snapshot): string[] {
  const textsIn = (element: PageElement): string[] => {
    const { tag, attributes, hidden, box, children, role = "" } = element;
    if (
      attributes["aria-hidden"] === "true" ||
      /^(?:::|select$|svg$)/.test(tag) ||
      role === "tooltip" ||
      isNotice({ ...attributes, role })
    )
      return [];
    const isShown = !hidden && overlaps(box, [0, 0, viewport.width, viewport.height]);
    const own = isShown ? children.flatMap((child) => (typeof child === "string" ? squash(child) : [])) : [];
    return [...own, ...childElements(element).flatMap(textsIn)];
  };
  return textsIn(root).filter((text) => keyOf(text).length >= SHORTEST_PHRASE);
}
