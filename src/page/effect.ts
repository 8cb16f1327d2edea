/** Changes, put into words for a model and into fields for a trace. */
import type { Effect, WorldChange } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { type Change, changesBetween, isAnotherPage, isArrival, isDeparture, kindOf } from "./compare.ts";
import { noEvidence } from "./evidence.ts";
import { isOfPage, phraseOf, phrasesOf, valuesOf } from "./phrases.ts";
import { isNotice } from "./roles.ts";
import type { Snapshot } from "./snapshot.ts";
import { describe, describeIn, pathTo, quoted, textOf } from "./tree.ts";

/** Something that a person would have seen outside the page: an alert, a download, a validation bubble. */
export type Happening = { what: string; text: string };

const MOST_CHANGES = 20;
const MOST_IN_SUMMARY = 4;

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
  const phrases = [...happenings.map(happeningPhrase), ...phrasesOf(lasting.slice(0, MOST_CHANGES), pages)];
  const said = [...phrases.slice(0, MOST_IN_SUMMARY), ...brief.slice(0, 1).map((change) => briefPhrase(change, pages))];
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
export function noticesOf({ brief, happenings }: Outcome, pages: Snapshot[]): string[] {
  return [...happenings.map(happeningPhrase), ...brief.slice(0, 2).map((change) => briefPhrase(change, pages))];
}

const happeningPhrase = ({ what, text }: Happening) => `${what} ${quoted(text, 200)}`;
const briefPhrase = (change: Change, pages: Snapshot[]) => `for a moment, ${phraseOf(change, pages)}`;

function worldChangeOf(change: Change): WorldChange {
  const { element, attribute } = change;
  const [before, after] = valuesOf(change);
  const values = { attribute, ...(before !== undefined && { before }), ...(after !== undefined && { after }) };
  if (isOfPage(change)) return { element: "page", ...values };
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
