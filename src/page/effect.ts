/** Changes, put into words for a model and into fields for a trace. */
import type { Effect, WorldChange } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { type Change, changesBetween, isAnotherPage, isArrival, isDeparture, kindOf } from "./compare.ts";
import { noEvidence } from "./evidence.ts";
import { isNotice } from "./roles.ts";
import type { Snapshot } from "./snapshot.ts";
import { classesOf, declarationsOf } from "./state.ts";
import { abridge, describe, describeIn, pathTo, quoted, textOf } from "./tree.ts";

/** Something that a person would have seen outside the page: an alert, a download, a validation bubble. */
export type Happening = { what: string; text: string };

const MOST_CHANGES = 20;
const MOST_IN_SUMMARY = 4;
const LONGEST_VALUE = 80;

/** What differs to the eye between two snapshots. With nothing known of the time between, a clock's tick counts. */
export function effectBetween(before: Snapshot, after: Snapshot): Effect {
  return effectOf({ lasting: changesBetween(before, after, noEvidence()), brief: [], happenings: [] }, [after, before]);
}

export type Outcome = { lasting: Change[]; brief: Change[]; happenings: Happening[] };

export const UNCHANGED: Effect = { changed: false, summary: "UNCHANGED", changes: [] };

/** What several actions did, one after another. Undefined when too little is known of them to say. */
export function joinEffects(steps: (Effect | undefined)[]): Effect | undefined {
  const changing = steps.filter((step): step is Effect => step?.changed === true);
  const [first] = changing;
  const last = steps.at(-1);
  const reasons = new Set(steps.flatMap((step) => step?.reason ?? []));
  if (!first)
    return last && !steps.includes(undefined)
      ? { ...last, reason: [...reasons].join(", and ") || undefined }
      : undefined;
  const summary = `CHANGED: ${changing.map((step) => step.summary.replace(/^CHANGED: /, "")).join("; then ")}`;
  return { changed: true, summary, changes: changing.flatMap(({ changes }) => changes), state: last?.state };
}

/** `pages` are those that the changes were seen in, which say where an element is. */
export function effectOf(outcome: Outcome, pages: Snapshot[]): Effect {
  const { lasting, brief, happenings } = outcome;
  const inPlace = (change: Change) => placed(change, pages);
  const phrases = [...happenings.map(happeningPhrase), ...phrasesOf(lasting.slice(0, MOST_CHANGES))];
  const said = [...phrases.slice(0, MOST_IN_SUMMARY), ...brief.slice(0, 1).map(briefPhrase)];
  const rest = Math.max(0, phrases.length - MOST_IN_SUMMARY) + Math.max(0, lasting.length - MOST_CHANGES);
  const changes = [
    ...happenings.map(({ what, text }) => ({ element: "page", attribute: what, after: text })),
    ...lasting.slice(0, MOST_CHANGES).map(inPlace),
    ...brief.slice(0, MOST_IN_SUMMARY).map((change) => ({ ...inPlace(change), isNotice: true })),
  ];
  if (said.length === 0) return UNCHANGED;
  return { changed: true, summary: `CHANGED: ${said.join("; ")}${rest > 0 ? `; and ${rest} more` : ""}`, changes };
}

/** What the view must add, because the page no longer shows it. */
export function noticesOf({ brief, happenings }: Outcome): string[] {
  return [...happenings.map(happeningPhrase), ...brief.slice(0, 2).map(briefPhrase)];
}

const happeningPhrase = ({ what, text }: Happening) => `${what} ${quoted(text, 200)}`;
const briefPhrase = (change: Change) => `for a moment, ${phraseOf(change)}`;

/** An element is named once for all its edits: `button "Ship" aria-expanded false → true, class +open`. */
function phrasesOf(changes: Change[]): string[] {
  const isAboutWhole = (change: Change) => change.edit || isArrival(change) || isDeparture(change);
  return changes.flatMap((change) => {
    if (!isAboutWhole(change)) return phraseOf(change);
    const own = changes.filter((each) => each.element.ref === change.element.ref && isAboutWhole(each));
    if (change !== own[0]) return [];
    const edits = own
      .filter(({ edit }) => edit)
      .slice(0, MOST_IN_SUMMARY)
      .map(valuePhrase)
      .join(", ");
    if (own.some(isArrival) && own.some(isDeparture)) return `${describe(change.element)} moved`;
    const cameOrWent = own.find(({ edit }) => !edit);
    if (!cameOrWent) return `${describe(change.element)} ${edits}`;
    return edits ? `${phraseOf(cameOrWent)} (${edits})` : phraseOf(cameOrWent);
  });
}

function phraseOf(change: Change): string {
  const { element, before, after } = worldChangeOf(change);
  if (isArrival(change)) return `${subjectOf(change, 120)} appeared`;
  if (isDeparture(change)) return `${element} disappeared`;
  const kind = kindOf(change);
  if (kind === "order") return `the order changed in ${element}`;
  if (kind === "focused") return `the focus moved to ${element}`;
  if (kind === "dialog") return after === undefined ? "the dialog closed" : `a dialog asks ${shown(after)}`;
  if (kind === "text") return `text ${shown(before)} → ${shown(after)}`;
  return `${element} ${valuePhrase(change)}`;
}

