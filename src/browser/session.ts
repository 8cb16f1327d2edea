/** A browser for an agent to look at and act in. */

import { statSync } from "node:fs";
import type { Browser } from "playwright";
import type { PageAction } from "../page/actions.ts";
import type { Snapshot } from "../page/snapshot.ts";
import { quoted } from "../page/tree.ts";
import { UserError } from "../trace/errors.ts";
import { type ActResult, act, type Setting } from "./act/act.ts";
import type { Gesture } from "./act/gestures.ts";
import { createLiveView, screenshot } from "./capture/screen.ts";
import { BrowserGone, ignore, reasonOf, Unresponsive, within } from "./errors.ts";
import { createFence, enforce, startUrlOf } from "./fence.ts";
import { createInspector, type Inspector } from "./inspect.ts";
import { type LaunchOptions, launch } from "./launch.ts";
import { probeScript } from "./probe/script.ts";
import { createSecrets } from "./secrets.ts";
import { settle } from "./settle.ts";
import { createSignal } from "./signal.ts";
import type { Tabs } from "./tabs.ts";
import { openTabs } from "./tabs.ts";
import type { WatchedPage } from "./watched-page.ts";
import { blankSighting, LOAD_PATIENCE_MS } from "./watched-page.ts";

export { type ActResult, BrowserGone };

export type BrowserOptions = LaunchOptions & {
  /** A URL, or the path of a file. */
  url: string;
  /** When given, the only hosts whose pages may be opened. */
  allowHosts?: string[];
  /** The only files that may be uploaded. */
  uploads?: string[];
  /** Values by name, which are typed for `{{NAME}}` and never read back. */
  secrets?: Record<string, string>;
  downloadDir?: string;
  /** Gives up on opening the first page. It does nothing to a session that is open. */
  abort?: AbortSignal;
  /** Told each value that is read from a password field, before anything that could hold it is returned. */
  onSecret?(value: string): void;
};

/** Only `BrowserGone` is ever thrown: trouble with a page is a result. */
export type Session = {
  snapshot(): Promise<Snapshot>;
  screenshot(): Promise<Buffer | undefined>;
  act(action: PageAction | Gesture): Promise<ActResult>;
  inspector: Inspector;
  /** Subscribes to JPEG frames, until the returned function is called. */
  onFrame(listener: (jpeg: Buffer) => void): () => void;
  close(): Promise<void>;
};

export async function openBrowser(options: BrowserOptions): Promise<Session> {
  const url = startUrlOf(options.url);
  const fence = createFence(url, options.allowHosts);
  const objection = fence(url);
  if (objection) throw new UserError(`${url} cannot be opened: ${objection}.`, "Add its host with --allow-host.");
  const { uploads = [] } = options;
  const missing = uploads.find((path) => !statSync(path, { throwIfNoEntry: false })?.isFile());
  if (missing) throw new UserError(`There is no file ${missing} to upload.`, "Check the path.");

  const secrets = createSecrets(options.secrets, options.onSecret);
  const signal = createSignal(secrets);
  const { browser, context } = await launch(options);
  const liveView = createLiveView(secrets);
  // In a browser that the user lent us, their other tabs are left alone.
  if (!options.cdp) await context.addInitScript(probeScript({ isolated: false }));
  const tabs = await openTabs(context, signal.memory, { downloadDir: options.downloadDir, onSwitch: liveView.follow });
  const setting: Setting = { tabs, fence, secrets, uploads, signal, recover: (error) => recover(browser, tabs, error) };
  let seen = blankSighting(url).snapshot;

  async function close(): Promise<void> {
    if (options.cdp) await within(5000, Promise.all(tabs.all().map(({ page }) => page.close()))).catch(ignore);
    await browser.close();
  }

  const giveUp = () => void close().catch(ignore);
  options.abort?.addEventListener("abort", giveUp);
  try {
    options.abort?.throwIfAborted();
    if (options.allowHosts?.length || url.startsWith("file:")) {
      await enforce(browser, fence, tabs.watched().main.frameId, (blocked, frameId) =>
        tabs.refuse(frameId, `${quoted(secrets.conceal(blocked), 200)} was blocked: ${fence(blocked)}.`),
      );
    }
    await arrive(url, setting);
    options.abort?.throwIfAborted();
  } catch (error) {
    await close();
    throw error;
  } finally {
    options.abort?.removeEventListener("abort", giveUp);
  }

  return {
    close,
    inspector: createInspector(browser, () => tabs.watched().page),
    onFrame: liveView.subscribe,
    act: (action) => act(setting, action, seen),
    async snapshot() {
      try {
        seen = signal.annotate((await tabs.look({ withEvidence: false })).snapshot);
      } catch (error) {
        const notice = secrets.conceal(await setting.recover(error));
        seen = { ...((await tabs.look().catch(ignore))?.snapshot ?? seen), notices: [notice] };
      }
      return seen;
    },
    async screenshot() {
      const jpeg = await screenshot(tabs.watched(), secrets).catch(ignore);
      if (jpeg) liveView.offerMasked(jpeg);
      return jpeg;
    },
  };
}

async function arrive(url: string, { tabs, recover }: Setting): Promise<void> {
  try {
    await tabs.watched().page.goto(url, { waitUntil: "commit", timeout: LOAD_PATIENCE_MS });
  } catch (error) {
    const [refusal] = tabs.takeRefusals();
    if (refusal) throw new UserError(`${url} did not load: ${refusal}`, "Add that host with --allow-host.");
    const reason = reasonOf(error).replace(/ at \S+$/, "");
    throw new UserError(`${url} did not load: ${reason}`, "Check the address, and that its server is running.");
  }
  await settle(tabs, () => true).catch(recover);
}

const STOP_PATIENCE_MS = 5000;

/** Gets a usable tab back after a failure, and says what went wrong. */
async function recover(browser: Browser, tabs: Tabs, error: unknown): Promise<string> {
  if (!browser.isConnected()) throw new BrowserGone();
  const watched = tabs.watched();
  const isHung = error instanceof Unresponsive;
  const hasCrashed = watched.hasCrashed() || /crashed/i.test(reasonOf(error));
  if (!isHung && !hasCrashed && !watched.page.isClosed()) return reasonOf(error);
  if (isHung && !hasCrashed && (await within(STOP_PATIENCE_MS, interrupt(watched)).catch(ignore))) {
    return `${reasonOf(error)} What it was doing has been stopped.`;
  }
  const url = watched.page.url();
  await tabs.replace(watched).catch(() => Promise.reject(new BrowserGone()));
  const what = hasCrashed ? "crashed" : isHung ? "stopped responding" : "was closed";
  return `The tab with ${quoted(url, 200)} ${what}, and a blank one has taken its place.`;
}

async function interrupt(watched: WatchedPage): Promise<true> {
  await Promise.all([watched.main.cdp.send("Page.stopLoading"), watched.main.cdp.send("Runtime.terminateExecution")]);
  await watched.status();
  return true;
}
