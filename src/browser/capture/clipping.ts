/** Whether an element that is laid out can be seen, by scrolling if need be. */
import type { Box } from "../../page/snapshot.ts";

type Edges = { left: number; top: number; right: number; bottom: number };

/** What bounds an element, according to how it is positioned. */
export type Clipping = { flow: Edges; absolute: Edges; fixed: Edges; isTransparent: boolean };

type Style = Record<string, string>;

const FAR = 1e9;
const NOWHERE: Edges = { left: 0, top: 0, right: 0, bottom: 0 };

/** A page cannot be scrolled to what lies before its origin, unless it is written from right to left. */
export function clippingOfPage(viewport: Box, [x, y]: [number, number], isRightToLeft: boolean): Clipping {
  const page = { left: isRightToLeft ? -FAR : x, top: y, right: FAR, bottom: FAR };
  return { flow: page, absolute: page, fixed: edgesOf(viewport), isTransparent: false };
}

export const ALL_HIDDEN: Clipping = { flow: NOWHERE, absolute: NOWHERE, fixed: NOWHERE, isTransparent: true };

export function clip(outer: Clipping, box: Box, style: Style, isRoot: boolean): { hidden: boolean; inner: Clipping } {
  const { position, opacity, visibility } = style;
  const bounds = position === "fixed" ? outer.fixed : position === "absolute" ? outer.absolute : outer.flow;
  const edges = edgesOf(box);
  const isTransparent =
    outer.isTransparent ||
    opacity === "0" ||
    /^(?:inset\((?:50|100)%|circle\(0(?:px|%))/.test(style["clip-path"] ?? "");
  // The overflow of the root and the body applies to the viewport.
  const flow = isRoot ? bounds : narrow(bounds, edges, style);
  const isSeen =
    isOpen(bounds) &&
    isOpen(flow) &&
    touches(edges, bounds) &&
    !/^matrix\(0, 0,|^matrix\(.*, 0, 0, 0, .*, /.test(style.transform ?? "");
  const holdsAbsolute = position !== "static" || style.transform !== "none";
  return {
    hidden: isTransparent || visibility !== "visible" || !isSeen,
    inner: { flow, absolute: holdsAbsolute ? flow : outer.absolute, fixed: outer.fixed, isTransparent },
  };
}

function narrow(bounds: Edges, box: Edges, style: Style): Edges {
  const [across, down] = [style["overflow-x"], style["overflow-y"]];
  if ((across === "visible" && down === "visible") || style.display === "inline") return bounds;
  if (!touches(box, bounds)) return NOWHERE;
  const along = (overflow: string | undefined, start: "left" | "top", end: "right" | "bottom") => {
    if (overflow === "visible") return [bounds[start], bounds[end]];
    const [from, to] = [Math.max(bounds[start], box[start]), Math.min(bounds[end], box[end])];
    return isScrolling(overflow) && to - from > 1 ? [-FAR, FAR] : [from, to];
  };
  const [left = 0, right = 0] = along(across, "left", "right");
  const [top = 0, bottom = 0] = along(down, "top", "bottom");
  return { left, top, right, bottom };
}

export const isScrolling = (overflow: string | undefined): boolean => overflow === "auto" || overflow === "scroll";

const edgesOf = ([x, y, width, height]: Box): Edges => ({ left: x, top: y, right: x + width, bottom: y + height });

/** Text for screen readers is left a window of one pixel. */
const isOpen = ({ left, top, right, bottom }: Edges) => right - left > 1 && bottom - top > 1;

function touches(box: Edges, bounds: Edges): boolean {
  return meets(box.left, box.right, bounds.left, bounds.right) && meets(box.top, box.bottom, bounds.top, bounds.bottom);
}

function meets(from: number, to: number, start: number, end: number): boolean {
  return from === to ? from >= start && from <= end : from < end && to > start;
}
