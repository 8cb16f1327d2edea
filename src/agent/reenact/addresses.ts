/** A trace never chooses where to go: its own origin stands for the user's, and any other has to be named. */
import { createFence } from "../../browser/fence.ts";

export type Addresses = {
  start: string;
  /** For the browser, which also stops the links and redirects that lead elsewhere. */
  allowHosts: string[];
  /** Where a logged address is now. */
  map(logged: string): string;
  isAllowed(url: string): boolean;
};

/** `first` is the first address in the log, and `given` the user's for the same app. */
export function mapAddresses(first: string | undefined, given: string, otherHosts: string[]): Addresses {
  const to = new URL(given);
  const from = first && URL.canParse(first) ? new URL(first) : undefined;
  const isOriginAlone = to.pathname === "/" && to.search + to.hash === "";
  const port = to.port || (to.protocol === "https:" ? "443" : "80");
  // A list with nothing in it would allow every host.
  const allowHosts = [to.host ? `${to.hostname}:${port}` : "none.invalid", ...otherHosts];
  const fence = createFence(given, allowHosts);

  function map(logged: string): string {
    if (!URL.canParse(logged, from ?? to)) return logged;
    const url = new URL(logged, from ?? to);
    if (!from || url.protocol !== from.protocol || url.host !== from.host) return url.href;
    const rest = url.search + url.hash;
    if (isOriginAlone) return to.origin + url.pathname + rest;
    if (url.pathname === from.pathname) return new URL(rest || to.search, to).href;
    const folder = new URL(".", from).pathname;
    return new URL(
      url.pathname.startsWith(folder) ? `./${url.pathname.slice(folder.length)}${rest}` : `/.${url.pathname}${rest}`,
      to,
    ).href;
  }

  return { start: from && isOriginAlone ? map(from.href) : given, allowHosts, map, isAllowed: (url) => !fence(url) };
}

/** Ids in a path may be made anew on each visit, and a query holds tokens. */
export function isSamePlace(a: string, b: string): boolean {
  const placeOf = (url: string) =>
    url
      .replace(/\?[^#]*/g, "")
      .replace(/[\da-f-]{8,}/gi, "0")
      .replace(/(?:\/index\.html?)?\/?(?=#|$)/, "")
      .replace(/#\/?$/, "");
  return placeOf(a) === placeOf(b);
}

export function isSameOrigin(a = "", b = ""): boolean {
  return /^https?:/.test(a) && URL.canParse(a) && URL.canParse(b) && new URL(a).origin === new URL(b).origin;
}
