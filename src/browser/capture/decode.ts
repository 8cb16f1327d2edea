/** Builds the tree of a snapshot from what Chromium captured. */

import { interpret, type Pressable, signOfUse } from "../../page/interpret.ts";
import type { Identity } from "../../page/refs.ts";
import { isChoice, isFormField, roleOf } from "../../page/roles.ts";
import type { Box, PageElement } from "../../page/snapshot.ts";
import { abridge, childElements, elementsOf, singleSpaced, squash } from "../../page/tree.ts";
import { ALL_HIDDEN, type Clipping, clip, clippingOfPage, isScrolling } from "./clipping.ts";
import { type Dom, type DomTable, ELEMENT_NODE, TEXT_NODE } from "./dom-table.ts";
import { createStyleIndex } from "./styles.ts";

/** All that was captured from one process. */
export type Capture = {
  key: string;
  dom: Dom;
  /** One for each document of `dom`. */
  tables: DomTable[];
  /** Device pixels for each CSS pixel. */
  scale: number;
  /** What the probes sensed, by node id. */
  facts: Map<number, Record<string, string>>;
  /**
   * The ids of the nodes that have the focus, are hidden until a hover, or cover their document, each with the
   * pseudo-element of it that does, if any.
   */
  flagged: Record<"focus" | "hover" | "cover", Map<number, string>>;
  /** The captures of frames in other processes, by the node id of their `iframe`. */
  frames: Map<number, Capture>;
};

/** What is gathered while a tree is built. */
export type Harvest = {
  styles: Record<string, string>[];
  identities: Identity[];
  /** Where a secret can be read on screen. */
  masks: Box[];
  /** The identities of fields that have held a password, even if they now show it. */
  passwordFields: Set<string>;
  conceal(text: string): string;
};

const NEVER_SHOWN = /^(?:head|script|style|template|noscript|link|meta|source|track|datalist|::(?!before|after).*)$/;
const LONGEST_ATTRIBUTE = 500;
const NO_STYLE: Record<string, string> = {};

export function decode(
  capture: Capture,
  index: number,
  viewport: Box,
  harvest: Harvest,
  isHidden = false,
): PageElement | undefined {
  const table = capture.tables[index];
  return table && treeOf(capture, table, viewport, harvest, isHidden);
}

