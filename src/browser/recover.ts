import type { Browser } from "playwright";
import { quoted } from "../page/tree.ts";
import { BrowserGone, ignore, reasonOf, Unresponsive, within } from "./errors.ts";
import type { Eye } from "./eye.ts";
import type { Tabs } from "./tabs.ts";

const STOP_PATIENCE_MS = 5000;

/** Gets a usable tab back after a failure, and says what went wrong. */
export async function recover(browser: Browser, tabs: Tabs, error: unknown): Promise<string> {
  if (!browser.isConnected()) throw new BrowserGone();
  const eye = tabs.eye();
  const isHung = error instanceof Unresponsive;
  const hasCrashed = eye.hasCrashed() || /crashed/i.test(reasonOf(error));
  if (!isHung && !hasCrashed && !eye.page.isClosed()) return reasonOf(error);
  if (isHung && !hasCrashed && (await within(STOP_PATIENCE_MS, interrupt(eye)).catch(ignore))) {
    return `${reasonOf(error)} What it was doing has been stopped.`;
  }
  const url = eye.page.url();
  await tabs.replace(eye).catch(() => Promise.reject(new BrowserGone()));
  const what = hasCrashed ? "crashed" : isHung ? "stopped responding" : "was closed";
  return `The tab with ${quoted(url, 200)} ${what}, and a blank one has taken its place.`;
}

async function interrupt(eye: Eye): Promise<true> {
  await Promise.all([eye.main.cdp.send("Page.stopLoading"), eye.main.cdp.send("Runtime.terminateExecution")]);
  await eye.status();
  return true;
}
