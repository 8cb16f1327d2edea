/** Watches a Chromium that someone else drives. It sends no input, and the page's scripts cannot see it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright";
import type { Snapshot } from "../page/snapshot.ts";
import type { Effect } from "../trace/events.ts";
import type { Sighting } from "./capture.ts";
import { ignore } from "./errors.ts";
import { type Eye, openEye } from "./eye.ts";
import { connect } from "./launch.ts";
import { screenshot } from "./screen.ts";
import { createSecrets } from "./secrets.ts";
import { createSignal } from "./signal.ts";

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
  const eyes = new Map<Page, Promise<Eye | undefined>>();
  const revisions = new WeakMap<Eye, string>();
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
    const eye = eyes.get(page);
    if (eye && eyes.delete(page)) eyes.set(page, eye);
  }

  function adopt(page: Page): void {
    eyes.set(page, openEye(page, signal.memory, { isolated: true }).catch(ignore));
    // With no listener, Playwright would dismiss the agent's dialogs.
    page.on("dialog", ignore);
    page.on("framenavigated", (frame) => frame === page.mainFrame() && promote(page));
    page.on("close", () => eyes.delete(page));
  }

  async function attach(): Promise<void> {
    if (browser?.isConnected()) return;
    eyes.clear();
    browser = await connect(cdpUrl, CONNECT_MS);
    for (const context of browser.contexts()) {
      context.on("page", adopt);
      context.pages().forEach(adopt);
    }
  }

  async function openEyes(): Promise<Eye[]> {
    const all = (await Promise.all(eyes.values())).filter((eye) => eye !== undefined);
    const used = all.filter(({ page }) => !/^(?:about:blank|chrome:|devtools:|chrome-extension:)/.test(page.url()));
    return used.length > 0 ? used : all;
  }

  /** Follows the agent from tab to tab, and catches what will have gone by its next call. */
  async function glance(): Promise<void> {
    await attach();
    for (const eye of await openEyes()) {
      const { isActing, revision } = (await eye.status().catch(ignore)) ?? {};
      if (!isActing || revision === undefined || revisions.get(eye) === revision) continue;
      revisions.set(eye, revision);
      promote(eye.page);
      if (previous && samples.length < MOST_SAMPLES) samples.push(await eye.look());
    }
  }

  async function observe(): Promise<Observation | undefined> {
    await glance();
    const all = await openEyes();
    const eye = all.at(-1);
    if (!eye) return undefined;
    const sighting = await eye.look();
    await Promise.all(all.map((each) => each.begin().catch(ignore)));
    const happenings = all.flatMap((each) => each.takeHappenings());
    const effect = previous && signal.judge(previous, [...samples, sighting], happenings);
    samples = [];
    previous = sighting.snapshot;
    return { snapshot: signal.annotate(previous), screenshot: await screenshot(eye, secrets).catch(ignore), effect };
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
