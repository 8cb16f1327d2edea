/** Reads from a call's arguments what it points at. */
import * as z from "zod";
import { handleOf } from "../../analysis/steps/action.ts";
import { isObject } from "../../wire/json.ts";

/** How a log points at something. */
export type Pointer =
  | { by: "path"; path: string; name?: string; attributes: Record<string, string> }
  /** A number or a ref from the page as the model was shown it. */
  | { by: "handle"; handle: string }
  | { by: "selector"; selector: string }
  /** `perMille`: in thousandths of the viewport, not in pixels. */
  | { by: "point"; x: number; y: number; perMille: boolean }
  /** Wherever the last action left the pointer. */
  | { by: "cursor" };

type Args = Record<string, unknown>;

const Pair = z.tuple([z.number(), z.number()]);
const HANDLE = /^(?:(?:f\d+)?e\d+|(?:ref_)?[\d_-]+)$/;

/** What an action is done to, or where a drag starts. */
export function pointerIn(args: Args, perMille = false): Pointer | undefined {
  const { selector = args.css_selector ?? args.css ?? args.locator ?? (args.xpath && `xpath=${args.xpath}`) } = args;
  if (typeof selector === "string" && selector) return { by: "selector", selector };
  const [, handle] = handleOf({ name: "", args }) ?? [];
  return firstOf(
    [
      ...[handle, args.from, args.target, args.startTarget, args.startRef, args.start_coordinate, args.coordinate],
      ...[[args.coordinate_x, args.coordinate_y], [args.startX, args.startY], [args.x, args.y], listed(args.path)[0]],
    ],
    perMille,
  );
}

/** Where a drag ends. */
export function destinationIn(args: Args, perMille: boolean): Pointer | undefined {
  return firstOf(
    [
      ...[args.to, args.endTarget, args.endRef, args.target, args.coordinate, listed(args.arguments)[0]],
      ...[[args.endX, args.endY], [args.destination_x, args.destination_y], listed(args.path).at(-1)],
    ],
    perMille,
  );
}

/** Anthropic's tool may move the pointer in one call, and use it in the next. */
export function startsAtCursor(verb: string, args: Args): boolean {
  if (verb === "left click drag") return !args.start_coordinate && !args.from;
  return /^(?:left|right|middle|double|triple) click$/.test(verb) && !pointerIn(args);
}

const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function firstOf(values: unknown[], perMille: boolean): Pointer | undefined {
  return values.map((value) => pointerTo(value, perMille)).find(Boolean);
}

function pointerTo(value: unknown, perMille: boolean): Pointer | undefined {
  if (isObject(value)) return pointerTo(value.ref ?? [value.x, value.y], perMille);
  const pair = Pair.safeParse(value).data;
  if (pair) return { by: "point", x: pair[0], y: pair[1], perMille };
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value);
  return HANDLE.test(text) ? { by: "handle", handle: text } : { by: "selector", selector: text };
}
