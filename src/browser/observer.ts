/** Watches a Chromium that someone else drives. It sends no input, and the page's scripts cannot see it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright";
import type { Snapshot } from "../page/snapshot.ts";
import type { Effect } from "../trace/events.ts";
import type { Sighting } from "./capture/capture.ts";
import { screenshot } from "./capture/screen.ts";
import { ignore } from "./errors.ts";
import { connect } from "./launch.ts";
import { createSecrets } from "./secrets.ts";
import { createSignal } from "./signal.ts";
import { startWatching, type WatchedPage } from "./watched-page.ts";

/** `effect` is what the agent's actions have changed since the observation before. */
export type Observation = { snapshot: Snapshot; screenshot?: Buffer; effect?: Effect };

export type Observer = {
  /** Undefined while there is no browser, or no page that answers. */
  observe(): Promise<Observation | undefined>;
  /** Disconnects, and leaves the browser as it is. */
  close(): Promise<void>;
};

const POLL_MS = 150;
const CONNECT_MS = 5000;
const MOST_SAMPLES = 8;

/** The browser may start later, or start again: it is looked for until `close`. */
export function observeBrowser(cdpUrl: string, { onSecret }: { onSecret?(value: string): void } = {}): Observer {
  const secrets = createSecrets({}, onSecret);
  const signal = createSignal(secrets);
  /** The tab that was opened, navigated or acted on most recently comes last. */
  const allWatched = new Map<Page, Promise<WatchedPage | undefined>>();
  const revisions = new WeakMap<WatchedPage, string>();
  let browser: Browser | undefined;
  let previous: Snapshot | undefined;
  let samples: Sighting[] = [];
  let queue: Promise<unknown> = Promise.resolve();
  let isClosed = false;

  function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
    const result = queue.then(() => (isClosed ? undefined : work())).catch(ignore);
    queue = result;
    return result;
  }

  function promote(page: Page): void {
    const watched = allWatched.get(page);
    if (watched && allWatched.delete(page)) allWatched.set(page, watched);
  }

  function adopt(page: Page): void {
    allWatched.set(page, startWatching(page, signal.memory, { isolated: true }).catch(ignore));
    // With no listener, Playwright would dismiss the agent's dialogs.
    page.on("dialog", ignore);
    page.on("framenavigated", (frame) => frame === page.mainFrame() && promote(page));
    page.on("close", () => allWatched.delete(page));
  }

  async function attach(): Promise<void> {
    if (browser?.isConnected()) return;
    allWatched.clear();
    browser = await connect(cdpUrl, CONNECT_MS);
    for (const context of browser.contexts()) {
      context.on("page", adopt);
      context.pages().forEach(adopt);
    }
  }

  async function openPages(): Promise<WatchedPage[]> {
    const all = (await Promise.all(allWatched.values())).filter((watched) => watched !== undefined);
    const used = all.filter(({ page }) => !/^(?:about:blank|chrome:|devtools:|chrome-extension:)/.test(page.url()));
    return used.length > 0 ? used : all;
  }

  /** Follows the agent from tab to tab, and catches what will have gone by its next call. */
  async function glance(): Promise<void> {
    await attach();
    for (const watched of await openPages()) {
      const { isActing, revision } = (await watched.status().catch(ignore)) ?? {};
      if (!isActing || revision === undefined || revisions.get(watched) === revision) continue;
      revisions.set(watched, revision);
      promote(watched.page);
      if (previous && samples.length < MOST_SAMPLES) samples.push(await watched.look());
    }
  }

  async function observe(): Promise<Observation | undefined> {
    await glance();
    const all = await openPages();
    const watched = all.at(-1);
    if (!watched) return undefined;
    const sighting = await watched.look();
    await Promise.all(all.map((each) => each.begin().catch(ignore)));
    const happenings = all.flatMap((each) => each.takeHappenings());
    const effect = previous && signal.judge(previous, [...samples, sighting], happenings);
    samples = [];
    previous = sighting.snapshot;
    return {
      snapshot: signal.annotate(previous),
      screenshot: await screenshot(watched, secrets).catch(ignore),
      effect,
    };
  }

  void (async () => {
    while (!isClosed) {
      await inTurn(glance);
      await sleep(POLL_MS, undefined, { ref: false });
    }
  })();

  return {
    observe: () => inTurn(observe),
    async close() {
      isClosed = true;
      await queue;
      await browser?.close().catch(ignore);
    },
  };
}
