/** Type that sets one row apart from the others, as bold does an unread message. */
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf } from "./state.ts";
import { childElements, hasOwnText } from "./tree.ts";

const ROW_TAG = /^(?:li|tr|article)$/;
const STYLE_TAG = /^(?:b|strong|s|del)$/;

/** The elements whose text is `bold` or `struck` while the text in the same place of another row is not. */
export function emphasisIn({ root, styles }: Snapshot): Map<PageElement, string> {
  const looks = styles.map(emphasisOf);
  const emphasised: [element: PageElement, place: Place, look: string][] = [];
  const newPlace = (): Place => ({ inner: new Map(), looks: new Set() });

  function visit(element: PageElement, place: Place, isStruck: boolean): void {
    // A line through a box is drawn across all that it holds, though no style there says so.
    const own = looks[element.style] ?? "";
    const look = isStruck && !own.includes("struck") ? `${own} struck`.trim() : own;
    const hasText = hasOwnText(element);
    if (hasText && !element.hidden) {
      place.looks.add(look);
      if (look) emphasised.push([element, place, look]);
    }
    const children = childElements(element);
    for (const [at, child] of children.entries()) {
      const isWrapper = children.length === 1 && !hasText && STYLE_TAG.test(child.tag);
      const isRow = ROW_TAG.test(child.tag) || isStacked(child, children[at - 1]) || isStacked(child, children[at + 1]);
      const step = isRow ? child.tag : at;
      const inner = isWrapper ? place : (place.inner.get(step) ?? newPlace());
      if (!isWrapper) place.inner.set(step, inner);
      visit(child, inner, look.includes("struck"));
    }
  }

  visit(root, newPlace(), false);
  return new Map(emphasised.filter(([, place]) => place.looks.size > 1).map(([element, , look]) => [element, look]));
}

/** A position in the tree, at which all the rows of a list are one. */
type Place = { inner: Map<string | number, Place>; looks: Set<string> };

function emphasisOf(style: Record<string, string>): string {
  const isBold = Number(style["font-weight"]) >= 600;
  return [isBold && "bold", style["text-decoration-line"]?.includes("line-through") && "struck"]
    .filter(Boolean)
    .join(" ");
}

/** Rows that are plain boxes stand one above the other, alike in size. So do the lines of a card, but each has its class. */
function isStacked(element: PageElement, other: PageElement | undefined): boolean {
  const [x, , width, height] = element.box;
  if (other?.tag !== element.tag || other.box[0] !== x || other.box[2] !== width) return false;
  if (Math.abs(other.box[3] - height) > 3) return false;
  const [own, theirs] = [classesOf(element), classesOf(other)];
  return !hasOwnText(element) || own.length * theirs.length === 0 || own.some((name) => theirs.includes(name));
}
