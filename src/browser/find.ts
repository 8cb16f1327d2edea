/** Finds a Chromium to drive, or installs one. */
import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { UserError } from "../trace/errors.ts";

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_APPS = ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"];
const LONGEST_INSTALL_MS = 10 * 60_000;

/** `TURNSCOPE_BROWSER`, Playwright's own browser, or an installed Chromium, Chrome or Edge, in that order. */
export async function findBrowser(): Promise<string | undefined> {
  const chosen = process.env.TURNSCOPE_BROWSER;
  if (chosen) {
    const found = [resolve(chosen), ...onPath(chosen)].find(isProgram);
    if (found) return found;
    const cure = "Set it to the path of Chrome, Chromium or Edge, or unset it.";
    throw new UserError(`TURNSCOPE_BROWSER names ${chosen}, which is not a program.`, cure);
  }
  const { chromium } = await import("playwright");
  const { PROGRAMFILES, "PROGRAMFILES(X86)": PROGRAMFILES_X86, LOCALAPPDATA } = process.env;
  const windowsFolders = [PROGRAMFILES, PROGRAMFILES_X86, LOCALAPPDATA].filter((folder) => folder !== undefined);
  return [
    chromium.executablePath(),
    ...COMMANDS.flatMap(onPath),
    ...MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
    ...WINDOWS_APPS.flatMap((app) => windowsFolders.map((folder) => join(folder, app))),
  ].find(isProgram);
}

/** The path of a browser, installed first if there is none. `say` is told what is being done. */
export async function ensureBrowser(say: (line: string) => void = () => {}): Promise<string> {
  for (const install of [async () => {}, downloadChromium, installDebianChromium]) {
    await install(say);
    const found = await findBrowser();
    if (found) return found;
  }
  throw new UserError(
    "No Chrome, Chromium or Edge was found, and none could be installed.",
    "Run `npx playwright install --with-deps chromium`, or set TURNSCOPE_BROWSER to a browser's path.",
  );
}

async function downloadChromium(say: (line: string) => void): Promise<void> {
  say("No browser was found. Downloading Playwright's Chromium.");
  const cli = join(dirname(createRequire(import.meta.url).resolve("playwright/package.json")), "cli.js");
  // Playwright tries several times, and by default waits half a minute on each.
  await run(process.execPath, [cli, "install", "--no-shell", "chromium"], {
    PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: "5000",
  });
}

async function installDebianChromium(say: (line: string) => void): Promise<void> {
  if (process.getuid?.() !== 0 || !onPath("apt-get").some(isProgram)) return;
  say("The download failed. Installing the system's package instead (apt-get install chromium).");
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  await run("apt-get", ["update", "-o", "Acquire::Retries=0", "-o", "Acquire::http::Timeout=10"], env);
  await run("apt-get", ["install", "-y", "--no-install-recommends", "chromium", "fonts-liberation"], env);
}

/** Success is judged by whether a browser is there afterwards, so this never fails. */
function run(command: string, args: string[], defaults: NodeJS.ProcessEnv): Promise<unknown> {
  const env = { ...defaults, ...process.env };
  const child = spawn(command, args, { env, stdio: "ignore", timeout: LONGEST_INSTALL_MS });
  return new Promise((done) => child.on("close", done).on("error", done));
}

function onPath(command: string): string[] {
  return (process.env.PATH ?? "").split(delimiter).flatMap((folder) => (folder ? [join(folder, command)] : []));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
