/** The agent's tabs, and what comes out of them: pop-ups, dialogs and downloads. */
import { existsSync } from "node:fs";
import { basename, join, parse } from "node:path";
import type { BrowserContext, Dialog, Download, Page } from "playwright";
import type { Happening } from "../page/effect.ts";
import type { Memory, Sighting } from "./capture.ts";
import { ignore, reasonOf } from "./errors.ts";
import { type Eye, openEye } from "./eye.ts";
import type { Scene } from "./settle.ts";

export type Tabs = Required<Scene> & {
  all(): Eye[];
  activate(eye: Eye): Promise<void>;
  /** Opens a blank tab, and switches to it. */
  open(): Promise<Eye>;
  /** Puts a blank tab in place of one that has crashed or hung. */
  replace(eye: Eye): Promise<Eye>;
  openDialog(): Dialog | undefined;
  /** Notes that a frame was not let through the fence. */
  refuse(frameId: string, reason: string): void;
  takeRefusals(): string[];
  takeHappenings(): Happening[];
};

type Options = { downloadDir?: string; onSwitch(eye: Eye): void };

export async function openTabs(context: BrowserContext, memory: Memory, options: Options): Promise<Tabs> {
  const eyes: Eye[] = [];
  const refusals = new Set<string>();
  const dialogs = new WeakMap<Page, Dialog>();
  const happenings: Happening[] = [];
  const chores = new Set<Promise<unknown>>();
  let isTabComing = false;
  let active: Eye;

  function attend(chore: Promise<unknown>): void {
    chores.add(chore);
    void chore.catch(ignore).then(() => chores.delete(chore));
  }

  function switchTo(eye: Eye): void {
    active = eye;
    options.onSwitch(eye);
  }

  async function adopt(page: Page): Promise<Eye> {
    page.on("dialog", (dialog) => {
      if (/confirm|prompt/.test(dialog.type()) && eyes.some((eye) => eye.page === page)) dialogs.set(page, dialog);
      else dialog.accept().catch(ignore);
    });
    page.on("download", (download) => attend(save(download)));
    page.on("popup", (popup) => attend(adopt(popup).finally(() => (isTabComing = false))));
    const eye = await openEye(page, memory);
    eye.main.cdp.on("Page.windowOpen", () => (isTabComing = true));
    page.on("close", () => {
      eyes.splice(eyes.indexOf(eye), 1);
      const previous = eyes.at(-1);
      if (active === eye && previous) switchTo(previous);
    });
    if (page.isClosed()) return eye;
    eyes.push(eye);
    switchTo(eye);
    return eye;
  }

  async function save(download: Download): Promise<void> {
    isTabComing = false;
    const name = basename(memory.secrets.conceal(download.suggestedFilename()));
    const happening = { what: "download", text: name };
    happenings.push(happening);
    if (!options.downloadDir) return;
    const { name: stem, ext } = parse(name);
    let path = join(options.downloadDir, name);
    for (let copy = 2; existsSync(path); copy++) path = join(options.downloadDir, `${stem}-${copy}${ext}`);
    await download.saveAs(path).catch((error) => {
      happening.text = `${name}, which was not saved: ${reasonOf(error)}`;
    });
  }

  async function look(): Promise<Sighting> {
    const sighting = await active.look();
    if (eyes.length < 2) return sighting;
    const tabs = eyes.map((eye) => ({ url: memory.secrets.conceal(eye.page.url()), active: eye === active }));
    return { ...sighting, snapshot: { ...sighting.snapshot, tabs } };
  }

  active = await adopt(await context.newPage());
  return {
    look,
    eye: () => active,
    all: () => [...eyes],
    isExpecting: () => isTabComing || chores.size > 0,
    refuse(frameId, reason) {
      // A frame that a page loads for itself, such as an advertisement, is kept out without a word.
      if (frameId === active.main.frameId || isTabComing || chores.size > 0) refusals.add(reason);
      isTabComing = false;
    },
    takeRefusals() {
      const taken = [...refusals];
      refusals.clear();
      isTabComing = false;
      return taken;
    },
    async activate(eye) {
      switchTo(eye);
      await eye.page.bringToFront();
    },
    open: async () => adopt(await context.newPage()),
    async replace(eye) {
      await eye.page.close().catch(ignore);
      return adopt(await context.newPage());
    },
    openDialog: () => (active.dialog() ? dialogs.get(active.page) : undefined),
    takeHappenings: () => [...eyes.flatMap((eye) => eye.takeHappenings()), ...happenings.splice(0)],
  };
}
