/** Why an action changed nothing, as far as the page before it shows. */
import type { PageAction } from "./actions.ts";
import { isFormField } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf } from "./state.ts";
import { elementsOf, pathTo } from "./tree.ts";

export const NOTHING_TO_SCROLL = "there is nothing more to scroll that way";
export const TEXT_REFUSED = "the field did not take the text";

// A click lands on a word or an icon, and the state is on the control around it.
const CONTROL_DEPTH = 3;

export function whyUnchanged({ name, args }: PageAction, page: Snapshot): string | undefined {
  if (name === "scroll") return NOTHING_TO_SCROLL;
  const path = "ref" in args && args.ref ? pathTo(page.root, args.ref) : [];
  const element = path.at(-1);
  if (!element) return undefined;
  if (path.some(isDisabled)) return "it is disabled";
  if (name === "type") return whyUntyped(element, args.text);
  if (name === "select") return "that option was already selected";
  if (name !== "click" || args.right) return undefined;
  if (element.tag === "select") return "a drop-down opens outside the page, and needs an option chosen";
  const control = [...path.slice(-CONTROL_DEPTH), ...(element.tag === "label" ? elementsOf(element) : [])];
  if (control.some(isSelected)) return "it is already selected";
  return element.role === "textbox" ? "a click on a field only gives it the focus" : undefined;
}

function whyUntyped(element: PageElement, text: string): string | undefined {
  const value = elementsOf(element).find(isFormField)?.properties?.value;
  if (value === text) return "it already held that text";
  // A password shows as dots, whatever was typed.
  return value === undefined || value.startsWith("•") ? undefined : TEXT_REFUSED;
}

function isDisabled({ attributes }: PageElement): boolean {
  return "disabled" in attributes || "inert" in attributes || attributes["aria-disabled"] === "true";
}

function isSelected(element: PageElement): boolean {
  const { role, attributes, properties } = element;
  if (role === "radio" && (properties?.checked ?? attributes["aria-checked"]) === "true") return true;
  const current = attributes["aria-current"] ?? attributes["aria-selected"];
  if (current !== undefined) return current !== "false";
  // A panel that is showing is "active" too, but nobody clicks it to choose it.
  return (
    element.role !== undefined && classesOf(element).some((word) => /^(?:is-)?(?:active|selected|current)$/.test(word))
  );
}
