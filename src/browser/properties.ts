/** The live state of an element that Chromium's capture holds. The probe senses the rest. */
import type { PageElement } from "../page/snapshot.ts";
import { abridge, childElements, squash } from "../page/tree.ts";
import type { DomTable } from "./dom-table.ts";

type Properties = PageElement["properties"];

export function propertiesOf(
  element: PageElement,
  node: number,
  table: DomTable,
  safe: (text: string) => string,
): Properties {
  const { tag, role, attributes } = element;
  if (tag === "img") return { src: abridge(safe(table.sourceOf(node) || (attributes.src ?? "")), 500) };
  if (tag === "progress" || tag === "meter") return { value: attributes.value ?? "" };
  if (tag === "select") {
    const chosen = optionNodes(node, table).filter(table.isChecked);
    return { value: safe(chosen.map((option) => squash(table.allText(option))).join(", ")) };
  }
  if (tag !== "input" && tag !== "textarea") return undefined;
  if (/^(?:checkbox|radio)$/i.test(attributes.type ?? "")) return { checked: String(table.isChecked(node)) };
  if (role === "button" && attributes.type !== "file") return undefined;
  return { value: safe(table.valueOf(node)).replace(/^C:\\fakepath\\/, "") };
}

/** A password field holds what a person sees in it. */
export function dotsFor(node: number, table: DomTable): Properties {
  return { value: "•".repeat(Math.min(table.valueOf(node).length, 64)) };
}

export function optionNodes(node: number, table: DomTable): number[] {
  return table
    .childrenOf(node)
    .flatMap((child) => (table.tagOf(child) === "option" ? [child] : optionNodes(child, table)));
}

/** A box that has not been scrolled yet is unknown to the probe, but a model needs to know that it can be. */
export function noteOverflow(element: PageElement): void {
  const bottomOf = ({ box }: PageElement) => box[1] + box[3];
  const beyond = childElements(element).reduce((most, child) => Math.max(most, bottomOf(child) - bottomOf(element)), 0);
  if (beyond > 4) element.properties = { scroll: `0 of ${beyond} px`, ...element.properties };
}
