/** Type that sets one row apart from the others, as bold does an unread message. */
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf } from "./state.ts";
import { childElements, hasOwnText } from "./tree.ts";

const ROW_TAG = /^(?:li|tr|article)$/;
const NORMAL = 400;
const STYLE_TAG = /^(?:b|strong|s|del)$/;

/** The elements whose text is bolder than the text in the same place of another row, or `struck` while that is not. */
export function emphasisIn({ root, styles }: Snapshot): Map<PageElement, string> {
  const weights = styles.map((style) => Number(style["font-weight"] ?? NORMAL));
  const struck = styles.map((style) => style["text-decoration-line"]?.includes("line-through") === true);
  const marked: { element: PageElement; place: Place; weight: number; isStruck: boolean }[] = [];
  const newPlace = (): Place => ({ inner: new Map(), lightest: Number.POSITIVE_INFINITY, hasUnstruck: false });

  function visit(element: PageElement, place: Place, isInStruck: boolean): void {
    // A line through a box is drawn across all that it holds, though no style there says so.
    const isStruck = isInStruck || struck[element.style] === true;
    const weight = weights[element.style] ?? NORMAL;
    const hasText = hasOwnText(element);
    if (hasText) {
      place.lightest = Math.min(place.lightest, weight);
      place.hasUnstruck ||= !isStruck;
      if (weight > NORMAL || isStruck) marked.push({ element, place, weight, isStruck });
    }
    const children = childElements(element);
    for (const [at, child] of children.entries()) {
      const isWrapper = children.length === 1 && !hasText && STYLE_TAG.test(child.tag);
      const isRow = ROW_TAG.test(child.tag) || isStacked(child, children[at - 1]) || isStacked(child, children[at + 1]);
      const step = isRow ? child.tag : at;
      const inner = isWrapper ? place : (place.inner.get(step) ?? newPlace());
      if (!isWrapper) place.inner.set(step, inner);
      visit(child, inner, isStruck);
    }
  }

  visit(root, newPlace(), false);
  const emphasis = new Map<PageElement, string>();
  for (const { element, place, weight, isStruck } of marked) {
    const looks = [weight > Math.max(place.lightest, NORMAL) && "bold", isStruck && place.hasUnstruck && "struck"];
    if (looks.some(Boolean)) emphasis.set(element, looks.filter(Boolean).join(" "));
  }
  return emphasis;
}

/** A position in the tree, at which all the rows of a list are one. */
type Place = { inner: Map<string | number, Place>; lightest: number; hasUnstruck: boolean };

/** Rows that are plain boxes stand one above the other, alike in size or class. So do the lines of a card, but each has its class. */
function isStacked(element: PageElement, other: PageElement | undefined): boolean {
  const [x, , width, height] = element.box;
  if (other?.tag !== element.tag || other.box[0] !== x || other.box[2] !== width) return false;
  const [own, theirs] = [classesOf(element), classesOf(other)];
  if (Math.abs(other.box[3] - height) > 3) return own.length > 0 && own[0] === theirs[0];
  return !hasOwnText(element) || own.length * theirs.length === 0 || own.some((name) => theirs.includes(name));
}
