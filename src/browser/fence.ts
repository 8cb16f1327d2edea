/** Where the agent may go. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Browser } from "playwright";
import { UserError } from "../trace/errors.ts";
import { ignore } from "./errors.ts";

/** Why a URL is out of bounds, or nothing if it is not. */
export type Fence = (url: string) => string | undefined;

/** The start URL as a user may give it: a URL, a bare host, or the path of a file. */
export function startUrlOf(given: string): string {
  if (existsSync(given)) return pathToFileURL(resolve(given)).href;
  const url = withScheme(given);
  if (/^(?:https?|file):/i.test(url) && URL.canParse(url) && !/^[./]|^[^/]*\.html?$/.test(given))
    return new URL(url).href;
  throw new UserError(
    `${given} is neither a web address nor a file.`,
    "Give an http or https URL, or the path of a page.",
  );
}

export function withScheme(url: string): string {
  if (/^(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)/i.test(url)) return `http://${url}`;
  return /^[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]|$)/.test(url) ? `https://${url}` : url;
}

export function createFence(startUrl: string, allowHosts: string[] = []): Fence {
  const start = new URL(startUrl);
  const allowed = allowHosts.map(hostPattern);
  return (address) => {
    if (!URL.canParse(address)) return "it is not a URL";
    const url = new URL(address);
    if (url.protocol === "file:" && start.protocol === "file:") {
      return isBeside(url, start) ? undefined : "it is not beside the file that the run started on";
    }
    if (url.protocol !== "http:" && url.protocol !== "https:") return "only http and https are allowed";
    const isAllowed = allowed.length === 0 || allowed.some((matches) => matches(url));
    return isAllowed ? undefined : `the allowed hosts are ${allowHosts.join(", ")}`;
  };
}

/** `example.com` is that host and those under it, on any port unless one is given. */
function hostPattern(given: string): (url: URL) => boolean {
  const [, authority = ""] = /^(?:\w+:\/\/)?(?:\*?\.)?([^/]*)/.exec(given) ?? [];
  if (!URL.canParse(`http://${authority}`)) {
    throw new UserError(`${given} is not a host.`, "Give --allow-host a name such as example.com.");
  }
  const { hostname } = new URL(`http://${authority}`);
  const [, port] = /:(\d+)$/.exec(authority) ?? [];
  return (url) =>
    `.${url.hostname}`.endsWith(`.${hostname}`) &&
    (port === undefined || port === (url.port || (url.protocol === "https:" ? "443" : "80")));
}

/** In the start file's folder or below, with links followed. Dotfiles, such as `.env`, are not pages. */
function isBeside(url: URL, start: URL): boolean {
  try {
    const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);
    const path = fileURLToPath(url);
    if (path === fileURLToPath(start)) return true;
    const folder = dirname(fileURLToPath(new URL("x", start)));
    const way = existsSync(path) ? relative(real(folder), real(path)) : relative(folder, path);
    return resolve(way) !== way && !way.split(sep).some((step) => step.startsWith("."));
  } catch {
    return false;
  }
}

/**
 * Stops each document request that crosses the fence, before it is sent. Playwright's routes are not shown redirects,
 * and a new tab has made its first request before it can be reached, so this is done for the browser as a whole.
 */
export async function enforce(
  browser: Browser,
  fence: Fence,
  ownTab: string,
  onBlocked: (url: string, frameId: string) => void,
): Promise<void> {
  const cdp = await browser.newBrowserCDPSession();
  // In a browser that the user lent us, the other tabs that are open now are theirs.
  const { targetInfos } = await cdp.send("Target.getTargets");
  const theirs = new Set(targetInfos.map(({ targetId }) => targetId).filter((id) => id !== ownTab));
  cdp.on("Fetch.requestPaused", ({ requestId, request, frameId }) => {
    if (theirs.has(frameId) || !fence(request.url))
      return cdp.send("Fetch.continueRequest", { requestId }).catch(ignore);
    onBlocked(request.url, frameId);
    return block(requestId, frameId).catch(ignore);
  });

  /** A pop-up that never got a page would stay in front, and Chromium slows the tabs behind it. */
  async function block(requestId: string, targetId: string): Promise<void> {
    await cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    const { targetInfo } = await cdp.send("Target.getTargetInfo", { targetId });
    if (targetInfo.type === "page" && targetInfo.url === "") await cdp.send("Target.closeTarget", { targetId });
  }

  await cdp.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
}
