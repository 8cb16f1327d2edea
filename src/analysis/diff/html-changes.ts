/** Compares two logged pages, element by element. */
import { createRequire } from "node:module";
import { isNotice } from "../../page/roles.ts";
import type { WorldChange } from "../../trace/events.ts";
import { excerpt } from "../../trace/text.ts";
import { canonical } from "../digest.ts";
import { align, realign } from "./align.ts";

type Element = {
  tag: string;
  attributes: Record<string, string>;
  parent?: Element;
  depth: number;
  /** The text directly inside it. */
  text: string;
  /** The start of all the text inside it. */
  content: string;
};

const INVISIBLE = new Set(["script", "style", "meta", "link", "noscript", "template"]);
const STATE = /^(?:aria-|data-state$|(?:checked|selected|disabled|open|hidden|value)$)/;
const NAME_LENGTH = 40;

/** The most telling first: state, then content, then the rest. */
export function htmlChanges(before: string, after: string): WorldChange[] {
  const [left, right] = [elementsOf(before), elementsOf(after)];
  const whole = (element: Element) => `${placeOf(element)}${canonical(element.attributes)}${element.text}`;
  let { pairs } = align(left.map(whole), right.map(whole));
  for (const keyOf of [(element?: Element) => `${placeOf(element)}${element?.content}`, placeOf]) {
    pairs = realign(
      pairs,
      (at) => keyOf(left[at]),
      (at) => keyOf(right[at]),
    );
  }
  const unpaired = new Set<Element | undefined>();
  const changes = pairs.flatMap(({ from = -1, to = -1 }) => {
    const [old, now] = [left[from], right[to]];
    if (old && now) return changesOf(old, now);
    const element = old ?? now;
    unpaired.add(element);
    // Only the top of a subtree that came or went is named.
    return element && !unpaired.has(element.parent)
      ? { element: nameOf(element), attribute: old ? "removed" : "added", isNotice: isInNotice(element) }
      : [];
  });
  return changes.sort((a, b) => rankOf(a) - rankOf(b));
}

function rankOf({ attribute }: WorldChange): number {
  if (STATE.test(attribute)) return 0;
  return ["text", "added", "removed", "class"].includes(attribute) ? 1 : 2;
}

function placeOf(element: Element | undefined): string {
  return `${element?.depth} ${element?.tag} `;
}

function changesOf(old: Element, now: Element): WorldChange[] {
  const fields = ({ attributes, text }: Element) =>
    new Map([...Object.entries(attributes), ["text", text.replace(/\s+/g, " ").trim()]]);
  const [before, after] = [fields(old), fields(now)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((attribute) => before.get(attribute) !== after.get(attribute))
    .map((attribute) => ({
      element: nameOf(old),
      attribute,
      before: before.get(attribute),
      after: after.get(attribute),
      isNotice: isInNotice(now),
    }));
}

function isInNotice({ attributes, parent }: Element): true | undefined {
  return isNotice(attributes) || (parent && isInNotice(parent));
}

function nameOf({ tag, attributes, content }: Element): string {
  const name = excerpt(
    attributes["aria-label"] || content.trim() || attributes.placeholder || attributes.name || "",
    NAME_LENGTH,
  );
  const kind = attributes.role ?? tag;
  if (name) return `${kind} "${name}"`;
  return attributes.id ? `${kind}#${attributes.id}` : kind;
}

function elementsOf(html: string): Element[] {
  const root: Element = { tag: "page", attributes: {}, depth: 0, text: "", content: "" };
  const elements = [root];
  let open = root;
  let hiddenDepth = 0;
  // Few traces hold HTML, and every command would wait for an import.
  const { Parser }: typeof import("htmlparser2") = createRequire(import.meta.url)("htmlparser2");
  const parser = new Parser({
    onopentag(tag, attributes) {
      if (hiddenDepth > 0 || INVISIBLE.has(tag)) hiddenDepth++;
      else {
        open = { tag, attributes, parent: open, depth: open.depth + 1, text: "", content: "" };
        // The tokens that forms carry change on every load, and no person sees them.
        if (attributes.type !== "hidden") elements.push(open);
      }
    },
    ontext(text) {
      if (hiddenDepth > 0) return;
      open.text += text;
      addContent(open, text);
    },
    onclosetag() {
      if (hiddenDepth > 0) hiddenDepth--;
      else if (open.parent) {
        addContent(open.parent, ` ${open.content} `);
        open = open.parent;
      }
    },
  });
  parser.end(html);
  return elements;
}

function addContent(element: Element, text: string): void {
  if (element.content.length <= NAME_LENGTH * 2)
    element.content = (element.content + text).replace(/\s+/g, " ").slice(0, NAME_LENGTH * 3);
}
