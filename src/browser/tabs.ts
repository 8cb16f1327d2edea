/** The agent's tabs, and what comes out of them: pop-ups, dialogs and downloads. */
import { existsSync } from "node:fs";
import { basename, join, parse } from "node:path";
import type { BrowserContext, Dialog, Download, Page } from "playwright";
import type { Happening } from "../page/effect.ts";
import type { Memory, Sighting, Wanted } from "./capture/capture.ts";
import { ignore, reasonOf } from "./errors.ts";
import type { Scene } from "./settle.ts";
import { startWatching, type WatchedPage } from "./watched-page.ts";

export type Tabs = Required<Scene> & {
  all(): WatchedPage[];
  activate(watched: WatchedPage): Promise<void>;
  /** Opens a blank tab, and switches to it. */
  open(): Promise<WatchedPage>;
  /** Puts a blank tab in place of one that has crashed or hung. */
  replace(watched: WatchedPage): Promise<WatchedPage>;
  openDialog(): Dialog | undefined;
  /** Notes that a frame was not let through the fence. */
  refuse(frameId: string, reason: string): void;
  takeRefusals(): string[];
  takeHappenings(): Happening[];
};

type Options = { downloadDir?: string; onSwitch(watched: WatchedPage): void };

export async function openTabs(context: BrowserContext, memory: Memory, options: Options): Promise<Tabs> {
  const allWatched: WatchedPage[] = [];
  const refusals = new Set<string>();
  const dialogs = new WeakMap<Page, Dialog>();
  const happenings: Happening[] = [];
  const chores = new Set<Promise<unknown>>();
  let isTabComing = false;
  let active: WatchedPage;

  function attend(chore: Promise<unknown>): void {
    chores.add(chore);
    void chore.catch(ignore).then(() => chores.delete(chore));
  }

  function switchTo(watched: WatchedPage): void {
    active = watched;
    options.onSwitch(watched);
  }

  async function adopt(page: Page): Promise<WatchedPage> {
    page.on("dialog", (dialog) => {
      if (/confirm|prompt/.test(dialog.type()) && allWatched.some((watched) => watched.page === page))
        dialogs.set(page, dialog);
      else dialog.accept().catch(ignore);
    });
    page.on("download", (download) => attend(save(download)));
    page.on("popup", (popup) => attend(adopt(popup).finally(() => (isTabComing = false))));
    const watched = await startWatching(page, memory);
    watched.main.cdp.on("Page.windowOpen", () => (isTabComing = true));
    page.on("close", () => {
      allWatched.splice(allWatched.indexOf(watched), 1);
      const previous = allWatched.at(-1);
      if (active === watched && previous) switchTo(previous);
    });
    if (page.isClosed()) return watched;
    allWatched.push(watched);
    switchTo(watched);
    return watched;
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

  async function look(wanted?: Wanted): Promise<Sighting> {
    const sighting = await active.look(wanted);
    if (allWatched.length < 2) return sighting;
    const tabs = allWatched.map((watched) => ({
      url: memory.secrets.conceal(watched.page.url()),
      active: watched === active,
    }));
    return { ...sighting, snapshot: { ...sighting.snapshot, tabs } };
  }

  active = await adopt(await context.newPage());
  return {
    look,
    watched: () => active,
    all: () => [...allWatched],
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
    async activate(watched) {
      switchTo(watched);
      await watched.page.bringToFront();
    },
    open: async () => adopt(await context.newPage()),
    async replace(watched) {
      await watched.page.close().catch(ignore);
      return adopt(await context.newPage());
    },
    openDialog: () => (active.dialog() ? dialogs.get(active.page) : undefined),
    takeHappenings: () => [...allWatched.flatMap((watched) => watched.takeHappenings()), ...happenings.splice(0)],
  };
}
