/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Declarations } from "../../page/evidence.ts";
import type { Rule, rulesIn } from "./rules.ts";
import type { Sheets } from "./styles.ts";

export type AttributeEdit = { element: Element; name: string; before: string | null; after: string | null };

/**
 * The declarations that each edit switched on or off. Every selector that mentions an edit is matched twice: as it
 * is, and rewritten to match what it did before. So the page is never touched to find out.
 */
export function findRestyles(
  edits: AttributeEdit[],
  roots: (Document | ShadowRoot)[],
  sheets: Sheets,
  readRules: typeof rulesIn,
): Declarations[] {
  const SIMPLE_SELECTOR = /[.#](?:\\[\da-f]{1,6} ?|\\.|[\w-]|\P{ASCII})+|\[(?:"(?:\\.|[^"\\])*"|[^\]"])*\]/giu;
  const BOOKKEEPING = /^id$|^data-.*(?:track|time|click|count|id$)/;
  /** Shorthands whose parts are compared in snapshots, which tell better whether anything was painted. */
  const COMPARED = /^(?:background|border(?:-top|-right|-bottom|-left)?|font|mask)$/;

  function standIn(name: string, value: string | null): HTMLElement {
    const element = document.createElement("div");
    if (value !== null) element.setAttribute(name, value);
    return element;
  }

  /** Whether the attribute may paint by some way other than a rule that can be read. */
  function actsUnseen({ element, name }: AttributeEdit): boolean {
    if (name === "style") return false;
    if (sheets.text.includes(`attr(${name}`) || (!sheets.isWhole && !BOOKKEEPING.test(name))) return true;
    if (/^(?:class$|id$|data-|aria-)/.test(name)) return false;
    for (const property in element) if (property.toLowerCase() === name) return true;
    return !(element instanceof HTMLElement);
  }

  function subjectOf(edit: AttributeEdit) {
    const { name, before, after } = edit;
    const [old, now] = [standIn(name, before), standIn(name, after)];
    const classes = [...old.classList, ...now.classList].filter(
      (each) => old.classList.contains(each) !== now.classList.contains(each),
    );
    const ids = [old.id, now.id].filter(Boolean).map((id) => `#${CSS.escape(id)}`);
    const mentions = name === "style" ? [] : [`[${name}`, ...ids, ...classes.map((each) => `.${CSS.escape(each)}`)];
    const declarations: Declarations = actsUnseen(edit) ? { all: "" } : {};
    return { ...edit, old, now, declarations, mentions: mentions.filter((each) => sheets.text.includes(each)) };
  }
  type Subject = ReturnType<typeof subjectOf>;

  function selectorOf(element: Element): string {
    const own = `:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
    return element.parentElement ? `${selectorOf(element.parentElement)} > ${own}` : `${own}:not(* *)`;
  }

  /** `.on` becomes "has it and did not just gain it, or just lost it". */
  function asItWas(selector: string, subjects: Subject[]): string {
    return selector.replace(SIMPLE_SELECTOR, (test) => {
      const flipped = subjects.filter(({ old, now }) => old.matches(test) !== now.matches(test));
      const which = (had: boolean) => [
        ":not(*)",
        ...flipped.filter(({ old }) => old.matches(test) === had).map(({ element }) => selectorOf(element)),
      ];
      return flipped.length > 0 ? `:is(${test}:not(${which(false)}), ${which(true)})` : test;
    });
  }

  /** For each element and declaration: how many more rules give it now, and the edits that did that. */
  const shifts = new Map<Element, Map<string, { by: number; property: string; value: string; subjects: Subject[] }>>();

  function shift(element: Element, by: number, { pseudo, style }: Required<Rule>, subjects: Subject[]): void {
    const own = shifts.get(element) ?? new Map();
    for (const name of style) {
      const [property, value] = [
        /^(?:|::before|::after)$/.test(pseudo) ? name : `${pseudo} ${name}`,
        style.getPropertyValue(name),
      ];
      // A shorthand that holds a variable leaves its parts without values, and then no two rules are taken to cancel out.
      const key = `${pseudo} ${name} ${value || style.cssText}`;
      const earlier = own.get(key) ?? { by: 0, subjects: [] };
      own.set(key, { by: earlier.by + by, property, value, subjects: [...earlier.subjects, ...subjects] });
    }
    shifts.set(element, own);
  }

  function follow({ selector, pseudo, style }: Rule, root: Document | ShadowRoot, mentioned: Subject[]): void {
    try {
      if (!style) throw new Error("This rule reaches too far to follow.");
      const subjects = mentioned.filter(({ element }) => element.getRootNode() === root);
      const then = new Set(root.querySelectorAll(asItWas(selector, subjects)));
      const gained = [...root.querySelectorAll(selector)].filter((element) => !then.delete(element));
      for (const element of gained) shift(element, 1, { selector, pseudo, style }, subjects);
      for (const element of then) shift(element, -1, { selector, pseudo, style }, subjects);
    } catch {
      for (const { declarations } of mentioned) declarations.all = "";
    }
  }

  /** A variable paints through the properties that read it, in an element or below. */
  function readersOf(variable: string, element: Element): Declarations {
    const use = `var(${variable}`;
    if (!variable.startsWith("--") || !sheets.text.includes(use)) return {};
    const root = element.getRootNode() as Document | ShadowRoot;
    const reads = (value: string) => value.includes(`${use})`) || value.includes(`${use},`);
    const rules = everyRule.get(root) ?? readRules(root, sheets, (selector) => !/:hover|:focus/.test(selector));
    everyRule.set(root, rules);
    const readers = rules.flatMap(({ selector, style }) => {
      if (!style || !reads(style.cssText)) return [];
      const within = `:is(${selector || "*"})`;
      const styled = element.matches(within) ? [element] : [...element.querySelectorAll(within)];
      if (!styled.some((each) => each.checkVisibility())) return [];
      return [...style.cssText.matchAll(/([\w-]+): ([^;]*)/g)].filter(([, , value = ""]) => reads(value));
    });
    return Object.fromEntries(readers.filter(([, name = ""]) => !COMPARED.test(name)).map(([, ...pair]) => pair));
  }

  const everyRule = new Map<Node, Rule[]>();
  const subjects = edits.map(subjectOf);
  for (const { element, old, now, declarations } of subjects) {
    const isChanged = (name: string) => old.style.getPropertyValue(name) !== now.style.getPropertyValue(name);
    for (const name of [...old.style, ...now.style].filter(isChanged))
      Object.assign(declarations, readersOf(name, element));
  }
  const mentionedIn = (selector: string) =>
    subjects.filter(({ mentions }) => mentions.some((each) => selector.includes(each)));
  for (const root of subjects.some(({ mentions }) => mentions.length > 0) ? roots : []) {
    for (const rule of readRules(root, sheets, (selector) => mentionedIn(selector).length > 0)) {
      follow(rule, root, mentionedIn(rule.selector));
    }
  }
  for (const [element, own] of shifts) {
    for (const { by, property, value, subjects } of [...own.values()].filter(({ by }) => by !== 0)) {
      const isTelling = element.checkVisibility() && value !== "" && value !== "initial";
      const readers = readersOf(property, element);
      for (const { declarations } of subjects) {
        declarations[property] ||= isTelling ? (by > 0 ? value : "unset") : "";
        Object.assign(declarations, readers);
      }
    }
  }
  return subjects.map(({ declarations }) => declarations);
}