function treeOf(capture: Capture, table: DomTable, viewport: Box, harvest: Harvest, isHidden: boolean) {
  const { key, scale, dom } = capture;
  const { document } = table;
  const originX = viewport[0] - (document.scrollOffsetX ?? 0) / scale;
  const originY = viewport[1] - (document.scrollOffsetY ?? 0) / scale;
  const styleIndexOf = createStyleIndex(dom.strings, harvest);
  const elements: PageElement[] = [];
  const pressable: Pressable = new Map();
  const { round } = Math;
  const cover = [...capture.flagged.cover]
    .map(([id, pseudo]) => table.nodeWithId(id, pseudo))
    .find((node) => node >= 0);
  const coverOrder = (cover !== undefined && table.paintOrderOf(cover)) || 0;
  /** What shows only on hover keeps its content, though none of it may be laid out. */
  const latent = new Set<PageElement | undefined>();

  const boxOf = ([x, y, width, height]: Box): Box => [
    round(originX + x / scale),
    round(originY + y / scale),
    round(width / scale),
    round(height / scale),
  ];

  /** Page text on its way into the snapshot. */
  function safe(text: string, box?: Box): string {
    const clean = harvest.conceal(text);
    if (box && clean !== text) harvest.masks.push(box);
    return clean;
  }

  function create(node: number, box: Box): PageElement {
    const id = table.idOf(node);
    const attributes = table.attributesOf(node, (value, name) =>
      abridge(safe(value, name === "placeholder" ? box : undefined), LONGEST_ATTRIBUTE),
    );
    const element = newElement(table.tagOf(node), attributes, box, styleIndexOf(table.stylesOf(node)));
    element.role = roleOf(element);
    harvest.identities.push({ element, key, id });
    const isPassword = isFormField(element) && harvest.passwordFields.has(`${key}:${id}`);
    if (isPassword) delete attributes.value;
    if (isPassword && attributes.type !== "password") harvest.masks.push(box);
    const own = isPassword ? dotsFor(node, table) : propertiesOf(element, node, table, (text) => safe(text, box));
    const facts = capture.facts.get(id);
    if (own || facts) element.properties = { ...own, ...facts };
    elements.push(element);
    return element;
  }

  function build(node: number, parent: PageElement | undefined, outer: Clipping): PageElement {
    const bounds = table.boundsOf(node);
    const element = create(node, bounds ? boxOf(bounds) : (parent?.box ?? viewport));
    const { tag, box } = element;
    const style = harvest.styles[element.style] ?? NO_STYLE;
    const { hidden, inner } = bounds
      ? clip(outer, box, style, tag === "html" || tag === "body")
      : { hidden: outer.isTransparent, inner: outer };
    // Custom checkboxes and file pickers lay a transparent real one over their picture.
    const isOverlay =
      isFormField(element) && style.opacity === "0" && !clip(outer, box, { ...style, opacity: "1" }, false).hidden;
    if (hidden && !isOverlay) element.hidden = true;
    if ((hidden || !bounds) && capture.flagged.hover.has(table.idOf(node))) element.isShownOnHover = true;
    if (element.isShownOnHover || latent.has(parent)) latent.add(element);
    if ((table.paintOrderOf(node) ?? coverOrder) < coverOrder) element.isBehindModal = true;

    if (tag === "select") element.children = optionsOf(node, element);
    else if (element.role === "iframe") element.children = frameOf(node, element, style);
    else if (tag !== "textarea" && style["content-visibility"] !== "hidden") addChildren(node, element, inner);

    // Without a box of its own it is either `display: contents` or not rendered at all.
    if (!bounds && latent.has(element)) element.hidden = true;
    else if (!bounds && element.children.every((child) => typeof child !== "string" && child.hidden)) {
      element.hidden = true;
      element.children = element.children.filter((child) => typeof child !== "string" && isChoice(child));
    }
    const sign = signOfUse(element, style, harvest.styles[parent?.style ?? -1] ?? NO_STYLE, table.hasListener(node));
    if (sign) pressable.set(element, sign);
    if (isScrolling(style["overflow-y"]) && tag !== "html" && tag !== "body") noteOverflow(element);
    return element;
  }

  function addChildren(node: number, element: PageElement, clipping: Clipping): void {
    const isClosed = element.tag === "details" && !("open" in element.attributes);
    const generated = table.generatedText(node);
    if (generated) element.children.push(safe(generated, element.box));
    let after: PageElement | undefined;
    for (const child of table.childrenOf(node)) {
      const tag = table.tagOf(child);
      if (isClosed && tag !== "summary") continue;
      if (table.typeOf(child) === TEXT_NODE) addText(child, element);
      else if (table.typeOf(child) !== ELEMENT_NODE || NEVER_SHOWN.test(tag) || isHiddenInput(child)) continue;
      else if (tag === "::after") after = build(child, element, clipping);
      else element.children.push(build(child, element, clipping));
    }
    if (after) element.children.push(after);
  }

  function addText(node: number, element: PageElement): void {
    const { children, box } = element;
    const bounds = table.boundsOf(node);
    if (!bounds && !latent.has(element)) return;
    const own = bounds ? boxOf(bounds) : box;
    const text = singleSpaced(safe(table.textOf(node), own));
    if (bounds && isOutOfSight(text, own, element, harvest.styles[element.style] ?? NO_STYLE)) element.hidesText = true;
    const [across, down] = [own[0] - box[0], own[1] - box[1]];
    if (children.length === 0 && (across || down)) element.textOffset = [across, down];
    const earlier = children.at(-1);
    if (typeof earlier === "string") children.splice(-1, 1, safe(earlier + text, box));
    else children.push(text);
  }

  function isHiddenInput(node: number): boolean {
    return table.tagOf(node) === "input" && table.attributesOf(node).type?.toLowerCase() === "hidden";
  }

  function optionsOf(node: number, select: PageElement): PageElement[] {
    return optionNodes(node, table).map((option) => {
      const element = create(option, select.box);
      if (select.hidden || !table.boundsOf(node)) element.hidden = true;
      element.children = [safe(squash(element.attributes.label ?? table.allText(option)))];
      return element;
    });
  }

  function frameOf(
    node: number,
    { box, hidden, isBehindModal }: PageElement,
    style: Record<string, string>,
  ): PageElement[] {
    if (!table.boundsOf(node)) return [];
    const border = Number.parseFloat(style["border-width"] ?? "") || 0;
    const inside: Box = [box[0] + border, box[1] + border, box[2] - 2 * border, box[3] - 2 * border];
    const remote = capture.frames.get(table.idOf(node));
    const index = remote ? 0 : (table.contentDocumentOf(node) ?? -1);
    const root = decode(remote ?? capture, index, inside, harvest, hidden || inside[2] < 2 || inside[3] < 2);
    const scrolled = (remote ?? capture).dom.documents[index];
    const furthest = round((scrolled?.contentHeight ?? 0) / scale - inside[3]);
    if (root && furthest > 1)
      root.properties = { scroll: `${round((scrolled?.scrollOffsetY ?? 0) / scale)} of ${furthest} px` };
    if (root && isBehindModal) for (const inner of elementsOf(root)) inner.isBehindModal = true;
    return root ? [root] : [];
  }

  const top = table.childrenOf(0).find((node) => table.typeOf(node) === ELEMENT_NODE);
  if (top === undefined) return undefined;
  const isRightToLeft = table.attributesOf(top).dir === "rtl";
  const root = build(
    top,
    undefined,
    isHidden ? ALL_HIDDEN : clippingOfPage(viewport, [originX, originY], isRightToLeft),
  );
  interpret(elements, pressable, (id) => safe(table.textById(id)));
  return root;
}

