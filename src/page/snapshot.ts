/** The page as it really was. Snapshots are stored in traces: add optional fields, change none. */
import * as z from "zod";

const Strings = z.record(z.string(), z.string());

/** `[x, y, width, height]` in CSS pixels, from the top left corner of the viewport. */
export const Box = z.tuple([z.number(), z.number(), z.number(), z.number()]);
export type Box = z.infer<typeof Box>;

/** A rendered element. Frames and shadow roots are part of the tree, as they are of the picture. */
export type PageElement = {
  /** `e12`. The same for as long as the element lives. */
  ref: string;
  /** In lower case. A pseudo-element is `::before` or `::after`. */
  tag: string;
  /** The ARIA role, stated or implied, or `clickable` for an element that only behaves like a control. */
  role?: string;
  /** The accessible name. */
  name?: string;
  attributes: Record<string, string>;
  /** Live state that no attribute holds: `value`, `checked`, `scroll`, a canvas's `pixels` and so on. */
  properties?: Record<string, string>;
  /** Present once an action has visibly changed this element: the attributes or styles that did it, as they are now. */
  noted?: Record<string, string>;
  /** With `noted`: how many actions have changed the page since. */
  notedAgo?: number;
  box: Box;
  /** How far into the box its first text starts, when not at the corner. */
  textOffset?: [number, number];
  /** An index into the snapshot's `styles`. */
  style: number;
  /** Laid out, but not for the eye: transparent, clipped to nothing or moved off the page. */
  hidden?: boolean;
  /** It is there for the eye, but its own text is not: of no size, or pushed out of sight. */
  hidesText?: boolean;
  /** It is hidden, and a style sheet shows it while the pointer is on something near. */
  isShownOnHover?: boolean;
  /** A modal dialog keeps the pointer from it. */
  isBehindModal?: boolean;
  /** Elements and text, in order. */
  children: (PageElement | string)[];
};

export const PageElement: z.ZodType<PageElement> = z.object({
  ref: z.string(),
  tag: z.string(),
  role: z.string().optional(),
  name: z.string().optional(),
  attributes: Strings,
  properties: Strings.optional(),
  noted: Strings.optional(),
  notedAgo: z.number().optional(),
  box: Box,
  textOffset: z.tuple([z.number(), z.number()]).optional(),
  style: z.number(),
  hidden: z.boolean().optional(),
  hidesText: z.boolean().optional(),
  isShownOnHover: z.boolean().optional(),
  isBehindModal: z.boolean().optional(),
  children: z.array(z.union([z.string(), z.lazy(() => PageElement)])),
});

export const Snapshot = z.object({
  url: z.string(),
  title: z.string(),
  viewport: z.object({ width: z.number(), height: z.number() }),
  /** How far the page is scrolled, and its whole height. */
  scroll: z.object({ x: z.number(), y: z.number(), height: z.number() }),
  root: PageElement,
  /** Computed styles, shared between the elements that look alike. */
  styles: z.array(Strings),
  /** The ref of the element that has the focus. */
  focus: z.string().optional(),
  /** Present when more than one tab is open. */
  tabs: z.array(z.object({ url: z.string(), active: z.boolean() })).optional(),
  /** A `confirm` or `prompt` that blocks the page until it is answered. */
  dialog: z.object({ type: z.string(), message: z.string() }).optional(),
  /** What the last action showed that the page does not hold: a toast that has gone, an alert, a download. */
  notices: z.array(z.string()).optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;
