/** What tells a control from others like it, and what a field will take. */
import { isPicture } from "./paint.ts";
import { isControl, isFormField } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf } from "./state.ts";
import { childElements, elementsOf, textOf } from "./tree.ts";

const MOST_OPTIONS = 20;
const MOST_WORDS = 3;

export function fieldHints(element: PageElement): Record<string, string> {
  const { tag, attributes } = element;
  const hints: Record<string, string> = {};
  if (tag === "input" && /^(?:password|file|color|date|time|month|week)/.test(attributes.type ?? "")) {
    hints.type = attributes.type ?? "";
  }
  if (tag === "input" && attributes.type === "range") {
    Object.assign(
      hints,
      { min: attributes.min ?? "0", max: attributes.max ?? "100" },
      attributes.step && { step: attributes.step },
    );
  }
  if (attributes.placeholder && attributes.placeholder !== element.name) hints.placeholder = attributes.placeholder;
  if (tag === "textarea") hints.multiline = "true";
  if (tag === "select" && "multiple" in attributes) hints.multiple = "true";
  if (tag === "select") {
    const options = childElements(element).map(({ name, attributes }) => name ?? attributes.value);
    const rest = options.length > MOST_OPTIONS ? [`${options.length - MOST_OPTIONS} more`] : [];
    hints.options = [...options.slice(0, MOST_OPTIONS), ...rest].join(" | ");
  }
  return hints;
}

/** Whether a control has no words of its own. A drop-down's options do not say what it is for. */
export function isWordless(element: PageElement): boolean {
  return isControl(element) && !element.name && (element.tag === "select" || !/[\p{L}\p{N}]/u.test(textOf(element)));
}

/** The text of the row that holds an element. */
export function textNear(element: PageElement, ancestors: PageElement[]): string | undefined {
  const own = textOf(element);
  for (const ancestor of ancestors.slice(-3).reverse()) {
    const text = textOf(ancestor).replace(own, "").trim();
    if (/[\p{L}\p{N}]/u.test(text)) return text.slice(0, 60);
  }
  return undefined;
}

/** What an icon shows, as far as the page gives it away: `trash`, `arrow-up`, or failing that its shape and colour. */
export function looksOf(
  element: PageElement,
  ancestors: PageElement[],
  styles: Snapshot["styles"],
): string | undefined {
  if (isFormField(element)) return undefined;
  const siblings = childElements(ancestors.at(-1) ?? element);
  const at = siblings.indexOf(element);
  const shared = [siblings[at - 1], siblings[at + 1]].flatMap((each) =>
    each && isWordless(each) ? wordsFor(each, styles) : [],
  );
  const words = wordsFor(element, styles);
  const telling = words.filter((word) => !shared.includes(word));
  // Of many classes, the last are the most particular.
  const named = (some: string[]) => some.slice(-MOST_WORDS).join(" ");
  return named(telling) || named(words);
}

/** The names of an element's classes and pictures. One with digits in it is generated, and changes with each build. */
function wordsFor(element: PageElement, styles: Snapshot["styles"]): string[] {
  const words = elementsOf(element).flatMap((part) => {
    const { src, href, "xlink:href": link } = part.attributes;
    const { content, "background-image": background, "mask-image": mask } = styles[part.style] ?? {};
    const styled = [content, background, mask].find((value) => value?.startsWith("url("));
    const picture = styled ?? src ?? (part.tag === "use" ? (href ?? link) : undefined);
    const [, file = ""] = /[/#]([\w-]+)(?:\.\w+)?(?:"\))?$/.exec(picture ?? "") ?? [];
    return [...classesOf(part), file];
  });
  return [...new Set(words)].filter((word) => /^[a-z][a-z_-]+$/i.test(word) && !/hover|focus/.test(word));
}

const LARGEST_ICON = 48;
const NARROWEST_ROW = 120;

/** An icon in a row that is pressed as a whole. One listener on the row can still tell a click on the star from the rest. */
export function isIconInRow(element: PageElement, ancestors: PageElement[], styles: Snapshot["styles"]): boolean {
  const [, , width, height] = element.box;
  if (Math.min(width, height) < 8 || Math.max(width, height) > LARGEST_ICON || element.tag.startsWith("::"))
    return false;
  const holder = ancestors.findLast((each) => isControl(each) || each.tag === "svg");
  if (holder?.role !== "clickable" || holder.tag === "svg" || holder.box[2] < NARROWEST_ROW) return false;
  const isGlyph =
    element.children.length > 0 &&
    element.children.every((child) => typeof child !== "string" && child.tag.startsWith("::"));
  return (isGlyph || isPicture(element, styles[element.style] ?? {})) && !/[\p{L}\p{N}]/u.test(textOf(element));
}
