/** Tells which live tab is which of a log's. Agents keep blank tabs open, and not all follow a link into a new one. */
import type { Snapshot } from "../../page/snapshot.ts";
import { type Addresses, isSamePlace } from "./addresses.ts";

export type LoggedTab = { id: string; url: string; isCurrent: boolean };

// browser-use's `Tab 4F2A: URL - Title`, and Playwright MCP's `- 1: (current) [Title](URL)`.
const LISTED = /^Tab (\w+): (\S+)|^- (\d+): (\(current\) )?\[.*\]\((\S+)\)/gm;

export function tabsIn(text: string): LoggedTab[] {
  const current = /^Current tab: (\w+)/m.exec(text)?.[1];
  return [...text.matchAll(LISTED)].map(([, name, address, number = "", mark, link = ""]) => ({
    id: name ?? number,
    url: address ?? link,
    isCurrent: mark !== undefined || (name !== undefined && name === current),
  }));
}

/** A tab is known by its address, and among those with one address by its order. Undefined when none fits. */
export function indexOfTab(
  tab: LoggedTab,
  logged: LoggedTab[],
  { url, tabs = [{ url, active: true }] }: Snapshot,
  addresses: Addresses,
): number | undefined {
  const fitting = tabs.flatMap((live, index) => (isSamePlace(addresses.map(tab.url), live.url) ? [index] : []));
  return fitting[logged.filter((other) => isSamePlace(other.url, tab.url)).indexOf(tab)] ?? fitting.at(-1);
}
