/** Which parts of an element are state: what an action may change, and a model must be shown. */
import type { PageElement } from "./snapshot.ts";
import { textOf } from "./tree.ts";

// Every other `aria-*` attribute counts, including any that is yet to be invented.
const DESCRIPTIVE_ARIA =
  /^aria-(?:label|describedby|description|details|controls|owns|flowto|errormessage|roledescription|braille|live|atomic|relevant|keyshortcuts|level|posinset|setsize|col|row|orientation|autocomplete|multi|placeholder|haspopup|hidden)/;
const FLAGS = new Set(["disabled", "readonly", "required", "open", "inert"]);

const STATE_WORDS =
  "active|inactive|selected|checked|current|open|opened|closed|expanded|collapsed|pressed|toggled|on|off|done|" +
  "complete|completed|disabled|editing|error|invalid|success|loading|chosen|highlighted";
const STATE_CLASS = new RegExp(`^is-|^(?:[\\w-]+[-_])?(?:${STATE_WORDS})$`, "i");
const STATE_DATA = new RegExp(`^data-(?:[\\w-]+-)?(?:state|status|${STATE_WORDS})$`);

/** Whether a change of this attribute means something even when nothing is painted differently. */
export function isStateAttribute(name: string): boolean {
  return FLAGS.has(name) || (name.startsWith("aria-") && !DESCRIPTIVE_ARIA.test(name));
}

export function classesOf({ attributes }: PageElement): string[] {
  return attributes.class?.match(/\S+/g) ?? [];
}

export function stateClassesOf(element: PageElement): string[] {
  return classesOf(element).filter((name) => STATE_CLASS.test(name));
}

/** An inline style, by property. */
export function declarationsOf(style = ""): Record<string, string> {
  const found = style.matchAll(/([\w-]+)\s*:\s*((?:\([^)]*\)|[^;])+)/g);
  return Object.fromEntries([...found].map(([, name, value = ""]) => [name, normalised(value)]));
}

/** A script that sets one property has the browser write all the others again, in its own spelling. */
function normalised(value: string): string {
  const asRgb = (_: string, hex: string) => {
    const channels = hex.length === 3 ? [...hex].map((digit) => digit + digit) : (hex.match(/../g) ?? []);
    return `rgb(${channels.map((channel) => Number.parseInt(channel, 16)).join(", ")})`;
  };
  return value
    .trim()
    .replace(/#([\da-f]{6}|[\da-f]{3})\b/gi, asRgb)
    .replace(/, */g, ", ")
    .replace(/^0$/, "0px");
}

/** An element's state as a view shows it: `{ expanded: "false", class: "done" }`. */
export function stateOf(element: PageElement): Record<string, string> {
  const { tag, attributes, properties, noted } = element;
  const state: Record<string, string> = {};
  if (tag === "details") state.open = "false";
  for (const name in attributes) {
    if (FLAGS.has(name)) state[name] = "true";
    else if (isStateAttribute(name) || STATE_DATA.test(name))
      state[name.replace(/^aria-/, "")] = attributes[name] ?? "";
  }
  // Most elements hidden from screen readers are icons, of which it says nothing.
  if (attributes["aria-hidden"] === "true" && /\p{L}{3}/u.test(textOf(element))) state["aria-hidden"] = "true";
  const classes = attributes.class ? stateClassesOf(element) : [];
  if (classes.length > 0) state.class = classes.join(" ");
  for (const name in properties) if (name !== "src" && name !== "pixels") state[name] = properties[name] ?? "";
  return Object.assign(state, noted);
}
