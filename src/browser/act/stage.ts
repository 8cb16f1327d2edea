/** What every action is given, and the steps that several share. */
import type { Page } from "playwright";
import type { Evidence } from "../../page/evidence.ts";
import { childElements } from "../../page/tree.ts";
import type { Sighting } from "../capture/capture.ts";
import { ignore } from "../errors.ts";
import type { Fence } from "../fence.ts";
import type { Secrets } from "../secrets.ts";
import type { Tabs } from "../tabs.ts";
import { aimAt, handleOf, type Located, locate, type Point, scrollTo } from "./pointer.ts";

export type Stage = {
  page: Page;
  tabs: Tabs;
  fence: Fence;
  secrets: Secrets;
  /** The paths of the files that may be uploaded. */
  uploads: string[];
  /** The page as the action finds it. */
  before: Sighting;
  /** Lets the page settle and takes `before` again, so that getting ready is not counted as an effect. */
  lookAgain(): Promise<void>;
};

/** An action that is ready to run. `text` says what was done, and never what came of it. */
export type Move = { text: string; run(): Promise<unknown>; gesture?: Evidence["gesture"] };

const HOVER_DEPTH = 4;

/** The element with this ref, scrolled into view. */
export async function approach(stage: Stage, ref: string): Promise<Located> {
  const found = await bringUp(stage, ref);
  const { hidden, isBehindModal } = found.element;
  if (hidden) throw new Error(`${found.name} is not visible now${isBehindModal ? ", and lies behind a modal" : ""}.`);
  if (await scrollTo(handleOf(stage.before, found))) await stage.lookAgain();
  return locate(stage.before, ref);
}

/** For an element that shows only on hover, rests the pointer on what brings it up, a level of menus at a time. */
async function bringUp(stage: Stage, ref: string, tried: string[] = []): Promise<Located> {
  const found = locate(stage.before, ref);
  const { element, path } = found;
  const at = element.hidden ? path.findIndex(({ isShownOnHover }) => isShownOnHover) : -1;
  if (at < 1 || element.isBehindModal) return found;
  // A style sheet can reach the element from what holds it, or from what comes before it.
  const siblings = childElements(path[at - 1] ?? element);
  const earlier = siblings[siblings.indexOf(path[at] ?? element) - 1];
  const host = [earlier, ...path.slice(0, at).reverse().slice(0, HOVER_DEPTH)].find(
    (each) => each && !each.hidden && each.box[2] * each.box[3] > 0 && !tried.includes(each.ref),
  );
  if (!host) return found;
  // A wrapper may shrink with what it holds, and then the next host will have to do.
  const point = await pointAt(stage, host.ref).catch(ignore);
  if (point) {
    await stage.page.mouse.move(point.x, point.y);
    await stage.lookAgain();
  }
  return bringUp(stage, ref, [...tried, host.ref]);
}

/** A point at which the pointer reaches the element. */
export async function pointAt(stage: Stage, ref: string): Promise<Point & { name: string }> {
  const located = handleOf(stage.before, await approach(stage, ref));
  let aim = await aimAt(stage.before, located);
  if ("cover" in aim) {
    await scrollTo(located, true);
    await stage.lookAgain();
    aim = await aimAt(stage.before, handleOf(stage.before, locate(stage.before, ref)));
  }
  if ("cover" in aim) throw new Error(`${located.name} is covered by ${aim.cover}, so the pointer cannot reach it.`);
  return { ...aim, name: located.name };
}
