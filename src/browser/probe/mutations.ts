/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Tracer } from "./causes.ts";
import type { Ledger } from "./marks.ts";

export type Mutations = {
  flush(): void;
  /** The document and its shadow roots, closed ones included. */
  roots(): (Document | ShadowRoot)[];
  /** The first value of each attribute that the action has changed. */
  formerValues: Map<Element, Map<string, string | null>>;
};

/** Reports to the ledger each write that changes the document or the value of a field. */
export function watchMutations(tracer: Tracer, ledger: Ledger, onRoot: (root: ShadowRoot) => void): Mutations {
  const roots = new Set<Document | ShadowRoot>();
  const formerValues: Mutations["formerValues"] = new Map();
  const observer = new MutationObserver(digest);

  const textIn = (nodes: Node[]) => nodes.map((node) => node.textContent).join("");
  const isText = (node: Node) => node.nodeType === Node.TEXT_NODE;
  const hostOf = (node: Node) => (node instanceof ShadowRoot ? node.host : node);

  function watch(root: Document | ShadowRoot): void {
    if (roots.has(root)) return;
    roots.add(root);
    observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
    if (root instanceof ShadowRoot) onRoot(root);
  }

  function onText(parent: Node, before: string, after: string): void {
    if (before === after) return;
    if (parent.nodeName === "TITLE") ledger.record(document.documentElement, "@title", [before, after]);
    else ledger.record(hostOf(parent), "text", [before, after], contentOrigin());
  }

  /** Words that a focus handler writes, such as a field's error, are an effect and not a style. */
  function contentOrigin() {
    const origin = tracer.current();
    const isFocus = origin.kind === "attention" && document.querySelector(":active") !== null;
    return isFocus ? { ...origin, kind: "action" as const } : origin;
  }

  function onAttribute(element: Element, name: string, before: string | null): void {
    const after = element.getAttribute(name);
    if (before === after) return;
    const { cause } = ledger.record(element, `@${name}`);
    if (name === "srcset" || name === "src") ledger.record(element, "@src");
    // An inline style speaks for itself, but for its variables.
    if ((name === "style" && !`${before}${after}`.includes("--")) || cause === "noise" || cause === "background")
      return;
    const values = formerValues.get(element) ?? new Map<string, string | null>();
    if (!values.has(name)) formerValues.set(element, values.set(name, before));
  }

  function onChildren(parent: Node, removed: Node[], added: Node[]): void {
    onText(parent, textIn(removed.filter(isText)), textIn(added.filter(isText)));
    const elements = [...removed, ...added].filter((node) => node instanceof Element);
    if (elements.length === 0) return;
    // What replaces a node inherits the blame for it, however often the same thing is rendered again.
    const isReplacement = removed.length > 0 && added.length > 0;
    const isSame =
      removed.length === added.length &&
      added.every((node, at) => node !== removed[at] && node.isEqualNode(removed[at] ?? null));
    const aspect = isReplacement ? "replaced" : "children";
    const own = isSame ? undefined : ledger.record(parent, aspect, [textIn(removed), textIn(added)], contentOrigin());
    const mark = isReplacement ? ledger.marks.get(parent)?.get(aspect) : own;
    if (mark) for (const element of elements) ledger.put(element, "node", mark);
  }

  function digest(records: MutationRecord[]): void {
    if (document.readyState === "loading") return;
    const moves = new Map<Node, { removed: Node[]; added: Node[] }>();
    for (const { type, target, attributeName, oldValue, removedNodes, addedNodes } of records) {
      if (type === "attributes") onAttribute(target as Element, attributeName ?? "", oldValue);
      else if (type === "characterData") onText(target.parentNode ?? target, oldValue ?? "", target.nodeValue ?? "");
      else {
        const move = moves.get(target) ?? { removed: [], added: [] };
        for (const node of removedNodes) move.removed.push(node);
        for (const node of addedNodes) move.added.push(node);
        moves.set(target, move);
      }
    }
    for (const [parent, { removed, added }] of moves) onChildren(parent, removed, added);
  }

  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement]) {
    for (const name of ["value", "checked", "indeterminate"]) {
      tracer.spy(prototype, [name], (field: HTMLInputElement, [value]) => {
        const texts: [string, string] = [String(Reflect.get(field, name)), String(value)];
        if (texts[0] !== texts[1]) ledger.record(field, name === "value" ? "@value" : "@checked", texts);
      });
    }
  }
  tracer.on("input", (event) => {
    const [field] = event.composedPath();
    if (field instanceof Node) for (const aspect of ["@value", "@checked"]) ledger.record(field, aspect);
  });
  tracer.spy(Element.prototype, ["animate"], (element: Element) => ledger.record(element, "@animation"));

  // These switch selectors on and off, and leave no trace in the document.
  const onUnseenState = () => ledger.record(document.documentElement, "@animation");
  tracer.spy(window.CustomStateSet?.prototype, ["add", "delete", "clear"], onUnseenState);
  tracer.spy(HTMLInputElement.prototype, ["setCustomValidity"], (field: HTMLInputElement, [message]) => {
    if (field.validity.customError !== Boolean(message)) onUnseenState();
  });
  tracer.spy(HTMLElement.prototype, ["focus"], (element: HTMLElement) => {
    if (!element.matches(":focus, :hover")) ledger.record(element, "focus");
  });

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(real, host, args) {
      const root: ShadowRoot = Reflect.apply(real, host, args);
      watch(root);
      return root;
    },
  });
  watch(document);
  // The parser's last writes would be delivered only once the document has stopped loading.
  tracer.on("readystatechange", () => document.readyState === "interactive" && observer.takeRecords());

  return {
    formerValues,
    flush: () => digest(observer.takeRecords()),
    roots() {
      for (const root of roots) {
        if (!root.isConnected) continue;
        for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) watch(shadowRoot);
      }
      return [...roots].filter((root) => root.isConnected);
    },
  };
}
