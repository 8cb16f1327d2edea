/** What tells a control from others like it, and what a field will take. */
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
  if (attributes.placeholder && attributes.placeholder !== element.name) hints.placeholder = attributes.placeholder;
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
  const texts = ancestors.slice(-3).map((ancestor) => textOf(ancestor).replace(textOf(element), "").trim());
  return texts.findLast(Boolean)?.slice(0, 60);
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
  return named(telling) || colourOf(element, styles) || named(words);
}

/** The names of an element's classes and pictures. One with digits in it is generated, and changes with each build. */
function wordsFor(element: PageElement, styles: Snapshot["styles"]): string[] {
  const words = elementsOf(element).flatMap((part) => {
    const { src, href, "xlink:href": link } = part.attributes;
    const picture = src ?? (part.tag === "use" ? (href ?? link) : styles[part.style]?.["background-image"]);
    const [, file = ""] = /[/#]([\w-]+)(?:\.\w+)?(?:"\))?$/.exec(picture ?? "") ?? [];
    return [...classesOf(part), file];
  });
  return [...new Set(words)].filter((word) => /^[a-z][a-z_-]+$/i.test(word) && !/hover|focus/.test(word));
}

function colourOf({ role, tag, style }: PageElement, styles: Snapshot["styles"]): string | undefined {
  const { fill, "background-color": background } = styles[style] ?? {};
  if (/^(?:circle|ellipse|rect|poly.*|path)$/.test(tag)) return `${tag} ${fill}`;
  return role === "clickable" && background?.startsWith("rgb(") ? background : undefined;
}
