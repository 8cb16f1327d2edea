/**
 * No list of attributes is ever complete. So whatever was seen to change an element's looks is remembered,
 * and written into that element in every later snapshot, where a pruner will find it.
 */
import { type Change, isArrival, isDeparture } from "./compare.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf, declarationsOf, stateClassesOf, stateOf } from "./state.ts";
import { abridge, childElements, elementsOf, rounded, textOf } from "./tree.ts";

export type Notes = {
  learn(changes: Change[]): void;
  /** Sets `noted` on the snapshot's elements. */
  annotate(snapshot: Snapshot): void;
};

/** For each attribute or style to show, which of its classes or declarations changed. */
type Watched = Map<string, Set<string>>;

const MOST_ELEMENTS = 60;
const MOST_PER_ACTION = 20;
const FEW_CLASSES = 4;

export function createNotes(): Notes {
  const byRef = new Map<string, Watched>();
  /** For each of them, the number of the action that last changed it. */
  const changedBy = new WeakMap<Watched, number>();
  let actions = 0;

  function watch({ ref }: PageElement, name?: string, words: string[] = []): void {
    const watched: Watched = byRef.get(ref) ?? new Map();
    if (name) watched.set(name, new Set([...(watched.get(name) ?? []), ...words]));
    // A map keeps its order of insertion, so the first key is the one that changed longest ago.
    byRef.delete(ref);
    byRef.set(ref, watched);
    changedBy.set(watched, actions);
    const [oldest] = byRef.keys();
    if (oldest && byRef.size > MOST_ELEMENTS) byRef.delete(oldest);
  }

  function learnOne(change: Change): void {
    const { element, parent, place, attribute, edit } = change;
    const isGone = isDeparture(change);
    if (edit) watch(element, attribute, edit.words);
    else if (isGone && parent && textOf(element) === "") watch(parent, "children");
    else if (/^(?:added|shown|text|order)$/.test(attribute)) watch(element);
    else if (attribute === "focused" || (!isGone && place !== "")) watch(element, attribute);
  }

  return {
    learn(changes) {
      if (changes.length > 0) actions++;
      const first = changes.slice(0, MOST_PER_ACTION);
      // To be there is all the state of what has just been shown, whatever inline style placed it.
      const arrived = new Set(first.filter(isArrival).map(({ element }) => element.ref));
      const isPlacing = ({ edit, element }: Change) => edit?.attribute === "style" && arrived.has(element.ref);
      for (const change of first.toReversed()) if (!isPlacing(change)) learnOne(change);
      const departed = new Set(first.filter(isDeparture).map(({ element }) => element.ref));
      for (const { element } of first.filter(isArrival)) if (departed.has(element.ref)) watch(element, "position");
    },
    annotate(snapshot) {
      if (byRef.size === 0) return;
      for (const element of elementsOf(snapshot.root)) {
        const watched = byRef.get(element.ref);
        if (!watched) continue;
        const values = [...watched].map(([name, words]) => [name, currentValue(name, words, element, snapshot)]);
        element.noted = Object.fromEntries(values.filter(([, value]) => value !== undefined));
        element.notedAgo = actions - (changedBy.get(watched) ?? 0);
      }
    },
  };
}

function currentValue(name: string, words: Set<string>, element: PageElement, page: Snapshot): string | undefined {
  if (name === "class") {
    const [all, stateful] = [classesOf(element), stateClassesOf(element)];
    const isTelling = (each: string) => words.has(`.${each}`) || stateful.includes(each);
    return (all.length > FEW_CLASSES ? all.filter(isTelling) : all).join(" ");
  }
  if (name === "style") {
    const declarations = declarationsOf(element.attributes.style);
    return [...words].map((word) => `${word}: ${abridge(rounded(declarations[word] ?? "unset"), 60)}`).join("; ");
  }
  if (name === "children") return String(childElements(element).filter(({ hidden }) => !hidden).length);
  if (name === "focused") return page.focus === element.ref ? "true" : undefined;
  if (name === "size") return element.box.slice(2).join("×");
  if (name === "indent") return (element.textOffset ?? [0, 0]).join("×");
  if (name === "position") return `${element.box[0] + page.scroll.x}×${element.box[1] + page.scroll.y}`;
  if (
    /^(?:aria-label|value|selection|highlighted)$/.test(name) ||
    name.replace(/^aria-/, "") in stateOf({ ...element, noted: undefined })
  )
    return undefined;
  const value = element.properties?.[name] ?? element.attributes[name] ?? page.styles[element.style]?.[name];
  return value === undefined ? "false" : abridge(rounded(value || "true"), 80);
}
