import { readFileSync } from "node:fs";
import type { Browser, BrowserContext } from "playwright";
import { UserError } from "../trace/errors.ts";
import { reasonOf } from "./errors.ts";
import { ensureBrowser } from "./find.ts";

export type LaunchOptions = {
  headed?: boolean;
  /** A file of cookies and local storage, as Playwright saves it. */
  storageState?: string;
  /** The address of a running Chromium, to use with its logins in place of a new one. */
  cdp?: string;
  viewport?: { width: number; height: number };
  /** Told when a browser has to be installed. */
  onNote?(line: string): void;
};

export async function launch(options: LaunchOptions): Promise<{ browser: Browser; context: BrowserContext }> {
  const browser = options.cdp ? await connect(options.cdp) : await start(options);
  try {
    const [existing] = options.storageState ? [] : browser.contexts();
    return { browser, context: existing ?? (await newContext(browser, options)) };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/** Playwright talks to the browser through a pipe, so it ends with this process however that dies. */
async function start({ headed, onNote }: LaunchOptions): Promise<Browser> {
  const executablePath = await ensureBrowser(onNote);
  const { chromium } = await import("playwright");
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  return chromium.launch({ executablePath, headless: !headed, timeout: 60_000, ...signals }).catch((error) => {
    const cure = headed
      ? "A headed browser needs a display: try without --headed."
      : "Set TURNSCOPE_BROWSER to a working Chrome, or run `npx playwright install --with-deps chromium`.";
    throw new UserError(`The browser ${executablePath} did not start: ${reasonOf(error)}`, cure);
  });
}

export async function connect(url: string, timeout = 10_000): Promise<Browser> {
  const { chromium } = await import("playwright");
  return chromium.connectOverCDP(url, { timeout, noDefaults: true }).catch((error) => {
    const cure =
      "Start Chrome with --remote-debugging-port=9222 --user-data-dir=SOME_FOLDER, and give http://127.0.0.1:9222.";
    throw new UserError(`No browser answered at ${url}: ${reasonOf(error)}`, cure);
  });
}

async function newContext(browser: Browser, { storageState: path, viewport }: LaunchOptions): Promise<BrowserContext> {
  if (path === undefined) return browser.newContext({ viewport });
  try {
    return await browser.newContext({
      viewport,
      storageState: JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")),
    });
  } catch (error) {
    // A JSON error quotes the file, which is full of cookies.
    const reason = error instanceof SyntaxError ? "it is not JSON" : reasonOf(error);
    const cure = "Save one with `npx playwright open --save-storage=FILE URL`.";
    throw new UserError(`The storage state ${path} cannot be used: ${reason}`, cure);
  }
}
