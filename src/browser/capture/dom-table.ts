/** Chromium's `DOMSnapshot` comes as columns of indexes. This reads it a node at a time. */
import type { CDPSession } from "playwright";
import { PAINT_STYLES } from "../../page/paint.ts";
import type { Box } from "../../page/snapshot.ts";

const LAYOUT_STYLES = ["display", "visibility", "position", "overflow-x", "overflow-y", "cursor", "content-visibility"];
export const STYLES = [...LAYOUT_STYLES, ...PAINT_STYLES];

export function captureDom(cdp: CDPSession, includePaintOrder: boolean): Promise<Dom> {
  return cdp.send("DOMSnapshot.captureSnapshot", { computedStyles: STYLES, includePaintOrder });
}

/** The part of Chromium's answer that is read. Any text in it is an index into `strings`. */
export type Dom = { documents: DomDocument[]; strings: string[] };

export type DomDocument = {
  documentURL: number;
  title: number;
  scrollOffsetX?: number;
  scrollOffsetY?: number;
  contentHeight?: number;
  nodes: Partial<
    Record<"parentIndex" | "nodeType" | "nodeName" | "nodeValue" | "backendNodeId", number[]> &
      Record<"pseudoType" | "inputValue" | "textValue" | "currentSourceURL" | "contentDocumentIndex", SparseColumn> &
      Record<"inputChecked" | "optionSelected" | "isClickable", { index: number[] }> & { attributes: number[][] }
  >;
  layout: { nodeIndex: number[]; text: number[]; bounds: number[][]; styles: number[][]; paintOrders?: number[] };
};

type SparseColumn = { index: number[]; value: number[] };
export type DomTable = ReturnType<typeof readTable>;

const NO_NODES: number[] = [];

export const TEXT_NODE = 3;
export const ELEMENT_NODE = 1;

export function readTable(document: DomDocument, strings: string[]) {
  const { nodes, layout } = document;
  const string = (index: number | undefined) => strings[index ?? -1] ?? "";
  const sparse = (column?: SparseColumn) => new Map(column?.index.map((node, at) => [node, column.value[at] ?? -1]));
  const count = nodes.parentIndex?.length ?? 0;

  const children: number[][] = Array(count).fill(NO_NODES);
  nodes.parentIndex?.forEach((parent, node) => {
    if (children[parent] === NO_NODES) children[parent] = [node];
    else children[parent]?.push(node);
  });

  // A pseudo-element has a row for its box, and then one for each piece of its content.
  const rows = new Int32Array(count).fill(-1);
  const pseudoTypes = sparse(nodes.pseudoType);
  const generated = new Map<number, string>();
  layout.nodeIndex.forEach((node, row) => {
    if (rows[node] === -1) rows[node] = row;
    if (pseudoTypes.has(node)) generated.set(node, (generated.get(node) ?? "") + string(layout.text[row]));
  });

  const values = new Map([...sparse(nodes.inputValue), ...sparse(nodes.textValue)]);
  const sources = sparse(nodes.currentSourceURL);
  const documents = sparse(nodes.contentDocumentIndex);
  const checked = new Set([...(nodes.inputChecked?.index ?? []), ...(nodes.optionSelected?.index ?? [])]);
  const listening = new Set(nodes.isClickable?.index);
  const tags = new Map<number | undefined, string>();

  function attributesOf(node: number, tidy?: (value: string, name: string) => string): Record<string, string> {
    const attributes: Record<string, string> = {};
    const list = nodes.attributes?.[node] ?? [];
    for (let at = 0; at < list.length; at += 2) {
      const name = string(list[at]);
      const value = string(list[at + 1]);
      attributes[name] = tidy ? tidy(value, name) : value;
    }
    return attributes;
  }

  function tagOf(node: number): string {
    const index = nodes.nodeName?.[node];
    if (!tags.has(index)) tags.set(index, string(index).toLowerCase());
    return tags.get(index) ?? "";
  }

  const childrenOf = (node: number) => children[node] ?? [];
  const typeOf = (node: number) => nodes.nodeType?.[node];
  const textOf = (node: number) => string(nodes.nodeValue?.[node]);
  const allText = (node: number): string =>
    typeOf(node) === TEXT_NODE ? textOf(node) : childrenOf(node).map(allText).join("");
  let ids: Map<string, number> | undefined;

  function nodesById(): Map<string, number> {
    const found = new Map<string, number>();
    const id = strings.indexOf("id");
    nodes.attributes?.forEach((list, node) => {
      for (let at = 0; at < list.length; at += 2) if (list[at] === id) found.set(string(list[at + 1]), node);
    });
    return found;
  }

  return {
    document,
    childrenOf,
    typeOf,
    tagOf,
    textOf,
    allText,
    attributesOf,
    idOf: (node: number) => nodes.backendNodeId?.[node] ?? 0,
    /** In the document's own coordinates. Absent for a node that is not rendered. */
    boundsOf: (node: number) => layout.bounds[rows[node] ?? -1] as Box | undefined,
    stylesOf: (node: number) => layout.styles[rows[node] ?? -1],
    /** What is painted later lies on top. */
    paintOrderOf: (node: number) => layout.paintOrders?.[rows[node] ?? -1],
    /** The node with this id, or a pseudo-element of it; -1 if there is none. */
    nodeWithId(id: number, pseudo: string): number {
      const node = nodes.backendNodeId?.indexOf(id) ?? -1;
      return pseudo ? (childrenOf(node).find((child) => tagOf(child) === pseudo) ?? -1) : node;
    },
    generatedText: (node: number) => generated.get(node),
    valueOf: (node: number) => string(values.get(node)),
    sourceOf: (node: number) => string(sources.get(node)),
    contentDocumentOf: (node: number) => documents.get(node),
    isChecked: (node: number) => checked.has(node),
    hasListener: (node: number) => listening.has(node),
    fields: () => [...values.keys()],
    textById(id: string): string {
      ids ??= nodesById();
      const node = ids.get(id);
      return node === undefined ? "" : (attributesOf(node)["aria-label"] ?? allText(node));
    },
  };
}
