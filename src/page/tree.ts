/** Ways to walk and read a snapshot. */
import { hashOf } from "../trace/hash.ts";
import { excerpt } from "../trace/text.ts";
import type { Box, PageElement, Snapshot } from "./snapshot.ts";

export function childElements(element: PageElement): PageElement[] {
  return element.children.filter((child) => typeof child !== "string");
}

/** An element and all that it holds, in document order. */
export function elementsOf(root: PageElement): PageElement[] {
  return gather(root, []);
}

function gather(element: PageElement, elements: PageElement[]): PageElement[] {
  elements.push(element);
  for (const child of element.children) if (typeof child !== "string") gather(child, elements);
  return elements;
}

/** The elements from the root down to the one with this ref; empty if there is none. */
export function pathTo(root: PageElement, ref: string): PageElement[] {
  if (root.ref === ref) return [root];
  for (const child of root.children) {
    const path = typeof child === "string" ? [] : pathTo(child, ref);
    if (path.length > 0) return [root, ...path];
  }
  return [];
}

export function squash(text: string): string {
  return singleSpaced(text).trim();
}

/** Most white space is one space already, and is not matched. */
export function singleSpaced(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ");
}

const INLINE_TAGS = /^(?:a|abbr|b|bdi|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|su[bp]|time|u|var)$/;

/** An element's text, set apart from its neighbours' unless it runs on with them. */
export function spaced({ tag }: PageElement, text: string): string {
  return INLINE_TAGS.test(tag) ? text : ` ${text} `;
}

export function showsText({ hidden, hidesText }: PageElement): boolean {
  return !hidden && !hidesText;
}

/** Whether there are words to see in an element, outside the elements that it holds. */
export function hasOwnText(element: PageElement): boolean {
  return showsText(element) && element.children.some((child) => typeof child === "string" && child.trim() !== "");
}

/** The text that a person sees in an element, on one line. */
export function textOf(element: PageElement): string {
  return squash(rawTextOf(element));
}

/** What a hidden control will be called once it shows. */
export function latentWordsOf(element: PageElement): string {
  const texts = elementsOf(element).flatMap(({ children }) => children.filter((child) => typeof child === "string"));
  return element.name ?? squash(texts.join(" "));
}

function rawTextOf(element: PageElement): string {
  let text = "";
  for (const child of element.children) {
    if (typeof child !== "string") text += rawTextOf(child);
    else if (showsText(element)) text += child;
  }
  return spaced(element, text);
}

/** Page text as a string literal: one line, which nothing in it can end. */
export function quoted(text: string, length: number): string {
  return JSON.stringify(text.length <= length ? squash(text) : excerpt(text, length));
}

/** As a person would name it: `button "Delivery options"`, or failing any words `div#wall`. */
export function describe(element: PageElement): string {
  const { role, tag, attributes } = element;
  const words = element.name || textOf(element);
  if (words && tag !== "html" && tag !== "body") return `${role ?? tag} ${quoted(words, 60)}`;
  const [firstClass] = attributes.class?.match(/[\w-]+/) ?? [];
  const [id] = attributes.id?.match(/[\w-]+/) ?? [];
  return role ?? excerpt(tag + (id ? `#${id}` : firstClass ? `.${firstClass}` : ""), 60);
}

const ROW_DEPTH = 5;

/** As `describe`, but an element with no words of its own is known by its row: `checkbox near "Milk"`. */
export function describeIn(root: PageElement, element: PageElement): string {
  const { tag, role, name, attributes } = element;
  // A drop-down's options do not say what it is for.
  const hasOwnWords = Boolean(name || (tag !== "select" && textOf(element)));
  if (hasOwnWords || tag === "html" || tag === "body") return describe(element);
  const own = describe({ ...element, role: role === "clickable" ? undefined : role, children: [] });
  if (attributes.id && own.includes("#")) return own;
  const rows = pathTo(root, element.ref).slice(2, -1).slice(-ROW_DEPTH).reverse();
  const hasWords = (child: PageElement | string) => typeof child === "string" && /\p{L}{2}/u.test(child);
  const [first] = rows.flatMap(
    (row) =>
      elementsOf(row).find(({ hidden, tag, children }) => !hidden && tag !== "option" && children.some(hasWords)) ?? [],
  );
  return first ? `${own} near ${quoted(String(first.children.find(hasWords)), 60)}` : own;
}

/** The role and name of the element with this ref, if the snapshot has one. */
export function describeRef(snapshot: Snapshot, ref: string): string | undefined {
  const element = pathTo(snapshot.root, ref).at(-1);
  return element && describe(element);
}

export function overlaps([x, y, width, height]: Box, [left, top, across, down]: Box): boolean {
  return x < left + across && x + width > left && y < top + down && y + height > top;
}

/** At most about `length` characters. A hash stands for the rest, so two long values that differ still do. */
export function abridge(value: string, length: number): string {
  if (value.length <= length) return value;
  const half = Math.floor((length - 8) / 2);
  return `${value.slice(0, half)}…${hashOf(value).slice(0, 6)}…${value.slice(-half)}`;
}

/** Geometry that a script has worked out comes with a dozen decimals, each of which costs tokens. */
export function rounded(value: string): string {
  return value.replace(/\d+\.\d{8,}/g, (number) => String(Number(Number(number).toFixed(2))));
}

/** The source of a regular expression that matches just this text. */
export function patternOf(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
