/** What an edit can do to the picture, going by the CSS properties that it switches on or off. */
import type { Edit } from "./edits.ts";
import { type Declarations, type Evidence, editKey } from "./evidence.ts";
import { PAINT_STYLES } from "./paint.ts";
import { declarationsOf } from "./state.ts";

const startsWithAny = (list: string) => new RegExp(`^(?:-webkit-)?(?:${list.replaceAll(" ", "|")})`);

const INERT_ATTRIBUTE =
  /^(?:for|name|href|title|tabindex|nonce|on\w+|aria-(?:controls|describedby|labelledby|owns)|:scroll|:selection)$/;
const INERT = startsWithAny(
  "cursor pointer-events will-change user- transition touch-action tap-highlight caret scroll-[bmps] overscroll " +
    "font-smoothing text-rendering text-size-adjust backface isolation view-transition",
);
/** These act through boxes or other properties, and are seen there. */
const INDIRECT = startsWithAny(
  "-- all$ animation content display visibility position inset top right bottom left float clear margin padding box-sizing " +
    "width height min- max- inline-size block-size aspect flex grid gap row-gap column align justify place order overflow " +
    "contain line-height vertical white-space text-wrap word-break clip$ transform- perspective counter",
);
const PART_OF_COMPARED = startsWithAny("background-position border.*(?:color|width|radius)$ outline");
const MOVES_NOTHING = startsWithAny(
  "background outline color$ box-shadow text-(?:decoration|shadow) fill filter border.*(?:color|radius)$",
);

export function declaredBy(
  ref: string,
  { attribute, before, after, words }: Edit,
  { restyles }: Evidence,
): Declarations {
  if (words.every((word) => INERT_ATTRIBUTE.test(word))) return {};
  // What is rendered again often gets a fresh id, and seldom one that a style sheet knows.
  const unknown = attribute === "id" ? {} : { all: "" };
  const found = restyles.get(editKey(ref, attribute, before, after));
  const inline = (word: string) => [word, declarationsOf(after)[word] ?? "unset"] as const;
  const declared =
    attribute === "style" ? [...words.map(inline), ...Object.entries(found ?? {})] : Object.entries(found ?? unknown);
  return Object.fromEntries(declared.filter(([property]) => !INERT.test(withoutPseudo(property))));
}

const withoutPseudo = (property: string) => property.replace(/^.* /, "");

/** A snapshot holds only some styles. Any other is taken to show, unless it is known not to: no list of them is whole. */
export function isPaintedUnseen(property: string): boolean {
  return !PAINT_STYLES.includes(property) && !PART_OF_COMPARED.test(property) && !INDIRECT.test(property);
}

const familyOf = (property: string) => /(?:-webkit-)?([a-z]+)/.exec(property)?.[1];

/** Whether declarations can account for a difference: in a style, or in size, position, text or presence. */
export function canExplain(declarations: Declarations, painted: string): boolean {
  return Object.keys(declarations).some((declared) => {
    if (declared === painted || /^(?:all$|--|animation)/.test(declared)) return true;
    return PAINT_STYLES.includes(painted) ? familyOf(declared) === familyOf(painted) : !MOVES_NOTHING.test(declared);
  });
}