function valuePhrase(change: Change): string {
  const { attribute, edit, element, paint } = change;
  const looks = paint?.kind === "paint" && attribute !== "style" ? ` (${paint.attribute} ${shown(paint.after)})` : "";
  if (edit && attribute === "class") {
    const signed = edit.words.map((word) => (classesOf(element).includes(word.slice(1)) ? "+" : "-") + word.slice(1));
    return `class ${quoted(signed.join(" "), LONGEST_VALUE)}${looks}`;
  }
  const [before, after] = valuesOf(change);
  return `${attribute.replace(/[^\w:-]/g, "")} ${shown(before)} → ${shown(after)}${looks}`;
}

function subjectOf({ element }: Change, length: number): string {
  const words = textOf(element);
  return words && !element.name ? `${element.role ?? "text"} ${quoted(words, length)}` : describe(element);
}

function shown(value: string | undefined): string {
  if (value === undefined) return "(none)";
  return /^(?:true|false|\d+)$/.test(value) ? value : quoted(value, LONGEST_VALUE + 1);
}

function worldChangeOf(change: Change): WorldChange {
  const { element, attribute } = change;
  const [before, after] = valuesOf(change);
  const values = { attribute, ...(before !== undefined && { before }), ...(after !== undefined && { after }) };
  if (element.tag === "html" && change.place === "" && !change.edit) return { element: "page", ...values };
  const isThere = !isDeparture(change) && !element.hidden;
  return { element: describe(element), ref: element.ref, ...values, ...(isThere && { box: element.box }) };
}

/** With what only the elements around it can tell: what a person would call it, and whether it is a passing message. */
function placed(change: Change, pages: Snapshot[]): WorldChange {
  const plain = worldChangeOf(change);
  const path = pages.map(({ root }) => pathTo(root, plain.ref ?? "")).find(({ length }) => length > 0) ?? [];
  const isPassing = path.slice(2).some(({ attributes, role = "" }) => isNotice({ ...attributes, role }));
  return {
    ...plain,
    ...(path[0] && { element: describeIn(path[0], change.element) }),
    ...(isPassing && { isNotice: true }),
  };
}

/** The two values, cut down to the part that differs. */
function valuesOf({ attribute, before, after, edit }: Change): (string | undefined)[] {
  const values = [before, after];
  if (edit && attribute === "style") {
    const changed = (style = "") => Object.entries(declarationsOf(style)).filter(([name]) => edit.words.includes(name));
    return values.map((style) =>
      abridge(
        changed(style)
          .map((pair) => pair.join(": "))
          .join("; "),
        LONGEST_VALUE,
      ),
    );
  }
  if (edit && /^(?:disabled|readonly|required|open|inert|hidden)$/.test(attribute)) {
    return values.map((value) => String(value !== undefined));
  }
  if (before === undefined || after === undefined) return values.map((value) => value && abridge(value, LONGEST_VALUE));
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > LONGEST_VALUE ? Math.max(0, same - 30) : 0;
  return [before, after].map((value) => abridge((start > 0 ? "…" : "") + value.slice(start), LONGEST_VALUE));
}

const STATES = 2 ** 48;
const numberFor = (text: string) => Number.parseInt(hashOf(text).slice(0, 12), 16);

/**
 * A number that is equal whenever the page is in the same state. Each change takes away a number for the old value
 * and adds one for the new, so undoing a change restores it, and noise never enters.
 */
export function stateAfter(state: number | undefined, before: Snapshot, after: Snapshot, changes: Change[]): number {
  const onArrival = ({ url, root }: Snapshot) => numberFor(`${url} ${textOf(root)}`);
  if (isAnotherPage(before, after)) return onArrival(after);
  return changes.reduce((sum, change) => {
    const { place, attribute, element } = change;
    const key = isArrival(change) || isDeparture(change) ? element.tag : `${place} ${attribute}`;
    const worth = (value?: string) =>
      value === undefined || (value === "" && attribute === "class") ? 0 : numberFor(`${key} ${value}`);
    return (sum + STATES + worth(change.after) - worth(change.before)) % STATES;
  }, state ?? onArrival(before));
}

/** The changes seen on the way that did not last: a toast, a flash of colour, "Saving…". */
export function briefChanges(onTheWay: Change[], lasting: Change[]): Change[] {
  const keyOf = ({ element, attribute }: Change) => `${element.ref} ${attribute}`;
  const seen = new Set(lasting.map(keyOf));
  const isMessage = (change: Change) => (isArrival(change) || kindOf(change) === "text") && Boolean(change.after);
  // The ripple under a pointer answers every click, dead or not.
  const isRipple = ({ attribute, element, parent }: Change) =>
    attribute === "added" && textOf(element) === "" && parent?.role === "button";
  const fresh = onTheWay.filter((change) => !seen.has(keyOf(change)) && seen.add(keyOf(change)) && !isRipple(change));
  const messages = fresh.filter(isMessage);
  return lasting.length > 0 || messages.length > 0 ? messages : fresh;
}
