/** What every action is given, and the steps that several share. */
import type { Page } from "playwright";
import type { Evidence } from "../../page/evidence.ts";
import type { Sighting } from "../capture/capture.ts";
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

/** The element with this ref, scrolled into view. */
export async function approach(stage: Stage, ref: string): Promise<Located> {
  const found = locate(stage.before, ref);
  if (found.element.hidden) throw new Error(`${found.name} is not visible now.`);
  if (await scrollTo(handleOf(stage.before, found))) await stage.lookAgain();
  return locate(stage.before, ref);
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
