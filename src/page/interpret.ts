/** Works out what needs a whole document: labels, names, and which plain elements act as controls. */
import { labelsIn, nameOf } from "./names.ts";
import { isChoice, isControl } from "./roles.ts";
import { isMovable } from "./shapes.ts";
import type { PageElement } from "./snapshot.ts";
import { elementsOf, textOf } from "./tree.ts";

/** An element looks as if it could be used, or only listens for a press. */
type Sign = "looks" | "listens";

/** Inner elements come first. */
export type Pressable = Map<PageElement, Sign>;

const TALLEST_CONTROL = 60;

type Style = Record<string, string>;

export function signOfUse(element: PageElement, style: Style, outer: Style, listens: boolean): Sign | undefined {
  const { tag, attributes, box } = element;
  // A cursor is inherited, so only a change of it marks out an element. An anchor is one anyway.
  const hasCursor =
    style.cursor === "pointer"
      ? outer.cursor !== "pointer" || tag === "a"
      : isMovable(style) && style.cursor !== outer.cursor;
  if (hasCursor || attributes.draggable === "true" || "ondblclick" in attributes) return "looks";
  // A large box is in the tab order so that keys can scroll it.
  const isInTabOrder = Number(attributes.tabindex) >= 0 && box[3] <= TALLEST_CONTROL;
  return listens || isInTabOrder ? "listens" : undefined;
}

// These hold controls of their own, as a tab does its close button.
const COMPOSITE_ROLE = /^(?:treeitem|listbox|tab|option|combobox)$/;
const PLAIN_ROLE = /^(?:|listitem|paragraph|img|cell|row|heading|article|region|gridcell|columnheader)$/;
const NEVER_PRESSED = /^(?:html|body|::.*)$/;

export function interpret(elements: PageElement[], pressable: Pressable, textById: (id: string) => string): void {
  const labels = labelsIn(elements);
  for (const [field, label] of labels) {
    pressable.delete(label);
    if (isChoice(field) && !label.hidden && (field.hidden || field.box[2] < 2)) {
      field.hidden = undefined;
      field.box = label.box;
    }
  }

  const [inComposites, inPlainControls] = [new Set<PageElement>(), new Set<PageElement>()];
  for (const control of elements.filter(isControl)) {
    const inside = COMPOSITE_ROLE.test(control.role ?? "") ? inComposites : inPlainControls;
    for (const part of elementsOf(control)) if (pressable.has(part)) inside.add(part);
  }
  for (const [element, sign] of pressable) {
    if (inPlainControls.has(element) || (inComposites.has(element) && /\p{L}{2}/u.test(textOf(element)))) continue;
    if (NEVER_PRESSED.test(element.tag) || !PLAIN_ROLE.test(element.role ?? "")) continue;
    // An element with controls in it is most likely listening on their behalf.
    if (sign === "looks" || !elementsOf(element).some(isControl)) element.role = "clickable";
  }

  for (const row of elements.filter(isControl)) {
    for (const anchor of anchorsIn(row)) anchor.role = "clickable";
  }

  for (const element of elements) {
    const name = (element.role || element.attributes["aria-label"]) && nameOf(element, labels.get(element), textById);
    if (name) element.name = name;
  }
}

/** An anchor with no address, among other words of a row that is pressed as a whole, is an action of its own. */
function anchorsIn(row: PageElement): PageElement[] {
  const anchors = elementsOf(row).filter(({ tag, role }) => tag === "a" && !role);
  return anchors.filter((anchor) => textOf(anchor) !== "" && textOf(anchor) !== textOf(row));
}
