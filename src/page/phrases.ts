/** Changes in few words, for the change line. */
import { colourName, isTransparent } from "./colours.ts";
import { type Change, isArrival, isDeparture, kindOf } from "./compare.ts";
import { looksOf } from "./hints.ts";
import { isPicture } from "./paint.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf, declarationsOf } from "./state.ts";
import { abridge, describe, describeIn, pathTo, quoted, rounded, textOf } from "./tree.ts";

const LONGEST_VALUE = 80;
const MOST_EDITS = 4;
const FIGURE = /^(?:circle|ellipse|rect|poly.*|path|line)$/;

/** An element is named once for all its edits: `button "Ship" aria-expanded false → true, class +open`. */
export function phrasesOf(changes: Change[], pages: Snapshot[]): string[] {
  const isAboutWhole = (change: Change) => change.edit || isArrival(change) || isDeparture(change);
  const phrases = changes.flatMap((change) => {
    if (!isAboutWhole(change)) return phraseOf(change, pages);
    const own = changes.filter((each) => each.element.ref === change.element.ref && isAboutWhole(each));
    if (change !== own[0]) return [];
    const name = nameOf(change.element, pages);
    if (own.some(isArrival) && own.some(isDeparture)) return `${name} moved`;
    const cameOrWent = own.find(({ edit }) => !edit);
    // Once it is said that an element came or went, the inline style that did it is no news.
    const edits = own.filter(({ edit, attribute }) => edit && !(cameOrWent && attribute === "style"));
    const said = edits.slice(0, MOST_EDITS).map(valuePhrase).join(", ");
    if (!cameOrWent) return `${name} ${said}`;
    return said ? `${phraseOf(cameOrWent, pages)} (${said})` : phraseOf(cameOrWent, pages);
  });
  return [...new Set(phrases)].map((phrase) => {
    const times = phrases.filter((each) => each === phrase).length;
    return times > 1 ? `${phrase} (×${times})` : phrase;
  });
}

export function phraseOf(change: Change, pages: Snapshot[]): string {
  const { element } = change;
  const name = isOfPage(change) ? "page" : nameOf(element, pages);
  const [before, after] = valuesOf(change);
  const words = textOf(element);
  if (isArrival(change))
    return `${words && !element.name ? `${element.role ?? "text"} ${quoted(words, 120)}` : name} appeared`;
  if (isDeparture(change)) return `${name} disappeared`;
  const kind = kindOf(change);
  if (kind === "order") return `the order changed in ${name}`;
  if (kind === "focused") return `the focus moved to ${name}`;
  if (kind === "dialog") return after === undefined ? "the dialog closed" : `a dialog asks ${shown(after)}`;
  if (kind === "text" && !before !== !after)
    return `text ${shown(after || before)} ${after ? "appeared" : "disappeared"}`;
  if (kind === "text") return `text ${shown(before)} → ${shown(after)}`;
  return `${name} ${valuePhrase(change)}`;
}

export function isOfPage({ element, place, edit }: Change): boolean {
  return element.tag === "html" && place === "" && !edit;
}

/** What has no words is known by its ref, its looks and the words beside it: `[e9] icon "star" near "Ada"`. */
function nameOf(element: PageElement, pages: Snapshot[]): string {
  const page = pages.find(({ root }) => pathTo(root, element.ref).includes(element)) ?? pages[0];
  const { tag, name, role } = element;
  // An icon font draws its pictures for characters that mean nothing.
  const words = tag === "select" ? "" : textOf(element).replace(/\p{Co}/gu, "");
  if (!page || name || words || tag === "html" || tag === "body") return describe(element);
  const path = pathTo(page.root, element.ref);
  const holder = path.at(-2);
  const isGlyph = tag.startsWith("::") || (!role && textOf(element) !== "");
  if (isGlyph && holder) return `the icon of ${nameOf(holder, pages)}`;

  const style = page.styles[element.style] ?? {};
  // An id would do as a name, but means less to a reader than the words of the row.
  const [near = ""] = / near ".*$/.exec(describeIn(page.root, { ...element, attributes: {} })) ?? [];
  const plain = describeIn(page.root, element).replace(near, "");
  const colour = FIGURE.test(tag) ? (tag === "line" ? style.stroke : style.fill) : style["background-color"];
  const coloured = (what: string) => `${colourName(colour ?? "").replace(/ #.*/, "")} ${what}`;
  if (FIGURE.test(tag)) return `[${element.ref}] ${isTransparent(colour) ? tag : coloured(tag)}`;
  if (role && role !== "clickable" && role !== "img") return `[${element.ref}] ${role}${near}`;
  const looks = isPicture(element, style) && looksOf(element, path.slice(0, -1), page.styles);
  const what = looks ? `icon ${quoted(looks, 40)}` : isTransparent(colour) ? plain : coloured("box");
  return `[${element.ref}] ${what}${near}`;
}

function valuePhrase(change: Change): string {
  const { attribute, edit, element, paint } = change;
  const looks = paint?.kind === "paint" && attribute !== "style" ? ` (${paint.attribute} ${shown(paint.after)})` : "";
  if (edit && attribute === "class") {
    const telling = edit.words.filter((word) => !/hover|focus/i.test(word));
    const signed = (telling.length > 0 ? telling : edit.words).map(
      (word) => (classesOf(element).includes(word.slice(1)) ? "+" : "-") + word.slice(1),
    );
    return `class ${quoted(signed.join(" "), LONGEST_VALUE)}${looks}`;
  }
  const short = (value?: string) => (value && !attribute.includes("value") ? rounded(value) : value);
  const [before, after] = valuesOf({ ...change, before: short(change.before), after: short(change.after) });
  return `${attribute.replace(/[^\w:-]/g, "")} ${shown(before)} → ${shown(after)}${looks}`;
}

function shown(value: string | undefined): string {
  if (value === undefined) return "(none)";
  // Of a picture's address, only the file's name says what it shows.
  const short = value.replace(/url\("?(?!data:)[^")]*\/([^/")]+)"?\)/g, "$1");
  return /^(?:true|false|\d+)$/.test(short) ? short : quoted(short, LONGEST_VALUE + 1);
}

/** The two values, cut down to the part that differs. */
export function valuesOf({ attribute, before, after, edit }: Change): (string | undefined)[] {
  const values = [before, after];
  if (edit && attribute === "style") {
    const changed = (style = "") => Object.entries(declarationsOf(style)).filter(([name]) => edit.words.includes(name));
    return values.map((style) =>
      abridge(
        changed(style)
          .map((pair) => pair.join(": "))
          .join("; "),
        LONGEST_VALUE,
      ),
    );
  }
  if (edit && /^(?:disabled|readonly|required|open|inert|hidden)$/.test(attribute)) {
    return values.map((value) => String(value !== undefined));
  }
  if (before === undefined || after === undefined) return values.map((value) => value && abridge(value, LONGEST_VALUE));
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > LONGEST_VALUE ? Math.max(0, same - 30) : 0;
  return [before, after].map((value) => abridge((start > 0 ? "…" : "") + value.slice(start), LONGEST_VALUE));
}
