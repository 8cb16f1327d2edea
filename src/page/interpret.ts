/** Works out what needs a whole document: labels, names, and which plain elements act as controls. */
import { labelsIn, nameOf } from "./names.ts";
import { isChoice, isControl } from "./roles.ts";
import type { PageElement } from "./snapshot.ts";
import { elementsOf } from "./tree.ts";

/** The elements that look as if they could be pressed, or only listen for it. Inner ones come first. */
export type Pressable = Map<PageElement, "looks" | "listens">;

const PLAIN_ROLE = /^(?:|listitem|paragraph|img|cell|row|heading|article|region|gridcell|columnheader)$/;
const NEVER_PRESSED = /^(?:html|body|::.*)$/;

export function interpret(elements: PageElement[], pressable: Pressable, textById: (id: string) => string): void {
  const labels = labelsIn(elements);
  for (const [field, label] of labels) {
    pressable.delete(label);
    if (isChoice(field) && !label.hidden && (field.hidden || field.box[2] < 2)) {
      delete field.hidden;
      field.box = label.box;
    }
  }

  const inControls = new Set(elements.filter(isControl).flatMap(elementsOf));
  for (const [element, sign] of pressable) {
    if (inControls.has(element) || NEVER_PRESSED.test(element.tag) || !PLAIN_ROLE.test(element.role ?? "")) continue;
    // An element with controls in it is most likely listening on their behalf.
    if (sign === "looks" || !elementsOf(element).some(isControl)) element.role = "clickable";
  }

  for (const element of elements) {
    const name = (element.role || element.attributes["aria-label"]) && nameOf(element, labels.get(element), textById);
    if (name) element.name = name;
  }
}
