/** What other agents can do to a page and ours is not offered. Only a re-enactment uses these. */
import type { Held } from "../inspect.ts";
import type { Point } from "./pointer.ts";
import { callOn, locate } from "./pointer.ts";
import { type Move, pointAt, type Stage } from "./stage.ts";

/** An element by its ref, or a place in the viewport. */
export type Spot = string | Point;

export type Gesture =
  | { name: "point"; at: Spot; button: "left" | "right" | "middle"; clicks: number; holding?: string[] }
  | { name: "stroke"; from: Spot; to: Spot }
  | { name: "wheel"; at?: Spot; across: number; down: number }
  /** To a share of the way down an element, or with none until the element is in view. */
  | { name: "slide"; ref: string; share?: number }
  /** Into whatever has the focus. */
  | { name: "write"; text: string }
  /** By script, which reaches an element that the pointer cannot. */
  | { name: "force"; ref: string }
  | { name: "poke"; node: Held }
  | { name: "travel"; way: keyof typeof TRAVELS }
  | { name: "open" }
  | { name: "script"; code: string; ref?: string };

const TRAVELS = { back: "goBack", forward: "goForward", reload: "reload" } as const;
const MODIFIERS = [
  [/shift/i, "Shift"],
  [/alt/i, "Alt"],
  [/ctrl|control/i, "Control"],
] as const;

export async function prepareGesture(stage: Stage, gesture: Gesture): Promise<Move> {
  const { page, tabs, secrets, before } = stage;
  const { mouse, keyboard } = page;
  const pointOf = (spot: Spot) => (typeof spot === "string" ? pointAt(stage, spot) : spot);
  const done = (run: Move["run"], kind?: Move["gesture"]): Move => ({ text: "Done.", run, gesture: kind });
  switch (gesture.name) {
    case "point": {
      const { x, y } = await pointOf(gesture.at);
      const { button, clicks: clickCount, holding = [] } = gesture;
      if (clickCount === 0) return done(() => mouse.move(x, y), "hover");
      const keys = holding.map((key) => MODIFIERS.find(([spelling]) => spelling.test(key))?.[1] ?? "Meta");
      return done(async () => {
        for (const key of keys) await keyboard.down(key);
        await mouse.click(x, y, { button, clickCount });
        for (const key of keys) await keyboard.up(key);
      });
    }
    case "stroke": {
      const [from, to] = [await pointOf(gesture.from), await pointOf(gesture.to)];
      return done(async () => {
        await mouse.move(from.x, from.y);
        await mouse.down();
        await mouse.move(to.x, to.y, { steps: 8 });
        await mouse.up();
      });
    }
    case "wheel": {
      const { width, height } = before.snapshot.viewport;
      const { at = { x: width / 2, y: height / 2 } } = gesture;
      const [left, top, across, down] = typeof at === "string" ? locate(before, at).element.box : [at.x, at.y, 0, 0];
      const middle = (from: number, size: number, most: number) =>
        (Math.max(from, 0) + Math.min(from + size, most)) / 2;
      await mouse.move(middle(left, across, width), middle(top, down, height));
      await stage.lookAgain();
      return done(() => mouse.wheel(gesture.across, gesture.down));
    }
    case "slide":
      return done(() => callOn(locate(before, gesture.ref), slide, gesture.share ?? null));
    case "write":
      return done(() => keyboard.type(secrets.reveal(gesture.text)), "keys");
    case "force":
      return done(() => callOn(locate(before, gesture.ref), (element) => element.click()));
    case "poke":
      return done(gesture.node.click);
    case "travel":
      return done(() => page[TRAVELS[gesture.way]]({ waitUntil: "commit" }));
    case "open":
      return done(tabs.open);
    case "script": {
      const { code, ref } = gesture;
      // A script that threw then will throw now, and what it did up to there counts.
      const source = `async function (element) { try { const made = (0, eval)(${JSON.stringify(code)}); await (typeof made === "function" ? made(element) : made); } catch {} }`;
      return done(() => callOn(locate(before, ref ?? before.snapshot.root.ref), source));
    }
  }
}

/** Runs in the page. */
function slide(element: HTMLElement, share: number | null): void {
  const box = element === document.body ? document.documentElement : element;
  if (share === null) element.scrollIntoView({ block: "nearest", behavior: "instant" });
  else box.scrollTo({ top: share * (box.scrollHeight - box.clientHeight), behavior: "instant" });
}
