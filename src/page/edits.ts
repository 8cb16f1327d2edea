/** The attributes and properties of one element that differ, and what each difference can do. */
import type { PageElement } from "./snapshot.ts";
import { classesOf, declarationsOf, isStateAttribute } from "./state.ts";

export type Edit = {
  attribute: string;
  before?: string;
  after?: string;
  /** The classes (as `.name`), inline properties or attribute that changed: what a style sheet could select on. */
  words: string[];
  /** A change in its own right. Any other edit counts only if something is painted differently. */
  isEvident: boolean;
};

const SVG_GEOMETRY = /^(?:d|points|[cr]?[xy][12]?|r|(?:xlink:)?href|viewBox|transform|stroke-[\w-]+|stop-color)$/;
const SVG_TAGS = /^(?:svg|g|path|circle|ellipse|rect|line|poly.*|use|text|image|stop)$/;

export function editsBetween(before: PageElement, after: PageElement): Edit[] {
  const attributes = differing(before.attributes, after.attributes)
    // A field's live value is a property, and its attribute only a default.
    .filter((name) => !(after.properties && name in after.properties))
    .map((attribute) => {
      const words = wordsOf(attribute, before, after);
      const values = { before: before.attributes[attribute], after: after.attributes[attribute] };
      return { attribute, ...values, words, isEvident: isEvident(attribute, before, after) };
    });
  const properties = differing(before.properties, after.properties).flatMap((attribute) => {
    const values = { before: before.properties?.[attribute], after: after.properties?.[attribute] };
    // How far a box can scroll follows from its content, which is compared in its own right.
    const isSame = attribute === "scroll" && offsetIn(values.before) === offsetIn(values.after);
    return isSame ? [] : [{ attribute, ...values, words: [`:${attribute}`], isEvident: true }];
  });
  return [...properties, ...attributes];
}

const offsetIn = (scroll = "0") => scroll.replace(/ of \d+ px/, "");

function differing(before: Record<string, string> = {}, after: Record<string, string> = {}): string[] {
  const names: string[] = [];
  for (const name in after) if (before[name] !== after[name]) names.push(name);
  for (const name in before) if (!(name in after)) names.push(name);
  return names;
}

function wordsOf(attribute: string, before: PageElement, after: PageElement): string[] {
  if (attribute === "style") {
    return differing(declarationsOf(before.attributes.style), declarationsOf(after.attributes.style));
  }
  if (attribute !== "class") return [attribute];
  const [old, now] = [classesOf(before), classesOf(after)];
  return [...now.filter((name) => !old.includes(name)), ...old.filter((name) => !now.includes(name))].map(
    (name) => `.${name}`,
  );
}

function isEvident(attribute: string, before: PageElement, after: PageElement): boolean {
  if (attribute === "aria-label" || attribute === "value") return before.name !== after.name;
  if (attribute === "placeholder") return !after.properties?.value;
  if (attribute === "start" || attribute === "reversed") return after.tag === "ol";
  if (attribute === "min" || attribute === "max") return /^(?:progressbar|meter|slider)$/.test(after.role ?? "");
  if (attribute === "type") return after.tag === "input";
  if (attribute.startsWith("aria-") && !before.attributes[attribute] && !after.attributes[attribute]) return false;
  if (attribute === "aria-activedescendant") return before.ref === after.ref;
  return isStateAttribute(attribute) || (SVG_TAGS.test(after.tag) && SVG_GEOMETRY.test(attribute));
}