/** Every field is there from the start: each pass over a tree is much faster when its objects have one shape. */
export function newElement(tag: string, attributes: PageElement["attributes"], box: Box, style: number): PageElement {
  return {
    ref: "",
    tag,
    role: undefined,
    name: undefined,
    attributes,
    properties: undefined,
    box,
    textOffset: undefined,
    style,
    hidden: undefined,
    hidesText: undefined,
    isShownOnHover: undefined,
    isBehindModal: undefined,
    children: [],
  };
}

const FAR_INDENT = 900;

/** The ways to keep the words of an icon for screen readers alone: no size, or an indent out of their box. */
function isOutOfSight(text: string, own: Box, { box, children }: PageElement, style: Record<string, string>): boolean {
  const [left, , width, height] = own;
  if (style["font-size"] === "0px" || (height < 2 && /[\p{L}\p{N}]/u.test(text))) return true;
  if (style.direction !== "ltr" || isScrolling(style["overflow-x"])) return false;
  const isPushedRight =
    style["overflow-x"] !== "visible" && children.length === 0 && width > 0 && left >= box[0] + box[2];
  return isPushedRight || left + width < box[0] - FAR_INDENT;
}

type Properties = PageElement["properties"];

function propertiesOf(element: PageElement, node: number, table: DomTable, safe: (text: string) => string): Properties {
  const { tag, role, attributes } = element;
  if (tag === "img") return { src: abridge(safe(table.sourceOf(node) || (attributes.src ?? "")), 500) };
  if (tag === "progress" || tag === "meter") return { value: attributes.value ?? "" };
  if (tag === "select") {
    const chosen = optionNodes(node, table).filter(table.isChecked);
    return { value: safe(chosen.map((option) => squash(table.allText(option))).join(", ")) };
  }
  if (tag !== "input" && tag !== "textarea") return undefined;
  if (/^(?:checkbox|radio)$/i.test(attributes.type ?? "")) return { checked: String(table.isChecked(node)) };
  if (role === "button" && attributes.type !== "file") return undefined;
  return { value: safe(table.valueOf(node)).replace(/^C:\\fakepath\\/, "") };
}

/** A password field holds what a person sees in it. */
function dotsFor(node: number, table: DomTable): Properties {
  return { value: "•".repeat(Math.min(table.valueOf(node).length, 64)) };
}

function optionNodes(node: number, table: DomTable): number[] {
  return table
    .childrenOf(node)
    .flatMap((child) => (table.tagOf(child) === "option" ? [child] : optionNodes(child, table)));
}

/** A box that has not been scrolled yet is unknown to the probe, but a model needs to know that it can be. */
function noteOverflow(element: PageElement): void {
  const bottomOf = ({ box }: PageElement) => box[1] + box[3];
  const beyond = childElements(element).reduce((most, child) => Math.max(most, bottomOf(child) - bottomOf(element)), 0);
  if (beyond > 4) element.properties = { scroll: `0 of ${beyond} px`, ...element.properties };
}
