/** Changes, put into words for a model and into fields for a trace. */
import type { Effect, WorldChange } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { type Change, changesBetween, isAnotherPage } from "./compare.ts";
import { noEvidence } from "./evidence.ts";
import type { Snapshot } from "./snapshot.ts";
import { declarationsOf } from "./state.ts";
import { abridge, describe, quoted, textOf } from "./tree.ts";

/** Something that a person would have seen outside the page: an alert, a download, a validation bubble. */
export type Happening = { what: string; text: string };

const MOST_CHANGES = 20;
const MOST_IN_SUMMARY = 4;
const LONGEST_VALUE = 80;

/** What differs to the eye between two snapshots. With nothing known of the time between, a clock's tick counts. */
export function effectBetween(before: Snapshot, after: Snapshot): Effect {
  return effectOf({ lasting: changesBetween(before, after, noEvidence()), brief: [], happenings: [] });
}

export type Outcome = { lasting: Change[]; brief: Change[]; happenings: Happening[] };

export function effectOf(outcome: Outcome): Effect {
  const { lasting, brief, happenings } = outcome;
  const phrases = [...happenings.map(happeningPhrase), ...lasting.slice(0, MOST_CHANGES).map(phraseOf)];
  const said = [...phrases.slice(0, MOST_IN_SUMMARY), ...brief.slice(0, 1).map(briefPhrase)];
  const rest = happenings.length + lasting.length - MOST_IN_SUMMARY;
  const changes = [
    ...happenings.map(({ what, text }) => ({ element: "page", attribute: what, after: text })),
    ...lasting.slice(0, MOST_CHANGES).map(worldChangeOf),
    ...brief.slice(0, MOST_IN_SUMMARY).map(worldChangeOf),
  ];
  if (said.length === 0) return { changed: false, summary: "UNCHANGED", changes };
  return { changed: true, summary: `CHANGED: ${said.join("; ")}${rest > 0 ? `; and ${rest} more` : ""}`, changes };
}

/** What the view must add, because the page no longer shows it. */
export function noticesOf({ brief, happenings }: Outcome): string[] {
  return [...happenings.map(happeningPhrase), ...brief.slice(0, 2).map(briefPhrase)];
}

const happeningPhrase = ({ what, text }: Happening) => `${what} ${quoted(text, 200)}`;
const briefPhrase = (change: Change) => `for a moment, ${phraseOf(change)}`;

function phraseOf(change: Change): string {
  const { attribute, paint } = change;
  const { element, before, after } = worldChangeOf(change);
  if (attribute === "added" || attribute === "shown") return `${subjectOf(change, 120)} appeared`;
  if (attribute === "removed" || attribute === "hidden") return `${element} disappeared`;
  if (attribute === "order") return `the order changed in ${element}`;
  if (attribute === "focused") return `the focus moved to ${element}`;
  if (attribute === "dialog") return after === undefined ? "the dialog closed" : `a dialog asks ${shown(after)}`;
  if (attribute === "text") return `text ${shown(before)} → ${shown(after)}`;
  const looks = paint?.kind === "paint" && attribute !== "style" ? ` (${paint.attribute} ${shown(paint.after)})` : "";
  return `${element} ${attribute.replace(/[^\w:-]/g, "")} ${shown(before)} → ${shown(after)}${looks}`;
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
  const isThere = attribute !== "removed" && attribute !== "hidden" && !element.hidden;
  return { element: describe(element), ref: element.ref, ...values, ...(isThere && { box: element.box }) };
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
  return changes.reduce((sum, { place, attribute, element, ...values }) => {
    const key = /^(?:added|removed|shown|hidden)$/.test(attribute) ? element.tag : `${place} ${attribute}`;
    const worth = (value?: string) =>
      value === undefined || (value === "" && attribute === "class") ? 0 : numberFor(`${key} ${value}`);
    return (sum + STATES + worth(values.after) - worth(values.before)) % STATES;
  }, state ?? onArrival(before));
}

/** The changes seen on the way that did not last: a toast, a flash of colour, "Saving…". */
export function briefChanges(onTheWay: Change[], lasting: Change[]): Change[] {
  const keyOf = ({ element, attribute }: Change) => `${element.ref} ${attribute}`;
  const seen = new Set(lasting.map(keyOf));
  const isMessage = ({ attribute, after }: Change) => /^(?:added|shown|text)$/.test(attribute) && Boolean(after);
  // The ripple under a pointer answers every click, dead or not.
  const isRipple = ({ attribute, element, parent }: Change) =>
    attribute === "added" && textOf(element) === "" && parent?.role === "button";
  const fresh = onTheWay.filter((change) => !seen.has(keyOf(change)) && seen.add(keyOf(change)) && !isRipple(change));
  const messages = fresh.filter(isMessage);
  return lasting.length > 0 || messages.length > 0 ? messages : fresh;
}
