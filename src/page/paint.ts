/** How an element looks, and whether it can be seen at all. */
import { isTransparent } from "./colours.ts";
import { isControl } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { hasOwnText } from "./tree.ts";

/** The computed styles that are compared. Whatever only moves or resizes things shows in their boxes. */
export const PAINT_STYLES = (
  "text-decoration-line background-color color background-image background-position border-color border-width " +
  "border-radius outline box-shadow opacity filter transform clip-path mask-image z-index font-weight font-style " +
  "font-size font-family text-align text-transform text-shadow list-style-type object-fit fill stroke stroke-dashoffset direction content"
).split(" ");

const PICTURES =
  /^(?:img|svg|canvas|video|iframe|embed|object|progress|meter|hr|path|circle|ellipse|rect|line|poly.*|use)$/;
const SMALLEST_PICTURE = 3;

export type Repaint = { property: string; before: string; after: string };

/** Whether anything in an element meets the eye. An empty wrapper or a tracking pixel does not. */
export function isVisible(element: PageElement, styles: Snapshot["styles"]): boolean {
  if (!element.hidden && paintsItself(element, styles[element.style] ?? {})) return true;
  return element.children.some((child) => typeof child !== "string" && isVisible(child, styles));
}

function paintsItself(element: PageElement, style: Record<string, string>): boolean {
  if (hasOwnText(element)) return true;
  const [, , width, height] = element.box;
  if (element.tag === "option") return true;
  if (Math.max(width, height) < SMALLEST_PICTURE || (Math.min(width, height) === 0 && !PICTURES.test(element.tag))) {
    return false;
  }
  return (
    isControl(element) ||
    PICTURES.test(element.tag) ||
    isImage(style.content) ||
    !isTransparent(style["background-color"] ?? "") ||
    style["border-width"] !== "0px" ||
    style["background-image"] !== "none" ||
    style["box-shadow"] !== "none"
  );
}

const isImage = (value = "") => /\b(?:url|image-set|gradient)\(/.test(value);

/** It shows an image or an icon, in any of the ways that CSS has. */
export function isPicture({ tag }: PageElement, style: Record<string, string>): boolean {
  return PICTURES.test(tag) || [style.content, style["background-image"], style["mask-image"]].some(isImage);
}

export function restylings(before: Record<string, string> = {}, after: Record<string, string> = {}): Repaint[] {
  return PAINT_STYLES.filter(
    (name) => before[name] !== after[name] && (isDrawn(name, before) || isDrawn(name, after)),
  ).map((property) => ({
    property,
    before: before[property] ?? "",
    after: after[property] ?? "",
  }));
}

/** An outline or a border that is not there still has a colour. */
function isDrawn(name: string, style: Record<string, string>): boolean {
  // Words in `content` are compared as text.
  if (name === "content") return isImage(style.content);
  if (name === "outline") return !/\bnone\b/.test(style.outline ?? "");
  return name !== "border-color" || style["border-width"] !== "0px";
}

/** A change of size, of position within the parent, or of where the text lies within. */
export function movement(before: PageElement[], after: PageElement[]): Repaint[] {
  const [old, now] = [before, after].map(([element, parent]) => {
    const [x = 0, y = 0, width = 0, height = 0] = element?.box ?? [];
    const position = [x - (parent?.box[0] ?? x), y - (parent?.box[1] ?? y)];
    return { size: [width, height], position, indent: element?.textOffset ?? [0, 0] };
  });
  if (!old || !now) return [];
  for (const property of ["size", "position", "indent"] as const) {
    // Boxes are rounded, so one pixel is no evidence.
    const differs = old[property].some((value, axis) => Math.abs(value - (now[property][axis] ?? 0)) > 1);
    if (differs) return [{ property, before: old[property].join("×"), after: now[property].join("×") }];
  }
  return [];
}
