/** Accessible names, by the main steps of the W3C's algorithm. */
import { isControl, isFormField, isNamedByContent } from "./roles.ts";
import type { PageElement } from "./snapshot.ts";
import { childElements, elementsOf, spaced, squash } from "./tree.ts";

const BUTTON_TEXT: Record<string, string> = { submit: "Submit", reset: "Reset", button: "" };
const CAPTIONS: Record<string, string> = { fieldset: "legend", table: "caption" };

/** The label of each form field among the elements of one document. */
export function labelsIn(elements: PageElement[]): Map<PageElement, PageElement> {
  const fields = elements.filter(isFormField);
  const labels = new Map<PageElement, PageElement>();
  for (const label of elements.filter(({ tag }) => tag === "label")) {
    const id = label.attributes.for;
    const field = id ? fields.find(({ attributes }) => attributes.id === id) : elementsOf(label).find(isFormField);
    if (field && !(labels.has(field) && contentOf(label) === "")) labels.set(field, label);
  }
  return labels;
}

/** `textById` reads the whole document, since an element that is never rendered can still lend its text. */
export function nameOf(element: PageElement, label: PageElement | undefined, textById: (id: string) => string): string {
  const { tag, attributes } = element;
  const caption = CAPTIONS[tag] && childElements(element).find((child) => child.tag === CAPTIONS[tag]);
  const buttonText = tag === "input" ? BUTTON_TEXT[attributes.type ?? ""] : undefined;
  return (
    squash(attributes["aria-labelledby"]?.split(/\s+/).map(textById).join(" ") ?? "") ||
    squash(attributes["aria-label"] ?? attributes.alt ?? "") ||
    (label && (contentOf(label) || squash(label.attributes.title ?? ""))) ||
    (caption && contentOf(caption)) ||
    (buttonText !== undefined && squash(attributes.value ?? buttonText)) ||
    (isNamedByContent(element) && contentOf(element)) ||
    squash(attributes.placeholder ?? "") ||
    (isControl(element) || element.role === "iframe" ? squash(attributes.title ?? "") : "")
  );
}

/** Text for screen readers counts here. Icons count only when there are no words. */
function contentOf(element: PageElement): string {
  return squash(wordsIn(element, false)) || squash(wordsIn(element, true).replace(/\p{Co}/gu, ""));
}

function wordsIn(part: PageElement | string, withIcons: boolean, isInner = false): string {
  if (typeof part === "string") return part;
  const isIcon = part.attributes["aria-hidden"] === "true" || part.tag.startsWith("::");
  const isLatent = isInner && part.isShownOnHover;
  if (isFormField(part) || isLatent || (isIcon && !withIcons)) return "";
  const stated = isInner ? (part.attributes["aria-label"] ?? part.attributes.alt) : undefined;
  return stated ? ` ${stated} ` : spaced(part, part.children.map((child) => wordsIn(child, withIcons, true)).join(""));
}
